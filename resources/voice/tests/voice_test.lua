local test = dlmp.test

---Joins players who stand so many metres east of one place.
---@param ... number
---@return dlmp.Player ...
local function stand(...)
  local players = {}
  for i, x in ipairs({ ... }) do
    players[i] = test.join("Player" .. i)
    test.place(players[i], x, -60, 0)
  end
  return unpack(players)
end

test.case("a voice is heard nearby, while the resource runs", function()
  test.console("start freeroam")
  local speaker, near = stand(0, 29, 31)
  test.equal({ test.speak(speaker) }, { { near }, { near } })
  test.console("stop voice")
  test.equal(test.speak(speaker), {})
end)

test.case("a radio reaches its frequency anywhere, and is overheard", function()
  test.console("start freeroam")
  local speaker, beside, tuned_beside, far, other = stand(0, 1, 2, 100, 101)
  test.press(speaker, "radio")
  test.contains(test.read(speaker), "Tune it with /radio 1.")
  test.equal(test.speak(speaker, "channel"), {})

  test.equal(test.say(speaker, "/radio 7"), "Your radio is on 7. Nobody else is on it.")
  test.equal(test.say(far, "/radio 7"), "Your radio is on 7. 2 are on it.")
  test.say(tuned_beside, "/radio 7")
  test.say(other, "/radio 8")
  test.equal({ test.speak(speaker, "channel") }, { { beside, tuned_beside, far }, { beside } })
  test.equal(test.speak(speaker), { beside, tuned_beside })

  test.equal(test.say(far, "/radio 1000"), "Choose a frequency from 1 to 999.")
  test.equal(test.say(far, "/radio"), "Your radio is off.")
  test.equal(test.speak(speaker, "channel"), { beside, tuned_beside })
  test.quit(other)
  test.lacks(test.console("voice-channels"), "Radio 8")
end)

test.case("a team hears itself and nobody overhears it, also after a restart", function()
  test.console("start deathmatch")
  local red, blue, red_too = stand(0, 1, 2)
  test.say(blue, "/radio 7")
  for _, player in ipairs({ red, blue, red_too }) do
    test.say(player, "/dm")
  end
  test.advance(1)
  test.contains(test.say(red, "/radio 7"), "you only listen")
  test.equal({ test.speak(red, "channel") }, { { red_too }, {} })
  test.console("restart voice")
  test.equal(test.speak(red_too, "channel"), { red })

  test.say(red_too, "/dm")
  test.advance(1)
  test.equal(test.speak(red, "channel"), {})
end)

test.case("the settings turn teams and the radio off", function()
  test.console("start deathmatch")
  test.configure("voice", { teams = false, frequencies = 0 })
  local player = stand(0)
  test.say(player, "/dm")
  test.advance(1)
  test.contains(test.say(player, "/radio 1"), "There is no command")
  test.equal(test.console("voice-channels"), "There are no voice channels.")
end)
