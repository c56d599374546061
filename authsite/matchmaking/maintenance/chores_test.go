package maintenance

import (
	"database/sql"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/matchtest"
)

type reasons = map[string]matchmaking.TicketReason

func (f *fixture) queued(playlist, region string) string {
	return f.Queue(f.Account("Q"), playlist, region).Account
}

func (f *fixture) deleteAccount(id string) {
	f.Must(database.Transact(f.ctx, f.Site, func(tx *sql.Tx) error { return accounts.Delete(f.ctx, tx, id, f.Now) }))
}

func (f *fixture) session(account string, lasts time.Duration) {
	f.exec(`INSERT INTO sessions (token_hash, login_id, account_id, grant_id, device_key, created_at, expires_at)
		VALUES (uuid_send(gen_random_uuid()), gen_random_uuid(), $1, '', '', $2, $3)`, account, f.Now, f.Now.Add(lasts))
}

func TestTicketsThatCannotBePlayedOrHaveWaitedTooLongEndWithoutRedis(t *testing.T) {
	f := newFixture(t)
	f.redis.Stop()
	ban := func(endsAt, liftedAt any) string {
		account := f.queued("duel", "eu")
		f.exec(`INSERT INTO dlmp_site.bans (id, account_id, account_name, address_range, reason, actor_name, created_at, ends_at, lifted_at, words)
			VALUES ($1, $1, '', '', '', '', 0, $2, $3, '')`, account, endsAt, liftedAt)
		return account
	}
	patient, deleted, noPlaylist, noRegion := f.queued("duel", "eu"), f.queued("duel", "eu"), f.queued("doubles", "eu"), f.queued("duel", "na")
	banned, suspended, served, pardoned := ban(nil, nil), ban(f.Now.UnixMilli()+1, nil), ban(f.Now.UnixMilli(), nil), ban(nil, 1)
	playing := f.duel(matchmaking.Running).Participants[0].Account
	f.deleteAccount(deleted)
	f.Rules.Playlists, f.Rules.Regions = f.Rules.Playlists[:1], f.Rules.Regions[:1]

	f.Must(f.m.expireTickets(f.ctx))
	const removed = matchmaking.TicketRemoved
	f.wantTickets("at once", reasons{deleted: removed, banned: removed, suspended: removed, served: "", pardoned: "", noPlaylist: "", noRegion: ""})
	f.pass(MaxWait - time.Second)
	f.Must(f.m.expireTickets(f.ctx))
	f.wantTickets("after the grace", reasons{noPlaylist: removed, noRegion: removed, patient: ""})

	f.pass(time.Second)
	f.hold(`SELECT FROM players WHERE account_id = $1 FOR UPDATE`, served)
	if f.m.expireTickets(f.ctx) == nil {
		t.Error("a locked player's ticket was not reported")
	}
	f.wantTickets("after the longest wait", reasons{patient: matchmaking.TicketExpired, pardoned: matchmaking.TicketExpired, served: "", playing: ""})
	if n := f.metric("tickets_ended_total"); n != 7 {
		t.Errorf("%v ended tickets were counted, want 7", n)
	}
}

func TestOnlyAWholeRedisMakesAPlayerAbsent(t *testing.T) {
	f := newFixture(t)
	here, gone := f.queued("duel", "eu"), f.queued("duel", "eu")
	playing := f.duel(matchmaking.Running).Participants[0].Account
	f.pass(grace)
	fresh := f.queued("duel", "eu")

	f.redis.Lapse()
	f.redis.Flush()
	f.Must(f.m.endAbsentTickets(f.ctx))
	f.redis.Stop()
	if f.m.endAbsentTickets(f.ctx) == nil {
		t.Error("a stopped Redis was not reported")
	}
	f.wantTickets("after a flush and a stop", reasons{here: "", gone: ""})

	f.redis.Start()
	f.redis.Lapse()
	f.Must(f.redis.Cache().Present(f.ctx, here))
	f.Must(f.m.endAbsentTickets(f.ctx))
	f.wantTickets("once presence has lapsed", reasons{gone: matchmaking.TicketAbsent, here: "", fresh: "", playing: ""})
}

func TestRowsAreKeptForTheirStatedTimesAndPlayedMatchesForGood(t *testing.T) {
	f := newFixture(t)
	played, declined, voided := f.duel(matchmaking.Reported), f.duel(matchmaking.Proposed), f.duel(matchmaking.Allocating)
	f.Must(f.Settle(f.ctx, played.ID, Rate, f.Now))
	f.Must(f.Answer(f.ctx, f.As(declined.Participants[0].Account), declined.ID, matchmaking.Declined))
	f.Must(f.Void(f.ctx, voided.ID, "staff", f.Now))
	f.Must(f.Void(f.ctx, f.duel(matchmaking.Proposed).ID, "staff", f.Now))
	f.exec(`UPDATE tickets SET state = 'ended' WHERE match_id <> $1`, voided.ID) // the failed match's two go on waiting
	winner := played.Participants[0].Account
	f.session(winner, time.Hour)
	f.exec(`INSERT INTO idempotency_keys (account_id, key, request, created_at) SELECT $1, n, '', $2 FROM generate_series(1, $3::int) n`, winner, f.Now, pruneBatch+1)
	start, revision := f.Now, f.State(winner).Revision

	for _, step := range []struct {
		age  time.Duration
		want []int // sessions, idempotency keys, tickets, matches, penalties, ratings
	}{
		{time.Hour - time.Second, []int{1, pruneBatch + 1, 8, 4, 1, 2}},
		{time.Hour, []int{0, pruneBatch + 1, 8, 4, 1, 2}},
		{day - time.Second, []int{0, pruneBatch + 1, 8, 4, 1, 2}},
		{day, []int{0, 0, 8, 4, 1, 2}},
		{7*day - time.Second, []int{0, 0, 8, 4, 1, 2}},
		{7 * day, []int{0, 0, 2, 3, 1, 2}}, // a penalty names one unplayed match, and live tickets another
		{30 * day, []int{0, 0, 2, 3, 1, 2}},
		{30*day + time.Minute, []int{0, 0, 2, 2, 0, 2}},
		{1000 * day, []int{0, 0, 2, 2, 0, 2}},
	} {
		f.pass(start.Add(step.age).Sub(f.Now))
		f.Must(f.m.prune(f.ctx))
		var got []int
		for _, table := range []string{"sessions", "idempotency_keys", "tickets", "matches", "penalties", "ratings"} {
			got = append(got, f.count(table))
		}
		if !slices.Equal(got, step.want) {
			t.Errorf("after %v the tables have %v rows, want %v", step.age, got, step.want)
		}
	}
	if s := f.State(winner); s.Ticket != nil || s.Revision != revision+1 || f.Read(played.ID).State != matchmaking.Finished {
		t.Errorf("the winner's state is %+v, want no ticket, one more revision than %d, and the match kept", s, revision)
	}
}

// traces lists the tables of matchmaking in which the text occurs, whatever tables there are.
func (f *fixture) traces(text string) (found []string) {
	rows, _ := f.Pool.Query(f.ctx, `SELECT tablename FROM pg_tables WHERE schemaname = $1`, matchmaking.Schema)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	f.Must(err)
	for _, table := range tables {
		if f.count(fmt.Sprintf(`%s r WHERE strpos(r::text, $1) > 0`, table), text) > 0 {
			found = append(found, table)
		}
	}
	return found
}

func TestADeletedAccountLeavesNoTraceAndItsOpponentsKeepTheirHistory(t *testing.T) {
	f := newFixture(t)
	leaver, stayer, missing, watcher := f.Account("Leaver"), f.Account("Stayer"), f.queued("duel", "eu"), f.Account("Watcher")
	undelivered := f.Advance(f.Duel(leaver, stayer, "eu"), matchmaking.Running)
	f.pass(time.Minute)
	f.Must(f.Repair(f.ctx, undelivered.ID, Rate, f.Now))
	last := f.Advance(f.Duel(leaver, stayer, "eu"), matchmaking.Running)
	_, _, err := f.Join(f.ctx, matchmaking.Request{Account: leaver, Key: "key", Now: f.Now}, last.ID)
	f.Must(err)
	f.session(leaver, time.Hour)
	f.session(watcher, time.Hour)
	f.deleteAccount(leaver)
	f.deleteAccount(watcher)
	f.exec(`DELETE FROM dlmp_site.accounts WHERE id = $1`, missing) // as a restore of the site alone might
	f.Must(f.m.expireTickets(f.ctx))

	traces := f.traces(leaver)
	f.Must(f.m.eraseAccounts(f.ctx))
	if now := f.traces(leaver); !slices.Equal(now, traces) {
		t.Errorf("in the middle of its match the account is left in %v of %v", now, traces)
	}
	result := matchtest.Win(last, 2)
	result.Slots[0].Abandoned = true
	f.Must(f.Report(f.ctx, last.ID, last.ServerKey, result, f.Now))
	f.Must(f.Settle(f.ctx, last.ID, Rate, f.Now))
	ticket := f.State(leaver).Ticket.ID
	f.Must(f.m.eraseAccounts(f.ctx))
	if left := slices.Concat(f.traces(leaver), f.traces(ticket), f.traces(watcher)); left != nil || f.traces(missing) == nil {
		t.Errorf("the deleted accounts are left in %v, and the one that is only missing in %v", left, f.traces(missing))
	}
	kept := f.Read(last.ID).Participants
	if kept[0].RatingAfter != nil || kept[0].Account == f.Read(undelivered.ID).Participants[0].Account || kept[1].Name != "Stayer" || *kept[1].RatingAfter <= 1500 {
		t.Errorf("the match now has %+v", kept)
	}

	// A late result rates the stand-in, which must not stay on the ladder.
	f.Must(f.Report(f.ctx, undelivered.ID, undelivered.ServerKey, matchtest.Win(undelivered, 2), f.Now))
	f.Must(f.Settle(f.ctx, undelivered.ID, Rate, f.Now))
	f.Must(f.m.eraseAccounts(f.ctx))
	if all, stayers := f.count(`ratings`), f.count(`ratings WHERE account_id = $1 AND wins = 2`, stayer); all != 1 || stayers != 1 {
		t.Errorf("%d ratings, of which %d have the stayer's two wins; want that one alone", all, stayers)
	}
}
