local test = dlmp.test

test.case("a tip is paid for, shown, and listed for staff", function()
  local player, account = test.join("Ada")
  test.press(player, "open")
  test.equal(test.submit(player, "jar", "give", { amount = "20", mood = "glad" }), nil)
  test.contains(test.text(player, "jar"), "The jar holds 20, or 20.0 a tip.")
  test.contains(test.text(player, "thanks"), "Thank you")
  test.equal(test.call("economy", "balance", account), 480)
  test.contains(test.page_text(test.open_page("Bo", "tips")), "Ada 20")
end)

test.case("a form that does not fit the schema is refused", function()
  local player = test.join("Ada")
  test.press(player, "open")
  assert(test.submit(player, "jar", "give", { amount = 101 }).amount)
  assert(test.submit(player, "jar", "give", { amount = 1, mood = "sad" }).mood)
  test.equal(test.query("tipjar", "SELECT id FROM tips"), {})
end)
