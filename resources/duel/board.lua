-- What the fighters see: the score while it is open, and then the result.
local fight = require("fight")
local settings = require("settings")
local teams = require("teams")

local board = {}

---What each player was last shown, so that only a change is rendered.
---@type table<dlmp.Player, string>
local shown = {}

---Who is holding the match up, if anybody is.
---@param match dlmp.Match
---@return string?
local function missing(match)
  local names, seconds = {}, nil
  for i, fighter in ipairs(teams.fighters) do
    local slot = match.slots[i]
    if not fighter.entered and not fighter.abandoned then
      names[#names + 1] = fighter.name
      if not slot.player then
        seconds = math.max(seconds or 0, slot.came and slot.absence_left or match.join_seconds_left)
      end
    end
  end
  if #names == 0 then
    return nil
  end
  local who = #names > 2 and #names .. " players" or table.concat(names, " and ")
  return "Waiting for " .. who .. (seconds and " · " .. math.ceil(seconds) .. " s" or "")
end

---@param viewer duel.Fighter
---@return table[]
local function sides(viewer)
  local list = {}
  for i, team in ipairs(teams.both) do
    local rows = {}
    for place, fighter in ipairs(team.fighters) do
      rows[place] = {
        name = fighter.name, kills = fighter.kills, deaths = fighter.deaths, abandoned = fighter.abandoned,
        me = fighter == viewer,
      }
    end
    list[i] = { id = team.id, name = team.name, score = team.score, mine = team == viewer.team, rows = rows }
    if fight.phase ~= "over" then
      list[i].name, list[i].rows = teams.title(team), nil
    end
  end
  return list
end

---@param viewer duel.Fighter
local function show_result(viewer)
  local outcome = fight.winner == nil and "drew" or fight.winner == viewer.team and "won" or "lost"
  dlmp.views.close(viewer.player, "score")
  dlmp.views.open(viewer.player, "result", {
    outcome = outcome, verdict = ({ won = "Victory", lost = "Defeat", drew = "Draw" })[outcome], how = fight.how,
    teams = sides(viewer),
  })
end

---@param match dlmp.Match
function board.show(match)
  local left = math.ceil(math.min(fight.clock, match.seconds_left))
  local state = {
    clock = ("%d:%02d"):format(math.floor(left / 60), left % 60), note = "First to " .. fight.goal,
    call = missing(match),
  }
  if fight.phase == "countdown" then
    state.cue = tostring(math.max(math.ceil(fight.countdown), 1))
  elseif fight.is_on() and fight.clock > settings.time_limit - 1 and not state.call then
    state.cue = "Fight!"
  end
  local summary = fight.phase == "over" and "over"
    or table.concat({ state.clock, state.call or "", state.cue or "", teams.both[1].score, teams.both[2].score }, "|")
  for _, fighter in ipairs(teams.fighters) do
    if fighter.player and shown[fighter.player] ~= summary then
      shown[fighter.player] = summary
      if fight.phase == "over" then
        show_result(fighter)
      else
        state.teams = sides(fighter)
        dlmp.views.open(fighter.player, "score", state)
      end
    end
  end
end

dlmp.events.on("player_left", function(player) shown[player] = nil end)

return board
