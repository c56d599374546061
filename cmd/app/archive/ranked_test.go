package archive

import (
	"crypto/ed25519"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/matchtest"
	"dlmp/gameserver/storage"
)

func TestRatingsAndResultsThatAwaitTheirJobComeBackWithTheSite(t *testing.T) {
	ranked := func(p *place) (*matchtest.Fixture, running) {
		live := p.start()
		store := must(matchmaking.Open(t.Context(), p.url, matchtest.Rules()))
		t.Cleanup(store.Close)
		return &matchtest.Fixture{Store: store, T: t, Site: live.site, Now: time.Now(), Keys: map[string]ed25519.PrivateKey{}}, live
	}
	gain := func(_ *matchmaking.Match, before []matchmaking.Rating, _ time.Time) []matchmaking.Rating {
		before[0].Value += 10
		return before
	}
	count := func(f *matchtest.Fixture, query string) (n int) {
		f.Must(f.Pool.QueryRow(t.Context(), query).Scan(&n))
		return n
	}
	const best, settling = `SELECT max(rating)::int FROM ratings`, `SELECT count(*) FROM river_job WHERE kind = 'settle'`

	old := newPlace(t, storage.Postgres)
	live := old.start()
	unranked := live.backUp()
	live.stop()
	f, live := ranked(old)
	ada, bo := f.Account("Ada"), f.Account("Bo")
	f.Must(f.Settle(t.Context(), f.Advance(f.Duel(ada, bo, "eu"), matchmaking.Reported).ID, gain, f.Now))
	reported := f.Advance(f.Duel(ada, bo, "eu"), matchmaking.Reported)
	path := live.backUp()
	f.Close()
	live.stop()

	fresh := newPlace(t, storage.Postgres)
	must(fresh.restore(path, false))
	f, live = ranked(fresh)
	if rating, jobs := count(f, best), count(f, settling); rating != 1510 || jobs != 2 {
		t.Errorf("the best rating is %d, with %d jobs", rating, jobs)
	}
	f.Must(f.Settle(t.Context(), reported.ID, gain, f.Now))
	f.Advance(f.Duel(ada, bo, "eu"), matchmaking.Reported) // which needs the sequences of the audit and the outbox
	if rating := count(f, best); rating != 1520 {
		t.Errorf("after the waiting result, the best rating is %d", rating)
	}
	f.Close()
	live.stop()

	isRatings := func(schema string) bool { return strings.HasSuffix(schema, matchmaking.Schema) }
	for backup, want := range map[string]int{path: 2, unranked: 0} {
		r := must(fresh.restore(backup, true))
		f, live = ranked(fresh)
		if got := count(f, `SELECT count(*) FROM matches`); got != want || !slices.ContainsFunc(r.AsideSchemas, isRatings) {
			t.Errorf("%d matches, want %d; set aside: %v", got, want, r.AsideSchemas)
		}
		f.Close()
		live.stop()
	}
}
