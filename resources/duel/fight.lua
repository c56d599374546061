-- The match's course: waiting, countdown, fighting, over.
local arena = require("arena")
local bodies = require("bodies")
local settings = require("settings")
local teams = require("teams")

local fight = {
  ---@type "waiting"|"countdown"|"fighting"|"over"
  phase = "waiting",
  goal = settings.kills * math.max(#teams.both[1].fighters, #teams.both[2].fighters),
  countdown = settings.countdown,
  clock = settings.time_limit,
  ---@type duel.Team?
  winner = nil,
  how = "",
}

---The lead is taken this long before the manifest's limit, at which the match would be unsound.
local LAST_CALL = 1
---For so many seconds after an enemy's hit.
local UNDER_FIRE = 3

function fight.is_on()
  return fight.phase == "fighting"
end

local function release_all()
  for _, fighter in ipairs(teams.fighters) do
    if fighter.entered and dlmp.players.is_alive(fighter.player) then
      dlmp.players.freeze(fighter.player, false)
    end
  end
end

---@param winner duel.Team?
---@param how string
local function finish(winner, how)
  if assert(dlmp.match.info()).decided then
    return
  end
  local scores = {}
  for slot, fighter in ipairs(teams.fighters) do
    scores[slot] = fighter.kills
  end
  fight.phase, fight.winner, fight.how = "over", winner, how
  dlmp.match.finish({ winner = winner and winner.number, scores = scores, linger = settings.result })
  release_all()
end

---@param fighter duel.Fighter
function fight.enter(fighter)
  if fighter.entered or fight.phase == "over" then
    return
  end
  fighter.entered = true
  if fight.is_on() then
    bodies.resume(fighter)
  else
    bodies.line_up(fighter)
  end
end

---Every death is a point for the other team, so that a fall cheats nobody of one.
---@param victim duel.Fighter
---@param killer duel.Fighter?
function fight.count_death(victim, killer)
  local scorers = teams.other(victim.team)
  victim.hit = nil
  victim.deaths, scorers.score = victim.deaths + 1, scorers.score + 1
  if killer and killer.team == scorers then
    killer.kills = killer.kills + 1
  end
  if scorers.score >= fight.goal then
    finish(scorers, "First to " .. fight.goal)
  elseif victim.player then
    bodies.schedule_next(victim, fight.is_on)
  end
end

---To leave under fire counts as the death that it would escape.
---@param fighter duel.Fighter
function fight.leave(fighter)
  local hit, body = fighter.hit, fight.is_on() and fighter.entered and bodies.body_of(fighter)
  fighter.player, fighter.entered, fighter.hit = nil, false, nil
  if body and hit and dlmp.time.now() - hit.at < UNDER_FIRE then
    fight.count_death(fighter, hit.by)
  elseif body then
    fighter.left_as = body
  end
end

---A team forfeits once each of its players has conceded or abandoned.
function fight.check_forfeit()
  local out = {}
  for _, team in ipairs(teams.both) do
    if teams.all(team.fighters, function(fighter) return fighter.abandoned or fighter.conceded end) then
      out[#out + 1] = team
    end
  end
  if #out == 1 then
    finish(teams.other(out[1]), teams.title(out[1]) .. " forfeited")
  elseif #out == 2 and not assert(dlmp.match.info()).decided then
    dlmp.match.void("Both teams are out.")
  end
end

---@param team duel.Team
local function is_away(team)
  return teams.all(team.fighters, function(fighter) return not fighter.entered end)
end

---@param seconds number
local function run_clock(seconds)
  if not is_away(teams.both[1]) and not is_away(teams.both[2]) then
    fight.clock = math.max(fight.clock - seconds, 0)
  end
  for _, fighter in ipairs(teams.fighters) do
    local pose = fighter.entered and dlmp.players.is_alive(fighter.player) and dlmp.players.pose(fighter.player)
    if pose and not arena.holds(pose) then
      dlmp.chat.tell(fighter.player, "You were outside the arena.", "error")
      dlmp.players.kill(fighter.player)
    end
  end
end

---A client that never says it has loaded the map is brought in all the same, or it could not be beaten.
---@param seconds number
local function hurry_loaders(seconds)
  for _, fighter in ipairs(teams.fighters) do
    if fighter.player and not fighter.entered then
      fighter.patience = fighter.patience - seconds
      if fighter.patience <= 0 then
        fight.enter(fighter)
      end
    end
  end
end

---@param seconds number since the last call
---@param match dlmp.Match
function fight.advance(seconds, match)
  if fight.phase ~= "waiting" or match.join_seconds_left == 0 then
    hurry_loaders(seconds)
  end
  if fight.phase == "waiting" then
    if teams.all(teams.fighters, function(fighter) return fighter.entered or fighter.abandoned end) then
      fight.phase = "countdown"
    end
  elseif fight.phase == "countdown" then
    fight.countdown = fight.countdown - seconds
    if fight.countdown <= 0 then
      fight.phase = "fighting"
      release_all()
    end
  elseif fight.is_on() then
    run_clock(seconds)
    if fight.clock == 0 or match.seconds_left <= LAST_CALL then
      local red, blue = teams.both[1], teams.both[2]
      finish(red.score > blue.score and red or blue.score > red.score and blue or nil, "Time is up")
    end
  end
end

return fight
