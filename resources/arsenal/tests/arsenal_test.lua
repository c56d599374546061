local test = dlmp.test

---Two players so many metres apart on the ring road.
local function duel(distance)
  test.console("start freeroam")
  local ada, bo = test.join("Ada"), test.join("Bo")
  test.place(ada, 100, -40, -0.14)
  test.place(bo, 100, -40 + distance, -0.14)
  return ada, bo
end

test.case("each weapon kills at close range in the number of hits that it is balanced for", function()
  local ada, bo = duel(2)
  for _, case in ipairs({
    { "club", 3 }, { "pistol", 5 }, { "pistol", 3, "head" }, { "rifle", 8 }, { "shotgun", 2 },
    { "sniper", 2 }, { "sniper", 1, "head" }, { "launcher", 1 },
  }) do
    test.call("arsenal", "give", ada, case[1])
    test.equip(ada, case[1])
    test.place(bo, 100, case[1] == "launcher" and -25 or -38, -0.14)
    local hits = 0
    while test.player(bo).alive and hits < 10 do
      test.shoot(ada, bo, case[3] ~= nil)
      hits = hits + 1
    end
    test.equal(hits, case[2], case[1])
    test.advance(4.1)
  end
end)

test.case("a supply is needed only while it would add something", function()
  local ada = duel(10)
  local function needs(supply) return test.call("arsenal", "needs", ada, supply) end
  test.equal({ needs("health"), needs("ammo"), needs("armour"), needs("club") }, { false, false, true, true })
  for _, supply in ipairs({ "club", "armour", "armour", "launcher" }) do
    test.call("arsenal", "give", ada, supply)
  end
  test.equal({ needs("armour"), needs("club"), needs("ammo"), needs("launcher") }, { false, false, true, true })
  for _ = 1, 4 do
    test.call("arsenal", "give", ada, "ammo")
  end
  test.equal({ needs("ammo"), needs("launcher") }, { false, false })
  test.equal(test.player(ada).weapons.launcher.rounds, 6)
end)

test.case("a vehicle is parked clear of walls and of other vehicles, or not at all", function()
  local ada = duel(10)
  local function parking(x, y, z)
    test.place(ada, x, y, z)
    local pose = test.call("arsenal", "parking", ada, "truck")
    return pose and math.sqrt((pose.x - x) ^ 2 + (pose.y - y) ^ 2)
  end
  test.equal(parking(100, 30, -0.14), 0, "on the open road")
  assert(parking(80.6, 30, -0.2) > 2, "against the town wall")
  assert(parking(90, 9, -0.2) > 2, "beside a parked car")
  test.equal(parking(45.1, -70.5, 3.5), nil, "on top of the slide")
end)
