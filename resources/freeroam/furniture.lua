-- What the map's pickups give. The core keeps them, and its parked vehicles, in the world.
local arsenal = dlmp.import("arsenal")

---@param player dlmp.Player
---@return dlmp.Vehicle?
local function damaged_vehicle(player)
  local vehicle = dlmp.players.vehicle(player)
  local info = vehicle and dlmp.vehicles.info(vehicle)
  return info and info.health < info.max_health and vehicle or nil
end

---Returns what a pickup gives. That is its kind; a kind that is no supply, such as another game's, gives nothing.
---@param pickup dlmp.Pickup
---@return string?
local function supply_of(pickup)
  local entry = dlmp.maps.entry_of(pickup)
  return entry and entry.kind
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
