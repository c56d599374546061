package gameserver_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"dlmp/gameserver/games/session"
)

func TestOnlyOneWhoIsAloneOnTheHillScores(t *testing.T) {
	g := field(t)
	players := g.enter("mound", "Ada", "Bob")
	ada, bob := players[0], players[1]
	g.awaitPhase("mound", session.Running)
	g.goTo(bob, 100, 3.5)
	g.goTo(ada, 100, -2)
	g.goTo(bob, 100, 2)
	if g.Advance(5 * time.Second); ada.Missions.Own.Progress != 0 || ada.Missions.Own.Targets[0].Kind != 2 {
		t.Errorf("on a contested hill Ada has %+v", ada.Missions.Own)
	}
	_ = g.Core.Kill(ada.ID, bob.ID)
	g.awaitPhase("mound", session.Finished)
	g.wantPrinted("1. Bob finished 3/3", "2. Ada unfinished 0/3")
}

func TestTheManualsTypeOfGameCanBePlayedAndItsFailureStrandsNobody(t *testing.T) {
	manual, err := os.ReadFile("../docs/games.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(manual), "```lua\n")
	example, _, _ = strings.Cut(example, "```")
	g := field(t)
	ada := g.join("Ada")
	begin := func() {
		t.Helper()
		command(ada, "join hunt")
		command(ada, "start")
		g.awaitPhase("hunt", session.Running)
	}
	command(ada, "join hunt")
	wantLines(t, ada, `There is no game "hunt".`)
	g.write(files{"gems/server.lua": example})
	g.console("start gems")
	begin()
	g.goTo(ada, -50, 20)
	g.awaitPhase("hunt", session.Idle)
	g.wantPrinted("1. Ada finished 2/2", "Ada ended")

	begin()
	g.console("stop gems")
	g.wantPrinted("The resource that runs it stopped.", "Ada ended")
	g.wantBack(ada, "")
	for fault, message := range map[string]string{`error("oops")`: "oops", `return { { player = 99 } }`: "player 99 is not in the session", `return 1`: "expected a list"} {
		g.write(files{"gems/server.lua": strings.Replace(example, "local scores = {}", "do "+fault+" end local scores = {}", 1)})
		g.console("start gems")
		begin()
		g.Advance(tick)
		g.wantError("server.lua:", message)
		g.wantPrinted("Its rules failed.", "Ada ended")
		g.wantBack(ada, "hunt")
		g.console("stop gems")
	}
}
