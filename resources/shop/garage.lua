-- Brings out a vehicle that an account owns. The holding is what was paid for, so a wreck or a restart costs nothing.
local gear = require("gear")
local arsenal = dlmp.import("arsenal")

local garage = {}

local WAIT_SECONDS = 30

---Each player has one out at a time.
---@type table<dlmp.Player, {vehicle: integer, at: number}>
local out = {}

---@param player dlmp.Player
local function put_away(player)
  if out[player] and dlmp.vehicles.exists(out[player].vehicle) then
    dlmp.vehicles.remove(out[player].vehicle)
  end
  out[player] = nil
end

---@param player dlmp.Player
---@param model string
---@return string? problem
function garage.fetch(player, model)
  local absence, last = gear.absence(player), out[player]
  if absence then
    return absence
  elseif dlmp.players.is_frozen(player) then
    return "You are frozen."
  elseif dlmp.players.vehicle(player) then
    return "Get out first."
  elseif last and dlmp.time.now() < last.at + WAIT_SECONDS then
    return "You can fetch another in " .. math.ceil(last.at + WAIT_SECONDS - dlmp.time.now()) .. " s."
  end
  local pose = arsenal.parking(player, model, last and last.vehicle)
  if not pose then
    return "There is no room here. Try the street."
  end
  put_away(player)
  out[player] = { vehicle = dlmp.vehicles.create(model, pose, { color = "#2b2f3a" }), at = dlmp.time.now() }
  dlmp.vehicles.seat(player, out[player].vehicle, 1)
end

dlmp.events.on("player_left", put_away)

return garage
