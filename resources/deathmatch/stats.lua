-- Each account's totals. A kill is stored as it happens, so leaving or a stop loses none.
local LEADERS = 10

---@class deathmatch.Identity
---@field account string
---@field name string
---@field bot boolean
---@field team integer

---Adds to the totals of several players, but not of bots. It takes one statement, which is queued before any
---erasure of those accounts can be. With one for each, a later one might bring a deleted account back.
---@param changes {who: deathmatch.Identity, kills: integer?, deaths: integer?, headshots: integer?, rounds: integer?,
---  wins: integer?}[]
local function add(changes)
  local rows, values = {}, {}
  for _, change in ipairs(changes) do
    if not change.who.bot then
      rows[#rows + 1] = "(?, ?, ?, ?, ?, ?, ?)"
      values[#values + 1], values[#values + 2] = change.who.account, change.who.name
      for _, column in ipairs({ "kills", "deaths", "headshots", "rounds", "wins" }) do
        values[#values + 1] = change[column] or 0
      end
    end
  end
  if #rows > 0 then
    dlmp.db.exec("INSERT INTO stats VALUES " .. table.concat(rows, ", ") .. [[
      ON CONFLICT (account) DO UPDATE SET name = excluded.name,
        kills = stats.kills + excluded.kills, deaths = stats.deaths + excluded.deaths,
        headshots = stats.headshots + excluded.headshots,
        rounds = stats.rounds + excluded.rounds, wins = stats.wins + excluded.wins]], unpack(values))
  end
end

dlmp.events.on("deathmatch:scored", function(victim, killer, head)
  add({ { who = victim, deaths = 1 }, killer and { who = killer, kills = 1, headshots = head and 1 or 0 } })
end)

dlmp.events.on("deathmatch:round_ended", function(players, winner)
  local changes = {}
  for i, who in ipairs(players) do
    changes[i] = { who = who, rounds = 1, wins = who.team == winner and 1 or 0 }
  end
  add(changes)
end)

dlmp.events.on("account_deleted", function(account)
  dlmp.db.exec("DELETE FROM stats WHERE account = ?", account)
end)

dlmp.commands.add("stats", {
  help = "Show your deathmatch record, or another player's.",
  args = { { name = "player", type = "player", optional = true } },
}, function(player, other)
  local name = dlmp.players.name(other or player)
  local row = dlmp.db.one("SELECT * FROM stats WHERE account = ?", dlmp.players.account(other or player))
  if not row then
    return name .. " has no deathmatch record yet."
  end
  return string.format("%s: kills %d (headshots %d), deaths %d, rounds won %d of %d.",
    name, row.kills, row.headshots, row.deaths, row.wins, row.rounds)
end)

dlmp.commands.add("top", { help = "Show the deathmatch leaderboard." }, function(player)
  local rows = {}
  for rank, row in ipairs(dlmp.db.query("SELECT * FROM stats ORDER BY kills DESC, deaths, account LIMIT ?", LEADERS)) do
    rows[rank] = { rank, row.name, row.kills, row.deaths, row.wins }
  end
  if dlmp.players.is_online(player) then
    dlmp.views.open(player, "leaders", {
      columns = { "#", "Player", "Kills", "Deaths", "Wins" }, rows = rows,
      empty = "Nobody has played a round yet. Type /dm to join one.",
    })
  end
end)
