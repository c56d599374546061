-- The parked vehicles and the pickups.
local arsenal = dlmp.import("arsenal")
local places = require("places")

local WRECK_SECONDS, ABANDON_SECONDS = 15, 90

---@type table<integer, string>
local supplies = {}

if dlmp.setting("furnish") then
  for _, parked in ipairs(places.vehicles) do
    local options = { color = parked.color, respawn = WRECK_SECONDS, abandon = ABANDON_SECONDS }
    dlmp.vehicles.create(parked.model, parked.pose, options)
  end
  for _, spot in ipairs(places.pickups) do
    local pickup = dlmp.pickups.create({ look = spot.supply, position = spot.position, respawn = spot.respawn })
    supplies[pickup] = spot.supply
  end
end

---@param player dlmp.Player
---@return dlmp.Vehicle?
local function damaged_vehicle(player)
  local vehicle = dlmp.players.vehicle(player)
  local info = vehicle and dlmp.vehicles.info(vehicle)
  return info and info.health < info.max_health and vehicle or nil
end

---Returns what a pickup gives. One of the map's gives its kind; a kind that is no supply, such as another game's, gives nothing.
---@param pickup dlmp.Pickup
---@return string?
local function supply_of(pickup)
  local entry = not supplies[pickup] and dlmp.maps.entry_of(pickup)
  return entry and entry.kind or supplies[pickup]
end

dlmp.events.on("pickup_proposed", function(player, pickup)
  local supply = supply_of(pickup)
  if supply == "repair" then
    return damaged_vehicle(player) ~= nil
  end
  return supply ~= nil and arsenal.needs(player, supply)
end)

dlmp.events.on("pickup_taken", function(player, pickup)
  local supply, vehicle = supply_of(pickup), damaged_vehicle(player)
  if supply == "repair" and vehicle then
    dlmp.vehicles.repair(vehicle)
  elseif supply and supply ~= "repair" then
    arsenal.give(player, supply)
  end
end)
