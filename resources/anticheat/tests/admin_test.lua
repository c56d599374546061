local game = require("tests.game")

local test = dlmp.test

test.case("the page follows incidents as they happen, with their evidence, and filters and pages them", function()
  game.start()
  test.console("anticheat watch")
  local tab = test.open_page("Mod", "suspects")
  test.contains(test.page_text(tab), "No suspects")
  local ada, bo, account = test.join("<b>Ada"), test.join("Bo_100%")
  test.cheat(bo, "false_explosion")
  game.cheat(ada, "teleport", 15)
  test.advance(2)
  local text = test.page_text(tab)
  assert(text:find("<b>Ada online score %d+ 15 incidents .* Bo_100%% online score %d+ 1 incident · highest 15"), text)
  test.contains(text, "direction level distance 2000 excess")
  test.lacks(text, "which launched nothing")

  test.page_submit(tab, "turn", { before = test.page_html(tab):match('name="before" value="(%d+)"') })
  test.contains(test.page_text(tab), "+15, score 15 · just now Reported an explosion from shot 1")
  for form, shown in pairs({
    [{ text = " %" }] = "explosion", [{ text = account }] = "explosion", [{ kind = "false_explosion" }] = "explosion",
    [{ text = "aDA" }] = "Moved", [{ text = "A_a" }] = "No incident", [{ kicks = true }] = "No incident",
  }) do
    test.equal(test.page_submit(tab, "filter", form), nil)
    local list = test.page_text(tab):match("Kicks only Filter (.*)")
    test.contains(list, shown)
    test.lacks(list, shown == "Moved" and "explosion" or "Moved")
  end
  test.page_submit(tab, "filter", {})
  test.page_submit(tab, "choose", { account = account })
  test.contains(test.page_text(tab), "Show everyone Bo_100% Invented an explosion")
  test.delete_account(account)
  test.advance(1)
  test.contains(test.page_text(tab), "No incident matches")
  test.lacks(test.page_text(tab), "highest 15")
end)

test.case("switching and clearing take a permission of their own", function()
  game.start()
  local cheat, account = test.join("Cheat")
  local looker = test.open_page("Mod", "suspects")
  local chief = test.open_page("Chief", "suspects", { permissions = { "anticheat.view", "anticheat.manage" } })
  local refusal = { [""] = "You lack the permission anticheat.manage." }
  test.equal(test.page_submit(looker, "switch", { mode = "watch" }), refusal)
  test.equal(test.page_submit(chief, "switch", { mode = "watch" }), nil)
  game.cheat(cheat, "unowned_weapon", 6)
  test.equal(test.page_submit(looker, "clear", { account = account }), refusal)
  test.advance(2)
  assert(test.page_text(looker):find("Watching only.* Cheat online score 1%d%d "), test.page_text(looker))

  test.page_submit(chief, "clear", { account = account })
  test.contains(test.page_text(chief), "Cheat online score 0 6 incidents")
  test.page_submit(chief, "switch", { mode = "kick" })
  game.cheat(cheat, "unowned_weapon", 4)
  test.equal(test.player(cheat).online, true)
  test.cheat(cheat, "unowned_weapon")
  test.advance(2)
  test.contains(test.page_text(looker), "Cheat kicked score")
end)
