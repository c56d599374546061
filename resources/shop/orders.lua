-- No transaction spans two resources, so an order is written down before any money moves, and each later step
-- can safely be taken again:
--
--   placed ── charged ──┬─ delivered
--      │                └─ refunding ── refunded
--      └─ declined
--
-- Whatever ends the server between two steps, the next start takes the order on from its recorded state.
local catalog = require("catalog")
local gear = require("gear")
local economy = dlmp.import("economy")

local orders = {}

---@class shop.Order
---@field id string
---@field account string
---@field item string
---@field count integer
---@field total integer
---@field state "placed"|"declined"|"delivered"|"refunding"|"refunded"
---@field problem string?

---@param id string
---@return shop.Order
local function read(id)
  return dlmp.db.one("SELECT * FROM orders WHERE id = ?", id) --[[@as shop.Order]]
end

---Moves an order on, unless another handler has done so since it was read.
---@param order shop.Order
---@param state string
---@param problem string?
---@return boolean moved
local function advance(order, state, problem)
  return dlmp.db.exec("UPDATE orders SET state = ?, problem = ? WHERE id = ? AND state = ?",
    state, problem, order.id, order.state) == 1
end

---@param account string
---@param item string
---@return integer
function orders.held(account, item)
  local holding = dlmp.db.one("SELECT count FROM holdings WHERE account = ? AND item = ?", account, item)
  return holding and holding.count or 0
end

---@param account string
---@param item string
---@param count integer
---@return string? problem
local function obstacle(account, item, count)
  local goods = catalog.by_id[item]
  if not goods then
    return "That is not for sale."
  elseif gear.is_gear(goods) then
    return gear.obstacle(account, goods, count)
  elseif goods.vehicle then
    return orders.held(account, item) + count > 1 and "You can own only one of those." or nil
  elseif orders.held(account, item) + count > dlmp.setting("max_held") then
    return "You can hold only " .. dlmp.setting("max_held") .. " of those."
  end
end

---Orders whose gear the player has, but whose record does not say so yet.
---@type table<string, true>
local handed_over = {}

---No transaction covers the world, so gear is given first and recorded after. A crash between the two gives it
---again or refunds it: the player may gain, and cannot lose.
---@param order shop.Order
---@param item shop.Item
---@return boolean delivered
local function deliver_gear(order, item)
  local problem = not handed_over[order.id] and gear.give(order.account, item, order.count) or nil
  handed_over[order.id] = not problem or nil
  local moved = advance(order, problem and "refunding" or "delivered", problem)
  handed_over[order.id] = nil
  return moved and not problem
end

---@param order shop.Order
---@return boolean delivered
local function deliver_holding(order)
  return dlmp.db.transaction(function()
    local problem = obstacle(order.account, order.item, order.count)
    if not advance(order, problem and "refunding" or "delivered", problem) or problem then
      return false
    end
    dlmp.db.exec([[INSERT INTO holdings VALUES (?, ?, ?)
      ON CONFLICT (account, item) DO UPDATE SET count = holdings.count + excluded.count]],
      order.account, order.item, order.count)
    return true
  end)
end

---Hands over what has been paid for, or else marks the order for a refund.
---@param order shop.Order
local function deliver(order)
  local item = catalog.by_id[order.item]
  local delivered
  if item and gear.is_gear(item) then
    delivered = deliver_gear(order, item)
  else
    delivered = deliver_holding(order)
  end
  if delivered then
    dlmp.events.emit("delivered", order.account, order.item, order.count)
  end
end

---@type table<string, boolean>
local in_hand = {}

---@param id string
---@return shop.Order
local function take_steps(id)
  local order = read(id)
  if order.state == "placed" then
    local balance, problem = economy.charge(id, order.account, order.total, order.count .. " × " .. order.item)
    if balance then
      deliver(order)
    else
      advance(order, "declined", problem)
    end
    order = read(id)
  end
  if order.state == "refunding" then
    economy.refund(id)
    advance(order, "refunded", order.problem)
  end
  return order
end

---Takes an order to its end. One handler does so at a time: of two, one might be declined as the other is charged.
---@param id string
---@return shop.Order
local function finish(id)
  while in_hand[id] do
    dlmp.timers.sleep(0.05)
  end
  in_hand[id] = true
  local ok, result = pcall(take_steps, id)
  in_hand[id] = nil
  if not ok then
    error(result, 0)
  end
  return result
end

---@param id string
---@return shop.Order? order nil if a failure has left it for `recover`
local function try_to_finish(id)
  local ok, result = pcall(finish, id)
  if not ok then
    dlmp.log.warn("an order is not finished, and will be tried again", { order = id, error = result })
  end
  return ok and result or nil
end

---Buys something. The same id again changes nothing, and gets the same answer.
---@param id string
---@param account string
---@param item string
---@param count integer
---@return boolean? delivered nil for an order that is written down and will be finished later
---@return string? problem
function orders.place(id, account, item, count)
  if not read(id) then
    local problem = obstacle(account, item, count)
    if problem then
      return false, problem
    end
    dlmp.db.exec([[INSERT INTO orders (id, account, item, count, total, state, at) VALUES (?, ?, ?, ?, ?, 'placed', ?)
      ON CONFLICT (id) DO NOTHING]], id, account, item, count, count * catalog.by_id[item].price, dlmp.time.unix())
  end
  local order = try_to_finish(id)
  return order and order.state == "delivered", order and order.problem
end

---Finishes orders that a crash, a reload or a failure left half done.
function orders.recover()
  local unfinished = dlmp.db.query("SELECT id FROM orders WHERE state IN ('placed', 'refunding') ORDER BY at LIMIT 500")
  for _, order in ipairs(unfinished) do
    try_to_finish(order.id)
  end
end

---Forgets an account. Its unfinished orders end first, since each may still move money or deliver.
---@param account string
function orders.erase(account)
  local unfinished = dlmp.db.query("SELECT id FROM orders WHERE account = ? AND state IN ('placed', 'refunding')",
    account)
  for _, order in ipairs(unfinished) do
    finish(order.id)
  end
  dlmp.db.transaction(function()
    dlmp.db.exec("DELETE FROM orders WHERE account = ?", account)
    dlmp.db.exec("DELETE FROM holdings WHERE account = ?", account)
  end)
  economy.erase(account) -- a charge that came after the economy's own turn has opened the wallet again
end

return orders
