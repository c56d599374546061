-- What a player at a ring or in a lobby is shown, and which keys work. Both follow from the core's state alone.
local times = require("times")

local lobby = {}

local MOST_NAMED = 8

---Who has each context.
---@type table<string, table<dlmp.Player, true>>
local contexts = { ring = {}, mission = {}, course = {} }
---The course whose times each player's card has, or is waiting for.
---@type table<dlmp.Player, {key: string, record: table?, best: string?}>
local cards = {}

---@param player dlmp.Player
---@param context string
---@param wanted boolean
local function set_context(player, context, wanted)
  if wanted ~= (contexts[context][player] == true) then
    contexts[context][player] = wanted or nil
    local change = wanted and dlmp.actions.push_context or dlmp.actions.pop_context
    change(player, context)
  end
end

---@param player dlmp.Player
---@param game dlmp.Game
local function card_of(player, game)
  local key = game.id .. " " .. game.course
  if not cards[player] or cards[player].key ~= key then
    local card, account = { key = key }, dlmp.players.account(player)
    cards[player] = card
    -- In a handler of its own, so that whoever refreshes many players does not wait between them.
    dlmp.timers.after(0, function()
      local record = times.top(game, 1)[1]
      card.record = record and { name = record.name, time = times.text(record.millis) }
      card.best = record and times.best(game, account)
      if record and cards[player] == card then
        lobby.refresh(player)
      end
    end, player)
  end
  return cards[player]
end

---@param player dlmp.Player
---@param game dlmp.Game
---@param session dlmp.Session?
---@param joined boolean
local function show(player, game, session, joined)
  local card, open, players = card_of(player, game), session and session.phase == "lobby", {}
  local waiting = session and open and session.players or {}
  for i = 1, math.min(#waiting, MOST_NAMED) do
    players[i] = { name = waiting[i].name, me = waiting[i].player == player, starter = i == 1 }
  end
  dlmp.views.open(player, "lobby", {
    name = game.name, label = game.label, record = card.record, best = card.best,
    players = players, more = #waiting - #players, joined = joined,
    busy = session ~= nil and not open, starts = session ~= nil and joined and session.starter == player,
  })
end

---@param player dlmp.Player
---@param own dlmp.Session? The session that the player is in.
local function present(player, own)
  local ring = dlmp.games.ring(player)
  local waiting = own ~= nil and own.phase == "lobby"
  local game = own and waiting and own.game or not own and ring and dlmp.games.get(ring)
  -- Away from the ring only the starter needs the key, and the others may want it for a car.
  set_context(player, "ring", not not game and (ring ~= nil or own ~= nil and own.starter == player))
  set_context(player, "mission", own ~= nil)
  set_context(player, "course", own ~= nil and not waiting)
  if game and (own or not dlmp.views.is_open(player, "results")) then
    show(player, game, own or dlmp.games.session(game.id), own ~= nil)
  else
    cards[player] = nil
    dlmp.views.close(player, "lobby")
  end
end

---@param player dlmp.Player
function lobby.refresh(player)
  if dlmp.players.is_online(player) then
    present(player, dlmp.games.session_of(player))
  end
end

---Refreshes a session's players, and those who look on at its ring.
---@param session dlmp.Session
function lobby.refresh_all(session)
  local current, members = dlmp.games.session(session.game.id), {}
  for _, entry in ipairs(current and current.players or {}) do
    if entry.present then
      members[entry.player] = true
      present(entry.player, current)
    end
  end
  for _, player in ipairs(dlmp.views.viewers("lobby")) do
    if not members[player] and dlmp.games.ring(player) == session.game.id then
      cards[player] = session.phase ~= "idle" and cards[player] or nil
      lobby.refresh(player)
    end
  end
end

dlmp.events.on("player_left", function(player)
  cards[player] = nil
  for _, players in pairs(contexts) do
    players[player] = nil
  end
end)

return lobby
