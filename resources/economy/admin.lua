-- The page "Balances" in the admin panel. Seeing it takes economy.view, and moving money economy.adjust as well.
local ledger = require("ledger")

local PAGE = "balances"
local ADJUST = "economy.adjust"
local ROWS = 15
local REFRESH_SECONDS = 1

-- Whoever has joined or has a wallet. A wallet is opened only when money first moves.
local ACCOUNTS = [[SELECT account, name, COALESCE(balance, ?) AS balance
  FROM (SELECT account FROM wallets UNION SELECT account FROM names) AS known
  LEFT JOIN wallets USING (account) LEFT JOIN names USING (account)]]

---@class economy.Selection
---@field text string
---@field page integer
---@field account string?

---What each open page is looking at, by the admin's id.
---@type table<string, economy.Selection>
local selections = {}

---@param account string
---@return table?
local function known(account)
  return dlmp.db.one(ACCOUNTS .. " WHERE account = ?", dlmp.setting("starting_balance"), account)
end

---@param at integer
---@return string
local function age(at)
  local minutes = math.floor((dlmp.time.unix() - at) / 60)
  if minutes < 1 then
    return "just now"
  elseif minutes < 60 then
    return minutes .. " min ago"
  elseif minutes < 48 * 60 then
    return math.floor(minutes / 60) .. " h ago"
  end
  return math.floor(minutes / (24 * 60)) .. " days ago"
end

---@param account string?
---@return table?
local function details(account)
  local chosen = account and known(account)
  if chosen then
    chosen.entries = dlmp.db.query(
      "SELECT number, amount, reason, at FROM entries WHERE account = ? ORDER BY number DESC LIMIT 10", account)
    for _, entry in ipairs(chosen.entries) do
      entry.age = age(entry.at)
    end
  end
  return chosen
end

---@param admin dlmp.Admin
---@param selection economy.Selection
---@return table
local function state_of(admin, selection)
  local pattern = "%" .. selection.text:lower():gsub("[!%%_]", "!%0") .. "%"
  local accounts = dlmp.db.query(ACCOUNTS .. [[ WHERE account = ? OR COALESCE(folded, '') LIKE ? ESCAPE '!'
    ORDER BY 3 DESC, account LIMIT ? OFFSET ?]],
    dlmp.setting("starting_balance"), selection.text, pattern, ROWS + 1, (selection.page - 1) * ROWS)
  local more = accounts[ROWS + 1] ~= nil
  accounts[ROWS + 1] = nil
  for _, row in ipairs(accounts) do
    row.online = dlmp.players.by_account(row.account) ~= nil
  end
  -- As a float, since the sum of many full wallets need not fit an integer.
  local sums = dlmp.db.query("SELECT COUNT(*) AS count, COALESCE(SUM(CAST(balance AS DOUBLE PRECISION)), 0) AS total"
    .. " FROM (" .. ACCOUNTS .. ") AS accounts", dlmp.setting("starting_balance"))[1]
  return {
    accounts = accounts, more = more, page = selection.page, text = selection.text,
    count = sums.count, total = sums.total, currency = dlmp.setting("currency"),
    chosen = details(selection.account) or dlmp.null, may_adjust = dlmp.pages.may(admin, ADJUST),
  }
end

---Draws a page anew, unless its admin has moved on while the database worked.
---@param admin dlmp.Admin
local function refresh(admin)
  local selection = selections[admin.id]
  local state = selection and state_of(admin, selection)
  if state and selections[admin.id] == selection then
    dlmp.pages.update(admin, state)
  end
end

---@param action string
---@param change fun(was: economy.Selection, form: table<string, any>): economy.Selection
local function on_select(action, change)
  dlmp.pages.on(PAGE, action, function(admin, form)
    selections[admin.id] = change(selections[admin.id], form)
    refresh(admin)
  end)
end

dlmp.pages.on_open(PAGE, function(admin)
  selections[admin.id] = { text = "", page = 1 }
  refresh(admin)
end)

dlmp.pages.on_close(PAGE, function(admin) selections[admin.id] = nil end)

on_select("find", function(_, form) return { text = (form.text or ""):match("^%s*(.-)%s*$"), page = 1 } end)
on_select("turn", function(was, form) return { text = was.text, page = form.page, account = was.account } end)
on_select("choose", function(was, form) return { text = was.text, page = was.page, account = form.account } end)

dlmp.pages.on(PAGE, "adjust", function(admin, form, action_id)
  if not dlmp.pages.may(admin, ADJUST) then
    return { error = "You lack the permission " .. ADJUST .. "." }
  elseif not form.reason:find("%S") then
    return { errors = { reason = "Give a reason." } }
  elseif not known(form.account) then
    return { error = "There is no such account here. It may have been deleted." }
  end
  local debit = form.direction == "debit"
  local balance, problem = ledger.move("admin " .. action_id, form.account, debit and -form.amount or form.amount,
    "admin: " .. form.reason)
  refresh(admin)
  if not balance then
    return { errors = { amount = debit and "That is more than the account has." or problem } }
  end
end)

local due = false

---However fast money moves, open pages are drawn once a second.
local function refresh_soon()
  if due or next(selections) == nil then
    return
  end
  due = true
  dlmp.timers.after(REFRESH_SECONDS, function()
    due = false
    for _, admin in ipairs(dlmp.pages.viewers(PAGE)) do
      refresh(admin)
    end
  end)
end

dlmp.events.on("economy:changed", refresh_soon)
dlmp.events.on("player_left", refresh_soon)
dlmp.events.on("account_deleted", refresh_soon)

dlmp.events.on("player_joined", function(player)
  local name = dlmp.players.name(player)
  dlmp.db.exec([[INSERT INTO names VALUES (?, ?, ?) ON CONFLICT (account)
    DO UPDATE SET name = excluded.name, folded = excluded.folded WHERE names.name <> excluded.name]],
    dlmp.players.account(player), name, name:lower())
  refresh_soon()
end)
