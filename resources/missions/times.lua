-- Each account's best time on each course.
local times = {}

---@param seconds number
---@return integer
function times.millis(seconds)
  return math.floor(seconds * 1000 + 0.5)
end

---@param millis integer
---@return string
function times.text(millis)
  local hundredths = math.floor(millis / 10)
  return string.format("%d:%05.2f", math.floor(hundredths / 6000), hundredths % 6000 / 100)
end

---Stores a time if it is the account's best. It is one statement, queued before any erasure of the account can be.
---@param game dlmp.Game
---@param player dlmp.Player
---@param millis integer
---@return boolean improved
function times.offer(game, player, millis)
  return dlmp.db.one([[
    INSERT INTO times VALUES (?, ?, ?, ?, ?)
    ON CONFLICT (game, course, account) DO UPDATE SET name = excluded.name, millis = excluded.millis
    WHERE excluded.millis < times.millis RETURNING millis]],
    game.id, game.course, dlmp.players.account(player), dlmp.players.name(player), millis) ~= nil
end

---@param game dlmp.Game
---@param count integer
---@return {account: string, name: string, millis: integer}[]
function times.top(game, count)
  return dlmp.db.query([[
    SELECT account, name, millis FROM times WHERE game = ? AND course = ? ORDER BY millis, account LIMIT ?]],
    game.id, game.course, count)
end

---@param game dlmp.Game
---@param account string
---@return string? time
function times.best(game, account)
  local row = dlmp.db.one("SELECT millis FROM times WHERE game = ? AND course = ? AND account = ?",
    game.id, game.course, account)
  return row and times.text(row.millis)
end

dlmp.events.on("account_deleted", function(account)
  dlmp.db.exec("DELETE FROM times WHERE account = ?", account)
end)

return times
