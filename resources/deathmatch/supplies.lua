-- The arena's pickups. Each round starts with all of them in place.
local arena = require("arena")
local match = require("match")
local settings = require("settings")
local arsenal = dlmp.import("arsenal")

---@type table<integer, string>
local supplies = {}

local function lay_out()
  for pickup in pairs(supplies) do
    dlmp.pickups.remove(pickup)
  end
  supplies = {}
  for _, spot in ipairs(arena.pickups) do
    local options = { look = spot.supply, position = spot.position, respawn = spot.respawn, scope = settings.scope }
    supplies[dlmp.pickups.create(options)] = spot.supply
  end
end

lay_out()
dlmp.events.on("deathmatch:round_started", lay_out)

dlmp.events.on("pickup_proposed", function(player, pickup)
  return match.phase ~= "results" and arsenal.needs(player, supplies[pickup])
end)

dlmp.events.on("pickup_taken", function(player, pickup)
  if supplies[pickup] then
    arsenal.give(player, supplies[pickup])
  end
end)
