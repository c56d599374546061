package gameserver_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver"
	"dlmp/gameserver/facade"
	"dlmp/gameserver/protocol"
)

// hostDuel puts the first half of the names against the second.
func hostDuel(t *testing.T, names ...string) *game {
	t.Helper()
	manifest := token.Manifest{Match: "m1", Mode: "duel", JoinSeconds: 2, MaxSeconds: 40}
	for i, name := range names {
		manifest.Roster = append(manifest.Roster, token.Slot{Slot: i + 1, Team: 1 + 2*i/len(names), Account: "account-" + name, Name: name})
	}
	g := newGame(t, nil, func(r *gameserver.Rules) {
		r.Match = &gameserver.MatchRules{MatchTerms: facade.MatchTerms{Manifest: manifest, AbsenceLimit: 6 * time.Second}}
	})
	if err := g.StartMatch("duel"); err != nil {
		t.Fatal(err)
	}
	return g
}

//ci:norace
func TestADuelistWhoNeverAsksToSpawnIsSpawnedAllTheSame(t *testing.T) {
	g := hostDuel(t, "Ada", "Bo")
	g.join("Ada")
	bo := g.Connect()
	bo.Login(token.Login{Name: "Bo"})
	if g.Advance(21 * time.Second); bo.Placement != nil {
		t.Error("Bo was given no time to load the map")
	}
	g.Advance(2 * time.Second)
	again := g.Connect()
	again.Login(token.Login{Name: "Bo"})
	if g.Advance(200 * time.Millisecond); bo.Placement == nil || again.Placement == nil {
		t.Errorf("Bo is at %v, and after reconnecting at %v", bo.Placement, again.Placement)
	}
}

// An error in the mode would let a loser void the match.
//
//ci:norace
func TestNoOrderOfComingGoingAndDyingBreaksTheDuel(t *testing.T) {
	names, sound := []string{"Ada", "Bo", "Cy", "Di"}, 0
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		names := names[:2+2*(seed%2)]
		g, actors := hostDuel(t, names...), make([]*gameserver.Actor, len(names))
		for !g.Core.MatchClosed() {
			i := random.IntN(len(names))
			a, other := actors[i], actors[random.IntN(len(names))]
			switch roll := random.IntN(200); { // What is only queued arrives in one step with what follows.
			case roll < 60:
				g.Advance(time.Duration(roll) * 10 * time.Millisecond)
			case a == nil || a.Ended != nil || roll < 70:
				actors[i] = g.Connect()
				actors[i].Login(token.Login{Name: names[i]})
			case roll < 130:
				a.Queue(&protocol.SpawnRequest{})
			case roll < 185 && other != nil:
				quits := roll > 180
				g.Queue(func() {
					if _ = g.Core.Hurt(a.ID, 60, other.ID); quits { // either may be gone
						g.Core.Remove(a.ID, protocol.Disconnect{})
					}
				})
			case roll < 198:
				a.Quit()
			case roll == 198:
				a.Queue(&protocol.Command{Line: "forfeit"})
			default:
				g.Queue(func() { g.Core.Eject(link.Ejection{Slot: i + 1}) })
			}
		}
		m, _ := g.Core.Match()
		if !slices.Contains([]string{"", "Everybody left.", "Nobody joined.", "Both teams are out."}, m.Result.Unsound) {
			t.Fatalf("seed %d: %s %q", seed, m.Result.Unsound, g.errors)
		}
		if m.Result.Unsound == "" {
			sound++
		}
	}
	if sound < 9 {
		t.Errorf("only %d matches were played out", sound)
	}
}
