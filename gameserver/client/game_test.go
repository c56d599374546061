package client_test

import (
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"dlmp/gameserver/client"
	"dlmp/gameserver/maps"
	"dlmp/gameserver/protocol"
)

type point = [3]float64

const ms = time.Millisecond

// scripted is a game whose server is the test.
type scripted struct {
	*client.Game
	t *testing.T
}

// newScripted is player 1 in life 7 at the origin, with a wall across x = 5, and sees player 2.
func newScripted(t *testing.T) scripted {
	g := scripted{client.NewGame(step, 1), t}
	g.SetSolids(maps.NewSolids(&maps.Document{Objects: []maps.Object{{Position: point{5.5, 0, 0}, Size: point{1, 4, 10}, Solid: true}}}))
	g.at(0, &protocol.Admitted{Player: 1}, &protocol.Spawn{Placement: protocol.Placement{Life: 7}}, &protocol.Enter{Player: 2},
		&protocol.Weapons{List: []protocol.WeaponInfo{
			{ID: 1, Name: "pistol", Interval: 200, Reload: 1000, Magazine: 2, Pellets: 1, Range: 50},
			{ID: 2, Name: "rocket", Interval: 500, Pellets: 1, Range: 40, Speed: 20},
		}},
		&protocol.Models{List: []protocol.ModelInfo{{ID: 1, Size: protocol.Point{2, 4, 1.5}, Seats: []protocol.Point{{}, {0.5, 0, 0.2}}}}})
	return g
}

func (g scripted) at(now time.Duration, messages ...protocol.Message) {
	g.Advance(now)
	for _, m := range messages {
		g.Receive(m)
	}
}

func (g scripted) sent(want ...protocol.Message) {
	g.t.Helper()
	got, err := g.Drain()
	if err != nil || len(got) != len(want) {
		g.t.Fatalf("sent %d messages, want %d; error %v", len(got), len(want), err)
	}
	for i := range got {
		if !reflect.DeepEqual(got[i], want[i]) {
			g.t.Errorf("sent %#v\nwant %#v", got[i], want[i])
		}
	}
}

func (g scripted) arm(weapon uint32) {
	g.at(g.Now(), &protocol.Grant{Life: 7, Number: 1, Kind: protocol.GrantWeapon, Weapon: weapon, Amount: 3}, &protocol.Equip{Life: 7, Weapon: weapon})
	g.sent(&protocol.Equip{Life: 7, Weapon: weapon})
}

func (g scripted) fires(towards point) bool {
	_, fired := g.Fire(towards)
	return fired
}

func TestALifeKeepsItsOwnAccountsAndIgnoresAnOldOnes(t *testing.T) {
	g := newScripted(t)
	g.Events()
	g.arm(1)
	g.at(0, &protocol.Grant{Life: 7, Number: 2, Kind: protocol.GrantArmour, Amount: 50}, &protocol.Hurt{Life: 7, Health: 30, Armour: 20, Harm: protocol.HarmFire, Attacker: 2},
		&protocol.Grant{Life: 7, Number: 3, Kind: protocol.GrantHealth, Amount: 5},
		&protocol.Grant{Life: 6, Number: 9, Amount: 5}, &protocol.Hurt{Life: 6, Health: 9}, &protocol.Died{Life: 6})
	if s := g.Self(); s.Health != 75 || s.Armour != 30 || s.Weapon != "pistol" || !s.Alive() {
		t.Errorf("the player is %+v", s)
	}
	g.at(time.Second, &protocol.Died{Life: 7, Harm: 99}, &protocol.Respawning{In: 3000})
	if g.Move(client.Pose{}) || g.fires(point{0, 1, 0}) || g.Self().RespawnAt != 4*time.Second {
		t.Errorf("a corpse acts, or is %+v", g.Self())
	}
	want := []client.Event{{Kind: client.EventHurt, Player: 2, Amount: 50, Cause: "fire"}, {Kind: client.EventDied, Cause: "script"}}
	if got := g.Events(); !slices.Equal(got, want) {
		t.Errorf("the events are %+v", got)
	}
	g.at(4*time.Second, &protocol.Spawn{Placement: protocol.Placement{Life: 8}})
	if s := g.Self(); s.Health != 100 || s.Armour != 0 || s.Weapon != "" || !s.Alive() || len(g.Inventory()) > 0 {
		t.Errorf("the new life is %+v", s)
	}
	g.Move(client.Pose{Position: point{math.NaN(), 0, 0}})
	if out, err := g.Drain(); err == nil || len(out) > 0 {
		t.Errorf("a pose that is not a number gave %v and %v", out, err)
	}
}

func TestAWeaponKeepsToItsIntervalMagazineAndReload(t *testing.T) {
	g := newScripted(t)
	g.arm(1)
	fireAt := func(now time.Duration, want bool) {
		t.Helper()
		if g.at(now); g.fires(point{0, 9, 1}) != want {
			t.Errorf("at %v, fired is not %v", now, want)
		}
		_, _ = g.Drain()
	}
	fireAt(0, true)
	fireAt(199*ms, false)
	fireAt(200*ms, true)
	fireAt(500*ms, false)
	g.Reload()
	fireAt(1499*ms, false)
	g.at(1500 * ms)
	g.sent(&protocol.Reload{Life: 7, Weapon: 1}, &protocol.Inventory{Life: 7, Grants: 1, Weapons: []protocol.Holding{{Weapon: 1, Rounds: 1}}})
	fireAt(1500*ms, true)
	fireAt(2000*ms, false)
	if g.Reload() || g.Equip("rocket") {
		t.Error("it reloads with no rounds, or equips what it lacks")
	}
	g.at(2000*ms, &protocol.Weapons{})
	g.sent(&protocol.Equip{Life: 7})
}

func TestAShotNamesWhatWasDrawnAndWhenEvenAsTheServersClockWraps(t *testing.T) {
	g := newScripted(t)
	g.arm(1)
	const began = math.MaxUint32 - 120
	for i := range uint32(6) { // player 2 crosses at 10 m/s
		g.at(time.Duration(i)*step, &protocol.Snapshot{Time: began + 50*i, Players: []protocol.PlayerPose{
			{Player: 2, Pose: protocol.Pose{Position: protocol.Point{float32(i) / 2, 10, 0}}}, {Player: 9},
		}})
		g.Other(2)
	}
	g.at(275 * ms)
	drawn, _ := g.Other(2)
	g.Fire(point{drawn.Pose.Position[0], 10, 1})
	out, _ := g.Drain()
	impact := out[0].(*protocol.Shoot).Impacts[0]
	if x, then := drawn.Pose.Position[0], float64(impact.Seen-began)/100; impact.Player != 2 || x < 1.5 || x > 2.4 || math.Abs(x-then) > 0.02 {
		t.Errorf("it was drawn at %.2f, and the impact %+v names when it was at %.2f", x, impact, then)
	}
	g.at(9 * time.Second)
	if drawn, _ := g.Other(2); drawn.Pose.Position[0] != 2.5 {
		t.Errorf("with no more news it is drawn at %v", drawn.Pose.Position)
	}

	g.at(9*time.Second, &protocol.Status{Player: 2, Dead: true},
		&protocol.Vehicle{ID: 3, Model: 1, Health: 1, Pose: protocol.VehiclePose{Position: protocol.Point{0, -10, 0}, Yaw: protocol.AngleOf(math.Pi / 2)}})
	for _, c := range []struct {
		to, end point
		vehicle uint32
	}{{point{5, 20, 1}, point{5, 20, 1}, 0}, {point{10, 0, 1}, point{5, 0, 1}, 0}, {point{3, -18, 1}, point{1.5, -9, 1}, 3}} {
		got := g.Trace(point{0, 0, 1}, c.to)
		if got.Player != 0 || got.Vehicle != c.vehicle || math.Hypot(got.End[0]-c.end[0], got.End[1]-c.end[1]) > 0.01 {
			t.Errorf("a line to %v ends at %+v", c.to, got)
		}
	}
}

func TestAProjectileDetonatesWhereItStrikesOrAtItsRange(t *testing.T) {
	g := newScripted(t)
	g.arm(2)
	g.Fire(point{9, 0, client.MuzzleHeight})
	_, _ = g.Drain()
	g.at(240 * ms)
	g.sent()
	g.at(time.Second)
	if out, _ := g.Drain(); math.Abs(float64(out[0].(*protocol.Detonate).Flight)-250) > 1 {
		t.Errorf("5 m at 20 m/s gave %+v", out[0])
	}
	g.Fire(point{0, 9, 9})
	_, _ = g.Drain()
	g.at(time.Minute)
	g.sent(&protocol.Detonate{Shot: 2, Flight: 2000})
}

func TestAVictimConfirmsWhatHitItWhereItWas(t *testing.T) {
	g := newScripted(t)
	g.at(1000 * ms)
	g.Move(client.Pose{})
	g.at(2000 * ms)
	g.Move(client.Pose{Position: point{0, 8, 0}})
	g.at(2500*ms, &protocol.Teleport{Placement: protocol.Placement{Life: 7, Epoch: 1, Pose: protocol.Pose{Position: protocol.Point{0, 30, 0}}}})
	_, _ = g.Drain()
	ends := []protocol.Point{{0, 0, 1}, {0.9, 4, 1}, {1.1, 4, 1}, {0, 4, 2.5}, {0, 8, 1}, {0, 30, 1}}
	ask := func(life, rewind uint32, x float32, want uint16) {
		t.Helper()
		g.Receive(&protocol.Incoming{ID: 1, Life: life, Shooter: 2, Rewind: rewind, Origin: protocol.Point{x, 0, 1}, Ends: ends})
		g.sent(&protocol.Confirm{ID: 1, Life: life, Hits: want})
	}
	ask(7, 1000, -9, 0b000001)
	ask(7, 1500, -9, 0b000010)
	ask(7, 2200, -9, 0b110000) // either side of the jump
	ask(7, 9000, -9, 0b100000)
	ask(7, 1000, 9, 0) // through the wall
	ask(6, 1000, -9, 0)
	g.at(2500*ms, &protocol.Status{Player: 1, Group: 4}, &protocol.Status{Player: 2, Group: 4})
	ask(7, 1000, -9, 0)
}

func TestSeatsDecideWhatAPlayerMayDo(t *testing.T) {
	g := newScripted(t)
	g.arm(1)
	parked := protocol.VehiclePose{Position: protocol.Point{0, 4, 0}}
	g.at(0, &protocol.Vehicle{ID: 3, Model: 1, Health: 9, Pose: parked}, &protocol.Vehicle{ID: 4, Model: 1, Health: 9, Pose: protocol.VehiclePose{Position: protocol.Point{0, -6, 0}}})
	if g.Board(4, 0) || g.Board(3, 2) || g.Drive(client.VehiclePose{}) || !g.Board(3, client.AnySeat) {
		t.Error("only the near vehicle's own seats may be asked for")
	}
	g.sent(&protocol.Board{Life: 7, Vehicle: 3, Seat: protocol.AnySeat})
	seat := func(seat uint8, keepCamera, frozen bool) {
		g.Receive(&protocol.Teleport{Placement: protocol.Placement{Life: 7}, Vehicle: 3, Seat: seat, VehiclePose: parked, KeepCamera: keepCamera, Frozen: frozen})
	}
	seat(1, false, false)
	if impacts, fired := g.Fire(point{0, 20, 0}); !fired || impacts[0].Stopped || g.Muzzle() != (point{0.5, 4, float64(float32(0.2)) + client.MuzzleHeight}) {
		t.Errorf("a passenger's shot from %v gave %+v", g.Muzzle(), impacts)
	}
	seat(0, false, false)
	g.at(time.Second)
	if g.Move(client.Pose{}) || g.fires(point{0, 20, 0}) || !g.Drive(client.VehiclePose{Position: point{0, 7, 0}}) || g.Alight(point{}) ||
		g.Crash(5, 0) || !g.Crash(9, 0) || g.Crash(9, 0) {
		t.Error("a driver may only drive, alight near by, and report a hard crash once")
	}
	seat(0, true, false)
	seat(0, true, true)
	g.Drive(client.VehiclePose{Position: point{0, 9, 0}})
	if tally := g.Tally(); tally.Corrections != 1 || tally.MetresDriven != 3 || g.Self().Pose.Position != (point{0, 4, 0}) {
		t.Errorf("after a correction and a freeze it is at %v with %+v", g.Self().Pose.Position, tally)
	}
}

func TestTheSkyRunsAndTurnsAndPropsComeAndGo(t *testing.T) {
	g := newScripted(t)
	g.at(0, &protocol.Sky{Clock: 23 * 3600_000, Rate: 3600, Rain: 255, Blend: 4000},
		&protocol.Prop{ID: 5, Kind: protocol.PropFire}, &protocol.Prop{ID: 4}, &protocol.Prop{ID: 5, Kind: protocol.PropMarker}, &protocol.Gone{ID: 4})
	g.at(2 * time.Second)
	if sky := g.Sky(); sky.Clock != time.Hour || sky.Rain != 0.5 {
		t.Errorf("the sky is %+v", sky)
	}
	if props := slices.Collect(g.Props()); !slices.Equal(props, []client.Prop{{ID: 5, Kind: client.PropMarker}}) {
		t.Errorf("the props are %+v", props)
	}
}
