package gameserver_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver"
	"dlmp/gameserver/facade"
	"dlmp/gameserver/protocol"
)

// referee is a mode that prints what it hears, and has a command for each thing that a mode can do.
var referee = files{
	"base/server.lua": `dlmp.commands.add("base", { help = "x" }, function() error("base broke") end)`,
	"extra/server.lua": `dlmp.commands.add("extra", { help = "x" }, function() dlmp.match.finish({ winner = 2 }) end)
		dlmp.commands.add("void", { help = "x" }, function() dlmp.match.void("A cheat\nwas seen.") end)`,
	"mode/resource.toml": `depends = ["base"]`,
	"mode/server.lua": `
		dlmp.events.on("player_joined", function(p)
			local s = dlmp.match.slot(p)
			print("joined", s.name, s.slot, s.team, s.player == p, dlmp.players.is_owner(p), #dlmp.players.permissions(p), dlmp.players.is_muted(p))
		end)
		dlmp.events.on("player_left", function(p, cause) print("left", dlmp.match.slot(p).name, cause) end)
		dlmp.events.on("slot_abandoned", function(s) print("abandoned", s.name, s.came) end)
		dlmp.events.on("match_decided", function(winner, unsound) print("decided", winner, unsound) end)
		dlmp.commands.add("win", { help = "x" }, function(p) dlmp.match.finish({ winner = dlmp.match.slot(p).team, scores = { 3, -1, 0 }, linger = 2 }) end)
		dlmp.commands.add("short", { help = "x" }, function() dlmp.match.finish({ scores = { 1 } }) end)
		dlmp.commands.add("spin", { help = "x" }, function() while true do end end)`,
}

// hostMatch is Ada against Bo and Cy, who have 5 s to come, may be away for 4, and play for 30 at most.
func hostMatch(t *testing.T) *game {
	t.Helper()
	manifest := token.Manifest{Match: "m1", Mode: "mode", JoinSeconds: 5, MaxSeconds: 30}
	for i, name := range []string{"Ada", "Bo", "Cy"} {
		manifest.Roster = append(manifest.Roster, token.Slot{Slot: i + 1, Team: min(i+1, 2), Account: "account-" + name, Name: name})
	}
	g := newGame(t, referee, func(r *gameserver.Rules) {
		r.MaxPlayers, r.Match = 1, &gameserver.MatchRules{MatchTerms: facade.MatchTerms{Manifest: manifest, AbsenceLimit: 4 * time.Second}}
	})
	if err := g.StartMatch("extra", "mode"); err != nil {
		t.Fatal(err)
	}
	return g
}

func (g *game) wantHeard(want ...string) {
	g.t.Helper()
	var got []string
	for _, line := range g.printed() {
		got = append(got, strings.Join(strings.Fields(line), " "))
	}
	if !slices.Equal(got, want) {
		g.t.Errorf("the mode heard %q, want %q", got, want)
	}
}

func (g *game) wantResult(want *link.MatchResult) {
	g.t.Helper()
	if m, _ := g.Core.Match(); !reflect.DeepEqual(m.Result, want) {
		g.t.Errorf("the result is %+v, want %+v", m.Result, want)
	}
}

func TestAMatchAdmitsItsRosterAloneAndANewerGenerationTakesOverTheSlot(t *testing.T) {
	g := hostMatch(t)
	ada := g.Join(token.Login{Name: "Ada", Owner: true, Permissions: []string{"players.kick"}})
	g.Join(token.Login{Name: "Bo", Mute: &token.Mute{Reason: "spam"}})
	cy := g.join("Cy")
	wantEnded(t, g.Join(token.Login{Name: "Eve"}), protocol.CauseRefused, "admits only its players")
	g.wantHeard("joined Ada 1 1 true false 0 false", "joined Bo 2 2 true false 0 true", "joined Cy 3 2 true false 0 false")

	again := g.join("Ada") // from another device, at a full server
	wantEnded(t, ada, protocol.CauseReplaced, "somewhere else")
	g.Advance(10 * time.Second)
	g.wantHeard("left Ada replaced", "joined Ada 1 1 true false 0 false")

	waiting := g.Connect()
	command(again, "win")
	won := &link.MatchResult{Winner: 1, Slots: []link.SlotResult{{Slot: 1, Score: 3}, {Slot: 2, Score: -1}, {Slot: 3}}}
	g.wantResult(won)
	command(cy, "win")
	g.wantError("the match is over")
	g.wantResult(won)
	waiting.Login(token.Login{Name: "Cy"})
	wantEnded(t, waiting, protocol.CauseFinished, "You lost.")
	wantEnded(t, g.Connect(), protocol.CauseFinished, "The match is over.")
	if g.Advance(time.Second); again.Ended != nil || cy.Ended != nil || g.Core.MatchClosed() {
		t.Error("the players were not left to see the result")
	}
	g.Advance(time.Second)
	wantEnded(t, again, protocol.CauseFinished, "You won.")
	wantEnded(t, cy, protocol.CauseFinished, "You lost.")
}

func TestWhoeverNeverComesOrIsAwayTooLongInAllHasAbandoned(t *testing.T) {
	g := hostMatch(t)
	ada := g.join("Ada")
	g.join("Bo").Quit()
	g.Advance(3 * time.Second)
	bo := g.join("Bo")
	g.printed()
	g.Advance(3 * time.Second)
	g.wantHeard("abandoned Cy false")
	wantEnded(t, g.Join(token.Login{Name: "Cy"}), protocol.CauseRefused, "gone on without you")
	bo.Quit()
	g.Advance(800 * time.Millisecond)
	g.wantHeard("left Bo quit")
	g.Advance(300 * time.Millisecond)
	g.wantHeard("abandoned Bo true")
	command(ada, "win")
	g.wantResult(&link.MatchResult{Winner: 1, Slots: []link.SlotResult{{Slot: 1, Score: 3}, {Slot: 2, Score: -1, Abandoned: true}, {Slot: 3, Abandoned: true}}})
}

func TestTimeInWhichNobodyIsThereCountsAgainstNobody(t *testing.T) {
	g := hostMatch(t)
	for range 3 {
		for _, a := range []*gameserver.Actor{g.join("Ada"), g.join("Bo"), g.join("Cy")} {
			a.Quit()
		}
		g.Advance(3 * time.Second)
		g.wantResult(nil)
	}
	g.Advance(1100 * time.Millisecond)
	g.wantResult(&link.MatchResult{Unsound: "Everybody left."})
}

func TestAnEjectedPlayerIsOutForGood(t *testing.T) {
	g := hostMatch(t)
	g.join("Ada")
	bo := g.join("Bo")
	g.printed()
	for range 2 {
		g.Queue(func() { g.Core.Eject(link.Ejection{Slot: 2, Reason: "You are banned."}) })
		g.Settle()
	}
	wantEnded(t, bo, protocol.CauseBanned, "You are banned.")
	wantEnded(t, g.Join(token.Login{Name: "Bo"}), protocol.CauseRefused, "without you")
	g.wantHeard("left Bo banned", "abandoned Bo true")
}

func TestAFaultOfTheModeMakesTheMatchUnsoundAndOneOfABystanderDoesNot(t *testing.T) {
	for _, c := range []struct{ command, fault, want string }{
		{"short", "the match has 3 slots, and there are 1 scores", "The game mode failed."},
		{"spin", "instruction limit", "The game mode failed."},
		{"base", "base broke", "The game mode failed."},
		{"void", "", "A cheat was seen."},
		{"extra", "only the match's mode, mode, may finish it", "The game mode did not finish in time."},
		{"", "", "The game mode stopped."},
	} {
		g := hostMatch(t)
		ada := g.join("Ada")
		if command(ada, c.command); c.fault != "" {
			g.wantError(c.fault)
		}
		if c.command == "" {
			g.Queue(func() { g.Host.Kill("mode") })
		}
		g.Advance(30 * time.Second)
		g.wantResult(&link.MatchResult{Unsound: c.want})
		wantEnded(t, ada, protocol.CauseFinished, "counts for nobody: "+c.want)
	}
}

func TestACommunityServerHostsNoMatch(t *testing.T) {
	g := play(t, files{"r/server.lua": `dlmp.events.on("player_joined", function(p)
		print(dlmp.match.info(), dlmp.match.slot(p), (select(2, pcall(dlmp.match.finish, {}))):match("this server.*"))
	end)`})
	g.join("Ada")
	g.wantHeard("nil nil this server hosts no ranked match")
}
