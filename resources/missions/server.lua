-- The keys, and the events that change what a player may do with them.
local lobby = require("lobby")

---@param player dlmp.Player
---@param _ boolean?
---@param problem string?
local function report(player, _, problem)
  if problem then
    dlmp.chat.tell(player, problem, "error")
  end
end

dlmp.actions.on("interact", function(player)
  local ring = dlmp.games.ring(player)
  if dlmp.games.session_of(player) then
    report(player, dlmp.games.start(player))
  elseif ring then
    report(player, dlmp.games.join(player, ring))
  end
end)

dlmp.actions.on("recover", function(player) report(player, dlmp.games.recover(player)) end)
dlmp.actions.on("leave", function(player) dlmp.games.leave(player) end)

dlmp.events.on("player_joined", lobby.refresh)
dlmp.events.on("game_ring_entered", lobby.refresh)
dlmp.events.on("game_ring_left", lobby.refresh)

dlmp.events.on("game_joined", function(player, session)
  if not dlmp.players.is_online(player) then
    return
  end
  dlmp.views.close(player, "results")
  lobby.refresh_all(session)
end)

dlmp.events.on("game_left", function(player, session)
  lobby.refresh(player)
  if session.phase == "lobby" then
    lobby.refresh_all(session)
  end
end)

dlmp.events.on("game_phase", function(session)
  lobby.refresh_all(session)
  for _, entry in ipairs(session.reason and session.players or {}) do
    if entry.status ~= "left" and dlmp.players.is_online(entry.player) then
      dlmp.chat.tell(entry.player, session.game.name .. " was called off. " .. session.reason)
    end
  end
end)

dlmp.events.on("games_changed", function()
  for _, player in ipairs(dlmp.views.viewers("lobby")) do
    lobby.refresh(player)
  end
end)
