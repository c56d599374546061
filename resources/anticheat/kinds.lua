-- What each kind of suspicion weighs. This module does not use the SDK.
local kinds = {}

---@class anticheat.Kind
---@field name string
---@field label string
---@field weight number
---@field lag boolean? whether a bad connection could explain it

---@type anticheat.Kind[]
kinds.all = {
  { name = "speed", label = "Moved too fast", weight = 6, lag = true },
  { name = "teleport", label = "Jumped too far", weight = 8, lag = true },
  { name = "frozen", label = "Acted while frozen", weight = 4, lag = true },
  { name = "fire_rate", label = "Fired too fast", weight = 6, lag = true },
  { name = "shot_origin", label = "Shot from elsewhere", weight = 6, lag = true },
  { name = "shot_range", label = "Shot too far", weight = 6, lag = true },
  { name = "wrong_scope", label = "Reached into another scope", weight = 4, lag = true },
  { name = "out_of_reach", label = "Reached too far", weight = 4, lag = true },
  { name = "false_collision", label = "Invented a collision", weight = 4, lag = true },
  { name = "false_explosion", label = "Invented an explosion", weight = 15 },
  { name = "false_confirmation", label = "Confirmed an unknown shot", weight = 20 },
  { name = "no_ammunition", label = "Fired without ammunition", weight = 20 },
  { name = "unowned_weapon", label = "Used a weapon not owned", weight = 25 },
  { name = "inflated_inventory", label = "Claimed extra ammunition", weight = 25 },
  { name = "denied_hits", label = "Denied being hit", weight = 25 },
}

-- On a map with no solids, a shooter who fires through walls makes an honest victim deny hits.
local SEVERAL_SHOOTERS = 2
local DOUBTFUL_SHARE = 1 / 25

---@type table<string, anticheat.Kind>
local by_name = {}
for _, kind in ipairs(kinds.all) do
  by_name[kind.name] = kind
end

---@param name string
---@return boolean
function kinds.known(name)
  return by_name[name] ~= nil
end

---A kind that a newer server raises counts as little as the lightest.
---@param name string
---@return anticheat.Kind
function kinds.get(name)
  return by_name[name] or { name = name, label = (name:gsub("_", " ")), weight = 4, lag = true }
end

---@param name string
---@param evidence table<string, string|number>
---@param weights table<string, number> in place of the usual ones
---@return number
function kinds.weigh(name, evidence, weights)
  local weight = weights[name] or kinds.get(name).weight
  if name == "denied_hits" and evidence.geometry ~= 1 and (evidence.shooters or 0) < SEVERAL_SHOOTERS then
    return weight * DOUBTFUL_SHARE
  end
  return weight
end

return kinds
