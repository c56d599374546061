package gameserver_test

import (
	"strings"
	"testing"
	"time"

	"dlmp/authsite/token"
	"dlmp/gameserver/protocol"
)

func TestAPickupIsOfferedTakenAndReturns(t *testing.T) {
	y := newYard(t)
	y.lua(`offers = 0 on.pickup_proposed = function() offers = offers + 1 return offers > 2 end
		dlmp.pickups.create({ look = "health", label = "Kit", color = "#ff0000", position = at(0), respawn = 2 })`)
	same(y, "what Bob sees", y.bob.Props[1], protocol.Prop{ID: 1, Look: "health", Label: "Kit", Radius: 1, Height: 1, Color: 0xffff0000})
	y.Advance(900 * time.Millisecond)
	y.is(`offers`, "2")
	y.Advance(2 * tick)
	y.heard("pickup_taken ann 1")
	same(y, "what Bob is told", lastReceived[protocol.Gone](y.bob), protocol.Gone{ID: 1, Taken: true})
	y.lua(`P.teleport(ann, at(0, 5))`)
	y.Advance(2 * time.Second)
	same(y, "the number of props", len(y.bob.Props), 1)

	y.lua(`dlmp.pickups.remove(1) dlmp.pickups.create({ look = "ammo", position = at(0, 7), radius = 0.1 }) on.pickup_taken = function(_, id) had = dlmp.pickups.exists(id) end`)
	y.ann.MoveTo(0, 9, 0) // right through it
	y.heard("pickup_taken ann 2")
	y.is(`had`, "true")
	y.is(`dlmp.pickups.exists(1), dlmp.pickups.exists(2)`, "false false")
}

func TestWhoeverEntersAZoneLeavesIt(t *testing.T) {
	y := newYard(t)
	y.lua(`dlmp.zones.create({ position = at(0, 2), radius = 0.5 })`)
	y.ann.MoveTo(0, 4, 0)
	y.Advance(tick)
	y.heard("zone_entered ann 1", "zone_left ann 1")

	y.lua(`dlmp.zones.create({ position = at(100), radius = 70, height = 5 }) on.zone_left = function() left = left + 1 end`)
	for _, code := range []string{`P.teleport(ann, at(100, 0, 6))`, `P.kill(ann)`, `P.despawn(ann)`, `P.set_scope(ann, 1)`, `P.kick(ann)`} {
		y.lua(`left = 0 P.set_scope(ann, 0) P.spawn(ann, at(100))`)
		y.is(`dlmp.zones.players(2)`, "[1]")
		y.lua(code)
		same(y, "the zone after "+code, y.lua(`left, dlmp.zones.players(2)`), "1 []")
	}
	y.events = nil
	y.lua(`V.seat(bob, V.create("car", at(100)))`)
	y.is(`dlmp.zones.remove(2), dlmp.zones.exists(2)`, "nil false")
	y.heard("vehicle_entered bob 3 1", "zone_entered bob 2", "zone_left bob 2")
	same(y, "the number of props that clients were told of", len(received[*protocol.Prop](y.bob)), 0)
}

func TestAPrivateMarkerIsSeenFromAfarByItsPlayerAlone(t *testing.T) {
	y := newYard(t)
	y.lua(`M = dlmp.markers M.create({ position = at(5), player = ann, look = "ring", label = "Go" }) M.create({ position = at(400) }) M.create({ position = at(5), scope = 1 })`)
	y.lua(`M.update(1, { position = at(900), color = "#000001" })`)
	same(y, "Ann's marker", y.ann.Props[1], protocol.Prop{
		ID: 1, Kind: protocol.PropMarker, Look: "ring", Label: "Go", Position: point{900, 0, 0}, Radius: 1, Height: 1, Color: 0xff000001,
	})
	same(y, "the numbers of props", [2]int{len(y.ann.Props), len(received[*protocol.Prop](y.bob))}, [2]int{1, 0})
	y.lua(`M.update(2, { position = at(5), label = string.rep("é", 99) }) P.kick(ann) M.remove(3)`)
	same(y, "whether a long label is cut", len(y.bob.Props[2].Label) <= 96 && strings.HasPrefix(y.bob.Props[2].Label, "éé"), true)
	y.is(`M.exists(1), M.exists(2), M.exists(3)`, "false true false")
}

func TestTheSkyRunsAlikeOnTheServerAndEveryClient(t *testing.T) {
	y := newYard(t)
	y.is(`dlmp.sky.time(), dlmp.sky.rate(), dlmp.sky.weather()`, "15 0 clear")
	y.lua(`dlmp.sky.set_time(23) dlmp.sky.set_rate(3600) dlmp.sky.set_weather("storm", 10)`)
	y.Advance(2950 * time.Millisecond)
	cy := y.Connect()
	cy.Login(token.Login{Name: "cy"})
	y.is(`dlmp.sky.time(), dlmp.sky.rate(), dlmp.sky.weather()`, "2 3600 storm")
	same(y, "the time on Ann's client", y.ann.TimeOfDay(), 2*time.Hour)
	same(y, "a late joiner's sky", cy.Sky, protocol.Sky{Clock: 2 * 3_600_000, Rate: 3600, Cloud: 255, Rain: 255, Fog: 90, Blend: 7000})
}

func TestAStoppedResourceLeavesNothingInTheWorld(t *testing.T) {
	y := newYard(t)
	y.write(files{"extra/server.lua": `
		local here = { x = 0, y = 30, z = 0 }
		dlmp.pickups.create({ look = "ammo", position = here })
		dlmp.markers.create({ position = here })
		dlmp.zones.create({ position = here, radius = 1 })
		dlmp.world.ignite(here, { seconds = 99 })
		dlmp.vehicles.create("car", { x = 0, y = 50, z = 0 })
		dlmp.world.set_floor(-5)`})
	y.must(y.Start("extra"))
	same(y, "the number of things that Ann sees", len(y.ann.Props)+len(y.ann.Vehicles), 4)
	y.console("stop extra")
	y.heard("vehicle_removed 5")
	y.lua(`P.teleport(bob, at(10, 0, -20))`)
	y.is(`P.is_alive(bob), dlmp.zones.exists(3)`, "true false")

	y.lua(`P.spawn(bob, at(10)) W.give(bob, "pistol", 1) P.kill(bob) W.give(ann, "launcher", 1)`)
	y.fire("launcher", 1)
	y.lua(annDrives)
	y.events = nil
	y.console("stop gear")
	y.ann.Do(&protocol.Detonate{Shot: y.shots, Flight: 300})
	y.heard("vehicle_left ann 6 1", "vehicle_removed 6")
	y.is(`W.all(), V.models(), V.all(), W.inventory(ann), W.inventory(bob), W.equipped(bob)`, "[] [] [] [] [] nil")
	same(y, "the number of things that Ann knows", len(y.ann.Props)+len(y.ann.Vehicles)+len(y.ann.Weapons)+len(y.ann.Models)+len(y.ann.Rounds), 0)
}

func TestTheWorldsSDKSaysWhatIsWrongAndChangesNothing(t *testing.T) {
	y := newYard(t)
	y.lua(`V.create("car", at(0, 30)) dlmp.zones.create({ position = at(0, 60), radius = 1 }) P.despawn(bob)
		function gun(t) t.damage, t.range, t.interval = 1, t.range or 9, t.interval or 1 return t end
		function van(t) t.size, t.max_speed, t.acceleration = t.size or at(1, 1, 1), 9, 9 return t end`)
	for _, c := range [][2]string{
		{`P.health(9)`, "there is no player 9"},
		{`P.give_health(ann, -1)`, "expected a whole number from 0 to 1000000, got -1"},
		{`P.teleport(bob, at(0))`, "player 2 has not spawned"},
		{`P.teleport(ann, at(1e9))`, "131072"},
		{`P.teleport(ann, { x = 0, y = 0, z = 0, yaw = 0/0 })`, "a finite number"},
		{`P.set_color(ann, "red")`, `a colour such as "#ff8800"`},
		{`P.set_limits(ann, { speed = 0 })`, "speed"},
		{`P.respawn(ann, -1)`, "seconds"},
		{`P.free_point(ann, {})`, "no points to choose from"},
		{`W.give(ann, "pistl")`, `no weapon "pistl" (did you mean pistol?)`},
		{`W.define("pistol", gun({}))`, `gear has already defined the weapon "pistol"`},
		{`W.define("Big Gun", gun({}))`, "lower-case letters"},
		{`W.define("x", gun({ interval = 0 }))`, "interval"},
		{`W.define("x", gun({ magazin = 3 }))`, "magazin"},
		{`W.define("x", gun({ magazine = 3, max_rounds = 0 }))`, "able to hold a round"},
		{`W.define("x", gun({ max_rounds = 3 }))`, "it has no magazine"},
		{`W.define("x", gun({ range = 99, projectile = { speed = 1, radius = 1 } }))`, "would fly for over 20s"},
		{`W.define("x", gun({ pellets = 2, projectile = { speed = 9, radius = 1 } }))`, "has 1 pellet, not 2"},
		{`V.define("car", van({ seats = { at(0) } }))`, `gear has already defined the model "car"`},
		{`V.define("x", van({ seats = {} }))`, "from 1 to 16 seats, not 0"},
		{`V.define("x", van({ seats = { at(0) }, size = at(1) }))`, "must be above 0"},
		{`V.create("cat", at(0))`, "did you mean car?"},
		{`V.info(2)`, "there is no vehicle 2"},
		{`V.seat(ann, 1, 3)`, "vehicle 1 has no seat 3"},
		{`dlmp.pickups.remove(2)`, "there is no pickup 2"},
		{`dlmp.pickups.create({ position = at(0) })`, "look"},
		{`dlmp.markers.update(2, {})`, "there is no marker 2"},
		{`dlmp.markers.create({ position = at(0), player = 9 })`, "there is no player 9"},
		{`dlmp.sky.set_weather("snow")`, "storm"},
		{`dlmp.sky.set_time(25)`, "from 0 to 24"},
	} {
		if got := y.try(c[0]); !containsAll(got, "error: ", c[1]) {
			t.Errorf("%s gave %q, want an error with %q", c[0], got, c[1])
		}
	}
	y.is(`#W.all(), #V.models(), #V.all(), where(ann), P.vehicle(ann)`, "4 1 1 0.0,0.0,0.0 nil")

	for _, c := range [][2]string{
		{`dlmp.world.explode(at(400))`, "at most 256 explosions in a step"},
		{`W.define("w" .. i, gun({}))`, "at most 256 weapons"},
	} {
		if got := y.try(`for i = 1, 257 do ` + c[0] + ` end`); !strings.Contains(got, c[1]) {
			t.Errorf("repeating %s gave %q, want %q", c[0], got, c[1])
		}
	}
}
