local test = dlmp.test

test.case("the board is open while its key is held, and keeps up", function()
  local player = test.join("First")
  test.hold(player, "show")
  test.join("<b>Second</b>")
  test.advance(1)
  test.contains(test.html(player, "board"), "&lt;b&gt;Second&lt;/b&gt;")
  test.release(player, "show")
  test.advance(2)
  test.equal(test.is_open(player, "board"), false)
end)

test.case("a late player is on a board that cannot show everyone", function()
  local last
  for i = 1, 35 do
    last = test.join("Player" .. i)
  end
  test.hold(last, "show")
  test.contains(test.text(last, "board"), "Player35")
  test.contains(test.text(last, "board"), "and 5 more")
end)
