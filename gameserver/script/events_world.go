package script

import (
	"dlmp/gameserver/facade"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/world"
)

var harmNames = [...]string{
	protocol.HarmScript: "script", protocol.HarmShot: "shot", protocol.HarmExplosion: "explosion", protocol.HarmFire: "fire",
	protocol.HarmFall: "fall", protocol.HarmCollision: "collision", protocol.HarmAbyss: "abyss",
}

var (
	damageParam = need("damage", binding.Record("dlmp.Damage", "Harm to a player or a vehicle.",
		need("amount", integerType, "In a proposal, what it would do. Afterwards, the health and armour that were lost."),
		need("cause", binding.OneOf(harmNames[:]...), "More may be added."),
		option("attacker", playerType, "It may be the victim. For a death or a destruction it is the killer."),
		option("weapon", binding.String, ""),
		need("head", binding.Boolean, "A pellet hit the head, with a weapon for which that counts.")), "")

	playerSpawnedEvent = coreEvent{
		name: "player_spawned", params: fields{playerParam, need("after_death", binding.Boolean, "")}, doc: "A player's life began.",
	}
	damageProposedEvent = coreEvent{
		name: "damage_proposed", refusable: true, params: fields{playerParam, damageParam}, doc: "Refusable. Asked before a player is hurt.",
	}
	playerDamagedEvent = coreEvent{name: "player_damaged", params: fields{playerParam, damageParam}, doc: "A player was hurt."}
	playerDiedEvent    = coreEvent{
		name: "player_died", params: fields{playerParam, damageParam}, doc: "A player died. Call `dlmp.players.respawn`, or wait for `spawn_requested`.",
	}
	vitalsChangedEvent = coreEvent{
		name: "vitals_changed", params: fields{playerParam},
		doc: "A player's health, armour, weapons, rounds or weapon in hand changed. It comes at most once a step for each player.",
	}
	weaponFiredEvent  = coreEvent{name: "weapon_fired", params: fields{playerParam, weaponParam}, doc: "The server accepted a shot."}
	scopeChangedEvent = coreEvent{
		name: "scope_changed", params: fields{playerParam, need("scope", scopeType, ""), need("before", scopeType, "")}, doc: "A player moved to another world scope.",
	}
	explosionEvent = coreEvent{
		name: "explosion", params: fields{positionParam, need("radius", binding.Number, ""), need("scope", scopeType, ""), attackerParam},
		doc: "Something exploded. The events of its damage follow.",
	}

	seating            = fields{playerParam, vehicleParam, seatParam}
	entryProposedEvent = coreEvent{name: "vehicle_entry_proposed", refusable: true, params: seating, doc: "Refusable. Asked before a player gets in by itself."}
	enteredEvent       = coreEvent{name: "vehicle_entered", params: seating, doc: "A player took a seat."}
	exitedEvent        = coreEvent{name: "vehicle_left", params: seating, doc: "A player left a seat, for any reason. The vehicle may be gone."}

	vehicleDamageProposedEvent = coreEvent{
		name: "vehicle_damage_proposed", refusable: true, params: fields{vehicleParam, damageParam}, doc: "Refusable. Asked before a vehicle is damaged.",
	}
	vehicleDamagedEvent   = coreEvent{name: "vehicle_damaged", params: fields{vehicleParam, damageParam}, doc: "A vehicle was damaged."}
	vehicleDestroyedEvent = coreEvent{name: "vehicle_destroyed", params: fields{vehicleParam, damageParam}, doc: "A vehicle became a wreck, and is about to explode."}
	vehicleRespawnedEvent = coreEvent{name: "vehicle_respawned", params: fields{vehicleParam}, doc: "A vehicle is whole again where it was created."}
	vehicleRemovedEvent   = coreEvent{name: "vehicle_removed", params: fields{vehicleParam}, doc: "A vehicle is gone, and its id is stale."}

	pickupProposedEvent = coreEvent{
		name: "pickup_proposed", refusable: true, params: fields{playerParam, pickupParam},
		doc: "Refusable. A player touches one of this resource's pickups. If refused, it stays, and is offered again every half second.",
	}
	pickupTakenEvent = coreEvent{name: "pickup_taken", params: fields{playerParam, pickupParam}, doc: "A player took one of this resource's pickups."}
	zoneEnteredEvent = coreEvent{name: "zone_entered", params: fields{playerParam, zoneParam}, doc: "A player came into one of this resource's zones, or passed through it."}
	zoneLeftEvent    = coreEvent{
		name: "zone_left", params: fields{playerParam, zoneParam}, doc: "A player is no longer in one of this resource's zones: it moved, died or left, or the zone was removed.",
	}

	suspicionEvent = coreEvent{
		name: "suspicion", params: fields{playerParam, need("kind", binding.String, ""), need("evidence", binding.Object, "")},
		doc: "A client claimed what an honest one would not, and gained nothing by it. [Suspicion](checks.md#suspicion) lists the kinds and their evidence.",
	}

	worldEvents = append([]coreEvent{
		playerSpawnedEvent, damageProposedEvent, playerDamagedEvent, playerDiedEvent, vitalsChangedEvent, weaponFiredEvent, scopeChangedEvent, explosionEvent,
		entryProposedEvent, enteredEvent, exitedEvent, vehicleDamageProposedEvent, vehicleDamagedEvent, vehicleDestroyedEvent, vehicleRespawnedEvent,
		vehicleRemovedEvent, pickupProposedEvent, pickupTakenEvent, zoneEnteredEvent, zoneLeftEvent, suspicionEvent, editorChangedEvent,
	}, gameEvents...)
)

func luaDamage(d world.Damage) map[string]any {
	table := map[string]any{"amount": d.Amount, "cause": harmNames[d.Harm], "head": d.Head}
	if d.Attacker != 0 {
		table["attacker"] = d.Attacker
	}
	if d.Weapon != "" {
		table["weapon"] = d.Weapon
	}
	return table
}

func (h *Host) handleWorld(event facade.Event) {
	switch e := event.(type) {
	case world.Spawned:
		h.emit(playerSpawnedEvent.name, e.Player, e.AfterDeath)
	case world.Damaged:
		if e.Player != 0 {
			h.emit(playerDamagedEvent.name, e.Player, luaDamage(e.Damage))
		} else {
			h.emit(vehicleDamagedEvent.name, e.Vehicle, luaDamage(e.Damage))
		}
	case world.Died:
		h.emit(playerDiedEvent.name, e.Player, luaDamage(e.Damage))
	case facade.VitalsChanged: // each player's has a budget of its own, since a crowd can cause one each in every step
		h.ForMessage(func() { h.emit(vitalsChangedEvent.name, e.Player) })
	case facade.EditorChanged:
		h.ForMessage(func() { h.emit(editorChangedEvent.name, e.Player) })
	case world.Fired:
		h.emit(weaponFiredEvent.name, e.Player, e.Weapon.Name)
	case world.ScopeChanged:
		h.emit(scopeChangedEvent.name, e.Player, e.Scope, e.Before)
	case world.Exploded:
		h.emit(explosionEvent.name, luaPose(world.Pose{Position: e.Position}), e.Radius, e.Scope, unlessZero(e.Attacker))
	case world.Entered:
		h.emit(enteredEvent.name, e.Player, e.Vehicle, e.Seat+1)
	case world.Exited:
		h.emit(exitedEvent.name, e.Player, e.Vehicle, e.Seat+1)
	case world.Destroyed:
		h.emit(vehicleDestroyedEvent.name, e.Vehicle, luaDamage(e.Damage))
	case world.VehicleRespawned:
		h.emit(vehicleRespawnedEvent.name, e.Vehicle)
	case world.VehicleRemoved:
		h.emit(vehicleRemovedEvent.name, e.Vehicle)
	case world.PickupTaken:
		h.running(e.Owner).notify(topic{name: pickupTakenEvent.name}, e.Player, e.Prop)
	case world.ZoneEntered:
		h.running(e.Owner).notify(topic{name: zoneEnteredEvent.name}, e.Player, e.Prop)
	case world.ZoneLeft:
		h.running(e.Owner).notify(topic{name: zoneLeftEvent.name}, e.Player, e.Prop)
	case world.Suspected:
		h.emit(suspicionEvent.name, e.Player, string(e.Offence), map[string]any(e.Evidence))
	default:
		h.handleGames(event)
	}
}

func (h *Host) allowInWorld(proposal facade.Proposal) (allowed bool) {
	switch e := proposal.(type) {
	case world.DamageProposed:
		if e.Player != 0 {
			allowed, _ = h.poll(damageProposedEvent.name, e.Player, luaDamage(e.Damage))
		} else {
			allowed, _ = h.poll(vehicleDamageProposedEvent.name, e.Vehicle, luaDamage(e.Damage))
		}
	case world.EntryProposed:
		allowed, _ = h.poll(entryProposedEvent.name, e.Player, e.Vehicle, e.Seat+1)
	case world.PickupProposed: // a resource that is starting or stopping would not hear that it was taken
		if r := h.running(e.Owner); r != nil {
			allowed, _ = r.poll(pickupProposedEvent.name, e.Player, e.Prop)
		}
	}
	return allowed
}
