package moderation

import (
	"fmt"
	"testing"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/database/dbtest"
	"dlmp/authsite/link"
)

var start = time.Date(2031, 5, 4, 12, 0, 0, 0, time.UTC)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// crowd makes accounts, and returns them as players who joined at the start.
func crowd(t testing.TB, db *database.DB, size int) []link.Player {
	players := make([]link.Player, size)
	for i := range players {
		id := fmt.Sprint("p", i)
		players[i] = link.Player{ID: uint32(i), Account: id, Address: fmt.Sprintf("10.0.%d.%d", i/256, i%256), Device: id, Grant: id, JoinedAt: start}
	}
	ids := set(each(players, func(p link.Player) string { return p.Account }))
	_, err := db.Exec(`INSERT INTO accounts (id, name, name_key, owner, bot, created_at) SELECT key, key, key, FALSE, FALSE, 1 FROM json_each($1)`, ids)
	check(t, err)
	_, err = db.Exec(`INSERT INTO devices (account_id, server_id, device_key, grant_id, remembered, label, last_address, created_at, last_seen_at)
		SELECT key, 'north', key, key, FALSE, '', '', 1, 1 FROM json_each($1)`, ids)
	check(t, err)
	return players
}

func wantPlayed(t *testing.T, db *database.DB, p link.Player, visits, kept int, played time.Duration) {
	t.Helper()
	r, err := NewStore(db).Record(t.Context(), p.Account, start)
	if check(t, err); r.Visits != visits || len(r.Stays) != kept || r.Played != played {
		t.Errorf("%s has %d visits, %d kept, and played %v; want %d, %d and %v", p.Account, r.Visits, len(r.Stays), r.Played, visits, kept, played)
	}
}

func TestVisitsFollowRostersAcrossACrashOfTheSite(t *testing.T) {
	ctx, db := t.Context(), dbtest.Open(t, dbtest.Source(t))
	players := crowd(t, db, 3)
	stays, unseen, early := players[0], players[1], players[2]
	before := &ledger{db: db, serverID: "north"}
	check(t, before.record(ctx, append(players, link.Player{ID: 9, Account: "deleted"}), start))
	check(t, before.record(ctx, players[:2], start.Add(time.Second)))
	check(t, before.record(ctx, players[:2], start.Add(time.Minute)))

	after := &ledger{db: db, serverID: "north"}
	check(t, after.record(ctx, players[:1], start.Add(time.Hour)))
	wantPlayed(t, db, early, 1, 1, time.Second)
	wantPlayed(t, db, unseen, 1, 1, time.Minute)
	wantPlayed(t, db, stays, 1, 1, time.Hour)

	// The one who is still online keeps the visit, however old.
	late := start.Add(VisitRetention + time.Hour)
	check(t, after.record(ctx, players[:1], late))
	check(t, after.prune(ctx, late))
	wantPlayed(t, db, unseen, 1, 0, time.Minute)
	wantPlayed(t, db, stays, 1, 1, VisitRetention+time.Hour)
}

func TestAnAccountKeepsOnlyItsLatestVisitsAndAllItsPlayTime(t *testing.T) {
	db := dbtest.Open(t, dbtest.Source(t))
	p, l := crowd(t, db, 1)[0], &ledger{db: db, serverID: "north"}
	var stays []link.Player
	for i := range MaxVisitsPerAccount + 1 {
		p.ID, p.JoinedAt = uint32(i), start.Add(time.Duration(i)*time.Millisecond)
		stays = append(stays, p)
	}
	end := p.JoinedAt
	check(t, l.record(t.Context(), stays[:MaxVisitsPerAccount], end))
	check(t, l.record(t.Context(), nil, end))
	check(t, l.record(t.Context(), stays[MaxVisitsPerAccount:], end))
	wantPlayed(t, db, p, MaxVisitsPerAccount+1, MaxVisitsPerAccount, MaxVisitsPerAccount*(MaxVisitsPerAccount+1)/2*time.Millisecond)
}

func BenchmarkJudgeAFullServer(b *testing.B) {
	db := dbtest.Open(b, dbtest.Source(b))
	store, players := NewStore(db), crowd(b, db, 4000)
	check(b, (&ledger{db: db, serverID: "north"}).record(b.Context(), players, start))
	for b.Loop() {
		verdicts, err := store.judge(b.Context(), "north", players, start)
		if check(b, err); len(verdicts) != len(players) || verdicts[0].End != nil {
			b.Fatalf("%d verdicts, the first %+v", len(verdicts), verdicts[0])
		}
	}
}
