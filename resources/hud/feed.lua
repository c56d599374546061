-- The kill feed. A death is news only in the scope where it happened.
local MAX_LINES, SECONDS = 5, 7
local PLAYERS_PER_STEP = 200

-- What a death is called when it has a killer but no weapon, and when it has no killer.
local MEANS = { explosion = "Explosion", fire = "Fire", collision = "Vehicle", fall = "Fall", abyss = "Fall" }
local MISHAPS = { explosion = "blew up", fire = "burned", collision = "crashed", fall = "fell", abyss = "fell" }

---@class hud.Party
---@field id dlmp.Player
---@field name string
---@field color string?

---@class hud.Kill
---@field id integer
---@field victim hud.Party
---@field killer hud.Party?
---@field how string
---@field head boolean?

---The lines of each scope that has any, oldest first.
---@type table<integer, hud.Kill[]>
local feeds = {}
local last_id = 0

---What a scope's feed shows to those who are not in it, and who is.
---@type table<integer, {state: table, named: table<dlmp.Player, true>}>
local common = {}

---@param scope integer
---@param viewer dlmp.Player?
---@return table
local function state_for(scope, viewer)
  local kills = {}
  for i, kill in ipairs(feeds[scope] or {}) do
    kills[i] = {
      id = kill.id, victim = kill.victim, killer = kill.killer, how = kill.how, head = kill.head,
      mine = kill.victim.id == viewer or (kill.killer ~= nil and kill.killer.id == viewer),
    }
  end
  return { kills = kills }
end

---@param scope integer
local function common_of(scope)
  if not common[scope] then
    local named = {}
    for _, kill in ipairs(feeds[scope]) do
      named[kill.victim.id], named[(kill.killer or kill.victim).id] = true, true
    end
    common[scope] = { state = state_for(scope), named = named }
  end
  return common[scope]
end

local EMPTY = { kills = {} }

-- It opens at the first death and then stays, since a frame takes a moment to load.
---@param player dlmp.Player
---@param scope integer
local function show(player, scope)
  if feeds[scope] then
    local shared = common_of(scope)
    dlmp.views.open(player, "feed", shared.named[player] and state_for(scope, player) or shared.state)
  else
    dlmp.views.update(player, "feed", EMPTY)
  end
end

---Scopes whose lines have changed. Showing them together keeps a massacre as cheap as one death.
---@type table<integer, true>
local changed = {}
local showing = false

---Goes round all players, over several steps if they are many, until nothing has changed.
local function show_changes()
  local players, scopes = dlmp.players.all(), changed
  changed = {}
  local function show_from(first)
    local last = math.min(first + PLAYERS_PER_STEP - 1, #players)
    if last < #players then
      dlmp.timers.after(0, function() show_from(last + 1) end)
    elseif next(changed) then
      dlmp.timers.after(0, show_changes)
    else
      showing = false
    end
    for i = first, last do
      local scope = dlmp.players.is_online(players[i]) and dlmp.players.scope(players[i])
      if scope and scopes[scope] then
        show(players[i], scope)
      end
    end
  end
  show_from(1)
end

---@param scope integer
local function mark_changed(scope)
  changed[scope], common[scope] = true, nil
  if not showing then
    showing = true
    dlmp.timers.after(0, show_changes)
  end
end

---@param player dlmp.Player
---@return hud.Party
local function party(player)
  return { id = player, name = dlmp.players.name(player), color = dlmp.players.color(player) }
end

---@param scope integer
---@param kill hud.Kill
local function expire(scope, kill)
  local feed = feeds[scope]
  if feed and feed[1] == kill then
    table.remove(feed, 1)
    feeds[scope] = #feed > 0 and feed or nil
    mark_changed(scope)
  end
end

dlmp.events.on("player_died", function(player, damage)
  last_id = last_id + 1
  ---@type hud.Kill
  local kill = { id = last_id, victim = party(player), how = MISHAPS[damage.cause] or "died" }
  if damage.attacker and damage.attacker ~= player and dlmp.players.is_online(damage.attacker) then
    local weapon = damage.weapon and dlmp.weapons.info(damage.weapon)
    kill.killer, kill.head = party(damage.attacker), damage.head
    kill.how = weapon and weapon.label or MEANS[damage.cause] or "killed"
  end

  local scope = dlmp.players.scope(player)
  feeds[scope] = feeds[scope] or {}
  table.insert(feeds[scope], kill)
  if #feeds[scope] > MAX_LINES then
    table.remove(feeds[scope], 1)
  end
  mark_changed(scope)
  dlmp.timers.after(SECONDS, function() expire(scope, kill) end)
end)

dlmp.events.on("scope_changed", function(player)
  if dlmp.players.is_online(player) then
    show(player, dlmp.players.scope(player))
  end
end)
