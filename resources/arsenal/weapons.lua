-- Each weapon is the best at one thing. An unarmoured player survives any single hit to the body but a rocket's.

dlmp.weapons.define("club", {
  label = "Club", look = "club",
  damage = 40, vehicle_factor = 0.5, range = 2.4, interval = 0.6,
})

-- Exact, and rewards aiming for the head.
dlmp.weapons.define("pistol", {
  label = "Pistol", look = "pistol",
  damage = 24, head_factor = 2, falloff = 0.4, range = 80, spread = 0.5,
  interval = 0.26, magazine = 12, reload = 1.2, max_rounds = 120,
})

-- Forgiving at middle distances.
dlmp.weapons.define("rifle", {
  label = "Rifle", look = "rifle",
  damage = 14, head_factor = 1.5, falloff = 0.5, vehicle_factor = 1.5, range = 110, spread = 1.6,
  interval = 0.12, automatic = true, magazine = 30, reload = 1.9, max_rounds = 240,
})

-- Two shots round a corner, and little use past 15 m.
dlmp.weapons.define("shotgun", {
  label = "Shotgun", look = "shotgun",
  damage = 11, pellets = 8, head_factor = 1.25, falloff = 0.8, vehicle_factor = 1.5, range = 32, spread = 4.5,
  interval = 0.75, magazine = 6, reload = 2.2, max_rounds = 48,
})

-- One shot to the head, at any distance.
dlmp.weapons.define("sniper", {
  label = "Sniper rifle", look = "sniper",
  damage = 80, head_factor = 2, vehicle_factor = 2, range = 250,
  interval = 1.3, magazine = 5, reload = 2.6, max_rounds = 30,
})

-- Slow enough to dodge. It reaches behind cover, and is the answer to a vehicle.
dlmp.weapons.define("launcher", {
  label = "Rocket launcher", look = "launcher",
  damage = 120, vehicle_factor = 7, range = 150,
  interval = 1, magazine = 1, reload = 2.4, max_rounds = 6,
  projectile = { speed = 32, gravity = 1.5, radius = 5, burn = 3 },
})
