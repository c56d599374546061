-- The rules of the match.
--
--   waiting ── two players ── warmup ── round ── results ─┬─ round …
--      └──────────────── fewer than two ──────────────────┘
--
-- Everyone may fight while waiting and in the warm-up, but only a round counts. The board and the statistics
-- follow from the events emitted here.
local lives = require("lives")
local roster = require("roster")
local settings = require("settings")

local DESERTION_SECONDS = 5

local match = {
  ---@type "waiting"|"warmup"|"round"|"results"
  phase = "waiting",
  score = { 0, 0 },
  ---When the phase ends by itself.
  ---@type number?
  deadline = nil,
  ---The last round's outcome, in words.
  verdict = "",
}

---@type integer?
local timer

---@param phase "waiting"|"warmup"|"round"|"results"
---@param seconds number?
---@param after fun()?
local function enter(phase, seconds, after)
  dlmp.timers.cancel(timer)
  match.phase, match.deadline = phase, seconds and dlmp.time.now() + seconds
  timer = seconds and after and dlmp.timers.after(seconds, after)
  dlmp.events.emit("changed")
end

---Describes a member for an event, whose listeners may run after the player has gone.
---@param member deathmatch.Member
local function identity(member)
  return { account = member.account, name = member.name, bot = member.bot, team = member.team }
end

---@param member deathmatch.Member
local function switch(member)
  roster.assign(member, roster.other(member.team))
  dlmp.chat.tell(member.player, "You are now on " .. roster.TEAMS[member.team].name .. ", to even the teams.",
    "announcement")
  dlmp.events.emit("changed")
end

---Moves the latest arrivals of the larger team until the two differ by one at most.
---@return deathmatch.Member[] moved
local function balance()
  local moved, present = {}, roster.present()
  for i = #present, 1, -1 do
    if roster.surplus(present[i].team) > 1 then
      switch(present[i])
      moved[#moved + 1] = present[i]
    end
  end
  return moved
end

---@return integer? team
local function leader()
  if match.score[1] ~= match.score[2] then
    return match.score[1] > match.score[2] and 1 or 2
  end
end

local end_round

---Starts a round, or the wait for a second player.
local function start_afresh()
  match.score = { 0, 0 }
  for _, member in ipairs(roster.members) do
    member.kills, member.deaths = 0, 0
  end
  balance()
  lives.start_all()
  if #roster.members < 2 then
    enter("waiting")
  else
    enter("round", settings.round_seconds, function() end_round(leader()) end)
    dlmp.events.emit("round_started")
    roster.tell("Fight!", "announcement")
  end
end

---@param verdict string
local function show_results(verdict)
  match.verdict = verdict
  enter("results", settings.results_seconds, start_afresh)
  for _, member in ipairs(roster.present()) do
    dlmp.players.freeze(member.player, true)
  end
  roster.tell(verdict .. ", " .. math.max(unpack(match.score)) .. " to " .. math.min(unpack(match.score)) .. ".")
end

---@param winner integer? nil for a draw
function end_round(winner)
  local players = {}
  for i, member in ipairs(roster.members) do
    players[i] = identity(member)
  end
  dlmp.events.emit("round_ended", players, winner)
  show_results(winner and roster.TEAMS[winner].name .. " wins" or "A draw")
end

---Every death in a round is a point for the other team, so killing oneself denies nothing.
---@param victim deathmatch.Member
---@param killer deathmatch.Member?
---@param head boolean?
local function count_death(victim, killer, head)
  local team = roster.other(victim.team)
  killer = killer and killer.team == team and killer or nil
  victim.deaths, match.score[team] = victim.deaths + 1, match.score[team] + 1
  if killer then
    killer.kills = killer.kills + 1
  end
  dlmp.events.emit("scored", identity(victim), killer and identity(killer), head == true)
  dlmp.events.emit("changed")
  if match.score[team] >= settings.score_limit then
    end_round(team)
  end
end

---Puts a player on the smaller team, or else on the one that is behind.
---@param player dlmp.Player
---@return deathmatch.Member
function match.add(player)
  local surplus = roster.surplus(1)
  local member = roster.add(player, (surplus > 0 or (surplus == 0 and leader() == 1)) and 2 or 1)
  lives.start(member)
  if match.phase == "waiting" and #roster.members >= 2 then
    enter("warmup", settings.warmup_seconds, start_afresh)
  end
  dlmp.events.emit("changed")
  return member
end

---@param member deathmatch.Member
function match.remove(member)
  roster.remove(member)
  -- To leave under fire is to die of it.
  if match.phase == "round" and member.hurt and dlmp.time.now() - member.hurt.at < DESERTION_SECONDS then
    count_death(member, roster.find(member.hurt.by))
  end
  local last = roster.members[1]
  if not last then
    match.score = { 0, 0 }
    enter("waiting")
  elseif #roster.members == 1 and match.phase == "warmup" then
    enter("waiting")
  elseif #roster.members == 1 and match.phase == "round" then
    if leader() == last.team then
      end_round(last.team)
    else
      show_results("The round is abandoned")
    end
  elseif match.phase ~= "results" and #roster.of(member.team) == 0 then
    for _, moved in ipairs(balance()) do
      lives.start(moved)
    end
  end
  dlmp.events.emit("changed")
end

dlmp.events.on("player_died", function(player, damage)
  local member = roster.find(player)
  if not member then
    return
  end
  member.hurt = nil
  if match.phase == "round" then
    count_death(member, roster.find(damage.attacker), damage.head)
  end
  if dlmp.players.is_online(player) and not dlmp.players.is_alive(player) then
    -- Nobody changes sides in the middle of a life, unless a team is empty.
    if match.phase ~= "results" and roster.surplus(member.team) > 1 then
      switch(member)
    end
    lives.schedule_next(member)
  end
end)

dlmp.events.on("player_damaged", function(player, damage)
  local member, attacker = roster.find(player), roster.find(damage.attacker)
  if member and attacker and attacker.team ~= member.team then
    member.hurt = { by = attacker.player, at = dlmp.time.now() }
  end
end)

dlmp.events.on("damage_proposed", function(player)
  return not (match.phase == "results" and roster.find(player))
end)

dlmp.events.on("player_spawned", function(player)
  if match.phase == "results" and roster.find(player) then
    dlmp.players.freeze(player, true)
  end
end)

dlmp.events.on("spawn_requested", function(player)
  local member = roster.find(player)
  if member and not dlmp.players.is_alive(player) then
    lives.start(member)
  end
end)

return match
