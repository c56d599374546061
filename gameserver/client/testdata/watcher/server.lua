-- Reports each suspicion, and lets a test put a player somewhere.

dlmp.events.on("suspicion", function(player, kind, evidence)
  print("suspicion of " .. player .. ", " .. kind .. ": " .. evidence.summary)
end)

dlmp.commands.add("place", {
  help = "Go to a position.",
  args = { { name = "x", type = "number" }, { name = "y", type = "number" }, { name = "z", type = "number" } },
}, function(player, x, y, z)
  dlmp.players.teleport(player, { x = x, y = y, z = z })
end)
