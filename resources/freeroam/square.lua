-- The safe zone round the spawn points. It works both ways, so that it is no place to shoot from.
local town = require("town")

local RADIUS, HEIGHT = dlmp.setting("safe_radius"), 10
if RADIUS <= 0 then
  return
end

local zone = dlmp.zones.create({ position = { x = 0, y = 0, z = -1 }, radius = RADIUS, height = HEIGHT })
dlmp.markers.create({ position = { x = 0, y = 0, z = 0 }, look = "ring", radius = RADIUS, color = "#5fdc98" })

---@param pose dlmp.Pose?
---@return boolean
local function covers(pose)
  return pose ~= nil and pose.x ^ 2 + pose.y ^ 2 <= RADIUS ^ 2 and pose.z < HEIGHT
end

---@param player dlmp.Player?
---@return boolean
local function shelters(player)
  return player ~= nil and town.has(player) and covers(dlmp.players.pose(player))
end

---@param sheltered boolean whether the target is in the zone
---@param attacker dlmp.Player?
---@return boolean allowed
local function judge(sheltered, attacker)
  local refused = sheltered or shelters(attacker)
  if refused and attacker and town.has(attacker) then
    dlmp.views.open(attacker, "notice", { text = "The square is a safe zone." })
  end
  return not refused
end

dlmp.events.on("damage_proposed", function(player, damage)
  return not town.has(player) or judge(shelters(player), damage.attacker)
end)

dlmp.events.on("vehicle_damage_proposed", function(vehicle, damage)
  local info = dlmp.vehicles.info(vehicle)
  return info.scope ~= town.SCOPE or judge(covers(info.pose), damage.attacker)
end)

dlmp.events.on("zone_left", function(player, left)
  if left == zone and town.has(player) and dlmp.players.is_alive(player) and not dlmp.players.vehicle(player) then
    dlmp.views.open(player, "notice", { text = "You have left the safe zone.", tone = "warning" })
  end
end)
