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

dlmp.events.on("pickup_proposed", function(player, pickup) return arsenal.needs(player, supplies[pickup]) end)
dlmp.events.on("pickup_taken", function(player, pickup) arsenal.give(player, supplies[pickup]) end)
