-- The ways into the match and out of it. Whatever a player carried in the town is kept for their return.
local arena = require("arena")
local match = require("match")
local roster = require("roster")
local settings = require("settings")
local freeroam = dlmp.import("freeroam")

local TOWN = 0
local DOOR_RADIUS, EXIT_SECONDS = 1.2, 1.5

---@type table<dlmp.Player, {armour: integer, weapons: {name: string, rounds: integer}[], in_hand: string?}>
local lockers = {}

local door = dlmp.zones.create({ position = arena.door, radius = DOOR_RADIUS })
local sign = dlmp.markers.create({
  position = arena.door, radius = DOOR_RADIUS, height = 2.2, color = "#f0503f", label = "Deathmatch",
})

local function update_sign()
  local count = #roster.members
  dlmp.markers.update(sign, { label = count == 0 and "Deathmatch" or "Deathmatch · " .. count .. " playing" })
end

---@param player dlmp.Player
local function enrol(player)
  lockers[player] = {
    armour = dlmp.players.armour(player), weapons = dlmp.weapons.inventory(player),
    in_hand = dlmp.weapons.equipped(player),
  }
  roster.tell(dlmp.players.name(player) .. " joined the match.")
  dlmp.players.set_scope(player, settings.scope)
  local member = match.add(player)
  dlmp.actions.push_context(player, "match")
  dlmp.chat.tell(player, "You are on " .. roster.TEAMS[member.team].name .. ". Type /dm to leave.", "announcement")
  update_sign()
end

---Takes off what the match put on a player, and gives back what it took. One whom another resource has moved to
---a scope of its own stays there, with a new life that is free of the match's weapons.
---@param player dlmp.Player
local function release(player)
  dlmp.actions.pop_context(player, "match")
  dlmp.views.close(player, "score")
  dlmp.views.close(player, "standings")
  dlmp.players.set_group(player, 0)
  dlmp.players.set_color(player, nil)
  if dlmp.players.scope(player) == settings.scope then
    dlmp.players.set_scope(player, TOWN)
  end
  dlmp.players.spawn(player, dlmp.players.scope(player) ~= TOWN and dlmp.players.pose(player) or nil)
  local locker = lockers[player] or { armour = 0, weapons = {} }
  lockers[player] = nil
  if locker.armour > 0 then
    dlmp.players.give_armour(player, locker.armour)
  end
  for _, weapon in ipairs(locker.weapons) do
    if dlmp.weapons.info(weapon.name) then
      dlmp.weapons.give(player, weapon.name, weapon.rounds)
    end
  end
  if #locker.weapons > 0 and (not locker.in_hand or dlmp.weapons.info(locker.in_hand)) then
    dlmp.weapons.equip(player, locker.in_hand)
  end
end

---@param member deathmatch.Member
local function dismiss(member)
  match.remove(member)
  roster.tell(member.name .. " left the match.")
  update_sign()
end

---@param player dlmp.Player
---@return string? problem
local function join(player)
  if roster.find(player) then
    return "You are in the match already."
  elseif dlmp.players.scope(player) ~= TOWN or not dlmp.players.is_spawned(player) then
    return "You can join only from the town."
  elseif dlmp.players.is_frozen(player) then
    return "You are frozen."
  elseif dlmp.players.is_alive(player) and freeroam.is_fighting(player) then
    return "You cannot do that in a fight."
  elseif #roster.members >= settings.max_players then
    return "The match is full."
  end
  enrol(player)
end

---@param player dlmp.Player
---@return string? problem
local function leave(player)
  local member = roster.find(player)
  if not member then
    return "You are not in the match."
  end
  dismiss(member)
  release(player)
end

dlmp.commands.add("dm", {
  help = "Join the deathmatch, or leave it.",
  args = { { name = "join|leave", optional = true } },
}, function(player, way)
  way = way or (roster.find(player) and "leave" or "join")
  if way ~= "join" and way ~= "leave" then
    return "Type /dm, /dm join or /dm leave."
  end
  return (way == "join" and join or leave)(player)
end)

---@type table<integer, true>
local exits = {}
for _, position in ipairs(arena.exits) do
  exits[dlmp.zones.create({ position = position, radius = DOOR_RADIUS, scope = settings.scope })] = true
  dlmp.markers.create({
    position = position, radius = DOOR_RADIUS, scope = settings.scope, color = "#5fdc98", label = "Stand here to leave",
  })
end

---The timers of those who stand in an exit. To run through one in a fight does nothing.
---@type table<dlmp.Player, integer>
local leaving = {}

-- Bots wander through markers by chance, and so do drivers.
dlmp.events.on("zone_entered", function(player, zone)
  if not dlmp.players.is_alive(player) or dlmp.players.is_bot(player) or dlmp.players.vehicle(player) then
    return
  elseif exits[zone] then
    leaving[player] = dlmp.timers.after(EXIT_SECONDS, function() leave(player) end, player)
  elseif zone == door then
    local problem = join(player)
    if problem then
      dlmp.chat.tell(player, problem, "error")
    end
  end
end)

---@param player dlmp.Player
local function stay(player)
  dlmp.timers.cancel(leaving[player])
  leaving[player] = nil
end

dlmp.events.on("zone_left", stay)
dlmp.events.on("player_died", stay)

dlmp.events.on("player_left", function(player)
  stay(player)
  lockers[player] = nil
  local member = roster.find(player)
  if member then
    dismiss(member)
  end
end)

-- The match and its scope have the same players, whoever moves them.
dlmp.events.on("scope_changed", function(player)
  local inside = dlmp.players.is_online(player) and dlmp.players.scope(player) == settings.scope
  if inside and not roster.find(player) then
    if #roster.members < settings.max_players then
      enrol(player)
    else
      release(player)
    end
  elseif not inside and roster.find(player) and dlmp.players.is_online(player) then
    leave(player)
  end
end)

dlmp.events.on("stop", function()
  roster.tell("The deathmatch has stopped.", "announcement")
  for _, member in ipairs(roster.present()) do
    release(member.player)
  end
end)

-- An earlier run whose `stop` failed, for want of memory say, has left its players behind.
dlmp.events.on("player_joined", function(player)
  if dlmp.players.scope(player) == settings.scope and not roster.find(player) then
    release(player)
  end
end)
