package moderation

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/roles"
)

// Kind says what an [Entry] records.
type Kind string

// The kinds. Only staff see a note.
const (
	KindNote    Kind = "note"
	KindWarning Kind = "warning"
	KindMute    Kind = "mute"
	KindKick    Kind = "kick"
)

// Entry is something that staff have written about an account, or done to it, short of a ban.
type Entry struct {
	ID                 int64
	Kind               Kind
	Text               string
	ActorID, ActorName string
	CreatedAt          time.Time
	// Term is that of a mute.
	Term
	// DeliveredAt is when a warning was first sent to the player's screen, and AcknowledgedAt when they dismissed it.
	DeliveredAt, AcknowledgedAt time.Time
}

// addEntry does nothing for an account that has been deleted.
func addEntry(ctx context.Context, q database.Querier, by Staff, accountID string, kind Kind, text string, end time.Time) error {
	_, err := q.ExecContext(ctx, `
		INSERT INTO player_entries (account_id, kind, text, actor_id, actor_name, created_at, ends_at)
		SELECT id, $2, $3, $4, $5, CAST($6 AS BIGINT), CAST($7 AS BIGINT) FROM accounts WHERE id = $1`,
		accountID, string(kind), text, by.ID, by.Name, by.Now.UnixMilli(), database.Millis(end))
	return err
}

// Note writes a note on an account.
func (s *Store) Note(ctx context.Context, by Staff, target accounts.Account, text string) error {
	return s.act(ctx, by, "note", target, text, func(tx *sql.Tx) error {
		return addEntry(ctx, tx, by, target.ID, KindNote, text, time.Time{})
	})
}

// ErrOthersNote refuses to remove a note of someone whom the admin does not outrank.
var ErrOthersNote = errors.New("the note's author is not beneath the admin")

// MayRemoveNoteOf reports whether staff wrote a note, or outrank its author as that account is now.
func (by Staff) MayRemoveNoteOf(authorID string, author roles.Authority) bool {
	return authorID == by.ID || by.Authority.Outranks(author)
}

// RemoveNote removes one. The audit log keeps its text.
func (s *Store) RemoveNote(ctx context.Context, by Staff, target accounts.Account, id int64) error {
	const thatNote = ` FROM player_entries WHERE id = $1 AND account_id = $2 AND kind = 'note'`
	var text, authorID string
	err := s.db.QueryRowContext(ctx, `SELECT text, actor_id`+thatNote, id, target.ID).Scan(&text, &authorID)
	if errors.Is(err, sql.ErrNoRows) {
		return ErrGone
	}
	if err != nil {
		return err
	}
	author, err := s.roles.Authority(ctx, authorID)
	if err != nil {
		return err
	}
	if !by.MayRemoveNoteOf(authorID, author) {
		return ErrOthersNote
	}
	return s.act(ctx, by, "note.remove", target, text, func(tx *sql.Tx) error { return undo(ctx, tx, `DELETE`+thatNote, id, target.ID) })
}

// Warn stores a warning, which is shown to the player now and at every join until they acknowledge it.
func (s *Store) Warn(ctx context.Context, by Staff, target accounts.Account, text string) error {
	if err := s.CheckPunish(ctx, by, target.ID); err != nil {
		return err
	}
	return s.act(ctx, by, "warn", target, text, func(tx *sql.Tx) error {
		return addEntry(ctx, tx, by, target.ID, KindWarning, text, time.Time{})
	})
}

const liftMute = `UPDATE player_entries SET lifted_at = $2, lifted_by = $3 WHERE account_id = $1 AND kind = 'mute' AND ` + inForce

// Mute mutes an account until end, or for good if that is zero. It replaces any mute that holds.
func (s *Store) Mute(ctx context.Context, by Staff, target accounts.Account, reason string, end time.Time) error {
	if err := s.CheckPunish(ctx, by, target.ID); err != nil {
		return err
	}
	return s.act(ctx, by, "mute", target, "("+lasting(end, by.Now)+") "+reason, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, liftMute, target.ID, by.Now.UnixMilli(), by.Name); err != nil {
			return err
		}
		return addEntry(ctx, tx, by, target.ID, KindMute, reason, end)
	})
}

// Unmute lifts an account's mute.
func (s *Store) Unmute(ctx context.Context, by Staff, target accounts.Account) error {
	return s.act(ctx, by, "mute.lift", target, "", func(tx *sql.Tx) error {
		return undo(ctx, tx, liftMute, target.ID, by.Now.UnixMilli(), by.Name)
	})
}

// RecordKick adds a kick that a game server has carried out to the player's history.
func (s *Store) RecordKick(ctx context.Context, by Staff, accountID, reason string) error {
	return addEntry(ctx, s.db, by, accountID, KindKick, reason, time.Time{})
}

func entriesOf(ctx context.Context, q database.Querier, accountID string) ([]Entry, error) {
	return database.All(ctx, q, func(scan database.Scan) (e Entry, err error) {
		err = scan(&e.ID, &e.Kind, &e.Text, &e.ActorID, &e.ActorName, database.Time(&e.CreatedAt), database.Time(&e.EndsAt),
			database.Time(&e.LiftedAt), &e.LiftedBy, database.Time(&e.DeliveredAt), database.Time(&e.AcknowledgedAt))
		return e, err
	}, `SELECT id, kind, text, actor_id, actor_name, created_at, ends_at, lifted_at, lifted_by, delivered_at, acknowledged_at
		FROM player_entries WHERE account_id = $1 ORDER BY id DESC`, accountID)
}
