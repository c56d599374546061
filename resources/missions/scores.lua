-- The leaders of a mission that goes by points, and who is scoring now. A race needs none: the client shows its places.
-- Points come with no event, so they are polled.
local LEADERS = 3
local POLL_SECONDS = 0.4
---A hill scores once a second.
local HOLD_SECONDS = 1.3

---@class missions.Watch
---@field timer any
---@field scores table<dlmp.Player, integer>
---@field holder string?
---@field scored_at number

---By session.
---@type table<integer, missions.Watch>
local watches = {}

---@param session dlmp.Session
---@param holder string?
local function show(session, holder)
  for _, viewer in ipairs(session.players) do
    if viewer.present and dlmp.players.is_online(viewer.player) then
      local rows = {}
      for i = 1, math.min(#session.players, LEADERS) do
        local entry = session.players[i]
        rows[i] = { name = entry.name, score = entry.progress, me = entry == viewer }
      end
      dlmp.views.open(viewer.player, "scores", { rows = rows, hill = session.game.type == "hill", holder = holder })
    end
  end
end

---@param watch missions.Watch
---@param session dlmp.Session
local function poll(watch, session)
  local now, changed = dlmp.time.now(), false
  if watch.holder and now - watch.scored_at > HOLD_SECONDS then
    watch.holder, changed = nil, true
  end
  for _, entry in ipairs(session.players) do
    if entry.progress > (watch.scores[entry.player] or 0) then
      watch.holder, watch.scored_at = entry.name, now
    end
    changed = changed or entry.progress ~= watch.scores[entry.player]
    watch.scores[entry.player] = entry.progress
  end
  if changed then
    show(session, watch.holder)
  end
end

---@param player dlmp.Player
local function hide(player)
  if dlmp.players.is_online(player) then
    dlmp.views.close(player, "scores")
  end
end

---@param session dlmp.Session
local function follow(session)
  if session.phase == "running" and not session.game.timed then
    local watch = { scores = {}, scored_at = 0 }
    watches[session.id] = watch
    watch.timer = dlmp.timers.every(POLL_SECONDS, function()
      local current = dlmp.games.session(session.game.id)
      if current and current.phase == "running" then
        poll(watch, current)
      end
    end)
  elseif watches[session.id] then
    dlmp.timers.cancel(watches[session.id].timer)
    watches[session.id] = nil
    for _, entry in ipairs(session.players) do
      if entry.present then
        hide(entry.player)
      end
    end
  end
end

dlmp.events.on("game_phase", follow)
dlmp.events.on("game_left", hide)

for _, session in ipairs(dlmp.games.sessions()) do
  follow(session)
end
