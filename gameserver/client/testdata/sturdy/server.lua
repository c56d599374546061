-- Heals every wound at once and keeps rifles loaded, so that no shot is overtaken by a death.

dlmp.events.on("vitals_changed", function(player)
  dlmp.players.give_health(player, 100)
  dlmp.players.give_armour(player, 100)
  if dlmp.weapons.rounds(player, "rifle") == 0 then
    dlmp.weapons.give(player, "rifle", 60)
  end
end)
