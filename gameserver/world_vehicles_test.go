package gameserver_test

import (
	"testing"
	"time"

	"dlmp/gameserver/protocol"
)

func TestADriverCarriesAPassengerAndALateJoinerSeesItAll(t *testing.T) {
	y := newYard(t)
	y.lua(`V.create("car", at(5), { color = "#0000ff" })`)
	y.ann.Board(1, protocol.AnySeat)
	y.bob.Board(1, protocol.AnySeat)
	_, err := y.ann.DriveTo(point{5, 30, 0}, 20)
	y.must(err)
	y.is(`where(bob), math.floor(V.info(1).speed + 0.5), V.occupant(1, 2) == bob, P.vehicle(bob)`, "5.5,30.0,0.3 20 true 1 2")
	y.must(y.ann.Alight())
	y.heard("vehicle_entered ann 1 1", "vehicle_entered bob 1 2", "vehicle_left ann 1 1")

	y.lua(`V.damage(1, 100) V.lock(1, true) V.set_color(1, "#00ff00") P.kill(ann) dlmp.sky.set_weather("fog")
		dlmp.pickups.create({ look = "ammo", position = at(5.5, 30), respawn = 60 }) dlmp.markers.create({ position = at(3) })`)
	cy := y.join("cy")
	same(y, "the vehicle", *cy.Vehicles[1], protocol.Vehicle{
		ID: 1, Model: cy.Models[0].ID, Color: 0xff00ff00, Health: 200, Locked: true, Epoch: 1, Pose: protocol.VehiclePose{Position: point{5, 30, 0}},
	})
	same(y, "Ann", cy.Statuses[1], protocol.Status{Player: 1, Dead: true, Weapon: cy.WeaponNamed("pistol").ID})
	same(y, "Bob", cy.Statuses[2], protocol.Status{Player: 2, Vehicle: 1, Seat: 1})
	same(y, "the props, the marker's id and the fog", [3]int{len(cy.Props), int(cy.Props[3].ID), int(cy.Sky.Fog)}, [3]int{1, 3, 220})
	y.is(`V.models(), V.all(), V.info(1)`, `["car"] [1] {"health":200,"label":"car","locked":true,"max_health":300,"model":"car",`+
		`"pose":{"x":5,"y":30,"yaw":0,"z":0},"scope":0,"seats":2,"speed":0,"wrecked":false}`)
}

func TestEveryWayOutOfASeatFreesIt(t *testing.T) {
	y := newYard(t)
	y.lua(`V.create("car", at(0, 30))`)
	for _, code := range []string{
		`V.unseat(ann)`, `P.teleport(ann, at(0))`, `P.kill(ann)`, `P.spawn(ann)`, `P.despawn(ann)`, `P.set_scope(ann, 1)`, `V.respawn(1)`, `P.kick(ann)`,
	} {
		y.is(`P.set_scope(ann, 0), P.spawn(ann), V.seat(ann, 1), V.seat(bob, 1, 1)`, "nil nil true false")
		y.lua(`left = 0 on.vehicle_left = function() left = left + 1 end ` + code)
		same(y, "the seat after "+code, y.lua(`V.occupant(1, 1), left`), "nil 1")
		same(y, "what Ann was told after "+code, y.ann.Vehicle == 0 || y.ann.Ended != nil, true)
	}
	y.lua(`V.seat(bob, 1, 2) V.remove(1)`)
	y.is(`where(bob), V.exists(1)`, "1.8,30.0,0.0 false")
	same(y, "the number of vehicles that Bob sees", len(y.bob.Vehicles), 0)
}

func TestAVehicleTakesItsOccupantsToAnotherPlaceOrScope(t *testing.T) {
	y := newYard(t)
	y.lua(annDrives + `V.teleport(1, { x = 1, y = 40, z = 0, yaw = 90 }) V.set_scope(1, 5)`)
	y.heard("vehicle_entered ann 1 1", "scope_changed ann 5 0")
	y.is(`where(ann), P.scope(ann), V.seat(bob, 1), P.vehicle(ann)`, "1.0,39.5,0.3 5 false 1 1")
	same(y, "the vehicle on Ann's client", y.ann.Vehicles[1].Pose.Position, point{1, 40, 0})
	same(y, "the number of things that Bob sees", len(y.bob.Vehicles)+len(y.bob.Sees), 0)
}

func TestAVehicleLeftInTheAirComesDownWithItsPassengers(t *testing.T) {
	y := newYard(t)
	y.lua(annDrives + `V.seat(bob, 1) V.teleport(1, at(-30, 0, 9))`)
	y.must(y.ann.Alight())
	y.is(`parked(1), where(bob), where(ann)`, "-30.0,0.0,4.0 -29.5,0.0,4.3 -32.0,0.0,9.0")
	same(y, "the vehicle on Bob's client", y.bob.Vehicles[1].Pose.Position, point{-30, 0, 4})
	y.lua(`V.seat(ann, 1) V.teleport(1, at(0, 0, 0.9)) V.unseat(ann)`)
	y.is(`parked(1)`, "0.0,0.0,0.9")
}

func TestAModeMayRefuseASeatOrDamageToAVehicle(t *testing.T) {
	y := newYard(t)
	y.lua(`V.create("car", at(4)) on.vehicle_damage_proposed = function() return false end`)
	for _, body := range []string{`return seat ~= 1`, `V.lock(v, true)`, `V.seat(bob, v, seat)`, `P.teleport(p, at(0, 1))`, `V.remove(v)`} {
		y.lua(`V.lock(1, false) V.unseat(bob) on.vehicle_entry_proposed = function(p, v, seat) ` + body + ` end`)
		y.must(y.ann.ShootVehicle(1))
		y.is(`V.info(1).health`, "300")
		y.Advance(time.Second)
		same(y, "getting in after "+body, y.ann.Board(1, 0), false)
	}
}

func TestAWreckKillsItsOccupantsAndNamesItsKiller(t *testing.T) {
	y := newYard(t)
	y.lua(`V.seat(bob, V.create("car", at(12))) P.give_armour(bob, 100) V.damage(1, 290)`)
	y.events = nil
	y.must(y.ann.ShootVehicle(1))
	y.heard("vehicle_damaged 1 10 shot by ann with pistol", "vehicle_left bob 1 1", "vehicle_destroyed 1 10 shot by ann with pistol",
		"explosion 12.0,0.0,0.8 7 0 ann", "player_damaged bob 200 explosion by ann", "player_died bob 200 explosion by ann")
	y.is(`V.info(1).wrecked, V.seat(ann, 1)`, "true false")
	y.Advance(10 * time.Second)
	y.heard("vehicle_removed 1")

	y.lua(`V.damage(V.create("car", at(50)), 1, ann) V.damage(2, 999) V.repair(2)`)
	y.heard("vehicle_damaged 2 1 script by ann", "vehicle_damaged 2 299 script", "vehicle_destroyed 2 299 script by ann",
		"explosion 50.0,0.0,0.8 7 0 ann")
	y.is(`V.info(2).health`, "300")
}

func TestAVehicleReturnsAfterItsWreckOrAbandonment(t *testing.T) {
	y := newYard(t)
	y.lua(`V.create("car", at(0, 30), { respawn = 2, abandon = 3 })`)
	y.Advance(4 * time.Second)
	y.lua(`V.teleport(1, at(0, 60))`)
	y.Advance(2900 * time.Millisecond)
	y.heard()
	y.Advance(2 * tick)
	y.heard("vehicle_respawned 1")

	y.lua(`V.seat(bob, 1, 2) V.teleport(1, at(0, 60))`)
	y.Advance(4 * time.Second)
	y.is(`parked(1), P.teleport(bob, at(10)), V.damage(1, 300)`, "0.0,60.0,0.0 nil nil")
	y.events = nil
	y.Advance(1900 * time.Millisecond)
	y.heard()
	y.Advance(2 * tick)
	y.heard("vehicle_respawned 1")
	same(y, "what Ann sees", [2]float32{y.ann.Vehicles[1].Pose.Position[1], float32(y.ann.Vehicles[1].Health)}, [2]float32{30, 300})
}

func TestAFastVehicleHurtsWhomItRunsOverOnce(t *testing.T) {
	y := newYard(t)
	drive := func(to float32, speed float64) {
		_, err := y.ann.DriveTo(point{0, to, 0}, speed)
		y.must(err)
	}
	y.lua(annDrives + `P.teleport(bob, at(0, 10))`)
	y.events = nil
	drive(20, 5)
	y.heard()
	drive(0, 16)
	y.heard("player_damaged bob 70 collision by ann")

	y.Advance(time.Second)
	drive(-20, 16) // and there its poses stop
	y.lua(`P.teleport(bob, at(0, -20))`)
	y.Advance(time.Second)
	y.heard()
}
