-- The vehicle models by name. A size is width, length and height, and the first seat is the driver's.

---@param x number to the right
---@param y number forwards
---@param z number up
local function at(x, y, z)
  return { x = x, y = y, z = z }
end

local models = {
  car = {
    label = "Car", look = "car", size = at(2, 4.2, 1.65),
    seats = { at(-0.42, 0.1, 0.35), at(0.42, 0.1, 0.35), at(-0.42, -0.8, 0.35), at(0.42, -0.8, 0.35) },
    health = 1000, max_speed = 32, acceleration = 10, grip = 18,
  },
  sports = {
    label = "Sports car", look = "sports", size = at(2, 4.3, 1.25),
    seats = { at(-0.42, -0.35, 0.25), at(0.42, -0.35, 0.25) },
    health = 750, max_speed = 46, acceleration = 15, grip = 24,
  },
  truck = {
    label = "Truck", look = "truck", size = at(2.3, 5.4, 2.2),
    seats = { at(-0.5, 0.6, 0.8), at(0.5, 0.6, 0.8), at(-0.5, -1.6, 0.95), at(0.5, -1.6, 0.95) },
    health = 2000, max_speed = 24, acceleration = 6.5, grip = 14,
  },
  buggy = {
    label = "Buggy", look = "buggy", size = at(1.9, 3.2, 1.7),
    seats = { at(-0.36, -0.15, 0.45), at(0.36, -0.15, 0.45) },
    health = 600, max_speed = 28, acceleration = 13, grip = 17,
  },
}

return models
