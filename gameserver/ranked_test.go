package gameserver_test

import (
	"slices"
	"testing"

	"dlmp/gameserver"
	"dlmp/gameserver/protocol"
)

func TestPlayersHearOfTheQueueAndItsKeyOnlyWhereTheSiteHasRankedPlay(t *testing.T) {
	g := play(t, nil)
	if err := g.Start("ranked"); err != nil {
		t.Fatal(err)
	}
	offers := func(a *gameserver.Actor) (all []protocol.Ranked) {
		for _, m := range a.Received {
			if offer, is := m.(*protocol.Ranked); is {
				all = append(all, *offer)
			}
		}
		return all
	}
	early := g.join("Ada")
	if slices.Contains(early.Actions, "ranked.open") || len(offers(early)) > 0 {
		t.Errorf("without ranked play, a player got %q and %v", early.Actions, offers(early))
	}

	g.Ranked = true
	late := g.join("Bo")
	want := protocol.Ranked{URL: "https://site.invalid/ranked/game", Visit: g.Core.Roster().Players[1].VisitKey(), Action: "ranked.open"}
	if !slices.Contains(late.Actions, "ranked.open") || !slices.Equal(offers(late), []protocol.Ranked{want}) {
		t.Errorf("with ranked play, a player got %q and %v, want %v", late.Actions, offers(late), want)
	}
}
