local test = dlmp.test

local ROAD = -0.14

---Ada, with a pistol, and Bo, ten metres from her on the ring road.
local function pair()
  local ada, bo = test.join("Ada"), test.join("Bo")
  test.call("arsenal", "give", ada, "pistol")
  test.place(ada, 100, 20, ROAD)
  test.place(bo, 100, 30, ROAD)
  return ada, bo
end

local function in_square(player)
  local position = test.player(player).position
  return position.x ^ 2 + position.y ^ 2 < 12 ^ 2
end

test.case("players spawn apart, and come back to the square after a death", function()
  local first, second = test.join("First"), test.join("Second")
  test.equal(test.player(first).sees, { second })
  assert(test.say(first, "/where") ~= test.say(second, "/where"))
  test.place(first, 100, 20, ROAD)
  test.console("kill First")
  test.equal(test.say(first, "/spawn"), "You must be alive for that.")
  test.request_spawn(first)
  test.advance(3)
  test.equal(test.player(first).alive, false)
  test.advance(1)
  assert(test.player(first).alive and in_square(first))
end)

test.case("/goto and /spawn neither heal, disarm nor end a fight", function()
  local ada, bo = pair()
  local cy = test.join("Cy")
  test.shoot(ada, bo)
  local health = test.player(bo).health
  for _, player in ipairs({ ada, bo }) do
    test.equal(test.say(player, "/spawn"), "You cannot do that in a fight.")
  end
  test.equal(test.say(cy, "/goto bo"), "You cannot go to Bo now.")
  test.advance(5)
  test.say(cy, "/goto bo")
  test.equal(test.say(cy, "/where"), "You are at 100.0, 30.0, -0.1.")
  test.say(ada, "/spawn")
  test.say(bo, "/spawn")
  assert(in_square(ada) and in_square(bo) and health < 100)
  test.equal({ test.player(ada).weapon, test.player(bo).health }, { "pistol", health })
end)

test.case("no damage enters the safe zone or leaves it", function()
  local ada, bo = pair()
  for _, ys in ipairs({ { -15, -23 }, { -23, -15 } }) do
    test.place(ada, 0, ys[1], 0)
    test.place(bo, 0, ys[2], 0)
    test.shoot(ada, bo)
    test.equal(test.player(bo).health, 100)
    test.contains(test.text(ada, "notice"), "The square is a safe zone.")
  end
  test.walk(bo, 0, -18.9, 0)
  test.contains(test.text(bo, "notice"), "You have left the safe zone.")
  test.shoot(ada, bo)
  assert(test.player(bo).health < 100)
end)

test.case("a pickup goes only to who needs it, and it and a wrecked car come back", function()
  local ada = test.join("Ada")
  local function count(look)
    local found = 0
    for _, prop in ipairs(test.props(ada)) do
      found = found + (prop.look == look and 1 or 0)
    end
    return found
  end
  local function take(x, y, z)
    test.place(ada, x, y, z)
    test.advance(0.2)
  end
  take(26.3, -4.6, 0)
  test.equal(count("health"), 3)
  take(0, 26, 0)
  test.equal({ count("pistol"), test.player(ada).weapons.pistol.rounds }, { 1, 24 })
  take(45.1, -70.5, 3.5)
  take(0, 22, ROAD)
  test.equip(ada, "launcher")
  local sports = test.vehicles(ada)[2]
  test.shoot_vehicle(ada, sports.id)
  test.shoot_vehicle(ada, sports.id)
  test.equal(test.vehicles(ada)[2].health, 0)
  test.advance(20)
  test.equal({ count("pistol"), test.vehicles(ada)[2] }, { 2, sports })
end)

test.case("/car keeps to one each, its models and its wait, and goes with its player", function()
  local ada, bo = pair()
  local parked = #test.vehicles(bo)
  test.equal(test.say(ada, "/car sports"), "You can have: car, buggy.")
  test.equal(test.say(ada, "/car"), "")
  test.equal(test.player(ada).seat, 1)
  test.say(bo, "/goto ada")
  test.equal(test.player(bo).vehicle, test.player(ada).vehicle)
  test.equal(test.say(ada, "/car"), "Get out first.")
  test.alight(ada)
  test.contains(test.say(ada, "/car"), "You can have another in ")
  test.advance(10)
  test.say(ada, "/car Buggy")
  test.equal({ #test.vehicles(bo), test.vehicles(bo)[parked + 1].model }, { parked + 1, "buggy" })
  test.quit(ada)
  test.equal(#test.vehicles(bo), parked)

  local admin = test.join("Admin", { permissions = { "world.control" } })
  test.place(admin, 45.1, -70.5, 3.5)
  test.equal(test.say(admin, "/car sports"), "There is no room here. Try the street.")
end)

test.case("the clock runs, faster at night, and only an admin changes the sky", function()
  local ada, admin = test.join("Ada"), test.join("Admin", { permissions = { "world.control" } })
  test.advance(5)
  for _, case in ipairs({
    { ada, "/time", "It is 10:01." },
    { ada, "/time 3", "You may not set the time." },
    { ada, "/weather fog", "You may not set the weather." },
    { admin, "/time 24", "Give a time such as 7 or 21:30." },
    { admin, "/time 7:60", "Give a time such as 7 or 21:30." },
    { admin, "/weather snow", "Choose from: clear, cloudy, rain, storm, fog." },
    { admin, "/time 21:30", "Admin set the time to 21:30." },
    { admin, "/weather Storm", "Admin set the weather to storm." },
    { admin, "/weather", "The weather is: storm." },
  }) do
    test.equal(test.say(case[1], case[2]), case[3])
  end
  test.equal(test.sky(ada).rate, 12)
  test.advance(5)
  test.equal({ test.sky(ada).rate, test.sky(ada).rain }, { 36, 1 })
  test.console("stop freeroam")
  test.equal(test.sky(ada).rate, 0)
end)
