local game = require("tests.game")

local test = dlmp.test

test.case("a speed hack is reported to staff and then kicked, and coming back clears nothing", function()
  game.start()
  local cheat, bystander = test.join("Cheat"), test.join("Bystander")
  local staff = test.join("Mod", { permissions = { "anticheat.view" } })
  game.cheat(cheat, "speed", 14)
  local _, alerts = test.read(staff):gsub("Anticheat: Cheat %(1%) has a score of 5%d%. Moved", "")
  test.equal({ alerts, test.player(cheat).online }, { 1, true })
  for _ = 1, 20 do
    if test.player(cheat).online then
      test.cheat(cheat, "speed")
    end
  end
  test.contains(test.player(cheat).reason or "", "(moved too fast)")
  test.contains(test.read(staff), "Cheat (1) was kicked at a score of 10")
  test.lacks(test.read(bystander), "Anticheat")

  cheat = test.join("Cheat")
  test.cheat(cheat, "false_explosion")
  test.equal(test.player(cheat).online, false)
  test.contains(test.console("suspects"), "kicks 2")
end)

test.case("a victim who denies hits is kicked, and neither its shooter nor a silent one is suspect", function()
  game.start()
  local shooter, liar, silent = test.join("Shooter"), test.join("Liar"), test.join("Silent")
  for i, player in ipairs({ shooter, liar, silent }) do
    test.place(player, 100, 5 * i, 0)
    test.walk(player, 101, 5 * i, 0)
  end
  test.answer_shots(liar, "deny")
  test.answer_shots(silent, "never")
  test.console("give Shooter pistol")
  for _ = 1, 10 do
    if test.player(liar).online then
      test.console("heal Liar")
      test.console("heal Silent")
      test.shoot(shooter, liar)
      test.shoot(shooter, silent)
      test.advance(1)
    end
  end
  test.contains(test.player(liar).reason or "", "(denied being hit)")
  assert(test.player(silent).health < 100)
  test.equal(game.stored("name"), { "Liar", "Liar", "Liar", "Liar", "Liar" })
end)

test.case("watching kicks nobody, and outlasts a restart, as do incidents that were not yet written", function()
  game.start()
  test.equal(test.console("anticheat watch"), "The anticheat watches, and kicks nobody.")
  local cheat = test.join("Cheat")
  test.cheat(cheat, "teleport")
  test.configure("anticheat", { weights = { speed = 500, teleport = 0 } })
  test.cheat(cheat, "teleport")
  test.cheat(cheat, "speed")
  test.equal({ game.stored("points"), test.player(cheat).online }, { { 8, 500 }, true })

  for problem, settings in pairs({
    ["no kind of suspicion"] = { weights = { sped = 1 } }, ["from 0 to"] = { weights = { speed = -1 } },
    ["half_life_seconds must be above 0"] = { half_life_seconds = 0 }, ['"watch" or "kick"'] = { mode = "ban" },
  }) do
    local valid = { weights = {}, half_life_seconds = 30, mode = "kick" }
    valid[next(settings)] = settings[next(settings)]
    test.contains(select(2, pcall(test.configure, "anticheat", valid)), problem)
    test.errors()
  end
end)

test.case("incidents are bounded in number and age, and go with their account", function()
  game.start()
  local cheat, account = test.join("Cheat")
  local function fill(count, owner, at)
    test.query("anticheat", [[WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
      INSERT INTO incidents (at, account, name, folded, kind, points, score, kicked, evidence)
      SELECT CAST(? AS BIGINT), CAST(? AS TEXT), '', '', 'speed', 0, 0, 0, '{}' FROM n]], count, at, owner)
  end
  local function counts()
    return test.query("anticheat", "SELECT account, COUNT(*) AS n FROM incidents GROUP BY account ORDER BY account")
  end
  test.configure("anticheat", { keep_incidents = 220 })
  fill(30, "old", 0)
  fill(205, account, 4e9)
  test.cheat(cheat, "speed")
  test.advance(1)
  test.equal(counts(), { { account = account, n = 200 }, { account = "old", n = 20 } })
  test.console("restart anticheat")
  test.equal(counts(), { { account = account, n = 200 } })
  test.cheat(cheat, "speed")
  test.delete_account(account)
  test.equal(game.stored("account"), {})
end)
