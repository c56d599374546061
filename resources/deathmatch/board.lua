-- What members see of the match: the score at all times, and the standings on a key and after a round.
local lives = require("lives")
local match = require("match")
local roster = require("roster")
local settings = require("settings")

local MAX_ROWS = 8
local NOTES = {
  waiting = "Waiting for an opponent", warmup = "Warm-up", results = "Next round soon",
  round = "First to " .. settings.score_limit,
}

---Who holds the key of the standings.
---@type table<dlmp.Player, true>
local looking = {}

---@return string
local function clock()
  if not match.deadline then
    return "–:––"
  end
  local seconds = math.max(0, math.ceil(match.deadline - dlmp.time.now() - 0.01))
  return string.format("%d:%02d", math.floor(seconds / 60), seconds % 60)
end

---@param viewer deathmatch.Member
local function show_score(viewer)
  local teams = {}
  for i, team in ipairs(roster.TEAMS) do
    teams[i] = { id = team.id, name = team.name, score = match.score[i], mine = i == viewer.team }
  end
  local protected = match.phase == "round" and lives.is_protected(viewer)
  dlmp.views.open(viewer.player, "score", {
    teams = teams, clock = clock(), note = protected and "Protected until you fire" or NOTES[match.phase],
  })
end

---@param a deathmatch.Member
---@param b deathmatch.Member
local function better(a, b)
  return a.kills > b.kills or (a.kills == b.kills and a.deaths < b.deaths)
end

---@param viewer deathmatch.Member
local function show_standings(viewer)
  local over = match.phase == "results"
  if not over and not looking[viewer.player] then
    dlmp.views.close(viewer.player, "standings")
    return
  end
  local teams = {}
  for i, team in ipairs(roster.TEAMS) do
    local members, rows = roster.of(i), {}
    table.sort(members, better)
    for rank, member in ipairs(members) do
      if rank <= MAX_ROWS or member == viewer then
        rows[math.min(rank, MAX_ROWS)] = {
          id = member.player, name = member.name, kills = member.kills, deaths = member.deaths, me = member == viewer,
        }
      end
    end
    teams[i] = { id = team.id, name = team.name, score = match.score[i], rows = rows, more = #members - #rows }
  end
  dlmp.views.open(viewer.player, "standings", { teams = teams, verdict = over and match.verdict or nil })
end

local pending = false

local function show_all()
  pending = false
  for _, member in ipairs(roster.present()) do
    show_score(member)
    show_standings(member)
  end
end

-- However many changes a step brings, they are shown once.
dlmp.events.on("deathmatch:changed", function()
  if not pending then
    pending = true
    dlmp.timers.after(0, show_all)
  end
end)

local shown_clock

dlmp.timers.every(0.2, function()
  if clock() ~= shown_clock then
    shown_clock = clock()
    for _, member in ipairs(roster.present()) do
      show_score(member)
    end
  end
end)

---@param player dlmp.Player
---@param held true?
local function look(player, held)
  local member = roster.find(player)
  looking[player] = member and held
  if member then
    show_standings(member)
  end
end

dlmp.actions.on("standings", function(player) look(player, true) end)
dlmp.actions.on_release("standings", function(player) look(player, nil) end)
dlmp.events.on("scope_changed", function(player) looking[player] = nil end)
dlmp.events.on("player_left", function(player) looking[player] = nil end)
