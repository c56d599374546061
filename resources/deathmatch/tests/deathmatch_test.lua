local test = dlmp.test

local function enter(name)
  local player, account = test.join(name)
  test.say(player, "/dm")
  return player, account
end

---Starts a round to three points with short waits, and returns its players: Red, Blue, Red and so on.
local function round(...)
  test.configure("deathmatch", {
    score_limit = 3, round_seconds = 30, warmup_seconds = 1, results_seconds = 2, respawn_seconds = 1,
    protection_seconds = 1, max_players = 5, loadout = { { weapon = "sniper", rounds = 30 } },
  })
  local players = {}
  for i, name in ipairs({ ... }) do
    players[i] = enter(name)
  end
  test.advance(1.1)
  return unpack(players)
end

---Puts two players in sight of each other, in the lane beside the north gallery.
local function face(first, second)
  test.place(first, -5, 161, 0)
  test.place(second, 5, 161, 0)
end

local function kill(killer, victim)
  test.advance(2.1) -- the victim's respawn and protection
  face(killer, victim)
  test.shoot(killer, victim, true)
  test.advance(0.1)
end

local function score(player)
  test.advance(0.1)
  return test.text(player, "score")
end

---The looks and labels of what a player sees lying about.
local function props(player)
  local words = {}
  for i, prop in ipairs(test.props(player)) do
    words[i] = prop.look .. " " .. prop.label
  end
  return table.concat(words, "\n")
end

local function in_town(player)
  local client = test.player(player)
  return client.alive and not client.frozen and client.position.y < 20 and client.group == 0 and client.color == nil
    and not test.is_open(player, "score") and not test.is_open(player, "standings")
end

test.case("a lone player walks in, waits, and walks out with what she brought", function()
  local ada, onlooker = test.join("Ada"), test.join("Bo")
  test.call("arsenal", "give", ada, "shotgun")
  test.call("arsenal", "give", ada, "armour")
  test.place(ada, 7.5, 12, 0)
  test.walk(ada, 7.5, 15.5, 0)
  test.contains(test.read(ada), "You are on Red.")
  test.contains(score(ada), "Waiting for an opponent")
  local client = test.player(ada)
  test.equal({ client.weapon, client.weapons.shotgun, client.armour, client.sees }, { "rifle", nil, 0, {} })
  test.contains(props(onlooker), "Deathmatch · 1 playing")
  for _, command in ipairs({ "/spawn", "/goto bo", "/car" }) do
    test.equal(test.say(ada, command), "That works only in the town.")
  end
  test.equal(test.say(onlooker, "/goto ada"), "You cannot go to Ada now.")
  test.equal(test.say(ada, "/dm join"), "You are in the match already.")

  test.place(ada, -24.3, 161, 0)
  test.walk(ada, -24.3, 164, 0)
  test.walk(ada, -24.3, 161, 0)
  test.advance(2)
  assert(not in_town(ada), "running through the exit left the match")
  test.walk(ada, -24.3, 164, 0)
  test.advance(2)
  assert(in_town(ada))
  client = test.player(ada)
  test.equal({ client.weapon, client.armour }, { "shotgun", 50 })
  test.equal(client.weapons, { shotgun = { rounds = 12, loaded = 6 } })
  test.equal(test.say(ada, "/dm leave"), "You are not in the match.")
end)

test.case("the warm-up counts for nothing, and ends when an opponent goes", function()
  local ada, bo = enter("Ada"), enter("Bo")
  test.console("kill Bo")
  test.equal(score(bo), "Red 0 Blue · you 0 0:10 Warm-up")
  test.equal(test.say(bo, "/stats"), "Bo has no deathmatch record yet.")
  test.say(bo, "/dm")
  assert(in_town(bo))
  test.advance(10)
  test.contains(score(ada), "Waiting for an opponent")
  test.say(ada, "/top")
  test.contains(test.text(ada, "leaders"), "Nobody has played a round yet.")
end)

test.case("a round is won at the limit, shown, stored, and followed by the next", function()
  local ada, bo = round("Ada", "Bo")
  assert(test.player(ada).position.x < -20 and test.player(bo).position.x > 20, "each starts in their base")
  kill(bo, ada)
  test.hold(bo, "standings")
  test.equal(test.text(bo, "standings"), "Red 0 Kills Deaths Ada 0 1 Blue 1 Kills Deaths Bo 1 0")
  test.release(bo, "standings")
  test.equal(test.is_open(bo, "standings"), false)
  kill(ada, bo)
  test.advance(1)
  test.console("kill Bo") -- a point for Red, and nobody's kill
  kill(ada, bo)
  test.contains(test.read(bo), "Red wins, 3 to 1.")
  test.equal(test.text(bo, "standings"), "Red wins Red 3 Kills Deaths Ada 2 1 Blue 1 Kills Deaths Bo 1 3")
  test.advance(1.1)
  assert(test.player(ada).frozen and test.player(bo).frozen)
  test.advance(1)
  test.contains(score(ada), "Red · you 0 Blue 0")
  assert(not test.player(ada).frozen and not test.is_open(ada, "standings"))

  test.console("restart deathmatch")
  assert(in_town(ada) and in_town(bo))
  test.equal(test.say(bo, "/stats"):match("[^\n]*$"), "Bo: kills 1 (headshots 1), deaths 3, rounds won 0 of 1.")
  test.say(bo, "/top")
  test.contains(test.text(bo, "leaders"), "1 Ada 2 1 1 2 Bo 1 3 0")
  test.delete_account("account-Ada")
  test.advance(0.5)
  test.equal(test.query("deathmatch", "SELECT name FROM stats"), { { name = "Bo" } })
end)

test.case("at the time limit the leader wins, or else it is a draw", function()
  test.configure("deathmatch", { round_seconds = 2, warmup_seconds = 1, results_seconds = 1 })
  local cy = enter("Cy")
  enter("Di")
  test.advance(3.1)
  test.contains(test.read(cy), "A draw, 0 to 0.")
  test.advance(1)
  test.console("kill Cy")
  test.advance(2)
  test.contains(test.read(cy), "Blue wins, 1 to 0.")
end)

test.case("a new life starts far from the enemy, protected until it fires, and must stay in bounds", function()
  local ada, bo = round("Ada", "Bo")
  kill(ada, bo)
  test.place(ada, 23, 150, 0) -- she runs to Blue's base after the kill
  test.advance(1)
  assert(test.player(bo).alive and test.player(bo).position.x < 0)
  test.call("arsenal", "give", ada, "pistol")
  test.console("kill Bo")
  test.advance(1.1)
  test.equip(ada, "pistol")
  face(ada, bo)
  test.shoot(ada, bo)
  test.equal(test.player(bo).health, 100)
  test.shoot_at(bo, 0, 161, 0)
  test.shoot(ada, bo)
  assert(test.player(bo).health < 100)

  test.read(ada)
  test.place(ada, 0, 180, 0)
  test.advance(1)
  test.contains(test.read(ada), "You were outside the arena.")
  test.contains(score(ada), "Red · you 2 Blue 1")
end)

test.case("latecomers even the teams, friends do no harm, and an empty team is filled", function()
  local ada, bo = round("Ada", "Bo")
  kill(ada, bo)
  local cy, di = enter("Cy"), enter("Di")
  test.equal({ test.player(cy).group, test.player(di).group }, { 2, 1 }, "the first joins the team that is behind")
  test.contains(score(cy), "Red 1 Blue · you 0")
  test.equal(test.player(di).color, test.player(ada).color)
  kill(ada, di)
  test.equal(test.player(di).health, 100)

  test.quit(bo)
  test.say(cy, "/dm")
  test.contains(test.read(di), "You are now on Blue, to even the teams.")
  kill(ada, di)
  test.contains(score(di), "Red 2 Blue · you 0")
end)

test.case("a team that is two players ahead gives up the next who dies", function()
  local ada, bo, cy = round("Ada", "Bo", "Cy", "Di", "Ed")
  test.contains(test.say(test.join("Fay"), "/dm"), "The match is full.")
  test.quit(bo)
  test.equal({ test.player(ada).group, test.player(cy).group }, { 1, 1 })
  test.console("kill Ada")
  test.console("kill Cy")
  test.equal({ test.player(ada).group, test.player(cy).group }, { 2, 1 })
  test.contains(score(ada), "Red 0 Blue · you 2")
end)

test.case("leaving under fire is a death, and a last player wins only from ahead", function()
  local ada, bo = round("Ada", "Bo")
  test.advance(1)
  test.place(ada, 0, 150, 2)
  test.advance(0.2)
  test.equal(test.player(ada).weapons.launcher.rounds, 2)
  face(ada, bo)
  test.shoot(ada, bo)
  test.delete_account("account-Bo")
  test.advance(0.5)
  test.contains(test.read(ada), "Red wins, 1 to 0.")
  test.equal(test.query("deathmatch", "SELECT name, kills, wins FROM stats"), { { name = "Ada", kills = 1, wins = 1 } })
  test.advance(2)
  test.contains(score(ada), "Waiting for an opponent")

  local cy = enter("Cy")
  test.advance(1.1)
  test.contains(props(cy), "launcher", "a round starts with every pickup")
  test.quit(ada)
  test.contains(test.read(cy), "The round is abandoned, 0 to 0.")
  test.equal(test.say(cy, "/stats"), "Cy has no deathmatch record yet.")
  test.console("stop deathmatch")
  assert(in_town(cy), "a stop leaves nobody frozen")
end)

test.case("a start brings home those whom a crash left in the arena", function()
  local ada = enter("Ada")
  test.crash("deathmatch")
  test.console("start deathmatch")
  assert(in_town(ada))
end)
