local test = dlmp.test

local function shopper(name)
  local player, account = test.join(name)
  test.press(player, "open_shop")
  return player, account
end

---The account's balance, and how many of an item it holds.
local function wealth(account, item)
  return { test.call("economy", "balance", account), test.call("shop", "held", account, item) }
end

local function states()
  local list = {}
  for i, order in ipairs(test.query("shop", "SELECT state FROM orders ORDER BY state")) do
    list[i] = order.state
  end
  return list
end

test.case("buying takes the money and shows the goods", function()
  local player, account = shopper("Buyer")
  test.contains(test.text(player, "shop"), "You have 500 coins")
  test.equal(test.submit(player, "shop", "buy", { item = "balloon", count = "2" }), nil)
  test.contains(test.text(player, "shop"), "You have 380 coins")
  test.contains(test.text(player, "shop"), "Balloon You hold 2")
  test.equal(wealth(account, "balloon"), { 380, 2 })
end)

test.case("what cannot be bought is refused beside the field, and costs nothing", function()
  local player, account = shopper("Buyer")
  for _, case in ipairs({
    { { item = "trophy", count = 2 }, { count = "That is 800 coins, and you have 500." } },
    { { item = "dragon", count = 1 }, { count = "That is not for sale." } },
    { { item = "coffee", count = 11 }, { count = "Enter 10 or less." } },
    { { item = "coffee", count = 1, price = 0 }, { [""] = 'This action has no field "price".' } },
  }) do
    test.equal(test.submit(player, "shop", "buy", case[1]), case[2])
  end
  test.equal(wealth(account, "coffee"), { 500, 0 })
end)

test.case("two purchases at once cannot spend one balance twice", function()
  local player, account = shopper("Buyer")
  local first = test.post(player, "shop", "buy", { item = "trophy", count = 1 })
  local second = test.post(player, "shop", "buy", { item = "trophy", count = 1 })
  test.equal(test.answer(player, first), nil)
  test.equal(test.answer(player, second), { count = "That is 400 coins, and you have 100." })
  test.equal(wealth(account, "trophy"), { 100, 1 })
end)

test.case("a purchase that is sent again is charged once", function()
  local player, account = shopper("Buyer")
  for _ = 1, 3 do
    test.equal(test.submit(player, "shop", "buy", { item = "coffee", count = 1 }, "again"), nil)
  end
  test.equal(wealth(account, "coffee"), { 485, 1 })
end)

test.case("what was paid for and cannot be delivered is refunded", function()
  test.configure("shop", { max_held = 3 })
  local player, account = shopper("Buyer")
  test.post(player, "shop", "buy", { item = "coffee", count = 2 })
  local second = test.post(player, "shop", "buy", { item = "coffee", count = 2 })
  test.equal(test.answer(player, second), { count = "You can hold only 3 of those." })
  test.equal(states(), { "delivered", "refunded" })
  test.equal(wealth(account, "coffee"), { 470, 2 })
end)

test.case("an open shop follows the balance", function()
  local player = shopper("Buyer")
  test.console("grant buyer 5")
  test.contains(test.text(player, "shop"), "You have 505 coins")
end)

-- Each interruption is tried after every single wait of a purchase, until one comes too late to matter.
for name, interrupt in pairs({
  ["a quit"] = test.quit,
  ["a reload"] = function() test.console("restart economy") end,
  ["a crash"] = function()
    test.crash("shop", "economy")
    test.console("start shop")
  end,
  ["a crash of the economy alone"] = function()
    test.crash("economy")
    test.console("start economy")
    test.errors()
    test.advance(61)
  end,
}) do
  test.case(name .. " at any point of a purchase loses no money", function()
    local delivered = 0
    for steps = 1, 24 do
      local player, account = shopper("Buyer" .. steps)
      test.post(player, "shop", "buy", { item = "balloon", count = 1 })
      for _ = 1, steps do
        test.step()
      end
      interrupt(player)
      test.advance(0.1)
      local now = wealth(account, "balloon")
      test.equal(now[1] + 60 * now[2], 500, "after " .. steps .. " steps")
      delivered = delivered + now[2]
      test.quit(player)
    end
    test.equal(test.query("shop", "SELECT id FROM orders WHERE state <> 'delivered'"), {})
    assert(delivered >= 20, "only " .. delivered .. " purchases got far enough to be recorded")
  end)
end

test.case("a buyer is told when an order has to wait, and gets it later", function()
  local player, account = shopper("Buyer")
  test.crash("economy")
  test.contains(test.submit(player, "shop", "buy", { item = "balloon", count = 1 })[""], "Your order is noted")
  test.console("start economy")
  test.advance(61)
  test.equal(wealth(account, "balloon"), { 440, 1 })
end)

test.case("an order for something that has left the catalog is refunded after a crash", function()
  local _, account = test.join("Buyer")
  test.call("economy", "charge", "old", account, 100)
  test.query("shop", "INSERT INTO orders VALUES ('old', ?, 'kite', 1, 100, 'placed', NULL, 0)", account)
  test.console("restart shop")
  test.advance(0.1)
  test.equal(states(), { "refunded" })
  test.equal(wealth(account, "kite"), { 500, 0 })
end)

test.case("a deleted account leaves no order, holding or wallet, even with an order half done", function()
  local _, gone = test.join("Ada")
  local stays = "account-Bo"
  for _, account in ipairs({ gone, stays }) do
    test.query("shop", "INSERT INTO holdings VALUES (?, 'coffee', 1)", account)
  end
  test.query("shop", "INSERT INTO orders VALUES ('half done', ?, 'coffee', 1, 15, 'placed', NULL, 0)", gone)
  test.console("stop shop")
  test.delete_account(gone)
  test.console("start shop")
  test.advance(0.5)
  test.equal(test.query("shop", "SELECT account FROM holdings UNION ALL SELECT account FROM orders"),
    { { account = stays } })
  test.equal(test.query("economy", "SELECT account FROM wallets UNION ALL SELECT account FROM entries"), {})
end)
