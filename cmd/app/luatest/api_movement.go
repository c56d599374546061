package luatest

import (
	"errors"
	"math"
	"slices"

	"dlmp/gameserver"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/binding"
)

var (
	vehicleType  = binding.Whole[uint32](1, math.MaxUint32)
	vehicleParam = binding.Field{Name: "vehicle", Type: vehicleType}

	playerAndPoint = fields{playerParam, {Name: "x", Type: binding.Number}, {Name: "y", Type: binding.Number}, {Name: "z", Type: binding.Number}}
)

func number(a args, i int) float32 { return float32(binding.Get[float64](a, i)) }

// point reads the arguments of playerAndPoint.
func point(a args) protocol.Point { return protocol.Point{number(a, 1), number(a, 2), number(a, 3)} }

// act adapts what a scripted player does with no result.
func act(do func(*gameserver.Actor, args) error) func(*runner, args) (any, error) {
	return ofActor(func(_ *runner, actor *gameserver.Actor, a args) (any, error) { return nil, do(actor, a) })
}

func movementFunctions() []function {
	journey := func(name, doc, usual string, travel func(*gameserver.Actor, protocol.Point, float64) (bool, error)) function {
		return function{
			Name: name, Doc: doc,
			Params:  slices.Concat(playerAndPoint, fields{{Name: "speed", Type: binding.Number, Optional: true, Doc: "In m/s; " + usual + " unless given."}}),
			Results: fields{{Name: "arrived", Type: binding.Boolean, Doc: "False if the server corrected, moved, froze or killed it on the way."}},
			Run: ofActor(func(_ *runner, actor *gameserver.Actor, a args) (any, error) {
				return travel(actor, point(a), binding.Get[float64](a, 4))
			}),
		}
	}
	return []function{{
		Name: "place", Doc: "Has the server teleport a spawned player, out of any vehicle.", Params: playerAndPoint,
		Run: act(func(actor *gameserver.Actor, a args) error {
			return actor.Place(number(a, 1), number(a, 2), number(a, 3))
		}),
	},
		journey("walk", "Has a player go in a straight line, through any wall, and lets the time pass that this takes.", "5", (*gameserver.Actor).WalkTo),
		journey("drive", "Is `walk` for a driver.", "the model's highest", (*gameserver.Actor).DriveTo), {
			Name: "move", Doc: "Has a spawned player propose one position, or a driver its vehicle's. The server corrects one that is too far away.", Params: playerAndPoint,
			Run: act(func(actor *gameserver.Actor, a args) error {
				if actor.Placement == nil {
					return errors.New("the player has not spawned; does a game mode run?")
				}
				actor.MoveTo(number(a, 1), number(a, 2), number(a, 3))
				return nil
			}),
		}, {
			Name: "fall", Doc: "Has the server lift a player, who then drops back to where it stood.", Params: fields{playerParam, {Name: "metres", Type: binding.Number}},
			Run: act(func(actor *gameserver.Actor, a args) error { return actor.Fall(number(a, 1)) }),
		}, {
			Name: "board", Doc: "Has a player ask for a seat, from where it stands.",
			Params: fields{playerParam, vehicleParam,
				{Name: "seat", Type: binding.Whole[int64](1, protocol.MaxSeats), Optional: true, Doc: "1 drives. The first that is free unless given."}},
			Results: fields{{Name: "seated", Type: binding.Boolean}},
			Run: ofActor(func(_ *runner, actor *gameserver.Actor, a args) (any, error) {
				seat := uint8(protocol.AnySeat)
				if a[2] != nil {
					seat = uint8(binding.Get[int64](a, 2) - 1)
				}
				return actor.Board(binding.Get[uint32](a, 1), seat), nil
			}),
		}, {
			Name: "alight", Doc: "Has a player get out of its vehicle, on the left.", Params: fields{playerParam},
			Run: act(func(actor *gameserver.Actor, _ args) error { return actor.Alight() }),
		}, {
			Name: "collide", Doc: "Has a driver report a collision. The server believes only what the vehicles' speeds explain, so `drive` first.",
			Params: fields{playerParam, {Name: "speed", Type: binding.Number, Doc: "At which the two closed, in m/s."},
				{Name: "vehicle", Type: vehicleType, Optional: true, Doc: "The other one. A wall unless given."}},
			Run: act(func(actor *gameserver.Actor, a args) error {
				return actor.Crash(number(a, 1), binding.Get[uint32](a, 2))
			}),
		}, {
			Name: "request_spawn", Doc: "Has a player ask for a new life, as a dead one's key does.", Params: fields{playerParam},
			Run: act(func(actor *gameserver.Actor, _ args) error {
				actor.Do(&protocol.SpawnRequest{})
				return nil
			}),
		}}
}
