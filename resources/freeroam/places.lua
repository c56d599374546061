-- Where things are in maps/town.json. /where gives the numbers for a place of your own.
local places = {}

---The map's spawn points: a ring round the fountain.
---@type dlmp.Pose[]
places.square = {}
for yaw = 0, 359, 22.5 do
  local angle = math.rad(yaw)
  table.insert(places.square, { x = 11.5 * math.sin(angle), y = -11.5 * math.cos(angle), z = 0, yaw = yaw })
end

places.vehicles = {
  { model = "car", color = "#d8493c", pose = { x = -11, y = 26.8, z = 0, yaw = 90 } },
  { model = "sports", color = "#f2c230", pose = { x = 11, y = 26.8, z = 0, yaw = -90 } },
  { model = "buggy", color = "#3fae6a", pose = { x = 24, y = -31, z = 0, yaw = 0 } },
  { model = "car", color = "#3b78d8", pose = { x = 42, y = -4.4, z = 0, yaw = -90 } },
  { model = "truck", color = "#e8863d", pose = { x = -40, y = 4.6, z = 0, yaw = 90 } },
  { model = "car", color = "#eeeae0", pose = { x = 0, y = 49, z = 0, yaw = 90 } },
  { model = "sports", color = "#c2347a", pose = { x = 88, y = 9, z = -0.2, yaw = 0 } },
  { model = "buggy", color = "#37b6c9", pose = { x = -88, y = -9, z = -0.2, yaw = 180 } },
}

-- The better a weapon, the harder it is to reach and the longer it stays away.
places.pickups = {
  { supply = "pistol", respawn = 10, position = { x = 0, y = 26, z = 0 } },
  { supply = "pistol", respawn = 10, position = { x = -5, y = -26.3, z = 0 } },
  { supply = "club", respawn = 10, position = { x = -26.3, y = -4.6, z = 0 } },
  { supply = "rifle", respawn = 20, position = { x = -26.3, y = 4.6, z = 0 } },
  { supply = "shotgun", respawn = 20, position = { x = 0, y = -47, z = 1.2 } },
  { supply = "sniper", respawn = 45, position = { x = 32.5, y = 0, z = 6.47 } },
  { supply = "launcher", respawn = 60, position = { x = 45.1, y = -70.5, z = 3.5 } },
  { supply = "ammo", respawn = 15, position = { x = 26.3, y = 4.6, z = 0 } },
  { supply = "ammo", respawn = 15, position = { x = -44, y = -40, z = 0 } },
  { supply = "health", respawn = 20, position = { x = 26.3, y = -4.6, z = 0 } },
  { supply = "health", respawn = 20, position = { x = -55, y = 30, z = 0.06 } },
  { supply = "health", respawn = 20, position = { x = 0, y = -67, z = 0.5 } },
  { supply = "armour", respawn = 30, position = { x = 0, y = 45, z = 0 } },
  { supply = "armour", respawn = 30, position = { x = 58, y = -28, z = 0.06 } },
}

return places
