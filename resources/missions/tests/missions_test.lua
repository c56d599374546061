local test = dlmp.test

-- The courses are those of freeroam's town.
local RACE, HILL = "rooftop_run", "bandstand_king"

---Returns players who stand in a mission's ring.
local function at_ring(game, ...)
  test.console("start freeroam")
  local players = {}
  for i, name in ipairs({ ... }) do
    players[i] = test.join(name)
    test.say(players[i], "/mission " .. game)
  end
  test.advance(0.2)
  return unpack(players)
end

local function press(action, ...)
  for _, player in ipairs({ ... }) do
    test.press(player, action)
    test.advance(0.1)
  end
end

local function shown(player, view)
  test.advance(0.2)
  return test.text(player, view)
end

local function stored()
  return test.query("missions", "SELECT name, account, millis FROM times ORDER BY millis")
end

---Races alone, and returns the results and the time.
local function race(player, speed)
  press("interact", player, player)
  test.equal(test.play_mission(player, speed), true)
  local seconds, results = test.mission(player).time, shown(player, "results")
  test.advance(6.5)
  return results, math.floor(seconds * 1000 + 0.5)
end

test.case("the key joins in a ring, only the starter starts, and leaving hands the lobby over", function()
  local ada, bo, cy = at_ring(RACE, "Ada", "Bo", "Cy")
  test.contains(shown(ada, "lobby"), "F Join")
  press("interact", ada, bo, bo)
  test.equal(test.mission(bo).phase, "lobby")
  test.contains(shown(ada, "lobby"), "Ada starts Bo F Start now")
  test.contains(shown(bo, "lobby"), "Waiting for the start")
  test.contains(shown(cy, "lobby"), "Ada starts Bo F Join")
  press("leave", ada)
  test.contains(shown(bo, "lobby"), "Bo starts F Start now")
  press("interact", bo, cy)
  test.equal({ test.mission(bo).phase, test.is_open(bo, "lobby"), test.mission(cy).game }, { "intro", false, "" })
  test.contains(shown(cy, "lobby"), "Under way")
  test.contains(test.say(bo, "/mission " .. HILL), "Leave your mission first")
  test.say(bo, "/leave")
  test.contains(shown(cy, "lobby"), "F Join")
  test.place(cy, 0, 26, 0)
  test.advance(0.2)
  test.equal(test.is_open(cy, "lobby"), false)
end)

test.case("only a better time replaces the stored one, which goes with its account", function()
  local ada = at_ring(RACE, "Ada")
  local results, first = race(ada, 5)
  test.contains(results, "You win 1 Ada Record")
  test.lacks((race(ada, 4)), "Record")
  test.equal(stored()[1].millis, first)
  local _, best = race(ada, 6)
  test.equal({ #stored(), stored()[1].millis, best < first }, { 1, best, true })
  test.advance(6)
  test.contains(shown(ada, "lobby"), "by Ada · Yours")
  test.say(ada, "/times " .. RACE)
  test.contains(shown(ada, "times"), "1 Ada")

  test.query("missions", "UPDATE times SET course = 'as it was before an edit'")
  test.say(ada, "/times " .. RACE)
  test.contains(shown(ada, "times"), "Nobody has set a time")
  test.delete_account(stored()[1].account)
  test.advance(0.2)
  test.equal(stored(), {})
end)

test.case("a finisher who quits keeps her time, and a stuck racer goes back to the last checkpoint", function()
  local ada, bo = at_ring(RACE, "Ada", "Bo")
  press("interact", ada, bo, ada)
  test.advance(6.2)
  local gate = test.mission(bo).targets[1]
  test.walk(bo, gate.x, gate.y, gate.z)
  test.walk(bo, gate.x + 9, gate.y, gate.z)
  press("recover", bo)
  test.equal(math.abs(test.player(bo).position.x - gate.x) < gate.radius, true)
  test.play_mission(ada, 7)
  test.quit(ada)
  test.play_mission(bo, 7)
  local results = shown(bo, "results")
  test.contains(results, "Ada wins 1 Ada Record")
  test.contains(results, "2 Bo Best +")
  test.equal({ stored()[1].name, stored()[2].name }, { "Ada", "Bo" })
end)

test.case("the hill's holder is named, and sets no time", function()
  local ada, bo = at_ring(HILL, "Ada", "Bo")
  press("interact", ada, bo, ada)
  test.advance(6.2)
  test.contains(shown(bo, "scores"), "Nobody holds the hill")
  local hill = test.mission(ada).targets[1]
  test.walk(ada, hill.x, hill.y, hill.z)
  test.advance(2)
  test.contains(shown(bo, "scores"), "Ada holds the hill")
  while test.mission(bo).phase == "running" do
    test.advance(1)
  end
  test.contains(shown(bo, "results"), "Ada wins")
  test.equal({ test.is_open(bo, "scores"), stored() }, { false, {} })
  test.contains(test.say(bo, "/times " .. HILL), "goes by points")
end)

test.case("the list takes a player to a ring, unless travel is off", function()
  local ada = at_ring(RACE, "Ada")
  test.say(ada, "/missions")
  test.contains(shown(ada, "list"), "King of the hill Go")
  test.submit(ada, "list", "go", { value = HILL })
  test.advance(0.2)
  test.equal(test.mission(ada).ring, HILL)
  test.contains(test.say(ada, "/mission nowhere"), "No mission has that name")
  test.configure("missions", { travel = false })
  test.contains(test.say(ada, "/mission " .. RACE), "find your own way")
  test.contains(shown(ada, "lobby"), "F Join", "a restart finds who is in a ring")
end)
