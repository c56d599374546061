-- Weapons, ammunition and armour, which go into a player's present life. An order is given whole or not at all.
local gear = {}

local TOWN = 0
local MAX_ARMOUR = 100

---Says why the shop cannot serve a player now, if there is a reason. A match decides for itself who has what.
---@param player dlmp.Player?
---@return string? problem
function gear.absence(player)
  if not player or not dlmp.players.is_online(player) then
    return "You had left."
  elseif dlmp.players.scope(player) ~= TOWN then
    return "The shop does not deliver to a match."
  elseif not dlmp.players.is_alive(player) then
    return "You must be alive for that."
  end
end

---@param item shop.Item
---@return boolean
function gear.is_gear(item)
  return item.kind == "weapon" or item.kind == "magazines" or item.kind == "armour"
end

---@param player dlmp.Player
---@param magazines integer
---@return string? problem
local function ammunition_obstacle(player, magazines)
  local weapon = dlmp.weapons.equipped(player)
  local info = weapon and dlmp.weapons.info(weapon)
  if not info or info.magazine == 0 then
    return "Hold the weapon that it is for."
  end
  local room = info.max_rounds - dlmp.weapons.rounds(player, info.name)
  if magazines * info.magazine > room then
    return "You have room for only " .. room .. " more rounds."
  end
end

---@param account string
---@param item shop.Item
---@param count integer
---@return string? problem
function gear.obstacle(account, item, count)
  local player = dlmp.players.by_account(account)
  local absence = gear.absence(player)
  if not player or absence then
    return absence
  elseif item.magazines then
    return ammunition_obstacle(player, count * item.magazines)
  elseif item.armour then
    local room = MAX_ARMOUR - dlmp.players.armour(player)
    return count * item.armour > room and "You have room for only " .. room .. " more armour." or nil
  elseif count > 1 or dlmp.weapons.rounds(player, item.weapon) then
    return "You can carry only one of those."
  end
end

---Checks and gives without waiting, so that nothing can change between the two.
---@param account string
---@param item shop.Item
---@param count integer
---@return string? problem
function gear.give(account, item, count)
  local problem = gear.obstacle(account, item, count)
  if problem then
    return problem
  end
  local player = assert(dlmp.players.by_account(account))
  if item.armour then
    dlmp.players.give_armour(player, count * item.armour)
  elseif item.weapon then
    dlmp.weapons.give(player, item.weapon, item.rounds)
    dlmp.weapons.equip(player, item.weapon)
  else
    local weapon = assert(dlmp.weapons.equipped(player))
    dlmp.weapons.give(player, weapon, count * item.magazines * dlmp.weapons.info(weapon).magazine)
  end
end

return gear
