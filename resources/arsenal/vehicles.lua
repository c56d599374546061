-- Defines the vehicle models, and finds room for a vehicle beside a player.
local models = require("models")

for name, model in pairs(models) do
  dlmp.vehicles.define(name, model)
end

local KERB = 0.5 -- what is lower than this is ground
local POST = 0.14 -- the thinnest thing to find
local SPACING = 5 -- between the middles of two vehicles
-- To the player's right and ahead, nearest first.
local OFFSETS = { { 0, 0 }, { 0, 3 }, { 3, 0 }, { -3, 0 }, { 0, -3 }, { 0, 6 }, { 6, 0 }, { -6, 0 }, { 0, -6 } }

---Returns a point that is given in a pose's own axes.
---@param pose dlmp.Pose
---@param right number
---@param ahead number
---@param up number
local function from(pose, right, ahead, up)
  local sin, cos = math.sin(math.rad(pose.yaw or 0)), math.cos(math.rad(pose.yaw or 0))
  return { x = pose.x + right * cos - ahead * sin, y = pose.y + right * sin + ahead * cos, z = pose.z + up }
end

---Says whether a box has ground under each corner, and nothing of the map inside.
---@param pose dlmp.Pose
---@param size {x: number, y: number, z: number}
---@return boolean
local function fits(pose, size)
  local clear, side, nose = dlmp.world.clear_sight, size.x / 2, size.y / 2
  for _, corner in ipairs({ { side, nose }, { side, -nose }, { -side, nose }, { -side, -nose } }) do
    local x, y = corner[1], corner[2]
    local hub = from(pose, x, y, KERB)
    if clear(hub, from(pose, x, y, -KERB)) or not clear(hub, from(pose, -x, -y, size.z)) then
      return false
    end
  end
  for x = -side, side, POST do
    if not clear(from(pose, x, -nose, KERB), from(pose, x, nose, KERB)) then
      return false
    end
  end
  return true
end

---@param pose dlmp.Pose
---@param vehicles dlmp.Pose[]
---@return boolean
local function is_taken(pose, vehicles)
  for _, other in ipairs(vehicles) do
    if (other.x - pose.x) ^ 2 + (other.y - pose.y) ^ 2 + (other.z - pose.z) ^ 2 < SPACING ^ 2 then
      return true
    end
  end
  return false
end

---Returns where a vehicle can stand in the player's sight, or nil.
---@param player dlmp.Player
---@param model string
---@param replaced integer? a vehicle that is about to go, and so is not in the way
---@return dlmp.Pose?
local function parking(player, model, replaced)
  local size = assert(models[model], "arsenal has no model " .. tostring(model)).size
  local here, scope = assert(dlmp.players.pose(player), "the player has not spawned"), dlmp.players.scope(player)
  local vehicles = {}
  for _, vehicle in ipairs(dlmp.vehicles.all()) do
    local info = dlmp.vehicles.info(vehicle)
    if vehicle ~= replaced and info.scope == scope then
      vehicles[#vehicles + 1] = info.pose
    end
  end
  for _, offset in ipairs(OFFSETS) do
    local point = from(here, offset[1], offset[2], 0)
    local pose = { x = point.x, y = point.y, z = point.z, yaw = here.yaw }
    local in_sight = dlmp.world.clear_sight(from(here, 0, 0, 1), from(pose, 0, 0, KERB))
    if in_sight and not is_taken(pose, vehicles) and fits(pose, size) then
      return pose
    end
  end
end

dlmp.export("parking", parking)
dlmp.export("has_model", function(model) return models[model] ~= nil end)
