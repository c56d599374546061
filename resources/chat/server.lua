local announce = require("announce")

local MAX_LENGTH = 256
local REPEAT_SECONDS = 3
local DEPARTURES = { kicked = "was kicked.", banned = "was banned." }

---@type table<dlmp.Player, {text: string, at: number}>
local last_line = {}

---Players who have taken the place of their account's earlier session. To everyone else they never left.
---@type table<dlmp.Player, true>
local successors = {}

dlmp.events.on("player_joined", function(player, already_here)
  dlmp.views.open(player, "box", { max_length = MAX_LENGTH })
  if not already_here then
    if not successors[player] then
      announce(player, "joined.")
    end
    dlmp.chat.tell(player, "Welcome to " .. dlmp.server.info().name .. ". Type /help to see the commands.")
  end
end)

dlmp.events.on("player_left", function(player, cause)
  last_line[player], successors[player] = nil, nil
  local successor = cause == "replaced" and dlmp.players.by_account(dlmp.players.account(player))
  if successor then
    successors[successor] = true
  elseif cause ~= "shutdown" then
    announce(player, DEPARTURES[cause] or "left.")
  end
end)

dlmp.events.on("chat_proposed", function(player, text)
  local last = last_line[player]
  if last and last.text == text and dlmp.time.now() - last.at < REPEAT_SECONDS then
    dlmp.chat.tell(player, "You just said that.", "error")
    return false
  end
end)

dlmp.events.on("chat", function(player, text)
  last_line[player] = { text = text, at = dlmp.time.now() }
  dlmp.log.info("chat", { player = player, name = dlmp.players.name(player), text = text })
end)

dlmp.commands.add("help", { help = "List the commands." }, function(player)
  for _, command in ipairs(dlmp.commands.list(player)) do
    dlmp.chat.tell(player, command.usage .. " — " .. command.help)
  end
end)

dlmp.commands.add("kick", {
  help = "Disconnect a player.",
  permission = "players.kick",
  args = { { name = "player", type = "player" }, { name = "reason", type = "text", optional = true } },
}, function(player, target, reason)
  if not dlmp.players.outranks(player, target) then
    return "You do not outrank " .. dlmp.players.name(target) .. "."
  end
  if reason and dlmp.players.is_muted(player) then
    return "You are muted, so you can kick only without a reason."
  end
  dlmp.log.info("kick", { by = dlmp.players.name(player), player = dlmp.players.name(target), reason = reason })
  dlmp.players.kick(target, reason)
end)
