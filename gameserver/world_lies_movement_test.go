package gameserver_test

import (
	"testing"
	"time"

	"dlmp/gameserver/protocol"
)

type point = protocol.Point

// annDrives is Lua that puts Ann at the wheel of vehicle 1, at the origin.
const annDrives = `V.seat(ann, V.create("car", at(0))) `

// dash sends Ann north in so many poses a step, each so many metres on from where the server last put her or she last was.
func (y *yard) dash(steps, poses int, metres float32) {
	for range steps {
		for range poses {
			to := y.spot(y.ann)
			to[1] += metres
			y.ann.Queue(y.pose(y.ann, to))
		}
		y.Advance(tick)
	}
}

func TestNoLieAboutMovementOutrunsTheLimits(t *testing.T) {
	runTrials(t, []trial{
		{"a sprint", "", func(y *yard) { y.dash(40, 1, 0.4) }, `where(ann)`, "0.0,16.0,0.0", ""},
		// In two seconds the limit and its slack come to 25 m.
		{"a speed hack", "", func(y *yard) { y.dash(40, 1, 1.5) }, `P.pose(ann).y <= 25`, "true", "ann speed"},
		{"many small steps sent too fast", "", func(y *yard) { y.dash(40, 10, 0.3) }, `P.pose(ann).y <= 25`, "true", "ann speed"},
		{"a fast clock", "", func(y *yard) {
			for i := range uint32(40) {
				m := y.pose(y.ann, point{0, y.ann.Feet()[1] + 1.5, 0}).(*protocol.Move)
				m.Time += i * 1000
				y.ann.Do(m)
			}
		}, `P.pose(ann).y <= 25`, "true", "ann speed"},
		{"a teleport hack", "", func(y *yard) {
			y.ann.MoveTo(0, 80, 0)
			same(y, "the correction", y.ann.Feet(), point{})
			same(y, "what Bob sees", y.bob.Sees[1].Position, point{})
		}, `where(ann)`, "0.0,0.0,0.0", "ann teleport"},
		{"a leap into the sky", "", func(y *yard) { y.ann.MoveTo(0, 0, 10) }, `where(ann)`, "0.0,0.0,0.0", "ann speed"},
		{"raised limits", `P.set_limits(ann, { speed = 40 })`, func(y *yard) { y.dash(40, 1, 1.5) }, `where(ann)`, "0.0,60.0,0.0", ""},
		{"a pose that a teleport overtook", "", func(y *yard) {
			y.crossing(y.ann, y.pose(y.ann, point{0, 0.4, 0}), `P.teleport(ann, at(0, 300))`)
		}, `where(ann)`, "0.0,300.0,0.0", ""},
		{"a pose of the last life", "", func(y *yard) {
			y.crossing(y.ann, y.pose(y.ann, point{0, 0.4, 0}), `P.kill(ann) P.spawn(ann, at(0, 300))`)
		}, `where(ann)`, "0.0,300.0,0.0", ""},
		{"a walking corpse", `P.kill(ann)`, func(y *yard) { y.dash(5, 1, 0.2) }, `where(ann)`, "0.0,0.0,0.0", ""},
		{"a stalled connection", "", func(y *yard) {
			y.stall(y.ann, 3*time.Second)
			y.dash(3, 20, 0.4)
		}, `where(ann)`, "0.0,24.0,0.0", ""},
		{"a stall that lets one pose through", "", func(y *yard) {
			y.stall(y.ann, 3*time.Second)
			y.dash(1, 1, 0.4)
			y.stall(y.ann, 1200*time.Millisecond)
			y.dash(1, 79, 0.4)
		}, `where(ann)`, "0.0,32.0,0.0", ""},
		{"a stall whose burst drains slowly", "", func(y *yard) {
			y.stall(y.ann, 4*time.Second)
			for _, gap := range []time.Duration{17 * tick, 5 * tick, 0} {
				y.dash(1, 30, 0.4)
				y.stall(y.ann, gap)
			}
		}, `where(ann)`, "0.0,36.0,0.0", ""},
		{"a stall too long to make up for", "", func(y *yard) {
			y.stall(y.ann, 10*time.Second)
			y.dash(1, 1, 80)
		}, `where(ann)`, "0.0,0.0,0.0", ""},
		{"more than a stall explains", "", func(y *yard) {
			y.stall(y.ann, 2*time.Second)
			y.dash(1, 1, 35)
		}, `where(ann)`, "0.0,0.0,0.0", "ann speed"},
		{"a stall saved for later", "", func(y *yard) {
			y.stall(y.ann, 4*time.Second)
			y.stand(4200*time.Millisecond, y.ann)
			y.dash(1, 1, 15)
		}, `where(ann)`, "0.0,0.0,0.0", "ann speed"},
		{"corrections that would refill the slack", "", func(y *yard) {
			for range 20 {
				y.dash(1, 1, 4.5)
				y.dash(1, 1, 7)
			}
		}, `P.pose(ann).y <= 25`, "true", "ann speed"},
		{"moving while frozen", `P.freeze(ann, true)`, func(y *yard) { y.dash(20, 1, 0.3) }, `where(ann)`, "0.0,0.0,0.0", "ann frozen"},
		{"a pose that a freeze overtook", "", func(y *yard) {
			y.crossing(y.ann, y.pose(y.ann, point{0, 3, 0}), `P.freeze(ann, true)`)
		}, `where(ann)`, "0.0,0.0,0.0", ""},
		{"climbing out of what the server put it in", `P.teleport(ann, at(-30))`, func(y *yard) { y.ann.MoveTo(-30, 12, 0) }, `where(ann)`, "-30.0,12.0,0.0", ""},
		{"climbing out of it twice", `P.teleport(ann, at(-30))`, func(y *yard) {
			y.ann.MoveTo(-30, 12, 0)
			y.dash(30, 1, -0.4)
			y.ann.MoveTo(-30, 45, 0)
		}, `P.pose(ann).y < 1`, "true", "ann teleport"},
		{"a fast car", annDrives, func(y *yard) { y.dash(40, 1, 1.2) }, `parked(1)`, "0.0,48.0,0.0", ""},
		{"too fast a car", annDrives, func(y *yard) { y.dash(40, 1, 4) }, `V.info(1).pose.y <= 75`, "true", "ann speed"},
		{"driving from the back seat", `V.seat(ann, V.create("car", at(0)), 2)`, func(y *yard) {
			y.ann.Do(&protocol.Drive{Life: y.ann.Placement.Life, Epoch: y.ann.Placement.Epoch, Pose: protocol.VehiclePose{Position: point{0, 1, 0}}})
			y.ann.MoveTo(0, 2, 0)
		}, `parked(1), where(ann)`, "0.0,0.0,0.0 0.5,0.0,0.3", ""},
	})
}

func TestNoLieAboutASeatOrAPickupWinsIt(t *testing.T) {
	alight := func(y *yard, to point) *protocol.Alight {
		return &protocol.Alight{Life: y.ann.Placement.Life, Position: to}
	}
	board := func(y *yard) { y.ann.Do(boarding(y.ann, 1, 0)) }
	const seated, kit = `P.vehicle(ann)`, `dlmp.pickups.create({ look = "health", position = `
	runTrials(t, []trial{
		{"a seat within reach", `V.create("car", at(4))`, board, seated, "1 1", ""},
		{"a seat just out of reach", `V.create("car", at(0, 8))`, board, seated, "nil", ""},
		{"a seat far out of reach", `V.create("car", at(0, 60))`, board, seated, "nil", "ann out_of_reach"},
		{"a seat behind a wall", `P.teleport(ann, at(18.5)) V.create("car", at(22))`, board, seated, "nil", ""},
		{"a seat in another scope", `V.create("car", at(4), { scope = 1 })`, board, seated, "nil", "ann wrong_scope"},
		{"a seat that does not exist", `V.create("car", at(4))`, func(y *yard) {
			y.ann.Do(boarding(y.ann, 9, 0))
			y.ann.Do(boarding(y.ann, 1, 2))
		}, seated, "nil", ""},
		{"a locked door", `V.create("car", at(4), { locked = true })`, board, seated, "nil", ""},
		{"a seat for a corpse", `V.create("car", at(4)) P.kill(ann)`, board, seated, "nil", ""},
		{"a seat that a teleport overtook", `V.create("car", at(4)) P.teleport(ann, at(0, 300))`, board, seated, "nil", ""},
		{"a seat that a change of scope overtook", `V.create("car", at(4)) P.set_scope(ann, 1)`, board, seated, "nil", ""},
		{"a seat in a car that the server has just moved", `V.create("car", at(4))`, func(y *yard) {
			y.Advance(tick)
			y.crossing(y.ann, boarding(y.ann, 1, 0), `V.teleport(1, at(4, 300))`)
		}, `where(ann), ` + seated, "0.0,0.0,0.0 nil", ""},
		{"two claims on one seat in one step", `V.create("car", at(5))`, func(y *yard) {
			y.bob.Queue(boarding(y.bob, 1, 0))
			board(y)
		}, `V.occupant(1, 1) == bob, ` + seated, "true nil", ""},
		{"getting out far away", annDrives, func(y *yard) {
			y.stand(1200*time.Millisecond, y.ann)
			y.ann.Do(alight(y, point{0, 200, 0}))
		}, `where(ann)`, "-1.8,0.0,0.0", "ann out_of_reach"},
		{"getting out through a wall", `V.seat(ann, V.create("car", at(18)))`, func(y *yard) { y.ann.Do(alight(y, point{21, 0, 0})) }, `where(ann)`, "16.2,0.0,0.0", ""},
		{"getting out where the car was before the server moved it", annDrives, func(y *yard) {
			y.Advance(tick)
			y.crossing(y.ann, alight(y, point{-2, 0, 0}), `V.teleport(1, at(0, 300))`)
		}, `where(ann)`, "-1.8,300.0,0.0", ""},
		{"getting out while frozen", annDrives + `P.freeze(ann, true)`, func(y *yard) { y.ann.Do(alight(y, point{-2, 0, 0})) }, seated, "1 1", ""},
		{"hopping along parked cars", `for i = 0, 9 do V.create("car", at(0, 6 + 12 * i)) end`, func(y *yard) {
			for range 30 { // three seconds
				next := uint32(y.ann.Feet()[1]/12) + 1
				y.ann.Do(boarding(y.ann, next, 0))
				y.ann.Do(alight(y, point{0, float32(12 * next), 0}))
			}
		}, `where(ann)`, "0.0,36.0,0.0", ""},
		{"a pickup out of reach", kit + `at(0, 60) })`, func(y *yard) { y.ann.MoveTo(0, 60, 0) }, `dlmp.pickups.exists(1)`, "true", "ann teleport"},
		{"a pickup on the line of a teleport", kit + `at(0, 30) })`, func(y *yard) { y.lua(`P.teleport(ann, at(0, 60))`) }, `dlmp.pickups.exists(1)`, "true", ""},
		{"a pickup in another scope", kit + `at(0), scope = 1 })`, func(y *yard) { y.stand(tick, y.ann) }, `dlmp.pickups.exists(1)`, "true", ""},
		{"two players on one pickup in one step", kit + `at(5), respawn = 9 }) takers = {} on.pickup_taken = function(p) table.insert(takers, names[p]) end`, func(y *yard) {
			y.ann.Queue(y.pose(y.ann, point{4, 0, 0}))
			y.bob.Do(y.pose(y.bob, point{5.5, 0, 0}))
		}, `takers`, `["bob"]`, ""},
	})
}

func TestNoLieAboutACrashNamesAKiller(t *testing.T) {
	const given, facts = annDrives + `on.vehicle_damaged = function(_, d) blamed = names[d.attacker] end `, `V.info(1).health, blamed`
	crash := func(speed float32, other uint32) func(*yard) {
		return func(y *yard) {
			y.dash(10, 1, 0.8)
			y.must(y.ann.Crash(speed, other))
		}
	}
	runTrials(t, []trial{
		{"a wall", given, crash(16, 0), facts, "150 nil", ""},
		{"harder than it drove", given, func(y *yard) { y.must(y.ann.Crash(500, 0)) }, facts, "300 nil", ""},
		{"a driver far away", given + `V.seat(bob, V.create("car", at(10, 400)))`, crash(16, 2), facts, "150 nil", "ann false_collision"},
		{"a vehicle that never was", given, crash(16, 77), facts, "150 nil", "ann false_collision"},
		{"a vehicle that has just been removed", given + `V.remove(V.create("car", at(0, 12)))`, crash(16, 2), facts, "150 nil", ""},
		{"a vehicle that the server has just moved", given + `V.teleport(V.create("car", at(0, 12)), at(0, 400))`,
			func(y *yard) {
				y.dash(50, 1, 0)
				crash(16, 2)(y)
			}, facts, "150 nil", ""},
		{"a driver who stood still", given + `V.seat(bob, V.create("car", at(0, 12)))`, crash(16, 2), facts + `, V.info(2).health`, "150 nil 300", ""},
		{"a driver who rammed it", given + `V.seat(bob, V.create("car", at(0, 20)))`, func(y *yard) {
			_, err := y.bob.DriveTo(point{0, 4, 0}, 16)
			y.must(err)
			y.must(y.ann.Crash(16, 2))
		}, facts, "150 bob", ""},
	})
}
