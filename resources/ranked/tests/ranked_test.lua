local test = dlmp.test

test.case("the key and the command show the queue to that player alone", function()
  test.enable_ranked()
  local player, other = test.join("First"), test.join("Second")
  test.equal(test.queues_shown(player), 0)
  test.press(player, "open")
  test.say(player, "/ranked")
  test.equal(test.queues_shown(player), 2)
  test.equal(test.queues_shown(other), 0)
end)

test.case("a site without ranked play has no command", function()
  local player = test.join("First")
  test.contains(test.say(player, "/ranked"), "no command")
  test.equal(test.queues_shown(player), 0)
end)
