-- Where things are in the arena of freeroam's map. Rewrite this file to play somewhere else.
local CENTRE_Y = 150

local arena = {
  ---The way in, on the town's square.
  door = { x = 7.5, y = 15.5, z = 0 },
  bounds = {
    min = { x = -27, y = CENTRE_Y - 17, z = -3 },
    max = { x = 27, y = CENTRE_Y + 17, z = 20 },
  },
  ---For each team. A round starts at the first ones.
  ---@type dlmp.Pose[][]
  spawns = { {}, {} },
  ---@type dlmp.Pose[]
  exits = {},
  ---@type {supply: string, respawn: number, position: dlmp.Pose}[]
  pickups = { { supply = "launcher", respawn = 45, position = { x = 0, y = CENTRE_Y, z = 2 } } },
}

-- The second team's half is the first's, turned about the centre.
for team, sign in ipairs({ 1, -1 }) do
  local function at(x, y, z, yaw)
    return { x = sign * x, y = CENTRE_Y + sign * y, z = z, yaw = yaw and yaw + (team - 1) * 180 }
  end
  arena.spawns[team] = {
    at(-22.5, -3, 0, -135), at(-22.5, 3, 0, -45), at(-23.5, -10, 0, -50), at(-23.5, 10, 0, -130),
    at(-16, 7, 0, -150), at(-12, -10.6, 0, -90), at(-24.5, -1, 0, -135), at(-24.5, 1, 0, -45),
  }
  arena.exits[team] = at(-24.3, 14.3, 0)
  for _, pickup in ipairs({
    { supply = "sniper", respawn = 30, position = at(0, 14.5, 1.6) },
    { supply = "shotgun", respawn = 20, position = at(-6.5, -5, 0) },
    { supply = "armour", respawn = 30, position = at(-8.5, 5, 0) },
    { supply = "health", respawn = 15, position = at(-16, -13.5, 0) },
    { supply = "ammo", respawn = 15, position = at(-16, 0, 0) },
  }) do
    table.insert(arena.pickups, pickup)
  end
end

return arena
