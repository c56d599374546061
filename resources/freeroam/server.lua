dlmp.events.on("spawn_requested", function(player)
  dlmp.players.spawn(player)
end)

dlmp.commands.add("spawn", { help = "Go back to the square." }, function(player)
  dlmp.players.spawn(player)
end)

dlmp.commands.add("where", { help = "Show your position." }, function(player)
  local pose = dlmp.players.pose(player)
  if not pose then
    return "You have not spawned."
  end
  return string.format("You are at %.1f, %.1f, %.1f.", pose.x, pose.y, pose.z)
end)

dlmp.commands.add("goto", {
  help = "Go to another player.",
  args = { { name = "player", type = "player" } },
}, function(player, target)
  local pose = dlmp.players.pose(target)
  if not pose or not dlmp.players.is_spawned(player) or dlmp.players.scope(target) ~= dlmp.players.scope(player) then
    return "You cannot go to " .. dlmp.players.name(target) .. " now."
  end
  dlmp.players.teleport(player, pose)
end)
