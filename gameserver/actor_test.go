package gameserver_test

import (
	"fmt"
	"testing"
	"time"

	"dlmp/gameserver"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/resource"
)

// onTheRange starts a game with no map, in which players stand 10 m apart along X and suspicions are printed.
func onTheRange(t *testing.T) *game {
	g := newGame(t, files{"range/server.lua": `
		dlmp.weapons.define("gun", { damage = 10, head_factor = 2, range = 50, interval = 0.5, magazine = 2, reload = 1, max_rounds = 40 })
		dlmp.weapons.define("mortar", { damage = 30, range = 90, interval = 1, magazine = 1, max_rounds = 5,
		  projectile = { speed = 20, gravity = 10, radius = 2 } })
		dlmp.vehicles.define("van", { size = { x = 2, y = 4, z = 2 }, max_speed = 20, acceleration = 5,
		  seats = { { x = -0.5, y = 0, z = 0.5 }, { x = 0.5, y = 0, z = 0.5 } } })
		dlmp.events.on("spawn_requested", function(p) dlmp.players.spawn(p, { x = 10 * p, y = 0, z = 0 }) end)
		dlmp.events.on("suspicion", function(p, kind) print(p .. " " .. kind) end)
		dlmp.commands.add("away", { help = "" }, function(p) dlmp.players.set_scope(p, 1) end)`})
	if err := g.Start("login", resource.Own); err != nil {
		t.Fatal(err)
	}
	return g
}

func (g *game) succeed(errs ...error) {
	g.t.Helper()
	for i, err := range errs {
		if err != nil {
			g.t.Fatalf("step %d: %v", i+1, err)
		}
	}
}

func (g *game) arrive(arrived bool, err error) {
	g.t.Helper()
	if !arrived {
		g.t.Fatalf("it did not arrive: %v", err)
	}
}

func TestAnHonestActorFightsAndRidesUnsuspectedAndAgreesWithTheServer(t *testing.T) {
	g := onTheRange(t)
	ada, bo := g.join("Ada"), g.join("Bo")
	g.console("give Ada gun 4")
	g.console("give Ada mortar")
	g.console("armour Bo 5")
	g.succeed(ada.Shoot(bo, false))
	g.arrive(bo.WalkTo(protocol.Point{30, 0, 0}, 9.9))
	g.succeed(ada.Shoot(bo, true), ada.Shoot(bo, false))
	g.console("vehicle-create van 30 20 0")
	g.succeed(ada.ShootVehicle(1))
	if err := ada.Shoot(bo, false); err == nil || err.Error() != "the gun has no rounds" {
		t.Errorf("a fifth shot: %v", err)
	}
	g.succeed(ada.Equip(ada.WeaponNamed("mortar").ID), ada.Shoot(bo, false), ada.Fall(8))
	if bo.Health > 40 || bo.Health < 35 || bo.Armour != 0 || ada.Health != 84 || ada.Vehicles[1].Health != 990 {
		t.Errorf("Bo has %d and %d, Ada %d, and the van %d", bo.Health, bo.Armour, ada.Health, ada.Vehicles[1].Health)
	}

	g.succeed(ada.Place(28, 20, 0), bo.Place(32, 20, 0))
	if !bo.Board(1, 1) || !ada.Board(1, protocol.AnySeat) {
		t.Fatal("they did not both get in")
	}
	g.arrive(ada.DriveTo(protocol.Point{30, 80, 0}, 0))
	g.succeed(ada.Crash(16, 0), ada.Alight())
	if ada.Feet() != (protocol.Point{28, 80, 0}) || bo.Vehicles[1].Health != 840 {
		t.Errorf("Ada is at %v, and the van has %d", ada.Feet(), bo.Vehicles[1].Health)
	}
	for _, a := range []*gameserver.Actor{ada, bo} {
		p, _ := g.Core.Player(a.ID)
		if got, want := fmt.Sprintf("%d %d %.1f", a.Health, a.Vehicle, a.Feet()), fmt.Sprintf("%d %d %.1f", p.Health, p.Vehicle, p.Pose.Position); got != want {
			t.Errorf("%s believes %s, and the server %s", p.Name, got, want)
		}
	}
	g.wantPrinted()
}

func TestEachCheatOfAnActorRaisesItsKindAndNoOther(t *testing.T) {
	for _, kind := range gameserver.Cheats() {
		t.Run(kind, func(t *testing.T) {
			g := onTheRange(t)
			ada, bo := g.join("Ada"), g.join("Bo")
			g.console("give Ada gun")
			command(bo, "away")
			if line := map[string]string{"frozen": "freeze Ada", "false_collision": "vehicle-give Ada van", "out_of_reach": "vehicle-give Ada van"}[kind]; line != "" {
				g.console(line)
			}
			g.Advance(5 * time.Second)
			g.succeed(ada.Cheat(kind, uint32(bo.ID)))
			g.wantPrinted("1 " + kind)
			if g.Advance(time.Second); ada.Ended != nil || !ada.Alive {
				t.Errorf("the core punished the cheat: its session's end is %v, and alive is %v", ada.Ended, ada.Alive)
			}
		})
	}
}
