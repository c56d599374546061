-- A member's lives: where each starts, with what, and its first protected seconds.
local arena = require("arena")
local roster = require("roster")
local settings = require("settings")

local lives = {}

-- A spawn point is worth its distance in metres from the nearest enemy, with these changes.
local FAR_ENOUGH = 28
local IN_SIGHT, OWN_HALF, OCCUPIED, CHANCE = -15, 6, -100, 4
local EYE, ELBOW_ROOM = 1.5, 1.5

---@param pose dlmp.Pose
local function eye(pose)
  return { x = pose.x, y = pose.y, z = pose.z + EYE }
end

---@param point dlmp.Pose
---@param others {pose: dlmp.Pose, enemy: boolean}[]
---@return number
local function safety(point, others)
  local nearest, seen, occupied = FAR_ENOUGH, false, false
  for _, other in ipairs(others) do
    local distance = math.sqrt((other.pose.x - point.x) ^ 2 + (other.pose.y - point.y) ^ 2)
    occupied = occupied or distance < ELBOW_ROOM
    if other.enemy then
      nearest = math.min(nearest, distance)
      seen = seen or dlmp.world.clear_sight(eye(other.pose), eye(point))
    end
  end
  return nearest + (seen and IN_SIGHT or 0) + (occupied and OCCUPIED or 0)
end

---Prefers the member's own half, but leaves it to an enemy who waits there.
---@param member deathmatch.Member
---@return dlmp.Pose
local function safest_point(member)
  local others = {}
  for _, other in ipairs(roster.present()) do
    if other ~= member and dlmp.players.is_alive(other.player) then
      others[#others + 1] = { pose = dlmp.players.pose(other.player), enemy = other.team ~= member.team }
    end
  end
  local best, best_worth = arena.spawns[member.team][1], -math.huge
  for team, points in ipairs(arena.spawns) do
    for _, point in ipairs(points) do
      local worth = safety(point, others) + (team == member.team and OWN_HALF or 0) + math.random() * CHANCE
      if worth > best_worth then
        best, best_worth = point, worth
      end
    end
  end
  return best
end

---@param member deathmatch.Member
function lives.start(member)
  dlmp.players.spawn(member.player, safest_point(member))
end

---Starts everyone afresh in their own base.
function lives.start_all()
  local placed = { 0, 0 }
  for _, member in ipairs(roster.present()) do
    local points = arena.spawns[member.team]
    dlmp.players.spawn(member.player, points[placed[member.team] % #points + 1])
    placed[member.team] = placed[member.team] + 1
  end
end

---@param member deathmatch.Member
function lives.schedule_next(member)
  local player, LEAD = member.player, 0.2
  dlmp.players.respawn(player, settings.respawn_seconds, arena.spawns[member.team][1])
  -- The enemies move meanwhile, so the point is chosen at the last moment.
  dlmp.timers.after(settings.respawn_seconds - LEAD, function()
    if roster.find(player) == member and not dlmp.players.is_alive(player) then
      dlmp.players.respawn(player, LEAD, safest_point(member))
    end
  end, player)
end

---@param member deathmatch.Member
---@return boolean
function lives.is_protected(member)
  return member.protected_until ~= nil and dlmp.time.now() < member.protected_until
end

dlmp.events.on("player_spawned", function(player)
  local member = roster.find(player)
  if member and #dlmp.weapons.inventory(player) == 0 then
    member.hurt, member.protected_until = nil, dlmp.time.now() + settings.protection_seconds
    for _, item in ipairs(settings.loadout) do
      dlmp.weapons.give(player, item.weapon, item.rounds)
    end
  end
end)

dlmp.events.on("weapon_fired", function(player)
  local member = roster.find(player)
  if member then
    member.protected_until = nil
  end
end)

dlmp.events.on("damage_proposed", function(player)
  local member = roster.find(player)
  return not (member and lives.is_protected(member))
end)

---@param pose dlmp.Pose
---@return boolean
local function in_bounds(pose)
  local min, max = arena.bounds.min, arena.bounds.max
  return pose.x >= min.x and pose.x <= max.x and pose.y >= min.y and pose.y <= max.y
    and pose.z >= min.z and pose.z <= max.z
end

dlmp.timers.every(1, function()
  for _, member in ipairs(roster.present()) do
    local pose = dlmp.players.pose(member.player)
    if pose and dlmp.players.is_alive(member.player) and not in_bounds(pose) then
      dlmp.chat.tell(member.player, "You were outside the arena.", "error")
      dlmp.players.kill(member.player)
    end
  end
end)

return lives
