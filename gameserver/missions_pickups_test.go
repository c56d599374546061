package gameserver_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/gameserver/games/session"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/world"
)

// stockedField has a pickup on the course of "dash", which goes without it, and on that of "rally", which asks for it.
func stockedField(t *testing.T, respawn string) *game {
	document := strings.NewReplacer(`"vehicle": "car"`, `"vehicle": "car", "pickups": true`, `"objects":`, `"pickups": [
		{"id": "soda", "kind": "health", "position": [0, 10, 0], "respawn": `+respawn+`},
		{"id": "wrench", "kind": "repair", "position": [50, 30, 0], "respawn": 600}], "objects":`).Replace(courses(100))
	g := newGame(t, files{"field/resource.toml": `map = "field.json"`, "field/field.json": document, "field/server.lua": fieldScript + `
		dlmp.events.on("pickup_taken", function(player, pickup) print(dlmp.players.name(player) .. " took " .. dlmp.maps.entry_of(pickup).id) end)`})
	if err := g.Start("login", "arsenal", resource.Own); err != nil {
		t.Fatal(err)
	}
	return g
}

func TestASessionHasItsOwnCopyOfTheMapsPickupsOnlyIfItsGameAsks(t *testing.T) {
	g := stockedField(t, "600")
	ada, bob, cy := g.enter("dash", "Ada")[0], g.enter("rally", "Bob")[0], g.join("Cy")
	g.awaitPhase("rally", session.Running)
	g.goTo(ada, 0, 10)
	g.console("restart field") // which takes its pickups with it
	g.goTo(bob, 50, 30)
	g.goTo(cy, 50, 30)
	g.wantPrinted("Bob took wrench", "Cy took wrench")

	copies := slices.Collect(maps.Keys(bob.Props))
	g.console("game-stop rally")
	g.Advance(tick)
	remains := func(id uint32) bool {
		_, err := g.Core.Prop(world.Pickup, world.EntityID(id))
		return err == nil
	}
	if len(copies) == 0 || slices.ContainsFunc(copies, remains) {
		t.Errorf("Bob saw the pickups %v, want some that end with his session", copies)
	}
}

func TestAMapsPickupWithNoTimeAwayIsBackAtOnce(t *testing.T) {
	g := stockedField(t, "0")
	ada := g.join("Ada")
	g.goTo(ada, 0, 10)
	g.printed()
	if g.Advance(time.Second); len(g.printed()) == 0 {
		t.Error("it was taken once, and never came back")
	}
}
