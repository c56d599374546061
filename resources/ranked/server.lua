---@param player dlmp.Player
local function open(player)
  if not dlmp.ranked.enabled() then
    dlmp.chat.tell(player, "This server's site has no ranked play.")
  elseif not dlmp.ranked.open(player) then
    dlmp.chat.tell(player, "Your game cannot show the ranked queue. Use the Ranked page of this server's site.")
  end
end

dlmp.actions.on("open", open)

-- Resources start before the site has been reached, so the command waits for a player.
local has_command = false

local function add_command()
  if not has_command and dlmp.ranked.enabled() then
    has_command = true
    dlmp.commands.add("ranked", { help = "Find a ranked match, and play on while you wait." }, open)
  end
end

add_command()
dlmp.events.on("player_joined", add_command)
