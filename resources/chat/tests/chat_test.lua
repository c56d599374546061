local test = dlmp.test

test.case("players are greeted, and hear who comes and goes", function()
  local first = test.join("First")
  test.contains(test.read(first), "Type /help")
  test.equal(test.is_open(first, "box"), true)
  test.quit((test.join("Second")))
  test.equal(test.read(first), "Second joined.\nSecond left.")
end)

test.case("a second login to an account is neither a leaving nor a joining", function()
  local other = test.join("Other")
  test.join("Twice")
  test.read(other)
  local again = test.join("Twice")
  local greeting = test.read(again)
  test.contains(greeting, "Type /help")
  test.lacks(greeting, "Twice")
  test.quit(again)
  test.equal(test.read(other), "Twice left.")
end)

test.case("a restart gives the box back and greets nobody again", function()
  local player = test.join("First")
  test.read(player)
  test.console("restart chat")
  test.equal({ test.is_open(player, "box"), test.read(player) }, { true, "" })
end)

test.case("a line cannot be repeated at once", function()
  local player = test.join("First")
  test.equal(test.say(player, "hello"), "First: hello")
  test.equal(test.say(player, "hello"), "You just said that.")
  test.advance(3)
  test.equal(test.say(player, "hello"), "First: hello")
end)

test.case("only those who may kick are shown /kick and can use it", function()
  local guest, owner = test.join("Guest"), test.join("Owner", { owner = true })
  test.lacks(test.say(guest, "/help"), "/kick")
  test.contains(test.say(owner, "/help"), "/kick PLAYER [REASON...]")
  test.equal(test.say(guest, "/kick owner"), "You may not use /kick.")
  test.equal(test.say(owner, "/kick guest Be kind."), "Guest was kicked.")
  test.equal(test.player(guest).reason, "Be kind.")
end)

test.case("a rush is counted, and one straggler is named", function()
  local first = test.join("First")
  test.advance(6)
  local others = {}
  for i = 1, 11 do
    others[i] = test.join("Player" .. i)
  end
  test.advance(6)
  test.contains(test.read(first), "Player8 joined.\n3 more players joined.")
  for i = 1, 9 do
    test.quit(others[i])
  end
  test.lacks(test.read(first), "Player9")
  test.advance(6)
  test.equal(test.read(first), "Player9 left.")
end)
