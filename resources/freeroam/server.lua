-- Spawning in the town, and the commands for getting about.
local town = require("town")

local RESPAWN_SECONDS = dlmp.setting("respawn_seconds")
if RESPAWN_SECONDS < 0 or RESPAWN_SECONDS > 3600 then
  error("the setting respawn_seconds must be from 0 to 3600")
end

---@param player dlmp.Player
local function spawn(player)
  if town.has(player) and not dlmp.players.is_alive(player) then
    dlmp.players.spawn(player)
  end
end

dlmp.events.on("spawn_requested", spawn)

dlmp.events.on("player_died", function(player)
  if town.has(player) and not dlmp.players.is_alive(player) then
    dlmp.players.respawn(player, RESPAWN_SECONDS)
  end
end)

---The map may have been edited or replaced, so they are asked for each time.
---@return dlmp.Pose[]
local function spawn_points()
  local poses = {}
  for i, point in ipairs(dlmp.maps.list("spawn_point")) do
    poses[i] = { x = point.position[1], y = point.position[2], z = point.position[3], yaw = point.yaw }
  end
  return #poses > 0 and poses or { { x = 0, y = 0, z = 0 } }
end

-- It moves the player and starts no new life, so it neither heals nor disarms.
dlmp.commands.add("spawn", { help = "Go back to the square." }, function(player)
  if town.has(player) and not dlmp.players.is_spawned(player) then
    return spawn(player)
  end
  local problem = town.hindrance(player)
  if not problem then
    dlmp.players.teleport(player, dlmp.players.free_point(player, spawn_points()))
  end
  return problem
end)

dlmp.commands.add("where", { help = "Show your position." }, function(player)
  local pose = dlmp.players.pose(player)
  if not pose then
    return "You have not spawned."
  end
  return string.format("You are at %.1f, %.1f, %.1f.", pose.x, pose.y, pose.z)
end)

dlmp.commands.add("goto", {
  help = "Go to another player.",
  args = { { name = "player", type = "player" } },
}, function(player, target)
  local problem, pose = town.hindrance(player), dlmp.players.pose(target)
  if problem then
    return problem
  elseif not pose or town.hindrance(target) then
    return "You cannot go to " .. dlmp.players.name(target) .. " now."
  end
  local vehicle = dlmp.players.vehicle(target)
  if not vehicle then
    dlmp.players.teleport(player, pose)
  elseif dlmp.vehicles.info(vehicle).locked or not dlmp.vehicles.seat(player, vehicle) then
    return dlmp.players.name(target) .. "'s vehicle has no seat for you."
  end
end)

dlmp.export("is_fighting", town.is_fighting)

-- The core has checked the author's permission and each entry. A map's owner that has no such handler accepts no edits.
dlmp.events.on("map_edit_proposed", function()
  return true
end)
