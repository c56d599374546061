local catalog = require("catalog")
local garage = require("garage")
local orders = require("orders")
local economy = dlmp.import("economy")

local RECOVERY_SECONDS = 60

local SHELVES = {
  { title = "Weapons and armour", note = "Lost when you die.", weapon = true, magazines = true, armour = true },
  { title = "Vehicles", note = "Yours for good.", vehicle = true },
  { title = "Keepsakes", keepsake = true },
}

---@param account string
---@return table
local function state_of(account)
  local held = {}
  for _, holding in ipairs(dlmp.db.query("SELECT item, count FROM holdings WHERE account = ?", account)) do
    held[holding.item] = holding.count
  end
  local shelves = {}
  for _, shelf in ipairs(SHELVES) do
    local items = {}
    for _, item in ipairs(catalog.items) do
      items[#items + 1] = shelf[item.kind] and {
        id = item.id, name = item.name, icon = item.icon, text = item.text, price = item.price,
        single = item.kind == "weapon" or item.kind == "vehicle",
        owned = item.kind == "vehicle" and held[item.id] ~= nil,
        held = item.kind == "keepsake" and held[item.id] or 0,
      } or nil
    end
    shelves[#shelves + 1] = #items > 0 and { title = shelf.title, note = shelf.note, items = items } or nil
  end
  return { shelves = shelves, balance = economy.balance(account), currency = economy.currency() }
end

---@param player dlmp.Player
local function open(player)
  local state = state_of(dlmp.players.account(player))
  if dlmp.players.is_online(player) then
    dlmp.views.open(player, "shop", state)
  end
end

dlmp.actions.on("open_shop", open)
dlmp.commands.add("shop", { help = "Open the shop." }, open)

dlmp.views.on("shop", "buy", function(player, form, action_id)
  local account = dlmp.players.account(player)
  local delivered, problem = orders.place(action_id, account, form.item, form.count)
  if delivered == nil then
    return { error = "Your order is noted, and the server will finish it as soon as it can. Do not order it again." }
  end
  return { state = state_of(account), errors = not delivered and { count = problem } or nil }
end)

dlmp.views.on("shop", "fetch", function(player, form)
  local item = catalog.by_id[form.item]
  if not item or not item.vehicle or orders.held(dlmp.players.account(player), item.id) == 0 then
    return { error = "You do not own that." }
  end
  local problem = garage.fetch(player, item.vehicle)
  return { error = problem, close = not problem }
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
