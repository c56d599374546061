package matches

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/ladder"
	"dlmp/authsite/pages"
)

// A list has at most maxPages pages of pageSize.
const pageSize, maxPages = 50, 2000

var errNoMatch = pages.Refuse(http.StatusNotFound, "unknown_match", "No such match",
	"There is no such match. One that never got under way is kept for about a week.")

// readPage reads the page that the request names. The query gets its limit as $1 and its offset as $2.
func readPage[T any](c echo.Context, s section, read pgx.RowToFunc[T], query string, args ...any) (ladder.Page[T], error) {
	number, _ := strconv.Atoi(pages.Field(c, "page"))
	number = min(max(number, 1), maxPages)
	rows, _ := s.store.Pool.Query(c.Request().Context(), query, append([]any{pageSize + 1, (number - 1) * pageSize}, args...)...)
	items, err := pgx.CollectRows(rows, read)
	return ladder.Page[T]{Items: items[:min(len(items), pageSize)], Number: number, More: len(items) > pageSize && number < maxPages}, err
}

// withName is the SQL that gives a row called r as JSON, with the name of its account.
const withName = `to_jsonb(r) || jsonb_build_object('name', (SELECT name FROM dlmp_site.accounts a WHERE a.id = r.account_id))`

type ticket struct {
	matchmaking.Ticket
	Name string `json:"name"`
}

// load is the waiting tickets of a playlist that name a region, or any region if that is empty.
type load struct {
	Playlist, Region string
	Waiting          int
	Oldest           time.Time
	// NoServer and NoRoute count those of them that the region has failed of late, in each way.
	NoServer, NoRoute int
}

// gap is what a region's server offered when one of its players could follow none of it.
type gap struct {
	Offered []string  `json:"offered"`
	Until   time.Time `json:"until"`
}

type queues struct {
	rules   matchmaking.Rules
	now     time.Time
	loads   map[[2]string]load
	live    map[string]int // matches that are not over, by playlist
	gaps    map[string]gap // in force, by region
	tickets ladder.Page[ticket]
}

func (s section) readQueues(c echo.Context) (q queues, err error) {
	q = queues{rules: s.store.Rules, now: time.Now(), loads: map[[2]string]load{}, live: map[string]int{}}
	var (
		b pgx.Batch
		l load
	)
	b.Queue(`
		SELECT playlist, region, count(*), min(queued_at), count(*) FILTER (WHERE fault = $2), count(*) FILTER (WHERE fault = $3)
		FROM tickets, LATERAL (SELECT jsonb_object_keys(latencies) UNION ALL SELECT '') named (region),
			LATERAL (SELECT CASE WHEN (setbacks -> region ->> 'until')::timestamptz > $1 THEN setbacks -> region ->> 'fault' END) setback (fault)
		WHERE state = 'waiting' GROUP BY playlist, region`, q.now, matchmaking.NoServer, matchmaking.NoRoute).Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, []any{&l.Playlist, &l.Region, &l.Waiting, &l.Oldest, &l.NoServer, &l.NoRoute}, func() error {
			q.loads[[2]string{l.Playlist, l.Region}] = l
			return nil
		})
		return err
	})
	b.Queue(`SELECT coalesce(jsonb_object_agg(playlist, n), '{}') FROM (SELECT playlist, count(*) n FROM matches WHERE deadline IS NOT NULL GROUP BY playlist) live`).
		QueryRow(func(row pgx.Row) error { return row.Scan(&q.live) })
	b.Queue(`SELECT coalesce(jsonb_object_agg(region, g), '{}') FROM route_gaps g WHERE until > $1`, q.now).
		QueryRow(func(row pgx.Row) error { return row.Scan(&q.gaps) })
	if err = s.store.Pool.SendBatch(c.Request().Context(), &b).Close(); err != nil {
		return q, err
	}
	q.tickets, err = readPage(c, s, pgx.RowTo[ticket], `
		SELECT `+withName+` FROM (
			SELECT * FROM tickets WHERE state = 'waiting' AND $3 IN ('', playlist) ORDER BY queued_at, id LIMIT $1 OFFSET $2) r
		ORDER BY queued_at, id`, pages.Field(c, "playlist"))
	return q, err
}

// underWay stands for every state that is not an end, in the filter of matches.
const underWay = "live"

// readMatches returns an account's, or else those in a state, or else all. The latest comes first.
func (s section) readMatches(c echo.Context, state, account string) (ladder.Page[*matchmaking.Match], error) {
	condition, args := "TRUE", []any{}
	switch {
	case account != "":
		condition, args = `id IN (SELECT match_id FROM participants WHERE account_id = $3)`, []any{account}
	case state == underWay:
		condition = `deadline IS NOT NULL`
	case state != "":
		condition, args = `state = $3`, []any{state}
	}
	return readPage(c, s, pgx.RowTo[*matchmaking.Match], `
		SELECT `+matchmaking.MatchJSON+` FROM (SELECT * FROM matches WHERE `+condition+` ORDER BY created_at DESC, id LIMIT $1 OFFSET $2) m
		ORDER BY created_at DESC, id`, args...)
}

func (s section) readMatch(c echo.Context, id string) (*matchmaking.Match, error) {
	m, err := s.store.Match(c.Request().Context(), id)
	if errors.Is(err, matchmaking.ErrUnknownMatch) {
		return nil, errNoMatch
	}
	return m, err
}

// event is a line of a match's audit trail.
type event struct {
	At           time.Time
	Name, Detail string
}

// readTrail needs no limit: the store keeps the trail short.
func (s section) readTrail(c echo.Context, match string) ([]event, error) {
	rows, _ := s.store.Pool.Query(c.Request().Context(), `SELECT at, event, detail FROM audit WHERE match_id = $1 ORDER BY id`, match)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[event])
}

type penalty struct {
	matchmaking.Penalty
	Name     string `json:"name"`
	LiftedBy string `json:"lifted_by"`
}

func (p penalty) holds() bool { return p.LiftedBy == "" && time.Now().Before(p.EndsAt) }

// counts reports whether lifting it would change anything: it holds, or would lengthen the next.
func (p penalty) counts() bool {
	return p.holds() || p.LiftedBy == "" && time.Since(p.CreatedAt) < matchmaking.PenaltyMemory
}

func (s section) readPenalties(c echo.Context, past bool) (ladder.Page[penalty], error) {
	return readPage(c, s, pgx.RowTo[penalty], `
		SELECT `+withName+` FROM (
			SELECT * FROM penalties WHERE (lifted_by IS NULL AND ends_at > $3) <> $4 ORDER BY created_at DESC, account_id, match_id LIMIT $1 OFFSET $2) r
		ORDER BY created_at DESC, account_id, match_id`, time.Now(), past)
}

// readPenaltiesOf returns an account's latest.
func (s section) readPenaltiesOf(c echo.Context, account string) ([]penalty, error) {
	rows, _ := s.store.Pool.Query(c.Request().Context(), `
		SELECT `+withName+` FROM penalties r WHERE account_id = $1 ORDER BY created_at DESC, match_id LIMIT $2`, account, pageSize)
	return pgx.CollectRows(rows, pgx.RowTo[penalty])
}
