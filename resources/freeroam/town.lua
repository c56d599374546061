-- Who is in the town, and who is free to be moved. Other scopes belong to other game modes.
local town = { SCOPE = 0 }

local FIGHT_SECONDS = 5

---@type table<dlmp.Player, number>
local fought_at = {}

---@param player dlmp.Player
---@return boolean
function town.has(player)
  return dlmp.players.is_online(player) and dlmp.players.scope(player) == town.SCOPE
end

---Says whether the player has just hurt another, or been hurt by one.
---@param player dlmp.Player
---@return boolean
function town.is_fighting(player)
  return fought_at[player] ~= nil and dlmp.time.now() - fought_at[player] < FIGHT_SECONDS
end

---Says why a command may not move the player now, if there is a reason.
---@param player dlmp.Player
---@return string? problem
function town.hindrance(player)
  if not town.has(player) then
    return "That works only in the town."
  elseif not dlmp.players.is_alive(player) then
    return "You must be alive for that."
  elseif dlmp.players.is_frozen(player) then
    return "You are frozen."
  elseif town.is_fighting(player) then
    return "You cannot do that in a fight."
  end
end

---@param player dlmp.Player
---@param attacker dlmp.Player?
local function note_fight(player, attacker)
  if attacker and attacker ~= player and town.has(player) then
    fought_at[player] = dlmp.time.now()
    fought_at[attacker] = dlmp.players.is_online(attacker) and dlmp.time.now() or nil
  end
end

---@param player dlmp.Player
local function forget(player)
  fought_at[player] = nil
end

dlmp.events.on("player_damaged", function(player, damage) note_fight(player, damage.attacker) end)
dlmp.events.on("player_spawned", forget)
dlmp.events.on("player_left", forget)

return town
