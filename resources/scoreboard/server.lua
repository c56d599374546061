local MAX_ROWS = 30

---@param player dlmp.Player
---@param me boolean
---@return table
local function row(player, me)
  return {
    id = player,
    name = dlmp.players.name(player),
    ping = dlmp.players.ping(player),
    bot = dlmp.players.is_bot(player),
    me = me,
  }
end

---What all who look in one step share.
---@type {at: number, state: table}?
local common

---@return table
local function common_state()
  if not common or common.at ~= dlmp.time.now() then
    local players, server, rows = dlmp.players.all(), dlmp.server.info(), {}
    for i = 1, math.min(#players, MAX_ROWS) do
      rows[i] = row(players[i], false)
    end
    local state = { name = server.name, total = #players, max_players = server.max_players, rows = rows }
    common = { at = dlmp.time.now(), state = state }
  end
  return common.state
end

---Shows the players who came first. A viewer who is not among them takes the last row.
---@param viewer dlmp.Player
local function show(viewer)
  local state = common_state()
  local rows = { unpack(state.rows) }
  local place = #rows
  while place > 1 and rows[place].id > viewer do
    place = place - 1
  end
  rows[place] = row(viewer, true)
  dlmp.views.open(viewer, "board", {
    name = state.name, total = state.total, max_players = state.max_players, rows = rows,
  })
end

local function forget()
  common = nil
end

dlmp.events.on("player_joined", forget)
dlmp.events.on("player_left", forget)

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
