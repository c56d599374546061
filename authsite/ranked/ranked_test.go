package ranked_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/link"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/maintenance"
	"dlmp/authsite/matchmaking/matchtest"
	"dlmp/authsite/sitetest"
)

// finish takes a match to its end with these scores, by slot. A negative one is that of a player who abandoned.
func finish(f *matchtest.Fixture, m *matchmaking.Match, winner int, scores ...int) *matchmaking.Match {
	f.T.Helper()
	m, result := f.Advance(m, matchmaking.Running), link.MatchResult{Winner: winner}
	for i, score := range scores {
		result.Slots = append(result.Slots, link.SlotResult{Slot: i + 1, Score: max(score, 0), Abandoned: score < 0})
	}
	f.Must(f.Report(f.T.Context(), m.ID, m.ServerKey, result, f.Now))
	f.Must(f.Settle(f.T.Context(), m.ID, maintenance.Rate, f.Now))
	return m
}

// fallSilent lets a running match's server miss its heartbeat.
func fallSilent(f *matchtest.Fixture, m *matchmaking.Match) {
	f.T.Helper()
	f.Must(f.Repair(f.T.Context(), m.ID, maintenance.Rate, f.Now.Add(matchmaking.HeartbeatTimeout)))
}

// crowd gives ratings in duel to players called "Player 1" and so on, the best first.
func crowd(f *matchtest.Fixture, size int) {
	for i := 1; i <= size; i++ {
		sitetest.Must(f.Pool.Exec(f.T.Context(), `INSERT INTO ratings VALUES ($1, 'duel', $2, 80, 0.06, $3, $4, 0, now())`,
			f.Account(fmt.Sprint("Player ", i)), 1640-9*i, 60-i, 20+i))
	}
}

func TestASiteWithoutRankedPlayShowsNoneOfIt(t *testing.T) {
	t.Parallel()
	s := sitetest.New(t)
	owner := s.Owner()
	for _, path := range []string{"/ranked", "/ranked/leaderboard", "/ranked/history", "/admin/ranked"} {
		owner.Get(path).Expect(http.StatusNotFound)
	}
	for _, path := range []string{"/", "/admin/staff", "/admin/players/" + s.AccountID("Owner"), "/account/export"} {
		owner.Get(path).Expect(http.StatusOK).Without("ranked", "Ranked")
	}
}

func TestTheLadderAndTheExportShowWhatWasPlayedAndNoMore(t *testing.T) {
	t.Parallel()
	s, f := sitetest.NewRanked(t, "https://api.example:8444")
	f.Rules.Regions[0].ProbeURL = "https://eu.example/ping?a=1;b"
	ctx, ada, nobody := t.Context(), s.Member("Ada"), s.Client()
	s.Member("Idle")
	adaID, rival, markup := s.AccountID("Ada"), f.Account(sitetest.Markup), html.EscapeString(sitetest.Markup)

	t.Log("the queue's page, and its token")
	nobody.Get("/").Expect(http.StatusOK, `href="/ranked"`)
	nobody.Get("/ranked").Expect(http.StatusOK, "Log in to play")
	policy := ada.Get("/ranked").Expect(http.StatusOK, `data-api="https://api.example:8444"`).Header.Get("Content-Security-Policy")
	if !strings.Contains(policy, "connect-src 'self' https://api.example:8444 wss://api.example:8444 https://eu.example;") || !strings.HasSuffix(policy, "frame-ancestors 'none'") {
		t.Errorf("the policy is %s", policy)
	}
	nobody.Post("/ranked/token", url.Values{"csrf": {ada.FormToken()}}, sitetest.AsJSON...).Expect(http.StatusUnauthorized)
	ada.Post("/ranked/token", nil, sitetest.AsJSON...).Expect(http.StatusForbidden, "cross_site")
	ada.Act("/ranked/token").Expect(http.StatusOK, `"token":"ey`)

	t.Log("empty lists")
	nobody.Get("/ranked/leaderboard").Expect(http.StatusOK, "Nobody has a rating yet")
	nobody.Get("/ranked/leaderboard?playlist=gone").Expect(http.StatusNotFound, "No such playlist")
	nobody.Get("/ranked/history").Expect(http.StatusOK, "Look up a player")
	ada.Get("/ranked/history").Expect(http.StatusOK, "You have played no match yet")
	ada.Get("/account/export").Expect(http.StatusOK, `"ratings": []`, `"matches": []`, `"tickets": []`, `"penalties": []`)
	known, unknown := nobody.Get("/ranked/history?player=Idle"), nobody.Get("/ranked/history?player=Void")
	if known.Expect(http.StatusOK, "Nobody of that name").Text != strings.ReplaceAll(unknown.Text, "Void", "Idle") {
		t.Error("the history tells which names have an account")
	}
	nobody.Get("/ranked/history?player="+url.QueryEscape(sitetest.Markup+strings.Repeat("x", 99))).Expect(http.StatusOK, "Nobody of that name")

	t.Log("a match has a page only when it is over")
	won := f.Duel(adaID, rival, "eu")
	for _, state := range []matchmaking.MatchState{matchmaking.Proposed, matchmaking.Running} {
		ada.Get("/ranked/matches/"+f.Advance(won, state).ID).Expect(http.StatusNotFound, "not over yet")
	}
	finish(f, won, 1, 5, 3)
	nobody.Get("/ranked/matches/"+won.ID).Expect(http.StatusOK, "Europe", markup, "1662", "+162", "1338", "−162").Without(adaID, rival, "match.example")
	lost := f.Advance(f.Duel(rival, adaID, "na"), matchmaking.Running)
	fallSilent(f, lost)
	nobody.Get("/ranked/matches/"+lost.ID).Expect(http.StatusOK, "Result not delivered").Without("Did not count", "fell silent")
	voided := f.Advance(f.Duel(rival, adaID, "eu"), matchmaking.Reported)
	nobody.Get("/ranked/matches/"+voided.ID).Expect(http.StatusOK, "Being rated").Without("Won")
	f.Must(f.Void(ctx, voided.ID, "Warden", f.Now))
	nobody.Get("/ranked/matches/"+voided.ID).Expect(http.StatusOK, "Did not count").Without("not delivered", "Warden", "Won")
	declined := f.Duel(adaID, rival, "eu")
	f.Must(f.Answer(ctx, f.As(adaID), declined.ID, matchmaking.Declined))
	ada.Get("/ranked/matches/" + declined.ID).Expect(http.StatusNotFound)
	ada.Get("/ranked/history").Expect(http.StatusOK, "Your matches", "Won", "5–3", "+162", "Result not delivered", "Did not count", "Rank 1 ").Without(declined.ID)
	nobody.Get("/ranked/history?player=ADA").Expect(http.StatusOK, "Matches of <bdi>Ada", won.ID)

	t.Log("the export")
	var export struct{ Ranked map[string][]map[string]any }
	f.Must(json.Unmarshal([]byte(ada.Get("/account/export").Expect(http.StatusOK).Without(rival, "alert", "Warden").Text), &export))
	got := map[any]string{}
	for _, m := range export.Ranked["matches"] {
		got[m["id"]] = fmt.Sprintf("%v %v %v %v", m["status"], m["answer"], m["score"], m["rating_before"])
	}
	if r := export.Ranked; len(got) != 4 || got[won.ID] != "finished accepted 5 1500" || got[declined.ID] != "dissolved declined <nil> <nil>" ||
		len(r["tickets"]) != 4 || r["ratings"][0]["wins"] != 1.0 || r["penalties"][0]["ends_at"] != f.Now.Add(30*time.Second).UTC().Format(time.RFC3339) {
		t.Errorf("the export has %v", r)
	}

	t.Log("pages")
	crowd(f, 25)
	ada.Get("/ranked/leaderboard").Expect(http.StatusOK, `aria-current="true"`, "You are at rank <b>1<", "Player 24<", "playlist=duel&amp;page=2").Without("Player 25", adaID)
	nobody.Get("/ranked/leaderboard?playlist=duel&page=2").Expect(http.StatusOK, "Player 25", markup, `rel="prev"`).Without(`rel="next"`, `aria-current="true"`)
	nobody.Get("/ranked/leaderboard?page=99999999999999999999").Expect(http.StatusOK, "past the end")
	nobody.Get("/ranked/leaderboard?page=x").Expect(http.StatusOK, "Player 1<")
	ada.Get("/ranked/history?page=2").Expect(http.StatusOK, "past the end")
	sitetest.Must(f.Pool.Exec(ctx, `
		WITH copies AS (
			INSERT INTO matches (id, playlist, region, terms, state, result, created_at, started_at, ended_at)
			SELECT 'old' || n, 'closed', region, terms, state, result, created_at, started_at - n * interval '1 hour', ended_at FROM matches, generate_series(1, 23) n WHERE id = $1 RETURNING id)
		INSERT INTO participants (match_id, slot, team, account_id, ticket_id, answer) SELECT id, slot, team, account_id, '', answer FROM copies, participants WHERE match_id = $1`, won.ID))
	ada.Get("/ranked/history").Expect(http.StatusOK, `/old22"`, "player=Ada&amp;page=2").Without(`/old23"`)
	nobody.Get("/ranked/history?player=Ada&page=2").Expect(http.StatusOK, `/old23"`, "<bdi>closed<").Without(`/old22"`)

	t.Log("a deleted account")
	f.Must(database.Transact(ctx, s.DB(), func(tx *sql.Tx) error { return accounts.Delete(ctx, tx, rival, f.Now) }))
	nobody.Get("/ranked/leaderboard?page=2").Expect(http.StatusOK).Without(markup)
	for _, path := range []string{"/ranked/history", "/ranked/matches/" + won.ID} {
		ada.Get(path).Expect(http.StatusOK, "Deleted account").Without(markup)
	}
}
