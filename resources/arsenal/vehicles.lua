-- The vehicle models, and where there is room for one.

---@param x number to the right
---@param y number forwards
---@param z number up
local function at(x, y, z)
  return { x = x, y = y, z = z }
end

local MODELS = {
  car = {
    label = "Car", look = "car", size = at(1.9, 4.3, 1.55),
    seats = { at(-0.42, 0.15, 0.3), at(0.42, 0.15, 0.3), at(-0.42, -0.8, 0.3), at(0.42, -0.8, 0.3) },
    health = 1000, max_speed = 30, acceleration = 8, grip = 13,
  },
  sports = {
    label = "Sports car", look = "sports", size = at(1.95, 4.4, 1.25),
    seats = { at(-0.42, -0.2, 0.15), at(0.42, -0.2, 0.15) },
    health = 750, max_speed = 42, acceleration = 12, grip = 17,
  },
  truck = {
    label = "Truck", look = "truck", size = at(2.3, 5.6, 2.3),
    seats = { at(-0.5, 0.9, 0.8), at(0.5, 0.9, 0.8), at(-0.55, -1.6, 0.95), at(0.55, -1.6, 0.95) },
    health = 2000, max_speed = 23, acceleration = 5.5, grip = 10,
  },
  buggy = {
    label = "Buggy", look = "buggy", size = at(1.8, 3.2, 1.5),
    seats = { at(-0.36, -0.1, 0.35), at(0.36, -0.1, 0.35) },
    health = 600, max_speed = 27, acceleration = 11, grip = 11,
  },
}

for name, model in pairs(MODELS) do
  dlmp.vehicles.define(name, model)
end
