-- What a pickup gives. A supply is "health", "armour", "ammo" or the name of a weapon.
local FULL = 100
local HEALTH, ARMOUR = 50, 50
local MAGAZINES = 2

---@param player dlmp.Player
---@param weapon string
---@return boolean
local function has_room(player, weapon)
  local rounds, info = dlmp.weapons.rounds(player, weapon), dlmp.weapons.info(weapon)
  return info ~= nil and (rounds == nil or (info.magazine > 0 and rounds < info.max_rounds))
end

---Says whether a supply would add anything. A pickup that would not is better left for somebody else.
---@param player dlmp.Player
---@param supply string
---@return boolean
local function needs(player, supply)
  if supply == "health" then
    return dlmp.players.health(player) < FULL
  elseif supply == "armour" then
    return dlmp.players.armour(player) < FULL
  elseif supply ~= "ammo" then
    return has_room(player, supply)
  end
  for _, held in ipairs(dlmp.weapons.inventory(player)) do
    if has_room(player, held.name) then
      return true
    end
  end
  return false
end

---@param player dlmp.Player
---@param weapon string
---@param magazines integer
local function give_weapon(player, weapon, magazines)
  local info = assert(dlmp.weapons.info(weapon), "there is no supply or weapon " .. weapon)
  dlmp.weapons.give(player, weapon, info.magazine * magazines)
end

---@param player dlmp.Player
---@param supply string
local function give(player, supply)
  if supply == "health" then
    dlmp.players.give_health(player, HEALTH)
  elseif supply == "armour" then
    dlmp.players.give_armour(player, ARMOUR)
  elseif supply == "ammo" then
    for _, held in ipairs(dlmp.weapons.inventory(player)) do
      give_weapon(player, held.name, 1)
    end
  else
    give_weapon(player, supply, MAGAZINES)
  end
end

dlmp.export("needs", needs)
dlmp.export("give", give)
