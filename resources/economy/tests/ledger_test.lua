local test = dlmp.test

local function economy(name, ...)
  return test.call("economy", name, ...)
end

test.case("an id is charged once, however often it is asked for", function()
  test.equal(economy("charge", "order 1", "a", 120), 380)
  test.equal(economy("charge", "order 1", "a", 120), 380)
  test.equal(economy("balance", "a"), 380)
  test.equal(economy("balance", "b"), 500)
end)

test.case("an id cannot be used for something else", function()
  economy("charge", "order 1", "a", 120)
  test.contains(select(2, pcall(economy, "charge", "order 1", "b", 120)), "another account or amount")
  test.contains(select(2, pcall(economy, "credit", "order 1", "a", 120)), "another account or amount")
end)

test.case("nobody spends more than they have", function()
  test.equal({ economy("charge", "order 1", "a", 501) }, { [2] = "That is 501 coins, and you have 500." })
  test.equal(economy("charge", "order 2", "a", 500), 0)
end)

test.case("a charge is refunded once, and then stays refunded", function()
  economy("charge", "order 1", "a", 120)
  test.equal({ economy("refund", "order 1"), economy("refund", "order 1") }, { true, true })
  test.equal(economy("refund", "other"), false)
  test.equal({ economy("charge", "order 1", "a", 120) }, { [2] = "That payment was refunded." })
  test.equal(economy("balance", "a"), 500)
end)

test.case("only whole, positive amounts move", function()
  for _, amount in ipairs({ 0, -5, 1.5, 0 / 0, 1 / 0, "7" }) do
    test.contains(select(2, pcall(economy, "credit", "gift", "a", amount)), "whole number")
  end
  test.equal(economy("credit", "gift", "a", 1e15 - 500), 1e15)
  test.equal(select(2, economy("credit", "more", "a", 1)), "That is more than a wallet can hold.")
end)

test.case("a player's id is not an account", function()
  test.contains(select(2, pcall(economy, "charge", "order 1", 1, 400)), "dlmp.players.account")
  test.contains(select(2, pcall(economy, "balance", nil)), "dlmp.players.account")
end)

test.case("an id is kept in the name of its caller", function()
  economy("charge", "1", "a", 5)
  test.equal(test.query("economy", "SELECT id FROM entries WHERE amount < 0"), { { id = "economy:1" } })
end)

test.case("players pay each other, and the entries add up to the balances", function()
  local payer, payee = test.join("Payer"), test.join("Payee")
  test.equal(test.say(payer, "/pay payee 200"), "You paid Payee 200 coins, and have 300 coins.")
  test.equal(test.read(payee), "Payer paid you 200 coins.")
  test.equal(test.say(payer, "/pay payee 301"), "That is 301 coins, and you have 300.")
  test.equal(test.say(payer, "/pay payee -1"), "That is not an amount that you can pay.")
  test.equal(test.say(payer, "/pay payer 1"), "You cannot pay yourself.")
  test.equal(test.console("grant payee 5"), "Payee has 705 coins.")
  test.equal(test.query("economy", "SELECT SUM(amount) AS balance FROM entries GROUP BY account ORDER BY 1"),
    test.query("economy", "SELECT balance FROM wallets ORDER BY 1"))
end)

test.case("a balance outlasts a restart, and a new starting balance is for new wallets", function()
  local player, account = test.join("Saver")
  economy("charge", "order 1", account, 100)
  test.configure("economy", { starting_balance = 7, currency = "shells" })
  test.equal(test.say(player, "/balance"), "You have 400 shells.")
  test.equal(economy("balance", "new"), 7)
end)
