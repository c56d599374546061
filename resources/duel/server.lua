-- Takes the core's events to the fight.
require("settings")

if not dlmp.match.info() then
  dlmp.log.warn("duel does nothing here: it is the mode of a match server, which dlmp game --agones runs")
  return
end

local board = require("board")
local bodies = require("bodies")
local fight = require("fight")
local teams = require("teams")

local TICK = 0.1

-- The bundled voice gives each damage group a channel.
dlmp.events.on("player_joined", function(player)
  local fighter = teams.fighter(player)
  fighter.player = player
  dlmp.players.set_group(player, fighter.team.number)
  dlmp.players.set_color(player, fighter.team.color)
end)

dlmp.events.on("spawn_requested", function(player)
  fight.enter(teams.fighter(player))
end)

dlmp.events.on("player_left", function(player)
  fight.leave(teams.fighter(player))
end)

dlmp.events.on("slot_abandoned", function(slot)
  local fighter = teams.fighters[slot.slot]
  fighter.abandoned = true
  dlmp.chat.tell_all(fighter.name .. (slot.came and " has abandoned the match." or " did not come."), "announcement")
  dlmp.timers.after(0, fight.check_forfeit) -- others may be out in the same step
end)

dlmp.events.on("damage_proposed", function(player)
  return fight.is_on() and dlmp.time.now() >= (teams.fighter(player).safe_until or 0)
end)

dlmp.events.on("weapon_fired", function(player)
  teams.fighter(player).safe_until = nil
end)

---@param damage dlmp.Damage
---@return duel.Fighter?
local function attacker_of(damage)
  return damage.attacker and dlmp.players.is_online(damage.attacker) and teams.fighter(damage.attacker) or nil
end

dlmp.events.on("player_damaged", function(player, damage)
  local victim, attacker = teams.fighter(player), attacker_of(damage)
  if attacker and attacker.team ~= victim.team then
    victim.hit = { at = dlmp.time.now(), by = attacker }
  end
end)

dlmp.events.on("player_died", function(player, damage)
  local victim = teams.fighter(player)
  if fight.is_on() then
    fight.count_death(victim, attacker_of(damage))
  elseif fight.phase ~= "over" then
    bodies.line_up(victim)
  end
end)

dlmp.commands.add("forfeit", { help = "Give up the match. In a team, everybody must." }, function(player)
  local fighter = teams.fighter(player)
  if fight.phase == "over" then
    return "The match is over."
  elseif not fighter.conceded then
    fighter.conceded = true
    for _, mate in ipairs(fighter.team.fighters) do
      if mate.player and #fighter.team.fighters > 1 then
        dlmp.chat.tell(mate.player, fighter.name .. " wants to give up. It takes a /forfeit from each of you.")
      end
    end
    fight.check_forfeit()
  end
end)

local last = dlmp.time.now()
dlmp.timers.every(TICK, function()
  local now, match = dlmp.time.now(), assert(dlmp.match.info())
  fight.advance(now - last, match)
  last = now
  board.show(match)
end)
