-- Finding a mission, going to it, and its best times.
local times = require("times")

local TOP = 10
local FIGHT_SECONDS = 5
local TRAVEL = dlmp.setting("travel")

---@type table<dlmp.Player, number>
local fought_at = {}

dlmp.events.on("player_damaged", function(player, damage)
  if damage.attacker and damage.attacker ~= player then
    fought_at[player] = dlmp.time.now()
    fought_at[damage.attacker] = dlmp.players.is_online(damage.attacker) and dlmp.time.now() or nil
  end
end)
dlmp.events.on("player_left", function(player) fought_at[player] = nil end)

---Finds a mission by its id, its name, or a part of a name that only one has.
---@param text string
---@return dlmp.Game?, string? problem
local function find(text)
  local wanted, found = text:lower(), {}
  for _, game in ipairs(dlmp.games.list()) do
    if game.id == text or game.name:lower() == wanted then
      return game
    elseif game.name:lower():find(wanted, 1, true) then
      found[#found + 1] = game
    end
  end
  if #found == 1 then
    return found[1]
  end
  return nil, (#found == 0 and "No mission has" or "Several missions have") .. " that name. /missions lists them."
end

---@param player dlmp.Player
---@param game dlmp.Game
---@return string? problem
local function travel(player, game)
  if not TRAVEL then
    return "On this server you find your own way: the radar shows the rings."
  elseif dlmp.games.session_of(player) then
    return "Leave your mission first: /leave."
  elseif dlmp.players.scope(player) ~= 0 or not dlmp.players.is_alive(player) or dlmp.players.is_frozen(player) then
    return "You cannot go there now."
  elseif fought_at[player] and dlmp.time.now() - fought_at[player] < FIGHT_SECONDS then
    return "You cannot do that in a fight."
  end
  local ring = game.marker
  dlmp.players.teleport(player, { x = ring.x, y = ring.y, z = ring.z, yaw = dlmp.players.pose(player).yaw })
end

---@param player dlmp.Player
---@param game dlmp.Game
---@return string? problem
local function show_times(player, game)
  if not game.timed then
    return game.name .. " goes by points, so it has no times."
  end
  local account, rows = dlmp.players.account(player), {}
  for rank, row in ipairs(times.top(game, TOP)) do
    rows[rank] = { rank, row.name, times.text(row.millis) }
  end
  local best = times.best(game, account)
  if dlmp.players.is_online(player) then
    dlmp.views.open(player, "times", {
      title = game.name, text = best and "Your best is " .. best .. ".",
      columns = { "#", "Player", "Time" }, rows = rows, empty = "Nobody has set a time here yet.",
    })
  end
end

dlmp.commands.add("missions", { help = "List the races and other missions." }, function(player)
  local items = {}
  for i, game in ipairs(dlmp.games.list()) do
    local session = dlmp.games.session(game.id)
    local buttons = { game.timed and { label = "Times", action = "times", value = game.id } or nil }
    buttons[#buttons + 1] = TRAVEL and { label = "Go", action = "go", value = game.id, style = "primary" } or nil
    items[i] = {
      id = game.id, title = game.name, text = game.label,
      badge = session and (session.phase == "lobby" and #session.players .. " waiting" or "Under way"),
      buttons = buttons,
    }
  end
  dlmp.views.open(player, "list", { items = items, empty = "This map has no missions yet." })
end)

---Offers a deed as a command that takes a mission's name, and as a button of the list.
---@param command string
---@param action string
---@param help string
---@param deed fun(player: dlmp.Player, game: dlmp.Game): string?
local function offer(command, action, help, deed)
  local function run(player, text)
    local game, problem = find(text)
    return problem or game and deed(player, game)
  end
  dlmp.commands.add(command, { help = help, args = { { name = "name", type = "text" } } }, run)
  dlmp.views.on("list", action, function(player, form)
    dlmp.views.close(player, "list")
    local problem = run(player, form.value)
    if problem then
      dlmp.chat.tell(player, problem, "error")
    end
  end)
end

offer("mission", "go", "Go to a mission's ring.", travel)
offer("times", "times", "Show a course's best times.", show_times)

dlmp.commands.add("leave", { help = "Leave your mission or its lobby." }, function(player)
  return not dlmp.games.leave(player) and "You are in no mission." or nil
end)
