-- The least that lets players race: it spawns them in the first game's ring.
dlmp.events.on("spawn_requested", function(player)
  local ring = dlmp.games.list()[1].marker
  dlmp.players.spawn(player, { x = ring.x, y = ring.y, z = ring.z })
end)

dlmp.actions.on("interact", function(player)
  local ring = dlmp.games.ring(player)
  if ring and not dlmp.games.join(player, ring) then
    dlmp.games.start(player)
  end
end)

dlmp.actions.on("recover", function(player) dlmp.games.recover(player) end)

dlmp.events.on("suspicion", function(_, kind, evidence) error(kind .. ": " .. evidence.summary) end)
