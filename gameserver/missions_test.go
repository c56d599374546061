package gameserver_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/gameserver/games/session"
	"dlmp/gameserver/maps"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

func TestTwoRacesRunAtOnceAndPlayersComeBackWithWhatTheyHad(t *testing.T) {
	g := field(t)
	ada := g.join("Ada")
	_, _, _ = g.Core.GiveWeapon(ada.ID, "pistol", 17)
	_ = g.Core.Hurt(ada.ID, 30, 0)
	_, _ = g.Core.GiveArmour(ada.ID, 40)
	command(ada, "join dash")
	bob := g.join("Bob")
	command(bob, "join dash")
	command(bob, "start")
	command(bob, "join rally")
	wantLines(t, bob, "Only the player who has waited longest can start it.", "You are in another game.")
	command(ada, "start")
	cy, late := g.enter("rally", "Cy")[0], g.join("Late")
	command(late, "join dash")
	wantLines(t, late, "It is under way; join the next one.")
	if !ada.Frozen || len(ada.Rounds) > 0 || cy.Vehicle == 0 || len(ada.Sees) != 1 || len(late.Sees) != 0 || len(late.Missions.Sessions) != 2 {
		t.Fatalf("on the grid: %+v, %+v; they see %v and %v", ada.ActorLife, cy.ActorLife, ada.Sees, late.Sees)
	}
	g.awaitPhase("rally", session.Running)
	g.goTo(bob, 0, 21)
	if own := bob.Missions.Own; own.Place != 1 || own.Progress != 1 || len(own.Targets) != 1 || own.Targets[0].Kind != 1 || ada.Missions.Own.Place != 2 {
		t.Errorf("Bob stands at %+v, and Ada at %+v", own, ada.Missions.Own)
	}
	g.goTo(bob, 0, 40)
	if _ = cy.Alight(); cy.Vehicle == 0 {
		t.Error("a racer got out of its car")
	}
	g.goTo(cy, 50, 100)
	g.awaitPhase("dash", session.Finished)
	if waited := g.Core.Now() - g.mission("dash").Go - g.mission("dash").Entrants[0].Time; (waited - session.Grace).Abs() > tick {
		t.Errorf("one who never finishes was given %v", waited)
	}
	g.awaitPhase("dash", session.Idle)
	g.wantPrinted("1. Cy finished 2/2", "Cy ended", "1. Bob finished 2/2", "2. Ada unfinished 0/2", "Bob ended", "Ada ended")
	g.wantBack(ada, "dash")
	g.wantBack(cy, "rally")
	if held, _ := g.Core.Inventory(ada.ID); ada.Health != 70 || ada.Armour != 40 || ada.Weapon == 0 || held[0].Rounds != 17 || len(g.Core.Vehicles()) > 0 {
		t.Errorf("Ada is back with %+v, and there are the vehicles %v", ada.ActorLife, g.Core.Vehicles())
	}
	for i, e := range receivedOf[*protocol.MissionEvent](bob) {
		if e.Sequence != uint32(i+1) {
			t.Errorf("event %d is %+v", i+1, e)
		}
	}
	if n := len(receivedOf[*protocol.Games](bob)); n != 1 {
		t.Errorf("the definitions were named %d times", n)
	}
}

func TestALobbyPassesToTheNextAndEndsWhenAbandoned(t *testing.T) {
	g := field(t)
	ada, bob, cy := g.join("Ada"), g.join("Bob"), g.join("Cy")
	command(ada, "join dash")
	command(bob, "join dash")
	command(cy, "join dash")
	ada.Quit()
	_ = g.Core.SetScope(bob.ID, 7)
	g.Advance(tick)
	if starter := g.mission("dash").Starter; starter != cy.ID {
		t.Errorf("the starter is %d", starter)
	}
	g.awaitPhase("dash", session.Idle)
	command(cy, "join dash")
	command(cy, "leave")
	g.wantPrinted("Ada quit", "Bob moved", "Nobody started it.", "Cy ended", "Cy left", "Everyone left.")
}

func TestTheDeadTheWreckedAndTheStuckGoBackToTheirLastCheckpoint(t *testing.T) {
	g := field(t)
	racers := g.enter("rally", "Ada", "Bob")
	ada := racers[0]
	_ = g.Core.Kill(ada.ID, 0) // on the grid
	g.awaitPhase("rally", session.Running)
	for name, mishap := range map[string]func(){
		"dead":    func() { _ = g.Core.Kill(ada.ID, 0) },
		"wrecked": func() { _ = g.Core.HurtVehicle(world.EntityID(ada.Vehicle), 5000, 0) },
		"stuck":   func() { command(ada, "recover") },
		"reload":  func() { g.console("restart arsenal") },
	} {
		g.goTo(ada, 50, 60)
		mishap()
		g.Advance(4 * time.Second)
		if car := ada.Vehicles[ada.Vehicle]; car == nil || ada.Frozen || car.Pose.Position[1] != 20 || ada.Missions.Own.Progress != 1 {
			t.Fatalf("%s: the car is %+v, and Ada %+v", name, car, ada.Missions.Own)
		}
	}
	command(racers[1], "leave")
	g.wantBack(racers[1], "rally")
	g.goTo(ada, 50, 100)
	ada.Quit()
	g.Advance(tick)
	g.wantPrinted("Bob left", "1. Ada finished 2/2", "2. Bob left 0/2", "Ada quit")
}

func TestNoLieAndNoTeleportGainsAPlace(t *testing.T) {
	g := field(t)
	racers := g.enter("dash", "Ada", "Liar")
	ada, liar := racers[0], racers[1]
	grid := liar.Feet()
	liar.MoveTo(0, 3, 0)
	if liar.Feet() != grid {
		t.Errorf("it moved to %v while frozen", liar.Feet())
	}
	g.awaitPhase("dash", session.Running)
	g.goTo(ada, 0, 5)
	liar.MoveTo(0, 100, 0) // through both gates, and refused
	if liar.Missions.Own.Place != 2 {
		t.Errorf("a refused move gave it %+v", liar.Missions.Own)
	}
	_ = liar.Place(0, 20, 0)
	g.goTo(liar, 0, 45)
	if liar.Missions.Own.Progress != 0 {
		t.Errorf("a teleport into the checkpoint and a run through the finish gave it %+v", liar.Missions.Own)
	}
	g.goTo(liar, 0, 20)
	g.goTo(liar, 0, 36.9)
	arrives := g.Core.Now()
	for _, y := range []float32{36.95, 36.99, 37.3} { // its clock stands still
		place := *liar.Placement
		place.Pose.Position[1], arrives = y, g.Core.Now()
		liar.Do(&protocol.Move{Placement: place, Time: 1})
	}
	m := g.mission("dash")
	if e := m.Entrants[0]; !e.Finished || arrives-m.Go-e.Time > 2*tick {
		t.Errorf("a pose that arrived at %v gave %+v", arrives-m.Go, e)
	}
}

func TestARaceInWhichNobodyMovesEnds(t *testing.T) {
	g := field(t)
	ada := g.enter("rally", "Ada")[0]
	g.awaitPhase("rally", session.Running)
	g.Advance(time.Minute)
	g.goTo(ada, 50, 10)
	stopped := g.Core.Now()
	if g.awaitPhase("rally", session.Finished); (g.Core.Now() - stopped - session.Patience).Abs() > time.Second {
		t.Errorf("it ended %v after the last move", g.Core.Now()-stopped)
	}
	g.wantPrinted("1. Ada unfinished 0/2")
}

func TestFeigningALongDelayBuysNoHeadStart(t *testing.T) {
	g := field(t)
	liar := g.enter("dash", "Liar")[0]
	grid := liar.Feet()
	for liar.Deaf = true; liar.Frozen; {
		liar.Do(&protocol.Pong{Echo: uint32(g.Core.Now().Milliseconds()) - 1000})
	}
	if early := g.mission("dash").Go - g.Core.Now(); early != 250*time.Millisecond {
		t.Fatalf("it was let go %v early", early)
	}
	if liar.MoveTo(grid[0], grid[1]+2, 0); liar.Feet() != grid || !liar.Frozen {
		t.Errorf("before GO it got to %v", liar.Feet())
	}
}

func TestEveryInterruptionBringsThePlayersBack(t *testing.T) {
	g := field(t)
	ada := g.enter("rally", "Ada")[0]
	if text := g.console("games"); !slices.Equal(strings.Fields(strings.Split(text, "\n")[1]), []string{"rally", "race", "Race", "intro", "1"}) {
		t.Errorf("games says:\n%s", text)
	}
	g.console("game-stop rally")
	g.wantBack(ada, "rally")
	g.wantPrinted("An admin stopped it.", "Ada ended")

	_, _ = g.Core.GiveArmour(ada.ID, 40)
	command(ada, "join rally")
	command(ada, "start")
	_ = g.Core.SetScope(ada.ID, 7)
	g.Advance(tick)
	g.wantPrinted("Ada moved", "Everyone left.")
	_ = g.Core.SetScope(ada.ID, 0)
	if g.Advance(tick); ada.Frozen || ada.Armour != 40 {
		t.Errorf("back from another scope, Ada has %+v", ada.ActorLife)
	}

	command(ada, "join rally")
	command(ada, "start")
	g.console("restart field")
	g.awaitPhase("rally", session.Running)
	replacement, _ := maps.Parse([]byte(courses(120)))
	replacement.SpawnPoints[0].Position[0] = 100
	if err := g.Await(func(done func(error)) { g.Core.ReplaceMap("test", replacement, done) }); err != nil {
		t.Fatal(err)
	}
	g.wantPrinted("The map was replaced.", "Ada ended")
	g.wantBack(ada, "mound") // the new map's spawn point is in that ring
}

func TestASessionKeepsItsCourseThroughAnEditAndADeletion(t *testing.T) {
	g := field(t)
	ada := g.enter("rally", "Ada")[0]
	longer, _ := maps.Parse([]byte(courses(150)))
	unrelated := maps.Put(maps.SpawnPoint{ID: "another"})
	for _, change := range []maps.Change{maps.Put(longer.Games[1]), unrelated, maps.Delete("rally")} {
		if err := g.Await(func(done func(error)) {
			_, revision := g.Core.Map()
			g.Core.ProposeResourceEdit("field", revision, maps.Edit{change}, func(_ uint32, _ maps.Edit, err error) { done(err) })
		}); err != nil {
			t.Fatal(err)
		}
	}
	g.awaitPhase("rally", session.Running)
	g.goTo(ada, 50, 100)
	g.awaitPhase("rally", session.Idle)
	g.wantPrinted("1. Ada finished 2/2", "Ada ended")
	g.wantBack(ada, "")
	if named := receivedOf[*protocol.Games](ada); len(named) != 3 || named[2].Version != named[0].Version+2 {
		t.Errorf("the definitions were named %d times for two changes", len(named))
	}
}
