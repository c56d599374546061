local rooms = require("rooms")

local teams = rooms.new(function() return dlmp.voice.create_channel("Team") end)
local radios = rooms.new(function(frequency)
  return dlmp.voice.create_channel("Radio " .. frequency, { aloud = true })
end)

---A team comes before the radio, which those nearby would overhear.
---@param player dlmp.Player
local function choose_channel(player)
  local room = teams.of(player) or radios.of(player)
  dlmp.voice.talk(player, room and room.channel)
end

---@param player dlmp.Player
local function follow_team(player)
  local group = dlmp.players.group(player)
  if teams.move(player, group ~= 0 and dlmp.players.scope(player) .. ":" .. group or nil) then
    choose_channel(player)
  end
end

if dlmp.setting("teams") and dlmp.voice.enabled() then
  dlmp.events.on("player_spawned", follow_team)
  -- A group can change in the middle of a life too. Everyone is checked once a second, a share at a time.
  local SHARES = 10
  ---@type table<dlmp.Player, true>[]
  local shares = {}
  for i = 1, SHARES do
    shares[i] = {}
    local function check()
      for player in pairs(shares[i]) do
        if dlmp.players.group(player) ~= 0 or teams.of(player) then
          follow_team(player)
        end
      end
    end
    dlmp.timers.after((i - 1) / SHARES, function()
      check()
      dlmp.timers.every(1, check)
    end)
  end
  dlmp.events.on("player_joined", function(player)
    follow_team(player)
    shares[player % SHARES + 1][player] = true
  end)
  dlmp.events.on("player_left", function(player) shares[player % SHARES + 1][player] = nil end)
end

dlmp.events.on("player_left", function(player)
  teams.move(player, nil)
  radios.move(player, nil)
end)

local highest = dlmp.setting("frequencies")
if highest < 0 or highest % 1 ~= 0 then
  error("the setting frequencies must be a whole number from 0", 0)
end
if highest > 0 and dlmp.voice.enabled() then
  dlmp.commands.add("radio", {
    help = "Tune your radio to a frequency, or turn it off.",
    args = { { name = "frequency", type = "integer", optional = true } },
  }, function(player, frequency)
    if frequency and (frequency < 1 or frequency > highest) then
      return "Choose a frequency from 1 to " .. highest .. "."
    end
    if not radios.move(player, frequency) and not frequency then
      return "Your radio is off. Tune it with /radio 1 to /radio " .. highest .. "."
    end
    choose_channel(player)
    local room = radios.of(player)
    if not room then
      dlmp.chat.tell(player, "Your radio is off.")
      return
    end
    local company = room.size == 1 and "Nobody else is on it." or room.size .. " are on it."
    local caveat = teams.of(player) and " While you are in a team, you only listen to it." or ""
    dlmp.chat.tell(player, "Your radio is on " .. frequency .. ". " .. company .. caveat)
  end)

  dlmp.actions.on("radio", function(player)
    if not dlmp.voice.state(player).talks_on then
      dlmp.chat.tell(player, "You are in no team, and your radio is off. Tune it with /radio 1.")
    end
  end)
end
