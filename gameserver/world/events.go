package world

import "time"

// Event is something that has happened. It is one of the types below, and shares no memory that will change.
type Event any

// Proposal is something that would happen unless it is refused: [DamageProposed], [EntryProposed] or [PickupProposed].
type Proposal any

type (
	// Spawned is the start of a life.
	Spawned struct {
		Player     PlayerID
		AfterDeath bool
	}

	// Despawned is a player taken out of the world.
	Despawned struct{ Player PlayerID }

	// Placed is a new epoch within a life.
	Placed struct {
		Player     PlayerID
		KeepCamera bool
	}

	// ScopeChanged is a player who has moved to another scope.
	ScopeChanged struct {
		Player        PlayerID
		Scope, Before Scope
	}

	// Granted is a grant, with the amount that was really added.
	Granted struct {
		Player PlayerID
		Number uint32
		Grant
	}

	// Armed is a weapon that the server has put in a player's hands.
	Armed struct{ Player PlayerID }

	// InventoryChanged is a change of rounds, magazine or hands that the player's client made.
	InventoryChanged struct{ Player PlayerID }

	// Fired is an accepted shot.
	Fired struct {
		Player PlayerID
		Number uint32
		Weapon *Weapon
		Origin Vec
		Ends   []Vec
	}

	// Asked is a question to the victim of a shot.
	Asked struct {
		Player, Shooter PlayerID
		Question        uint32
		Rewind          uint32 // by the victim's own clock
		Origin          Vec
		Ends            []Vec
	}

	// DamageProposed is a [Proposal] about a player or else a vehicle.
	DamageProposed struct {
		Player  PlayerID
		Vehicle EntityID
		Damage
	}

	// Damaged is accepted damage to a player or else a vehicle. Its amount is what was really lost.
	Damaged struct {
		Player  PlayerID
		Vehicle EntityID
		Damage
		Armour int // the part of the amount that armour took
		Fatal  bool
	}

	// Died is the end of a life. The attacker of its damage is the killer.
	Died struct {
		Player PlayerID
		Damage
	}

	// RespawnScheduled tells a dead player when its next life starts.
	RespawnScheduled struct {
		Player PlayerID
		In     time.Duration
	}

	// Exploded is a blast, before the damage that it does.
	Exploded struct{ Blast }

	// Seating is a player's place in a vehicle. Seat 0 drives.
	Seating struct {
		Player  PlayerID
		Vehicle EntityID
		Seat    int
	}

	// EntryProposed is a [Proposal].
	EntryProposed Seating
	// Entered is a player who has taken a seat.
	Entered Seating
	// Exited is a player who has left one, for any reason.
	Exited Seating

	// Destroyed is a vehicle that has become a wreck. The attacker of its damage is the killer.
	Destroyed struct {
		Vehicle EntityID
		Damage
	}

	// VehicleRespawned is a vehicle that is whole and back where it was created.
	VehicleRespawned struct{ Vehicle EntityID }

	// VehicleRemoved is the last event about a vehicle.
	VehicleRemoved struct{ Vehicle EntityID }

	// Contact is a player at a pickup or zone.
	Contact struct {
		Player PlayerID
		Prop   EntityID
		Owner  string
	}

	// PickupProposed is a [Proposal].
	PickupProposed Contact
	// PickupTaken is a pickup that one player has consumed.
	PickupTaken Contact
	// ZoneEntered is always followed by a [ZoneLeft].
	ZoneEntered Contact
	// ZoneLeft is a player who is no longer in a zone, for any reason.
	ZoneLeft Contact

	// Suspected is a claim that an honest client would not have made. The claim has had no effect.
	Suspected struct {
		Player   PlayerID
		Offence  Offence
		Evidence Evidence
	}
)
