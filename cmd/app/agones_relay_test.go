package app_test

import (
	"testing"

	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/api"
	"dlmp/authsite/matchmaking/api/apiclient"
	"dlmp/gameserver/client"
)

func TestARegionThatRequiresARelayNeverFallsBackToTheServersDirectRoute(t *testing.T) {
	t.Parallel()
	r := startRanked(t, rankedSetup{Config: "[matchmaking.regions.eu]\nrequire_relay = true"})
	ctx, players := patience(t), []*apiclient.Client{r.Player("Ada"), r.Player("Bo")}
	for _, p := range players {
		p.Routes = matchmaking.RouteKinds()
		must(p.Queue(ctx, "duel", map[string]int{"eu": 30}))
	}
	var match string
	for _, p := range players {
		socket := must(p.Watch(ctx))
		match = must(socket.Await(ctx, api.Proposed)).Match.ID
		socket.Close()
		must(p.Accept(ctx, match))
	}
	poll(t, "the match's failure", func() bool { return must(r.Store.Match(ctx, match)).State == matchmaking.Failed })
	if m := must(r.Store.Match(ctx, match)); m.Reason != matchmaking.ErrNoRelay.Message {
		t.Errorf("the match is %+v", m)
	}
	for _, p := range players {
		a, err := p.Join(ctx, match, client.Revision)
		if state := must(p.State(ctx)); err == nil || state.Penalty != nil || state.Phase == api.Idle {
			t.Errorf("a player was assigned %+v, and is now %+v", a, state)
		}
	}
}
