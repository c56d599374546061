package matchmaking

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// TicketState is how far a ticket has come. A matched one goes back to waiting if its match comes to nothing through no fault of its player.
type TicketState string

// The states of a ticket.
const (
	Waiting TicketState = "waiting"
	Matched TicketState = "matched"
	Ended   TicketState = "ended"
)

// TicketReason is why a ticket ended.
type TicketReason string

// The reasons.
const (
	TicketCancelled  TicketReason = "cancelled"  // by its player
	TicketAbsent     TicketReason = "absent"     // its player stopped listening
	TicketExpired    TicketReason = "expired"    // it waited too long
	TicketRemoved    TicketReason = "removed"    // by staff, or with its account or playlist
	TicketDeclined   TicketReason = "declined"   // its proposal was
	TicketUnanswered TicketReason = "unanswered" // its proposal was
	TicketOutage     TicketReason = "outage"     // its proposal was unanswered while the API was not wholly in service
	TicketNoRoute    TicketReason = "no_route"   // its client can reach the servers of none of its regions
	TicketPlayed     TicketReason = "played"     // its match got under way, and is over
)

// Ticket is a player's place in a queue.
type Ticket struct {
	ID        string         `json:"id"`
	Account   string         `json:"account_id"`
	Playlist  string         `json:"playlist"`
	Rating    float64        `json:"rating"`
	Latencies map[string]int `json:"latencies"` // milliseconds by region
	State     TicketState    `json:"state"`
	Reason    TicketReason   `json:"reason"`
	QueuedAt  time.Time      `json:"queued_at"`
	// Routes are those that its client can follow.
	Routes []RouteKind `json:"routes"`
	// Setbacks are by region.
	Setbacks map[string]Setback `json:"setbacks"`
	// Excused says that one of its matches has failed. Its player may then turn down a proposal with no penalty.
	Excused bool `json:"excused"`
}

const maxLatency = 10_000

// Enqueue gives the player a ticket, with the rating on record. Whether the account may play at all is for the caller to check.
// Routes are those that the player's client can follow, and the ticket keeps out of the regions that are known to offer none of them.
func (s *Store) Enqueue(ctx context.Context, r Request, playlist string, latencies map[string]int, routes []RouteKind) error {
	if _, ok := s.Rules.Playlist(playlist); !ok {
		return ErrUnknownPlaylist
	}
	for region, latency := range latencies {
		if _, ok := s.Rules.Region(region); !ok || latency < 0 || latency > maxLatency {
			return ErrBadLatencies
		}
	}
	if len(latencies) == 0 {
		return ErrBadLatencies
	}
	if !validKinds(routes) {
		return ErrBadRoutes
	}
	usable := maps.Clone(latencies)
	for _, region := range s.Rules.Regions {
		if region.RequireRelay && !slices.Contains(routes, RelayRoute) {
			delete(usable, region.ID)
		}
	}
	var (
		penalised bool
		setbacks  map[string]Setback // nil if no ticket was written
	)
	return s.batchCommand(ctx, r, fmt.Sprint("enqueue ", playlist, latencies, routes), func(b *pgx.Batch) {
		touch(b, r.Account)
		b.Queue(`
			WITH ticket AS (
				INSERT INTO tickets (id, account_id, playlist, rating, latencies, state, queued_at, look_at, routes, setbacks)
				VALUES ($1, $2, $3, coalesce((SELECT rating FROM ratings WHERE account_id = $2 AND playlist = $3), $4), $5, 'waiting', $6, $6::timestamptz - `+headStart+`, $7, (
					SELECT coalesce(jsonb_object_agg(region, jsonb_build_object('fault', '`+string(NoRoute)+`', 'until', until)), '{}')
					FROM route_gaps WHERE until > $6 AND NOT offered && $7 AND $5::jsonb ? region))
				ON CONFLICT DO NOTHING RETURNING id, setbacks),
			player AS (UPDATE players SET ticket_id = ticket.id FROM ticket WHERE account_id = $2)
			SELECT (SELECT setbacks FROM ticket), EXISTS (SELECT FROM penalties WHERE account_id = $2 AND ends_at > $6 AND lifted_by IS NULL),
				pg_notify('`+TicketChannel+`', '')`,
			newID(), r.Account, playlist, Unrated.Value, usable, r.Now, routes,
		).QueryRow(func(row pgx.Row) error { return row.Scan(&setbacks, &penalised, nil) })
	}, func() error {
		switch {
		case setbacks == nil:
			return ErrAlreadyQueued
		case penalised:
			return ErrPenalised
		case len(setbacks) == len(usable):
			return ErrNoRegion
		}
		return nil
	})
}

// Cancel ends the player's ticket if it is waiting, and does nothing if it has ended. Of this and a proposal, exactly one wins.
func (s *Store) Cancel(ctx context.Context, r Request, ticket string) error {
	return s.EndTicket(ctx, r, ticket, TicketCancelled)
}

// EndTicket is [Store.Cancel] for any reason. It never penalises.
func (s *Store) EndTicket(ctx context.Context, r Request, ticket string, why TicketReason) error {
	return s.command(ctx, r, "end "+ticket, func(tx pgx.Tx) error {
		var (
			b     pgx.Batch
			state TicketState
		)
		touch(&b, r.Account)
		b.Queue(`UPDATE tickets SET state = 'ended', reason = $3 WHERE id = $1 AND account_id = $2 AND state = 'waiting'`, ticket, r.Account, why)
		b.Queue(`SELECT state FROM tickets WHERE id = $1 AND account_id = $2`, ticket, r.Account).QueryRow(func(row pgx.Row) error { return row.Scan(&state) })
		switch err := tx.SendBatch(ctx, &b).Close(); {
		case errors.Is(err, pgx.ErrNoRows):
			return ErrUnknownTicket
		case err == nil && state == Matched:
			return ErrAlreadyMatched
		default:
			return err
		}
	})
}
