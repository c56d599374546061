package login

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/steam"
)

// How long, and how many for each Steam user, spent tickets are remembered.
const (
	ticketMemory    = 30 * 24 * time.Hour
	maxSpentTickets = 1000
)

var errTicketSpent = errors.New("the ticket has been used")

// ticketHash leaves out padding, so that a ticket with more of it is the same ticket.
func ticketHash(ticket steam.Ticket) []byte {
	sum := sha256.Sum256(bytes.TrimRight(ticket, "\x00"))
	return sum[:]
}

// spendTicket lets one request have a ticket that Steam has accepted.
func spendTicket(ctx context.Context, db *database.DB, ticket steam.Ticket, steamID string, now time.Time) error {
	return database.Transact(ctx, db, func(tx *sql.Tx) error {
		fresh, err := database.Change(ctx, tx, `INSERT INTO spent_tickets (ticket_hash, steam_id, expires_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
			ticketHash(ticket), steamID, now.Add(ticketMemory).UnixMilli())
		if err != nil {
			return err
		}
		if !fresh {
			return errTicketSpent
		}
		_, err = tx.ExecContext(ctx, `
			DELETE FROM spent_tickets WHERE expires_at <= $1 OR (steam_id = $2 AND ticket_hash NOT IN
				(SELECT ticket_hash FROM spent_tickets WHERE steam_id = $2 ORDER BY expires_at DESC LIMIT $3))`,
			now.UnixMilli(), steamID, maxSpentTickets)
		return err
	})
}
