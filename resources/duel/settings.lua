-- The settings, checked once, so that a bad one stops the start and not a fight.
---@param name string
---@param least integer
---@param most integer
---@return integer
local function whole(name, least, most)
  local value = dlmp.setting(name)
  assert(value % 1 == 0 and value >= least and value <= most,
    ("the setting %s must be a whole number from %d to %d"):format(name, least, most))
  return value
end

local settings = {
  kills = whole("kills", 1, 100), time_limit = whole("time_limit_seconds", 1, 3600),
  countdown = whole("countdown_seconds", 0, 30), respawn = whole("respawn_seconds", 0, 30),
  protection = whole("protection_seconds", 0, 30), result = whole("results_seconds", 0, 20),
  ---@type {weapon: string, rounds: integer?}[]
  loadout = dlmp.setting("loadout"),
}

assert(#settings.loadout > 0, "the setting loadout needs a weapon")
for i, item in ipairs(settings.loadout) do
  local known = type(item) == "table" and type(item.weapon) == "string" and dlmp.weapons.info(item.weapon)
  local rounds = known and (item.rounds or 0)
  assert(type(rounds) == "number" and rounds >= 0 and rounds % 1 == 0,
    ("item %d of the setting loadout needs whole rounds, and one of the weapons %s"):format(i,
      table.concat(dlmp.weapons.all(), ", ")))
end

return settings
