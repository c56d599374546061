local incidents = require("incidents")
local judge = require("judge")
local kinds = require("kinds")

local FLUSH_SECONDS = 1
local EXPIRE_SECONDS = 60 * 60

---@param mode string
local function is_mode(mode)
  return mode == "watch" or mode == "kick"
end

if not is_mode(dlmp.setting("mode")) then
  error('the setting mode must be "watch" or "kick"')
end
for _, name in ipairs({ "alert_score", "kick_score", "half_life_seconds", "keep_days", "keep_incidents" }) do
  if not (dlmp.setting(name) > 0 and dlmp.setting(name) <= 1e6) then
    error("the setting " .. name .. " must be above 0, and at most a million")
  end
end
for name, weight in pairs(dlmp.setting("weights")) do
  if not kinds.known(name) then
    error("the setting weights names " .. name .. ", which is no kind of suspicion")
  elseif type(weight) ~= "number" or not (weight >= 0 and weight <= 1e6) then
    error("the weight of " .. name .. " must be a number from 0 to a million")
  end
end

judge.load_mode()
incidents.expire()

dlmp.events.on("suspicion", judge.weigh)
dlmp.events.on("stop", incidents.flush)
dlmp.events.on("account_deleted", function(account)
  judge.scores:clear(account)
  incidents.erase(account)
end)

dlmp.timers.every(EXPIRE_SECONDS, incidents.expire)
dlmp.timers.every(FLUSH_SECONDS, function()
  judge.scores:sweep(dlmp.time.now())
  incidents.flush()
end)

dlmp.console.add("suspects", {
  help = "List who raised suspicion in the last day, by score.", permission = judge.VIEW,
}, function()
  incidents.flush()
  local lines, data = {}, dlmp.json.array({})
  for i, row in ipairs(judge.suspects()) do
    lines[i] = string.format("%s: score %d, highest %d, incidents %d, kicks %d",
      row.name, row.score, row.peak, row.incidents, row.kicks)
    row.latest, data[i] = nil, row
  end
  return #lines > 0 and table.concat(lines, "\n") or "Nobody has raised suspicion in the last day.", data
end)

dlmp.console.add("anticheat", {
  help = "Show the anticheat's mode, or set it to watch or kick.", permission = judge.MANAGE,
  args = { { name = "mode", optional = true } },
}, function(mode)
  if mode and not is_mode(mode) then
    return nil, "MODE must be watch or kick"
  elseif mode then
    judge.set_mode(mode)
  end
  local text = judge.mode == "kick" and "The anticheat kicks at a score of " .. dlmp.setting("kick_score") .. "."
  return text or "The anticheat watches, and kicks nobody.", { mode = judge.mode }
end)
