package matchmaking

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const maxLatency = 10_000

// sharedPatience is how long applications that share a transaction wait for a lock that one of them needs.
const sharedPatience = "200ms"

// ErrApart says that no ticket was written, and that each application must be made alone to learn its outcome.
var ErrApart = errors.New("the applications cannot share a transaction")

// errRepeat undoes a transaction whose idempotency key has done the same before.
var errRepeat = errors.New("a repeat")

// Application asks for a ticket. Whether the account may play at all is for the caller to check.
type Application struct {
	Request
	Playlist  string
	Latencies map[string]int // milliseconds by region
	// Routes are those that the player's client can follow. The ticket keeps out of the regions that are known to offer none of them.
	Routes []RouteKind
}

// Enqueue gives each player a ticket, with the rating on record, in one transaction.
// If one of several is refused, is a repeat or is held up by a lock, it returns [ErrApart], so that none bears on another.
func (s *Store) Enqueue(ctx context.Context, applications ...Application) error {
	const lockNotAvailable = "55P03"
	err := s.enqueue(ctx, applications)
	_, refused := errors.AsType[*Refusal](err)
	failure, failed := errors.AsType[*pgconn.PgError](err)
	switch {
	case len(applications) > 1 && (refused || failed && failure.Code == lockNotAvailable):
		return ErrApart
	case errors.Is(err, errRepeat):
		return nil
	}
	return err
}

// draft is a ticket before it is written. The statements read it as JSON, by [drafts].
type draft struct {
	ID        string         `json:"id"`
	Account   string         `json:"account"`
	Key       string         `json:"key"`
	What      string         `json:"what"`
	Now       time.Time      `json:"now"`
	Playlist  string         `json:"playlist"`
	Latencies map[string]int `json:"latencies"` // of the regions that it can use
	Routes    []RouteKind    `json:"routes"`
}

const drafts = `jsonb_to_recordset($1) AS d (id text, account text, key text, what text, now timestamptz, playlist text, latencies jsonb, routes text[])`

func (s *Store) draft(a Application) (draft, error) {
	if _, ok := s.Rules.Playlist(a.Playlist); !ok {
		return draft{}, ErrUnknownPlaylist
	}
	for region, latency := range a.Latencies {
		if _, ok := s.Rules.Region(region); !ok || latency < 0 || latency > maxLatency {
			return draft{}, ErrBadLatencies
		}
	}
	if len(a.Latencies) == 0 {
		return draft{}, ErrBadLatencies
	}
	if !validKinds(a.Routes) {
		return draft{}, ErrBadRoutes
	}
	usable := maps.Clone(a.Latencies)
	for _, region := range s.Rules.Regions {
		if region.RequireRelay && !slices.Contains(a.Routes, RelayRoute) {
			delete(usable, region.ID)
		}
	}
	what := fmt.Sprint("enqueue ", a.Playlist, a.Latencies, a.Routes)
	return draft{newID(), a.Account, a.Key, what, a.Now.Truncate(time.Microsecond), a.Playlist, usable, a.Routes}, nil
}

// enqueue writes all the tickets or none. Its refusal does not say whose it is.
func (s *Store) enqueue(ctx context.Context, applications []Application) error {
	var (
		all      []draft
		accounts []string
		keys     int64 // that have not proved new
	)
	for _, a := range applications {
		d, err := s.draft(a)
		if err != nil {
			return err
		}
		if all, accounts = append(all, d), append(accounts, a.Account); a.Key != "" {
			keys++
		}
	}
	var (
		b                   pgx.Batch
		written             int
		penalised, stranded bool
	)
	if len(all) > 1 {
		b.Queue(`SET LOCAL lock_timeout = '` + sharedPatience + `'`)
	}
	// Keys are locked before players, as in [Store.command], and each kind in order.
	b.Queue(`
		INSERT INTO idempotency_keys (account_id, key, request, created_at)
		SELECT account, key, what, now FROM `+drafts+` WHERE key <> '' ORDER BY account, key ON CONFLICT DO NOTHING`, all,
	).Exec(func(tag pgconn.CommandTag) error {
		keys -= tag.RowsAffected()
		return nil
	})
	touch(&b, slices.Compact(slices.Sorted(slices.Values(accounts)))...)
	// Each lookup is a subquery by key, so that no plan joins whole tables.
	b.Queue(`
		WITH ticket AS (
			INSERT INTO tickets (id, account_id, playlist, rating, latencies, state, queued_at, look_at, routes, setbacks)
			SELECT id, account, playlist, coalesce((SELECT rating FROM ratings r WHERE r.account_id = account AND r.playlist `+is+` d.playlist), $2),
				latencies, 'waiting', now, now - `+headStart+`, routes, (
					SELECT coalesce(jsonb_object_agg(region, jsonb_build_object('fault', '`+string(NoRoute)+`', 'until', until)), '{}')
					FROM route_gaps WHERE until > now AND NOT offered && routes AND latencies ? region)
			FROM `+drafts+` ON CONFLICT DO NOTHING RETURNING id, account_id, queued_at, latencies, setbacks),
		player AS (
			UPDATE players p SET ticket_id = (SELECT id FROM ticket t WHERE t.account_id = p.account_id)
			WHERE account_id = ANY (ARRAY(SELECT account_id FROM ticket)))
		SELECT count(*),
			count((SELECT 1 FROM penalties n WHERE n.account_id = t.account_id AND ends_at > queued_at AND lifted_by IS NULL LIMIT 1)) > 0,
			count(*) FILTER (WHERE setbacks ?& ARRAY(SELECT jsonb_object_keys(latencies))) > 0,
			pg_notify('`+TicketChannel+`', '')
		FROM ticket t`, all, Unrated.Value,
	).QueryRow(func(row pgx.Row) error { return row.Scan(&written, &penalised, &stranded, nil) })
	return s.tentatively(ctx, &b, func(conn *pgxpool.Conn) error {
		switch {
		case keys > 0 && len(all) == 1:
			return cmp.Or(checkRepeat(conn.QueryRow(ctx, earlierUse, all[0].Account, all[0].Key), all[0].What), errRepeat)
		case keys > 0:
			return ErrApart
		case written < len(all):
			return ErrAlreadyQueued
		case penalised:
			return ErrPenalised
		case stranded:
			return ErrNoRegion
		}
		return nil
	})
}
