-- The panel of health, weapons and vehicle. It is sent when something changes, and so costs an idle player nothing.
local DASHBOARD_SECONDS = 0.25
local LOW_SHARE = 0.25

local UNIT = dlmp.setting("speed_unit")
local PER_METRE_A_SECOND = ({ ["km/h"] = 3.6, mph = 2.237 })[UNIT]
if not PER_METRE_A_SECOND then
  error('the setting speed_unit must be "km/h" or "mph"')
end

---@class hud.Dashboard
---@field label string
---@field health integer percent
---@field speed integer
---@field unit string

---What each seated player was last shown.
---@type table<dlmp.Player, hud.Dashboard>
local dashboards = {}
---@type table<dlmp.Player, integer>
local timers = {}

---@param player dlmp.Player
---@return hud.Dashboard?
local function dashboard(player)
  local vehicle = dlmp.players.vehicle(player)
  if not vehicle then
    return nil
  end
  local info = dlmp.vehicles.info(vehicle)
  return {
    label = info.label, health = math.ceil(100 * info.health / info.max_health),
    speed = math.floor(info.speed * PER_METRE_A_SECOND + 0.5), unit = UNIT,
  }
end

---@param player dlmp.Player
local function poll(player)
  local shown, now = dashboards[player], dashboard(player)
  if now and (now.speed ~= shown.speed or now.health ~= shown.health) then
    dashboards[player] = now
    dlmp.views.update(player, "vitals", { vehicle = now })
  end
end

---Speed has no event. Each seated player has a timer, so that they do not all fall in one step.
---@param player dlmp.Player
---@param shown hud.Dashboard?
local function watch(player, shown)
  dashboards[player] = shown
  if shown and not timers[player] then
    timers[player] = dlmp.timers.every(DASHBOARD_SECONDS, function() poll(player) end, player)
  elseif not shown and timers[player] then
    dlmp.timers.cancel(timers[player])
    timers[player] = nil
  end
end

---Returns the player's weapons in the order of their definition, which is that of the client's number keys.
---@param player dlmp.Player
---@return dlmp.Holding[]
local function inventory(player)
  local holdings, rank = dlmp.weapons.inventory(player), {}
  if #holdings < 2 then
    return holdings
  end
  for i, name in ipairs(dlmp.weapons.all()) do
    rank[name] = i
  end
  table.sort(holdings, function(a, b) return rank[a.name] < rank[b.name] end)
  return holdings
end

---@param player dlmp.Player
---@return table? weapon the one in hand
---@return table[] held
local function weapons(player)
  local equipped, weapon, held = dlmp.weapons.equipped(player), nil, {}
  for i, holding in ipairs(inventory(player)) do
    local info = assert(dlmp.weapons.info(holding.name))
    local counted, in_hand = info.magazine > 0, holding.name == equipped
    held[i] = { name = holding.name, label = info.label, in_hand = in_hand, spent = counted and holding.rounds == 0 }
    if in_hand then
      weapon = {
        label = info.label, counted = counted, loaded = holding.loaded, spare = holding.rounds - holding.loaded,
        low = counted and holding.loaded <= info.magazine * LOW_SHARE,
      }
    end
  end
  return weapon, held
end

---@param player dlmp.Player
local function show(player)
  if not dlmp.players.is_online(player) or not dlmp.players.is_spawned(player) then
    return watch(player, nil)
  end
  watch(player, dashboard(player))
  if not dlmp.players.is_alive(player) then
    return dlmp.views.open(player, "vitals", { health = 0 })
  end
  local weapon, held = weapons(player)
  dlmp.views.open(player, "vitals", {
    health = dlmp.players.health(player), armour = dlmp.players.armour(player),
    weapon = weapon, held = held, vehicle = dashboards[player],
  })
end

for _, event in ipairs({ "player_joined", "player_spawned", "vitals_changed", "vehicle_entered", "vehicle_left" }) do
  dlmp.events.on(event, show)
end

dlmp.events.on("player_left", function(player) watch(player, nil) end)
