local catalog = require("catalog")
local orders = require("orders")
local economy = dlmp.import("economy")

local RECOVERY_SECONDS = 60

---@param account string
---@return table
local function state_of(account)
  local held = {}
  for _, holding in ipairs(dlmp.db.query("SELECT item, count FROM holdings WHERE account = ?", account)) do
    held[holding.item] = holding.count
  end
  local items = {}
  for i, item in ipairs(catalog.items) do
    items[i] = {
      id = item.id, name = item.name, icon = item.icon, text = item.text, price = item.price, held = held[item.id] or 0,
    }
  end
  return { items = items, balance = economy.balance(account), currency = economy.currency() }
end

---@param player dlmp.Player
local function open(player)
  local state = state_of(dlmp.players.account(player))
  if dlmp.players.online(player) then
    dlmp.views.open(player, "shop", state)
  end
end

dlmp.actions.on("open_shop", open)
dlmp.commands.add("shop", { help = "Open the shop." }, open)

dlmp.views.on("shop", "buy", function(player, form, action_id)
  local account = dlmp.players.account(player)
  local delivered, problem = orders.place(action_id, account, form.item, form.count)
  return { state = state_of(account), errors = not delivered and { count = problem } or nil }
end)

dlmp.events.on("economy:changed", function(account, balance)
  local player = dlmp.players.by_account(account)
  if player then
    dlmp.views.update(player, "shop", { balance = balance })
  end
end)

dlmp.events.on("account_deleted", orders.erase)

dlmp.export("held", orders.held)

dlmp.timers.after(0, orders.recover)
dlmp.timers.every(RECOVERY_SECONDS, orders.recover)
