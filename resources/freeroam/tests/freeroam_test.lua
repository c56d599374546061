local test = dlmp.test

test.case("players spawn apart, in sight of each other", function()
  local first, second = test.join("First"), test.join("Second")
  test.equal(test.player(first).sees, { second })
  assert(test.say(first, "/where") ~= test.say(second, "/where"))
end)

test.case("a player can go to another, and back to the square", function()
  local first, second = test.join("First"), test.join("Second")
  test.move(second, 40, 30, 2)
  test.say(first, "/goto second")
  test.equal(test.say(first, "/where"), "You are at 40.0, 30.0, 2.0.")
  test.say(first, "/spawn")
  assert(math.abs(test.player(first).position.x) < 15)
end)
