local test = dlmp.test

local TREASURER = { permissions = { "economy.view", "economy.adjust" } }

local function balance(account)
  return test.call("economy", "balance", account)
end

local function change(account, direction, amount)
  return { account = account, direction = direction, amount = amount, reason = "lost to a bug" }
end

test.case("the page lists the richest first, a part at a time, and follows the money", function()
  for i = 1, 16 do
    test.call("economy", "credit", "gift " .. i, "account " .. i, i)
  end
  local tab = test.open_page("Mod", "balances")
  test.contains(test.page_text(tab), "Balance account 16 516 account 15 515")
  test.contains(test.page_text(tab), "account 2 502 8136 coins in 16 accounts Next")
  test.page_submit(tab, "turn", { page = 2 })
  test.contains(test.page_text(tab), "Balance account 1 501 8136 coins in 16 accounts Previous")
  test.call("economy", "charge", "fine", "account 1", 401)
  test.advance(1.1)
  test.contains(test.page_text(tab), "account 1 100 7735 coins")
end)

test.case("an account is found by part of its name or by its id, and a wildcard is only text", function()
  test.quit((test.join("<b>Ada")))
  local _, account = test.join("Bo_100%")
  local tab = test.open_page("Mod", "balances")
  for text, shown in pairs({
    [" aDA "] = "Balance <b>Ada 500 1000 coins", [account] = "Balance Bo_100% online 500 1000 coins",
    ["%"] = "Balance Bo_100% online 500 1000 coins", ["A_a"] = "No account matches",
  }) do
    test.equal(test.page_submit(tab, "find", { text = text }), nil)
    test.contains(test.page_text(tab), shown)
  end
end)

test.case("a credit or debit moves money once for each action id, and shows with its reason", function()
  local _, account = test.join("Ada")
  local tab = test.open_page("Mod", "balances", TREASURER)
  test.page_submit(tab, "choose", { account = account })
  test.equal(test.page_submit(tab, "adjust", change(account, "credit", 70), "once"), nil)
  test.close_page(tab)
  tab = test.open_page("Mod", "balances", TREASURER)
  test.page_submit(tab, "choose", { account = account })
  test.equal(test.page_submit(tab, "adjust", change(account, "credit", 70), "once"), nil)
  test.equal(test.page_submit(tab, "adjust", change(account, "debit", 20)), nil)
  test.equal(balance(account), 550)
  test.contains(test.page_text(tab), "admin: lost to a bug just now -20 admin: lost to a bug just now +70 starting")
end)

test.case("a change that cannot be made says why and moves nothing", function()
  local _, account = test.join("Ada")
  local tab = test.open_page("Mod", "balances", TREASURER)
  local function refusal(form) return test.page_submit(tab, "adjust", form) end
  test.equal(refusal(change(account, "debit", 501)), { amount = "That is more than the account has." })
  test.equal(refusal(change(account, "credit", 1e15)), { amount = "That is more than a wallet can hold." })
  test.equal(refusal(change(account, "credit", -5)), { amount = "Enter 1 or more." })
  test.equal(refusal({ account = account, direction = "debit", amount = 1, reason = " " }),
    { reason = "Give a reason." })
  test.contains(refusal(change("nobody", "credit", 5))[""], "no such account")
  test.equal(test.query("economy", "SELECT * FROM wallets"), {})
end)

test.case("looking takes one permission, and changing another", function()
  local _, account = test.join("Ada")
  local _, refused = pcall(test.open_page, "Mod", "balances", { permissions = { "economy.adjust" } })
  test.contains(refused, "economy.view")
  local tab = test.open_page("Mod", "balances")
  test.page_submit(tab, "choose", { account = account })
  test.contains(test.page_text(tab), "takes the permission economy.adjust")
  test.equal(test.page_submit(tab, "adjust", change(account, "credit", 5)),
    { [""] = "You lack the permission economy.adjust." })
  test.equal(balance(account), 500)
end)

test.case("nothing is kept of a deleted account, even if it went while the economy was stopped", function()
  local ada, gone = test.join("Ada")
  local bo, kept = test.join("Bo")
  test.say(ada, "/pay bo 30")
  test.say(bo, "/pay ada 10")
  test.console("stop economy")
  test.delete_account(gone)
  test.console("start economy")
  test.advance(0.1)
  test.equal(test.query("economy", "SELECT * FROM wallets"), { { account = kept, balance = 520 } })
  test.equal(test.query("economy", "SELECT account FROM names"), { { account = kept } })
  test.equal(test.query("economy", "SELECT reason FROM entries ORDER BY number"), {
    { reason = "starting balance" }, { reason = "paid by a deleted account" }, { reason = "paid to a deleted account" },
  })
end)
