-- /car. Each player has at most one, so the town cannot be filled with them.
local arsenal = dlmp.import("arsenal")
local town = require("town")

local WAIT_SECONDS = 10
local COLORS = { "#d8493c", "#3b78d8", "#f2c230", "#3fae6a", "#8e5bd0", "#e8863d", "#37b6c9", "#eeeae0" }

---@type string[]
local free = dlmp.setting("free_cars")
for _, model in ipairs(free) do
  if not arsenal.has_model(model) then
    error("the setting free_cars names " .. tostring(model) .. ", which is no model of arsenal's")
  end
end

---@type table<dlmp.Player, {vehicle: integer, at: number}>
local cars = {}

---@param player dlmp.Player
local function scrap(player)
  if cars[player] and dlmp.vehicles.exists(cars[player].vehicle) then
    dlmp.vehicles.remove(cars[player].vehicle)
  end
  cars[player] = nil
end

---@param player dlmp.Player
---@return string[]
local function models_for(player)
  if not dlmp.players.may(player, "world.control") then
    return free
  end
  local models = {}
  for _, model in ipairs(dlmp.vehicles.models()) do
    models[#models + 1] = arsenal.has_model(model) and model or nil
  end
  return models
end

---@param player dlmp.Player
---@param model string?
---@return string? problem
local function refusal(player, model)
  local models, allowed = models_for(player), false
  for _, each in ipairs(models) do
    allowed = allowed or each == model
  end
  local wait = cars[player] and cars[player].at + WAIT_SECONDS - dlmp.time.now() or 0
  if not allowed then
    return #models == 0 and "There are no free cars here." or "You can have: " .. table.concat(models, ", ") .. "."
  elseif dlmp.players.vehicle(player) then
    return "Get out first."
  elseif wait > 0 then
    return "You can have another in " .. math.ceil(wait) .. " s."
  end
end

dlmp.commands.add("car", {
  help = "Get a vehicle, in place of your last.",
  args = { { name = "model", optional = true } },
}, function(player, model)
  model = model and model:lower() or free[1]
  local problem = town.hindrance(player) or refusal(player, model)
  if problem then
    return problem
  end
  local pose = arsenal.parking(player, model, cars[player] and cars[player].vehicle)
  if not pose then
    return "There is no room here. Try the street."
  end
  scrap(player)
  local vehicle = dlmp.vehicles.create(model, pose, { color = COLORS[math.random(#COLORS)] })
  cars[player] = { vehicle = vehicle, at = dlmp.time.now() }
  dlmp.vehicles.seat(player, vehicle, 1)
end)

dlmp.events.on("player_left", scrap)
