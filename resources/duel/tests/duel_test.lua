local test = dlmp.test

local ONE_SHOT = { { weapon = "sniper", rounds = 30 } }

---Hosts a match with short waits, in which one shot to the head kills.
local function host(teams, more)
  local match = {
    teams = teams, join_seconds = 4, absence_seconds = 3,
    settings = {
      kills = 2, time_limit_seconds = 20, countdown_seconds = 1, respawn_seconds = 1, protection_seconds = 1,
      results_seconds = 1, loadout = ONE_SHOT,
    },
  }
  for key, value in pairs(more or {}) do
    (key:match("^time_limit") and match.settings or match)[key] = value
  end
  test.match(match)
end

---Has players join, and waits for the fight.
local function begin(...)
  local players = {}
  for i, name in ipairs({ ... }) do
    players[i] = test.join(name)
  end
  test.advance(1.3)
  return unpack(players)
end

local function duel(more)
  host({ { "Ada" }, { "Bo" } }, more)
  return begin("Ada", "Bo")
end

local function view(player, name)
  test.advance(0.15)
  return test.text(player, name)
end

local function kill(killer, victim)
  test.shoot(killer, victim, true)
  test.advance(0.1)
end

test.case("it waits for everyone, counts down, and ends at the last kill", function()
  host({ { "Ada" }, { "<b>Bo" } })
  local ada = test.join("Ada")
  test.equal(view(ada, "score"), "Ada you 0 <b>Bo 0 0:20 First to 2 Waiting for <b>Bo · 4 s")
  test.lacks(test.html(ada, "score"), "<b>")
  test.advance(2)
  test.equal({ test.player(ada).frozen, test.player(ada).weapon }, { true, "sniper" })
  local bo = test.join("<b>Bo")
  test.equal(view(bo, "score"), "Ada 0 <b>Bo you 0 0:20 First to 2 1")
  test.equal(test.player(bo).frozen, true)
  test.advance(1)
  test.contains(view(ada, "score"), "Fight!")
  test.equal({ test.player(ada).position.y, test.player(bo).position.y, test.player(bo).frozen }, { -12, 12, false })

  kill(ada, bo)
  test.advance(1.1)
  test.equal({ test.player(bo).alive, test.player(bo).weapon }, { true, "sniper" })
  test.shoot(ada, bo, true)
  test.equal(test.player(bo).health, 100, "a respawn is protected")
  kill(bo, ada)
  test.contains(view(ada, "score"), "Ada you 1 <b>Bo 1")
  test.advance(2)
  test.equal(test.match_result(), nil)
  kill(ada, bo)
  test.equal(test.match_result(), { winner = 1, scores = { 2, 1 }, abandoned = {} })
  test.equal(view(ada, "result"), "Victory First to 2 Red 2 Kills Deaths Ada 2 1 Blue 1 Kills Deaths <b>Bo 1 2")
  test.contains(view(bo, "result"), "Defeat")
  test.equal({ test.is_open(ada, "score"), test.player(ada).online }, { false, true })
  test.advance(1)
  test.equal({ test.player(ada).reason, test.player(bo).reason },
    { "The match is over. You won.", "The match is over. You lost." })
end)

test.case("the lead wins at the time limit, and leaving the arena gives a point away", function()
  local ada, bo = duel({ time_limit_seconds = 3 })
  test.place(ada, 30, 0, 0)
  test.advance(3)
  test.equal(test.match_result(), { winner = 2, scores = { 0, 0 }, abandoned = {} })
  test.contains(view(bo, "result"), "Victory Time is up Red 0")
end)

test.case("a level score is a draw, also when the manifest's limit comes first", function()
  local ada = duel({ max_seconds = 5 })
  test.advance(2.9)
  test.equal(test.match_result(), { scores = { 0, 0 }, abandoned = {} })
  test.contains(view(ada, "result"), "Draw")
end)

test.case("teammates cannot hurt each other, have a channel, and forfeit only together", function()
  host({ { "Ada", "Cy" }, { "Bo", "Di" } }, { resources = { "voice" } })
  local ada, cy, bo, di = begin("Ada", "Cy", "Bo", "Di")
  test.shoot(ada, cy, true)
  test.equal(test.player(cy).health, 100)
  test.equal({ test.speak(ada, "channel"), (test.speak(di, "channel")) }, { { cy }, { bo } })
  kill(cy, di)
  kill(ada, bo)
  test.contains(view(ada, "score"), "Red you 2 Blue 0")
  test.contains(view(ada, "score"), "First to 4")
  test.say(bo, "/forfeit")
  test.contains(test.read(di), "Bo wants to give up")
  test.lacks(test.read(ada), "give up")
  test.equal(test.match_result(), nil)
  test.say(di, "/forfeit")
  test.equal(test.match_result(), { winner = 1, scores = { 1, 1, 0, 0 }, abandoned = {} })
  test.equal(test.say(ada, "/forfeit"), "The match is over.")
end)

test.case("coming back keeps score, wounds, rounds and place, and the clock waits", function()
  local ada, bo = duel()
  kill(bo, ada)
  test.advance(2)
  test.shoot(ada, bo)
  test.place(bo, 1, 5, 0)
  test.advance(3)
  local place = test.player(bo).position
  local function same(now)
    test.equal({ now.health, now.position, now.weapons.sniper.rounds, now.group }, { 20, place, 29, 2 })
  end
  local again = test.join("Bo")
  test.equal(test.player(bo).reason, "You joined the match from somewhere else.")
  same(test.player(again))
  test.quit(again)
  local clock = view(ada, "score"):match("%d:%d%d")
  test.advance(2)
  test.equal(view(ada, "score"), "Ada you 0 Bo 1 " .. clock .. " First to 2 Waiting for Bo · 1 s")
  again = test.join("Bo")
  same(test.player(again))
  kill(again, ada)
  test.equal(test.match_result(), { winner = 2, scores = { 0, 2 }, abandoned = {} })
end)

test.case("to leave under fire is to die", function()
  local ada, bo = duel()
  test.shoot(ada, bo)
  bo = test.join("Bo")
  test.equal(test.player(bo).health, 100)
  test.advance(1)
  test.shoot(ada, bo)
  test.quit(bo)
  test.equal(test.match_result(), { winner = 1, scores = { 2, 0 }, abandoned = {} })
end)

test.case("whoever stays away forfeits, even from the lead", function()
  local ada, bo = duel()
  kill(bo, ada)
  test.quit(bo)
  test.advance(3.2)
  test.equal(test.match_result(), { winner = 1, scores = { 0, 1 }, abandoned = { 2 } })
  test.contains(view(ada, "result"), "Victory Bo forfeited")
  test.contains(view(ada, "result"), "Bo abandoned")
end)

test.case("a team plays on without one who never came, and forfeits with its last", function()
  host({ { "Ada", "Cy" }, { "Bo", "Di" } })
  local ada = begin("Ada", "Cy", "Bo")
  test.equal(test.player(ada).frozen, true)
  test.advance(4)
  test.contains(test.read(ada), "Di did not come.")
  test.equal({ test.player(ada).frozen, test.match_result() }, { false })
  test.eject(3)
  test.advance(0.1)
  test.equal(test.match_result(), { winner = 1, scores = { 0, 0, 0, 0 }, abandoned = { 3, 4 } })
end)

test.case("a respawn avoids an enemy who waits at it", function()
  local ada, bo = duel()
  kill(ada, bo)
  test.place(ada, 0, 9, 0)
  test.advance(1.1)
  test.equal(test.player(bo).position.y, -12)
end)

test.case("a bad setting is named, and the match does not count", function()
  local _, problem = pcall(test.match, { teams = { { "Ada" }, { "Bo" } }, settings = { kills = 0 } })
  test.contains(tostring(problem), "kills must be a whole number from 1 to 100")
  test.equal(test.match_result(), { unsound = "The game mode duel did not start." })
end)
