-- The kill feed. A death is news only in the scope where it happened.
local MAX_LINES, SECONDS = 5, 7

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

---@param player dlmp.Player
local function show(player)
  local kills = {}
  for i, kill in ipairs(feeds[dlmp.players.scope(player)] or {}) do
    kills[i] = {
      id = kill.id, victim = kill.victim, killer = kill.killer, how = kill.how, head = kill.head,
      mine = kill.victim.id == player or (kill.killer ~= nil and kill.killer.id == player),
    }
  end
  -- It opens at the first death and then stays, since a frame takes a moment to load.
  if #kills > 0 or dlmp.views.is_open(player, "feed") then
    dlmp.views.open(player, "feed", { kills = kills })
  end
end

---Scopes whose lines have changed. Showing them together keeps a massacre as cheap as one death.
---@type table<integer, true>
local changed = {}

local function show_changes()
  for _, player in ipairs(dlmp.players.all()) do
    if changed[dlmp.players.scope(player)] then
      show(player)
    end
  end
  changed = {}
end

---@param scope integer
local function mark_changed(scope)
  if next(changed) == nil then
    dlmp.timers.after(0, show_changes)
  end
  changed[scope] = true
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
  if damage.attacker and damage.attacker ~= player and dlmp.players.online(damage.attacker) then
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
  if dlmp.players.online(player) then
    show(player)
  end
end)
