local test = dlmp.test

local game = {}

---Starts a game mode that spawns players, with a map and weapons.
function game.start()
  test.console("start freeroam")
end

---@param player integer
---@param kind string
---@param times integer
function game.cheat(player, kind, times)
  for _ = 1, times do
    test.cheat(player, kind)
  end
end

---Returns a column of the incidents, the oldest first, once they are stored.
---@param name string
---@return any[]
function game.stored(name)
  test.advance(1)
  local values = {}
  for i, row in ipairs(test.query("anticheat", "SELECT * FROM incidents ORDER BY number")) do
    values[i] = row[name]
  end
  return values
end

return game
