package matchmaking

import (
	"context"
	"errors"
	"fmt"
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
}

const maxLatency = 10_000

// Enqueue gives the player a ticket, with the rating on record. Whether the account may play at all is for the caller to check.
func (s *Store) Enqueue(ctx context.Context, r Request, playlist string, latencies map[string]int) error {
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
	var penalised, written bool
	return s.batchCommand(ctx, r, fmt.Sprint("enqueue ", playlist, latencies), func(b *pgx.Batch) {
		touch(b, r.Account)
		b.Queue(`
			WITH ticket AS (
				INSERT INTO tickets (id, account_id, playlist, rating, latencies, state, queued_at, look_at)
				VALUES ($1, $2, $3, coalesce((SELECT rating FROM ratings WHERE account_id = $2 AND playlist = $3), $4), $5, 'waiting', $6, $6::timestamptz - `+headStart+`)
				ON CONFLICT DO NOTHING RETURNING id),
			player AS (UPDATE players SET ticket_id = ticket.id FROM ticket WHERE account_id = $2)
			SELECT EXISTS (SELECT FROM ticket), EXISTS (SELECT FROM penalties WHERE account_id = $2 AND ends_at > $6 AND lifted_by IS NULL),
				pg_notify('`+TicketChannel+`', '')`,
			newID(), r.Account, playlist, Unrated.Value, latencies, r.Now,
		).QueryRow(func(row pgx.Row) error { return row.Scan(&written, &penalised, nil) })
	}, func() error {
		switch {
		case !written:
			return ErrAlreadyQueued
		case penalised:
			return ErrPenalised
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
