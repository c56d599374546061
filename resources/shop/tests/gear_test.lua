local test = dlmp.test

local function shopper(name)
  local player, account = test.join(name)
  test.place(player, 100, 20, -0.14)
  test.press(player, "open_shop")
  return player, account
end

local function balance(account)
  return test.call("economy", "balance", account)
end

test.case("gear is sold whole or not at all", function()
  test.console("start freeroam")
  local ada, account = shopper("Ada")
  for _, case in ipairs({
    { "ammo", 1, "Hold the weapon that it is for." },
    { "pistol", 2, "You can carry only one of those." },
    { "pistol", 1 },
    { "pistol", 1, "You can carry only one of those." },
    { "ammo", 8, "You have room for only 84 more rounds." },
    { "ammo", 2 },
    { "armour", 3 },
    { "armour", 2, "You have room for only 25 more armour." },
  }) do
    test.advance(0.2)
    test.equal(test.submit(ada, "shop", "buy", { item = case[1], count = case[2] }), case[3] and { count = case[3] })
  end
  local client = test.player(ada)
  test.equal({ client.weapon, client.weapons.pistol.rounds, client.armour }, { "pistol", 60, 75 })
  test.equal(balance(account), 500 - 60 - 2 * 20 - 3 * 25)
end)

test.case("a buyer who dies, quits or joins a match as an order lands has the gear or the money", function()
  test.console("start deathmatch")
  local buyers = 0
  for name, interrupt in pairs({
    death = function() test.console("kill Buyer" .. buyers) end,
    quit = test.quit,
    match = function(player) test.say(player, "/dm") end,
  }) do
    local outcomes = {}
    for _, steps in ipairs({ 7, 20 }) do
      buyers = buyers + 1
      local player, account = shopper("Buyer" .. buyers)
      test.post(player, "shop", "buy", { item = "shotgun", count = 1 })
      for _ = 1, steps do
        test.step()
      end
      local had = test.player(player).weapons.shotgun ~= nil
      interrupt(player)
      test.advance(0.1)
      local order = test.query("shop", "SELECT state FROM orders WHERE account = ?", account)[1]
      local state = order and order.state or "refused"
      outcomes[state] = true
      test.equal(balance(account), state == "delivered" and 360 or 500, name .. " after " .. steps)
      assert(state == "delivered" or not had, "the gear was free")
      assert(name ~= "match" or not test.player(player).weapons.shotgun, "the gear got into the match")
      test.quit(player)
    end
    assert(outcomes.refunded and outcomes.delivered, name .. " never came both before and after the delivery")
  end
end)

test.case("a vehicle is bought once and fetched again and again, and a kill pays once a minute", function()
  test.console("start freeroam")
  local ada, account = shopper("Ada")
  test.equal(test.submit(ada, "shop", "fetch", { item = "truck" }), { [""] = "You do not own that." })
  test.equal(test.submit(ada, "shop", "buy", { item = "truck", count = 1 }), nil)
  test.equal(test.submit(ada, "shop", "buy", { item = "truck", count = 1 }).count, "You can own only one of those.")
  for _ = 1, 2 do
    test.console("restart shop")
    test.advance(1)
    test.press(ada, "open_shop")
    test.equal(test.submit(ada, "shop", "fetch", { item = "truck" }), nil)
    test.equal({ test.player(ada).seat, test.is_open(ada, "shop"), balance(account) }, { 1, false, 150 })
  end
  test.alight(ada)
  test.press(ada, "open_shop")
  test.contains(test.submit(ada, "shop", "fetch", { item = "truck" })[""], "You can fetch another in ")

  local bo = test.join("Bo")
  test.call("arsenal", "give", ada, "sniper")
  test.place(ada, 100, 40, -0.14)
  for _ = 1, 2 do
    test.place(bo, 100, 50, -0.14)
    test.shoot(ada, bo, true)
    test.equal(test.player(bo).alive, false)
    test.advance(4.1)
  end
  test.equal(balance(account), 170)
end)
