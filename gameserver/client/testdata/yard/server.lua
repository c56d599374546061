-- A free-for-all with every kind of weapon and a few vehicles.

dlmp.weapons.define("rifle", { damage = 12, range = 120, interval = 0.1, automatic = true, magazine = 20, reload = 1.5, spread = 1 })
dlmp.weapons.define("pistol", { damage = 20, range = 60, interval = 0.25, magazine = 8, reload = 1 })
dlmp.weapons.define("shotgun", { look = "shotgun", damage = 6, range = 30, interval = 0.8, magazine = 4, reload = 2, pellets = 8, spread = 5 })
dlmp.weapons.define("club", { damage = 30, range = 2, interval = 0.5 })
dlmp.weapons.define("launcher", {
  look = "launcher",
  damage = 60,
  range = 100,
  interval = 1,
  magazine = 1,
  reload = 2,
  projectile = { speed = 30, gravity = 3, radius = 4, burn = 3 },
})
dlmp.vehicles.define("car", {
  size = { x = 1.9, y = 4.3, z = 1.4 },
  seats = { { x = -0.4, y = 0, z = 0.2 }, { x = 0.4, y = 0, z = 0.2 } },
  max_speed = 22,
  acceleration = 9,
})

for _, x in ipairs({ -25, 25 }) do
  dlmp.vehicles.create("car", { x = x, y = -25, z = 0 }, { respawn = 5, abandon = 30 })
end
dlmp.pickups.create({ position = { x = -14, y = -9, z = 2 }, look = "launcher", respawn = 40 })
dlmp.pickups.create({ position = { x = 0, y = -2, z = 0 }, look = "shotgun", respawn = 30 })
dlmp.pickups.create({ position = { x = 12, y = -12, z = 0.3 }, look = "health", respawn = 20 })

dlmp.events.on("pickup_taken", function(player)
  local pose = assert(dlmp.players.pose(player))
  local what = pose.x > 6 and "health" or pose.x > -6 and "shotgun" or "launcher"
  print("took " .. what)
  if what == "health" then
    dlmp.players.give_health(player, 50)
  else
    dlmp.weapons.give(player, what, 4)
  end
end)

dlmp.commands.add("ride", { help = "Be a passenger.", args = { { name = "vehicle", type = "integer" } } }, function(player, vehicle)
  dlmp.vehicles.seat(player, vehicle, 2)
  dlmp.weapons.give(player, "rifle", 100)
end)

dlmp.events.on("spawn_requested", function(player)
  dlmp.players.spawn(player)
end)

dlmp.events.on("player_spawned", function(player)
  dlmp.weapons.give(player, "rifle", 60)
  dlmp.weapons.give(player, "pistol", 24)
  dlmp.weapons.give(player, "club")
end)

dlmp.events.on("player_died", function(player)
  if player % 2 == 1 then -- the others have to ask
    dlmp.players.respawn(player, 3)
  end
end)
