package moderation

import (
	"path/filepath"
	"testing"
	"time"

	"dlmp/authsite/audit"
	"dlmp/authsite/database"
	"dlmp/authsite/link"
)

func TestASweepOfALargeServerTakesItsPlayersInTurnOrAllAfterAnAct(t *testing.T) {
	db, err := database.Open(t.Context(), database.Source{Path: filepath.Join(t.TempDir(), "site.db")})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	a, players := &attendant{store: NewStore(db)}, make([]link.Player, 3*sweepBatch)
	judgeAll := func() {
		a.verdicts = map[uint32]verdict{}
		for i := range players {
			players[i].ID, a.verdicts[uint32(i)] = uint32(i), verdict{}
		}
	}
	judgeAll()
	for _, want := range []int{2 * sweepBatch, sweepBatch, 0} {
		if a.sweep(t.Context(), players); len(a.verdicts) != want {
			t.Errorf("%d verdicts stand, want %d", len(a.verdicts), want)
		}
	}
	if err := audit.Record(t.Context(), db, audit.Shell, audit.Act{Action: "promote"}, time.Now()); err != nil {
		t.Fatal(err)
	}
	for _, want := range []int{0, 2 * sweepBatch} {
		judgeAll()
		if a.sweep(t.Context(), players); len(a.verdicts) != want {
			t.Errorf("after an act, %d verdicts stand, want %d", len(a.verdicts), want)
		}
	}
}
