-- The settings, checked once, so that a bad one stops the start and not a round.
local settings = {}

for name, least in pairs({
  scope = 1, max_players = 2, score_limit = 1, round_seconds = 1, warmup_seconds = 1, results_seconds = 1,
  respawn_seconds = 1, protection_seconds = 0,
}) do
  local value = dlmp.setting(name)
  if value % 1 ~= 0 or value < least or value > 3600 then
    error("the setting " .. name .. " must be a whole number from " .. least .. " to 3600")
  end
  settings[name] = value
end

---@type {weapon: string, rounds: integer?}[]
settings.loadout = dlmp.setting("loadout")
for i, item in ipairs(settings.loadout) do
  local where = "item " .. i .. " of the setting loadout "
  if type(item) ~= "table" or type(item.weapon) ~= "string" or not dlmp.weapons.info(item.weapon) then
    error(where .. "needs a weapon, one of: " .. table.concat(dlmp.weapons.all(), ", "))
  elseif item.rounds ~= nil and (type(item.rounds) ~= "number" or item.rounds % 1 ~= 0 or item.rounds < 0) then
    error(where .. "needs a whole number of rounds")
  end
end

return settings
