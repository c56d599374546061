-- Where things are in maps/court.json. Rewrite both to play somewhere else.
local arena = {
  ---For each team. The two points at one index face each other, with nothing between.
  ---@type dlmp.Pose[][]
  spawns = { {}, {} },
}

for i, x in ipairs({ 0, 2, -2, 9, -9, 11, -11, 13 }) do
  arena.spawns[1][i] = { x = x, y = -12, z = 0, yaw = 0 }
  arena.spawns[2][i] = { x = x, y = 12, z = 0, yaw = 180 }
end

---@param pose dlmp.Pose
---@return boolean
function arena.holds(pose)
  return math.abs(pose.x) < 21 and math.abs(pose.y) < 18 and pose.z > -2 and pose.z < 8
end

return arena
