local MAX_ROWS = 30

---@param player dlmp.Player
---@param viewer dlmp.Player
---@return table
local function row(player, viewer)
  return {
    id = player,
    name = dlmp.players.name(player),
    ping = dlmp.players.ping(player),
    bot = dlmp.players.is_bot(player),
    me = player == viewer,
  }
end

---Shows the players who came first. A viewer who is not among them takes the last row.
---@param viewer dlmp.Player
local function show(viewer)
  local players, server = dlmp.players.all(), dlmp.server.info()
  local rows = {}
  for i = 1, math.min(#players, MAX_ROWS) do
    rows[i] = row(i == MAX_ROWS and math.max(players[i], viewer) or players[i], viewer)
  end
  local state = { name = server.name, total = #players, max_players = server.max_players, rows = rows }
  dlmp.views.open(viewer, "board", state)
end

---@type table<dlmp.Player, integer>
local refreshers = {}

dlmp.actions.on("show", function(player)
  show(player)
  refreshers[player] = dlmp.timers.every(1, function() show(player) end, player)
end)

---@param player dlmp.Player
local function hide(player)
  dlmp.timers.cancel(refreshers[player])
  refreshers[player] = nil
  dlmp.views.close(player, "board")
end

dlmp.actions.on_release("show", hide)
dlmp.events.on("player_left", hide)
