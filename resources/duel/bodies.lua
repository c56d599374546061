-- Where each life starts, and with what. To leave and come back neither heals, arms nor moves a fighter.
local arena = require("arena")
local settings = require("settings")
local teams = require("teams")

---@class duel.Body
---@field pose dlmp.Pose
---@field health integer
---@field weapons dlmp.Holding[]

local bodies = {}

---A respawn moves to the other end if an enemy is within so many metres.
local CAMPING = 8

---@param fighter duel.Fighter
---@param team duel.Team
---@return dlmp.Pose
local function point_at(fighter, team)
  local points = arena.spawns[team.number]
  return points[(fighter.place - 1) % #points + 1]
end

---@param fighter duel.Fighter
---@return dlmp.Pose
local function free_point(fighter)
  local home, enemies = point_at(fighter, fighter.team), teams.other(fighter.team)
  local free = teams.all(enemies.fighters, function(enemy)
    local pose = enemy.entered and dlmp.players.is_alive(enemy.player) and dlmp.players.pose(enemy.player)
    return not pose or (pose.x - home.x) ^ 2 + (pose.y - home.y) ^ 2 > CAMPING ^ 2
  end)
  return free and home or point_at(fighter, enemies)
end

---@param fighter duel.Fighter
---@param pose dlmp.Pose
local function begin(fighter, pose)
  dlmp.players.spawn(fighter.player, pose)
  for _, item in ipairs(settings.loadout) do
    dlmp.weapons.give(fighter.player, item.weapon, item.rounds)
  end
end

---Puts a fighter on its own mark, frozen until the fight begins.
---@param fighter duel.Fighter
function bodies.line_up(fighter)
  begin(fighter, point_at(fighter, fighter.team))
  dlmp.players.freeze(fighter.player, true)
end

---Brings a fighter into a fight that is under way.
---@param fighter duel.Fighter
function bodies.resume(fighter)
  local body = fighter.left_as
  fighter.left_as = nil
  if not body then
    fighter.safe_until = dlmp.time.now() + settings.protection
    return begin(fighter, free_point(fighter))
  end
  dlmp.players.spawn(fighter.player, body.pose)
  for _, weapon in ipairs(body.weapons) do
    dlmp.weapons.give(fighter.player, weapon.name, weapon.rounds)
  end
  if body.health < 100 then
    dlmp.players.damage(fighter.player, 100 - body.health)
  end
end

---@param fighter duel.Fighter
---@return duel.Body? body nil for the dead
function bodies.body_of(fighter)
  local player = assert(fighter.player)
  local pose, health = dlmp.players.pose(player), dlmp.players.health(player)
  if pose and health > 0 then
    return { pose = pose, health = health, weapons = dlmp.weapons.inventory(player) }
  end
end

---The client counts down to the respawn. Its place is chosen only then, since the enemies move meanwhile.
---@param fighter duel.Fighter
---@param still_on fun(): boolean
function bodies.schedule_next(fighter, still_on)
  local MARGIN = 0.2
  dlmp.players.respawn(fighter.player, settings.respawn + MARGIN, point_at(fighter, fighter.team))
  dlmp.timers.after(settings.respawn, function()
    if still_on() then
      bodies.resume(fighter)
    end
  end, fighter.player)
end

return bodies
