-- The clock, /time and /weather. There is one sky for all scopes, so changing it takes a permission.
local PERMISSION = "world.control"
local WEATHERS = { "clear", "cloudy", "rain", "storm", "fog" }
local BLEND_SECONDS = 10
local DAWN, DUSK, NIGHT_HASTE = 6, 20, 3

---@return number
local function wanted_rate()
  local hour = dlmp.sky.time()
  return dlmp.setting("clock_rate") * ((hour < DAWN or hour >= DUSK) and NIGHT_HASTE or 1)
end

if dlmp.setting("clock_rate") > 0 then
  dlmp.sky.set_time(dlmp.setting("start_hour"))
  dlmp.sky.set_rate(wanted_rate())
  local ours = dlmp.sky.rate()
  -- Once the console or another resource has chosen a rate, it stays.
  dlmp.timers.every(5, function()
    if dlmp.sky.rate() == ours and wanted_rate() ~= ours then
      dlmp.sky.set_rate(wanted_rate())
      ours = dlmp.sky.rate()
    end
  end)
  dlmp.events.on("stop", function()
    if dlmp.sky.rate() == ours then
      dlmp.sky.set_rate(0)
    end
  end)
end

---@return string
local function clock()
  local minutes = math.floor(dlmp.sky.time() * 60 + 1e-6)
  return string.format("%02d:%02d", math.floor(minutes / 60), minutes % 60)
end

dlmp.commands.add("time", {
  help = "Show the time of day, or set it.",
  args = { { name = "time", optional = true } },
}, function(player, time)
  if not time then
    return "It is " .. clock() .. "."
  elseif not dlmp.players.may(player, PERMISSION) then
    return "You may not set the time."
  end
  local hour, minute = (time:find(":") and time or time .. ":00"):match("^(%d%d?):([0-5]%d)$")
  if not hour or tonumber(hour) > 23 then
    return "Give a time such as 7 or 21:30."
  end
  dlmp.sky.set_time(tonumber(hour) + tonumber(minute) / 60)
  dlmp.chat.tell_all(dlmp.players.name(player) .. " set the time to " .. clock() .. ".")
end)

dlmp.commands.add("weather", {
  help = "Show the weather, or set it.",
  args = { { name = "weather", optional = true } },
}, function(player, weather)
  if not weather then
    return "The weather is: " .. dlmp.sky.weather() .. "."
  elseif not dlmp.players.may(player, PERMISSION) then
    return "You may not set the weather."
  end
  for _, name in ipairs(WEATHERS) do
    if name == weather:lower() then
      dlmp.sky.set_weather(name, BLEND_SECONDS)
      dlmp.chat.tell_all(dlmp.players.name(player) .. " set the weather to " .. name .. ".")
      return
    end
  end
  return "Choose from: " .. table.concat(WEATHERS, ", ") .. "."
end)
