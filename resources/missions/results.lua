-- Stores each time as it is set, so that leaving before the end loses none, and shows the results.
local lobby = require("lobby")
local times = require("times")

local MOST_ROWS = 8
local SHOWN_SECONDS = 12 -- the view's close_after

---"Record" or "Best" for those who have earned it, and the session once it has its results.
---@type table<integer, {honours: table<dlmp.Player, string>, ended: dlmp.Session?}>
local boards = {}

---@param session dlmp.Session
local function board_of(session)
  boards[session.id] = boards[session.id] or { honours = {} }
  return boards[session.id]
end

---@param session dlmp.Session
---@param entry dlmp.Entrant
---@return string outcome, string? gap
local function outcome_of(session, entry)
  local first = session.players[1]
  if entry.status == "left" then
    return "Left"
  elseif not session.game.timed then
    return tostring(entry.progress)
  elseif not entry.time then
    return "Did not finish"
  end
  local gap = entry ~= first and first.time and string.format("+%.2f", entry.time - first.time) or nil
  return times.text(times.millis(entry.time)), gap
end

---@param session dlmp.Session
---@param viewer dlmp.Entrant
---@param honours table<dlmp.Player, string>
local function state_for(session, viewer, honours)
  local rows, first = {}, session.players[1]
  for i, entry in ipairs(session.players) do
    if i <= MOST_ROWS or entry == viewer then
      local outcome, gap = outcome_of(session, entry)
      rows[#rows + 1] = {
        place = entry.place, name = entry.name, me = entry == viewer,
        outcome = outcome, gap = gap, honour = honours[entry.player],
      }
    end
  end
  local won = first.status == "finished" or not session.game.timed and first.progress > 0
  local verdict = not won and "Nobody wins" or first == viewer and "You win" or first.name .. " wins"
  return { name = session.game.name, verdict = verdict, rows = rows }
end

---@param board {honours: table<dlmp.Player, string>, ended: dlmp.Session?}
---@param put fun(player: dlmp.Player, view: string, state: table)
local function show(board, put)
  local session = board.ended
  if not session then
    return
  end
  for _, entry in ipairs(session.players) do
    if entry.present and dlmp.players.is_online(entry.player) then
      put(entry.player, "results", state_for(session, entry, board.honours))
    end
  end
end

dlmp.events.on("game_finished", function(player, session, seconds)
  if not session.game.timed or dlmp.players.is_bot(player) then
    return
  end
  local board, account = board_of(session), dlmp.players.account(player)
  if times.offer(session.game, player, times.millis(seconds)) then
    local fastest = times.top(session.game, 1)[1]
    board.honours[player] = fastest and fastest.account == account and "Record" or "Best"
    show(board, dlmp.views.update)
  end
end)

dlmp.events.on("game_results", function(session)
  local board = board_of(session)
  board.ended = session
  show(board, dlmp.views.open)
  -- The ring's card waits for the results to go.
  dlmp.timers.after(SHOWN_SECONDS + 0.2, function()
    for _, entry in ipairs(session.players) do
      lobby.refresh(entry.player)
    end
  end)
end)

dlmp.events.on("game_phase", function(session)
  if session.phase == "idle" then
    boards[session.id] = nil
  end
end)
