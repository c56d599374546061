package matchmaking

import (
	"context"
	"errors"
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
		b.Queue(`UPDATE tickets SET state = 'ended', reason = $3 WHERE id = $1 AND (account_id, state) `+is+` ($2, 'waiting')`, ticket, r.Account, why)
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
