local test = dlmp.test

local ROAD = -0.14

test.case("the panel follows health, armour, weapons and the vehicle, also through a reload", function()
  test.console("start freeroam")
  local ada = test.join("Ada")
  test.equal(test.text(ada, "vitals"), "100")
  test.place(ada, 100, -60, ROAD)
  for _, supply in ipairs({ "pistol", "club", "armour" }) do
    test.call("arsenal", "give", ada, supply)
  end
  test.shoot_at(ada, 100, -50, 1)
  test.equal(test.text(ada, "vitals"), "Pistol 11 / 12 Club Pistol 50 100")
  test.contains(test.html(ada, "vitals"), 'aria-current="true">Pistol')
  test.equip(ada, "club")
  test.console("restart hud")
  test.equal(test.text(ada, "vitals"), "Club Club Pistol 50 100")

  test.say(ada, "/car")
  test.contains(test.text(ada, "vitals"), "Car 0 km/h")
  test.drive(ada, 100, -30, ROAD, 20)
  test.contains(test.text(ada, "vitals"), "Car 72 km/h")
  test.alight(ada)
  test.lacks(test.text(ada, "vitals"), "km/h")
  test.console("kill Ada")
  test.equal(test.text(ada, "vitals"), "0")
end)

test.case("the feed tells a scope of its own deaths, five at most and for a while", function()
  test.console("start deathmatch")
  local ada, bo, elsewhere = test.join("Ada"), test.join("<b>Bo"), test.join("Cy")
  test.say(elsewhere, "/dm")
  test.call("arsenal", "give", ada, "sniper")
  test.place(ada, 100, 20, ROAD)
  test.place(bo, 100, 30, ROAD)
  test.shoot(ada, bo, true)
  test.fall(ada, 30)
  test.advance(0.1)
  test.equal(test.text(bo, "feed"), "Ada Sniper rifle headshot <b>Bo Ada fell")
  test.lacks(test.html(bo, "feed"), "<b>Bo")
  test.equal(test.is_open(elsewhere, "feed"), false)

  for i = 1, 4 do
    test.join("P" .. i)
    test.console("kill P" .. i)
  end
  test.advance(0.1)
  test.equal(test.text(bo, "feed"), "Ada fell P1 died P2 died P3 died P4 died")
  test.say(elsewhere, "/dm")
  test.contains(test.text(elsewhere, "feed"), "P4 died")
  test.advance(7.1)
  test.equal(test.text(bo, "feed"), "")
end)
