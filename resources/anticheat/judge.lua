-- Decides what follows from a suspicion.
local incidents = require("incidents")
local kinds = require("kinds")
local Scores = require("scores")

local judge = {
  VIEW = "anticheat.view",
  MANAGE = "anticheat.manage",
  scores = Scores.new(dlmp.setting("half_life_seconds")),
  ---@type "watch"|"kick"
  mode = dlmp.setting("mode"),
}

local ALERT_SECONDS = 60
-- How many of the latest accounts the list of suspects is chosen from.
local CANDIDATES = 100

local weights = dlmp.setting("weights")

---Takes up what staff last chose.
function judge.load_mode()
  local chosen = dlmp.db.one("SELECT value FROM choices WHERE name = 'mode'")
  judge.mode = chosen and chosen.value or judge.mode
end

---@param mode "watch"|"kick"
function judge.set_mode(mode)
  dlmp.db.exec("INSERT INTO choices VALUES ('mode', ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value", mode)
  judge.mode = mode
end

---@param suspect dlmp.Player
---@param text string
local function tell_staff(suspect, text)
  for _, player in ipairs(dlmp.players.all()) do
    if player ~= suspect and dlmp.players.may(player, judge.VIEW) then
      dlmp.chat.tell(player, "Anticheat: " .. text, "error")
    end
  end
end

---@param player dlmp.Player
---@param name string the kind's
---@param evidence table<string, string|number>
function judge.weigh(player, name, evidence)
  local weight = kinds.weigh(name, evidence, weights)
  if weight == 0 or not dlmp.players.is_online(player) then
    return
  end
  local kind, now = kinds.get(name), dlmp.time.now()
  local account, who = dlmp.players.account(player), dlmp.players.name(player)
  local score, points = judge.scores:add(account, now, weight, kind.lag)
  local kicked = judge.mode == "kick" and score.value >= dlmp.setting("kick_score")
  evidence.ping_ms = evidence.ping_ms or dlmp.players.ping(player)
  incidents.add({
    at = dlmp.time.unix(), account = account, name = who, kind = name,
    points = points, score = score.value, kicked = kicked, evidence = evidence,
  })

  local due = score.value >= dlmp.setting("alert_score") and now - (score.alerted_at or -math.huge) >= ALERT_SECONDS
  if kicked or due then
    score.alerted_at = now
    tell_staff(player, string.format("%s (%d) %s a score of %d. %s",
      who, player, kicked and "was kicked at" or "has", math.floor(score.value), evidence.summary))
    dlmp.log.warn(kicked and "kicked a suspect" or "a player is suspect",
      { name = who, account = account, kind = name, score = math.floor(score.value) })
  end
  if kicked then
    dlmp.players.kick(player, "Your game kept sending what the rules do not allow (" .. kind.label:lower()
      .. "). If that is a mistake, tell the server's staff.")
  end
end

---Gives rows of `incidents.by_account` their present score, and puts the highest first.
---@param rows table<string, any>[]
function judge.rank(rows)
  for _, row in ipairs(rows) do
    row.score = math.floor(judge.scores:of(row.account, dlmp.time.now()))
    row.peak = math.floor(row.peak)
    row.online = dlmp.players.by_account(row.account) ~= nil
  end
  table.sort(rows, function(a, b)
    if a.score ~= b.score then
      return a.score > b.score
    end
    return a.latest > b.latest
  end)
end

---Returns the accounts with an incident in the last day, ranked.
---@return table<string, any>[]
function judge.suspects()
  local rows = incidents.by_account(CANDIDATES)
  judge.rank(rows)
  return rows
end

return judge
