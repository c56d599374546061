package gameserver_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver/console"
)

// answerTo returns a command's text or its error, with one space between words.
func (g *game) answerTo(caller console.Caller, line string) (text string) {
	_ = g.Await(func(done func(error)) {
		g.Console.RunLine(caller, line, func(result console.Result, err error) {
			if text = result.Text; err != nil {
				text = "error: " + err.Error()
			}
			done(nil)
		})
	})
	return strings.Join(strings.Fields(text), " ")
}

func (g *game) wantAnswers(caller console.Caller, transcript string) {
	g.t.Helper()
	for exchange := range strings.Lines(strings.TrimSpace(transcript)) {
		line, want, _ := strings.Cut(strings.TrimSpace(exchange), " → ")
		if got := g.answerTo(caller, line); !strings.Contains(got, want) {
			g.t.Errorf("%s\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestTheConsoleSteersPlayersVehiclesAndTheSky(t *testing.T) {
	g, operator := onTheRange(t), console.Caller{Owner: true}
	ada, bo, cy := g.join("Ada"), g.join("Bo"), g.join("Cy")
	command(cy, "away")
	g.succeed(ada.Fall(11))
	g.wantAnswers(operator, `
		heal Ada 15 → Ada has 75 health.
		heal Ada -1 → error: AMOUNT must be 0 or more
		heal Ada 9999999999 → Ada has 100 health.
		armour Ada → Ada has 100 armour.
		give Ada gnu → error: there is no weapon "gnu" (did you mean gun?)
		give Ada gun 7 → Ada has the gun, and 7 more rounds
		give Ada gun → and 33 more rounds
		give Ada mortar → and 5 more rounds
		weapons → gun 10 1 50 500ms 2 range mortar
		weapons Ada → gun 40 2 yes mortar 5 1 no
		disarm Ada sword → error: there is no weapon "sword"
		disarm Ada mortar → Took from Ada: mortar.
		disarm Bo → There was nothing to take from Bo.
		teleport Ada 1e9 0 0 → error: the coordinate 1e+09 is outside
		teleport Ada -5 6 7 → Ada is at [-5.0 6.0 7.0].
		teleport-to Bo Cy → error: Bo is in scope 0, and Cy in scope 1
		vehicles → There are no vehicles.
		models → van 2 1000 20 m/s range
		vehicle-create vam 0 0 0 → (did you mean van?)
		vehicle-create van 0 0 0 0 -1 → error: SCOPE must be from 0
		vehicle-create van 1 2 3 90 1 → Created vehicle 1.
		vehicle-give Ada van → Ada drives vehicle 2.
		vehicle-give Ada van → error: Ada is in a vehicle already
		teleport-to Bo Ada → Bo is at [-5.5 6.0 9.0].
		freeze Ada → Ada is frozen.
		kill Cy → Killed Cy.
		heal Cy → error: Cy is dead
		players → 100 health, 100 armour, frozen 1 of van 2 2 Bo
		players → 1 [30.0 0.0 0.0] dead -
		vehicles → 1 van 1000/1000 1 [1.0 2.0 3.0] the console - 2 van 1000/1000 0 [-5.0 6.0 7.0] the console Ada
		vehicle-remove 4294967297 → error: there is no vehicle 4294967297
		vehicle-remove 1 → Removed vehicle 1.
		vehicle-repair 1 → error: there is no vehicle 1
		time → It is 15:00, and the clock stands still. Weather: clear.
		time 24:00 → error: the time must be from 00:00 to 23:59
		time 6 -1 → error: the rate must be from 0
		time 6 60 → It is 06:00, and the clock runs at 60 times
		time 23:59 → It is 23:59, and the clock runs at 60 times
		weather snow → error: there is no weather "snow"
		weather rain 1e300 → error: SECONDS must be from 0 to 3600
		weather storm 2 → Weather: storm.`)
	g.Advance(2 * time.Second)
	if !ada.Frozen || ada.Armour != 100 || len(ada.Rounds) != 1 || cy.Alive || bo.Sky.Rain != 255 || bo.TimeOfDay() != time.Minute {
		t.Errorf("the clients know %+v, %+v and %+v", ada.ActorLife, cy.ActorLife, bo.Sky)
	}
	result, _ := g.Command("players")
	if data, _ := json.Marshal(result.Data); !strings.Contains(string(data), `"alive":true,"health":100,"armour":100,"frozen":true,"weapon":"gun","vehicle":2,"seat":1}`) {
		t.Errorf("got %s", data)
	}

	g.succeed(g.Core.HurtVehicle(2, 300, 0))
	g.wantAnswers(operator, `
		vehicles → 700/1000
		vehicle-repair 2 → Repaired vehicle 2.
		vehicles → 1000/1000
		unfreeze Ada → Ada can move.
		disarm Ada → Took from Ada: gun.`)
	if ada.Frozen || ada.Weapon != 0 {
		t.Errorf("Ada knows %+v", ada.ActorLife)
	}
	for line, want := range map[string]string{
		"give Ada m": "give Ada mortar ", "vehicle-give Bo ": "vehicle-give Bo van ", "vehicle-repair ": "vehicle-repair 2 ", "weather f": "weather fog ",
	} {
		if got := g.Console.Complete(operator, line); !slices.Equal(got, []string{want}) {
			t.Errorf("%q completes to %q", line, got)
		}
	}
}

func TestSteeringTakesItsPermissionAndHarmTakesRank(t *testing.T) {
	g, held := onTheRange(t), []string{link.PlayersControl}
	g.join("Ada")
	g.Join(token.Login{Name: "Mod", Permissions: held})
	g.Join(token.Login{Name: "Peer", Permissions: held})
	g.wantAnswers(console.Caller{Name: "Mod", Account: "account-Mod", Permissions: held}, `
		kill Peer → error: you do not outrank Peer
		freeze Peer → error: you do not outrank Peer
		disarm Peer → error: you do not outrank Peer
		teleport Peer 0 0 0 → error: you do not outrank Peer
		teleport-to Peer Mod → error: you do not outrank Peer
		armour Peer 5 → Peer has 5 armour.
		teleport-to Mod Peer → Mod is at
		kill Ada → Killed Ada.
		time 12 → needs the permission world.control
		vehicle-give Mod van → needs the permission world.control
		vehicles → needs the permission players.view`)
	g.wantAnswers(console.Caller{Permissions: []string{link.PlayersView, link.WorldControl}}, `
		heal Mod → needs the permission players.control
		vehicle-give Mod van → error: you do not outrank Mod`)
}
