package gameserver_test

import (
	"testing"
	"time"

	"dlmp/gameserver"
	"dlmp/gameserver/protocol"
)

// longestDrop is the longest grace that a server can give.
const longestDrop = 25 * time.Second

// dropping has Ann lose her connection. What her client sent before it noticed arrives on her return, and some Lua runs early on.
func dropping(code string, unnoticed func(*yard) []protocol.Message) func(*yard) {
	return func(y *yard) {
		y.stand(tick, y.ann)
		late := unnoticed(y)
		y.stall(y.ann, time.Second)
		y.lua(code)
		y.stall(y.ann, longestDrop-time.Second)
		for _, m := range late {
			y.ann.Queue(m)
		}
	}
}

// ranOn is Ann's pose after some metres north.
func ranOn(metres float32) func(*yard) []protocol.Message {
	return func(y *yard) []protocol.Message { return []protocol.Message{y.pose(y.ann, point{0, metres, 0})} }
}

func firedOn(shots int) func(*yard) []protocol.Message {
	return func(y *yard) (late []protocol.Message) {
		for range shots {
			late = append(late, y.shot(y.ann, "club", y.bob))
		}
		return late
	}
}

func TestADropGainsNothingAndRaisesNoSuspicion(t *testing.T) {
	const club = `W.give(ann, "club") `
	boarded := func(y *yard) []protocol.Message { return []protocol.Message{boarding(y.ann, 1, 0)} }
	crashed := func(y *yard) []protocol.Message {
		return []protocol.Message{&protocol.Crash{Life: y.ann.Placement.Life, Epoch: y.ann.Placement.Epoch, Speed: 20, Other: 2}}
	}
	sink := func(y *yard, from, to float32, airborne uint8) {
		for z := from; z >= to; z-- {
			m := y.pose(y.ann, point{0, 0, z}).(*protocol.Move)
			m.Pose.Flags = airborne
			y.ann.Queue(m)
			y.Advance(2 * tick)
		}
	}
	runTrials(t, []trial{
		{"a step that was on its way", "", dropping("nil", ranOn(2)), `where(ann)`, "0.0,2.0,0.0", ""},
		{"running on unawares", "", dropping("nil", ranOn(40)), `where(ann)`, "0.0,0.0,0.0", ""},
		{"driving on unawares", annDrives, dropping("nil", ranOn(120)), `parked(1)`, "0.0,0.0,0.0", ""},
		{"running on, and a stall on the way back", "", func(y *yard) {
			dropping("nil", ranOn(0))(y)
			y.Advance(tick)
			y.stall(y.ann, 1200*time.Millisecond)
			y.dash(1, 1, 190)
		}, `where(ann)`, "0.0,0.0,0.0", ""},
		{"farther than the whole drop explains", "", dropping("nil", ranOn(400)), `where(ann)`, "0.0,0.0,0.0", "ann teleport"},
		{"an old drop as an excuse", "", func(y *yard) {
			dropping("nil", ranOn(0))(y)
			y.stand(11*time.Second, y.ann)
			y.dash(1, 1, 40)
		}, `where(ann)`, "0.0,0.0,0.0", "ann teleport"},
		{"a pickup that it ran through unawares", `dlmp.pickups.create({ look = "health", position = at(0, 20) })`, dropping("nil", ranOn(40)), `dlmp.pickups.exists(1)`, "true", ""},
		{"a fall that a drop cuts in two", `P.teleport(ann, at(0, 0, 10))`, func(y *yard) {
			sink(y, 9, 5, protocol.Airborne)
			y.stall(y.ann, longestDrop)
			sink(y, 5, 1, protocol.Airborne)
			sink(y, 0, 0, 0)
		}, `P.health(ann)`, "68", ""},
		{"saved-up shots", club, dropping("nil", firedOn(100)), `P.health(bob)`, "100", ""},
		{"shots that a stall on the way back holds up", club, func(y *yard) {
			dropping("nil", firedOn(1))(y)
			y.Advance(tick)
			y.stall(y.ann, 1200*time.Millisecond)
			y.volley("club", 200)
		}, `P.health(bob) >= 89`, "true", ""},
		{"the rounds of saved-up shots, and a shot after the return", "", func(y *yard) {
			dropping("nil", func(y *yard) []protocol.Message { return []protocol.Message{y.shot(y.ann, "pistol", y.bob)} })(y)
			y.stand(1100*time.Millisecond, y.ann)
			y.fire("pistol", 1)
		}, `P.health(bob), W.rounds(ann, "pistol")`, "80 10", ""},
		{"a saved-up rocket", `W.give(ann, "launcher", 1)`, dropping("nil", func(y *yard) []protocol.Message {
			return []protocol.Message{y.shot(y.ann, "launcher", y.bob), &protocol.Detonate{Shot: y.shots, Flight: 500}}
		}), `P.health(bob)`, "100", ""},
		{"being shot meanwhile, and denying it on return", club, func(y *yard) {
			y.bob.Deaf, y.bob.Answers = true, gameserver.AnswerNever
			y.fire("club", 90)
			y.is(`P.health(bob) <= 11`, "true")
			y.bob.Deaf = false
			for _, asked := range received[*protocol.Incoming](y.bob) {
				y.bob.Queue(&protocol.Confirm{ID: asked.ID, Life: asked.Life})
			}
		}, `P.health(bob)`, "10", ""},
		{"shots at one who has changed scope meanwhile", club, dropping(`P.set_scope(bob, 1)`, firedOn(5)), `P.health(bob)`, "100", ""},
		{"a seat from where it no longer is", `V.create("car", at(4))`, dropping(`P.teleport(ann, at(0, 450))`, boarded), `P.vehicle(ann)`, "nil", ""},
		{"a seat that its own later pose overtook", `V.create("car", at(4))`, func(y *yard) {
			y.lua(`P.teleport(ann, at(0, 450))`)
			y.stand(4*tick, y.ann)
			y.ann.Do(boarding(y.ann, 1, 0))
		}, `P.vehicle(ann)`, "nil", ""},
		{"a crash with a car that has been moved meanwhile", annDrives + `V.create("car", at(0, 6))`, dropping(`V.teleport(2, at(0, 2000))`, crashed), `V.info(1).health`, "300", ""},
	})
}
