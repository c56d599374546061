-- The page "Anticheat" in the admin panel. Seeing it takes anticheat.view, and acting on it anticheat.manage as well.
local incidents = require("incidents")
local judge = require("judge")
local kinds = require("kinds")

local PAGE = "suspects"
local SUSPECTS, INCIDENTS = 10, 15
local REFRESH_SECONDS = 1
-- With nothing new stored, the database is read this often, for the ages.
local REREAD_SECONDS = 30

---@class anticheat.Tab
---@field filter anticheat.Filter
---@field version integer? of the incidents when they were read
---@field read_at number?
---@field suspects table<string, any>[]?

---What each open page is looking at, by the admin's id. A change of filter makes a new one.
---@type table<string, anticheat.Tab>
local tabs = {}

local SHOWN_APART = { summary = true, x = true, y = true, z = true, ping_ms = true }
local AGES = { { 24 * 60 * 60, " d ago" }, { 60 * 60, " h ago" }, { 60, " min ago" } }

---@param at integer
---@return string
local function age(at)
  for _, unit in ipairs(AGES) do
    local count = math.floor((dlmp.time.unix() - at) / unit[1])
    if count > 0 then
      return count .. unit[2]
    end
  end
  return "just now"
end

---@param value string|number
---@return string
local function shown(value)
  return type(value) == "number" and (string.format("%.2f", value):gsub("%.?0+$", "")) or tostring(value)
end

---@param row table<string, any>
---@return table
local function incident_of(row)
  local evidence, facts = dlmp.json.decode(row.evidence), {}
  for name, value in pairs(evidence) do
    if not SHOWN_APART[name] then
      facts[#facts + 1] = { name = (name:gsub("_", " ")), value = shown(value) }
    end
  end
  table.sort(facts, function(a, b) return a.name < b.name end)
  if evidence.x then
    facts[#facts + 1] = { name = "at", value = string.format("%.1f, %.1f, %.1f", evidence.x, evidence.y, evidence.z) }
  end
  facts[#facts + 1] = { name = "ping", value = shown(evidence.ping_ms) .. " ms" }
  return {
    number = row.number, account = row.account, name = row.name, label = kinds.get(row.kind).label, age = age(row.at),
    points = shown(row.points), score = math.floor(row.score), kicked = row.kicked == 1,
    summary = evidence.summary, facts = facts,
  }
end

---@param tab anticheat.Tab
---@return table state the part of it that comes from the database
local function read(tab)
  tab.version, tab.read_at = incidents.version, dlmp.time.now()
  local rows, list = incidents.find(tab.filter, INCIDENTS + 1), {}
  for i = 1, math.min(#rows, INCIDENTS) do
    list[i] = incident_of(rows[i])
  end
  tab.suspects = judge.suspects()
  return { incidents = list, older = rows[INCIDENTS + 1] and rows[INCIDENTS].number or dlmp.null, filter = tab.filter }
end

---Draws a page anew, unless its admin has moved on while the database worked.
---@param admin dlmp.Admin
local function refresh(admin)
  local tab = tabs[admin.id]
  if not tab then
    return
  end
  local stale = tab.version ~= incidents.version or dlmp.time.now() - tab.read_at >= REREAD_SECONDS
  local state = stale and read(tab) or {}
  if tabs[admin.id] ~= tab or not tab.suspects then
    return
  end
  judge.rank(tab.suspects)
  state.suspects = { unpack(tab.suspects, 1, math.min(#tab.suspects, SUSPECTS)) }
  for _, row in ipairs(state.suspects) do
    row.age = age(row.at)
  end
  state.unlisted = #tab.suspects > SUSPECTS
  state.mode, state.may_manage = judge.mode, dlmp.pages.may(admin, judge.MANAGE)
  dlmp.pages.update(admin, state)
end

dlmp.pages.on_open(PAGE, function(admin)
  tabs[admin.id] = { filter = { text = "", kind = "" } }
  refresh(admin)
  return {
    kinds = kinds.all, alert_score = dlmp.setting("alert_score"), kick_score = dlmp.setting("kick_score"),
    half_life = dlmp.setting("half_life_seconds"),
  }
end)

dlmp.pages.on_close(PAGE, function(admin) tabs[admin.id] = nil end)

dlmp.timers.every(REFRESH_SECONDS, function()
  for _, admin in ipairs(dlmp.pages.viewers(PAGE)) do
    refresh(admin)
  end
end)

---@param action string
---@param change fun(filter: anticheat.Filter, form: table<string, any>) gets a copy that starts at the newest
local function on_filter(action, change)
  dlmp.pages.on(PAGE, action, function(admin, form)
    local was = tabs[admin.id].filter
    local filter = { text = was.text, kind = was.kind, kicks = was.kicks, account = was.account }
    change(filter, form)
    tabs[admin.id] = { filter = filter }
    refresh(admin)
  end)
end

on_filter("turn", function(filter, form) filter.before = form.before end)
on_filter("choose", function(filter, form) filter.account = form.account end)
on_filter("filter", function(filter, form)
  filter.text, filter.kind, filter.kicks = (form.text or ""):match("^%s*(.-)%s*$"), form.kind or "", form.kicks
end)

---@param action string
---@param act fun(form: table<string, any>)
local function on_manage(action, act)
  dlmp.pages.on(PAGE, action, function(admin, form)
    if not dlmp.pages.may(admin, judge.MANAGE) then
      return { error = "You lack the permission " .. judge.MANAGE .. "." }
    end
    act(form)
    refresh(admin)
  end)
end

on_manage("switch", function(form) judge.set_mode(form.mode) end)
on_manage("clear", function(form) judge.scores:clear(form.account) end)
