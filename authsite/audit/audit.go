// Package audit keeps the record of what admins do. Nothing edits or removes an entry, but for its outcome.
// Of ours it imports only database.
package audit

import (
	"context"
	"fmt"
	"strings"
	"time"

	"dlmp/authsite/database"
)

// Actor is who acts, and from where.
type Actor struct {
	ID, Name, Address string
}

// Shell is the actor of `dlmp admin`, which has no account.
var Shell = Actor{Name: "(shell)"}

// Act is what was done.
type Act struct {
	// Action is a short lower-case name, such as "kick" or "role.edit".
	Action string
	// ServerID is empty for an act on the site itself.
	ServerID string
	// TargetID is the id of the account acted on, if any. TargetName names that or any other target.
	TargetID, TargetName string
	Detail               string
}

// Outcome says how an act ended.
type Outcome string

// The outcomes.
const (
	Done   Outcome = "done"
	Failed Outcome = "failed"
	// Unknown means that a game server has not answered.
	Unknown Outcome = "unknown"
)

// Entry is one line of the log.
type Entry struct {
	ID    int64
	At    time.Time
	Actor Actor
	Act
	Outcome Outcome
}

// Record stores an act as done. Call it in the transaction that does the act, so that neither happens alone.
func Record(ctx context.Context, q database.Querier, actor Actor, act Act, now time.Time) error {
	_, err := insert(ctx, q, Entry{At: now, Actor: actor, Act: act, Outcome: Done})
	return err
}

// Around records an act that happens outside the database. It stores the entry first, so that nothing
// happens unrecorded, and the outcome after, even if the admin has closed the page meanwhile.
func Around(ctx context.Context, q database.Querier, actor Actor, act Act, now time.Time, do func(context.Context) Outcome) error {
	ctx = context.WithoutCancel(ctx)
	id, err := insert(ctx, q, Entry{At: now, Actor: actor, Act: act, Outcome: Unknown})
	if err != nil {
		return err
	}
	outcome := do(ctx)
	if _, err := q.ExecContext(ctx, `UPDATE audit_log SET outcome = $1 WHERE id = $2`, string(outcome), id); err != nil {
		return fmt.Errorf("write the outcome %q to the audit log: %w", outcome, err)
	}
	return nil
}

// LastID returns the id of the newest entry, or 0.
func LastID(ctx context.Context, q database.Querier) (id int64, err error) {
	err = q.QueryRowContext(ctx, `SELECT COALESCE(MAX(id), 0) FROM audit_log`).Scan(&id)
	return id, err
}

func insert(ctx context.Context, q database.Querier, e Entry) (id int64, err error) {
	// The address is left out of the words: searching for it would tell it to those who may not see it.
	words := database.Fold(strings.Join([]string{e.Actor.ID, e.Actor.Name, e.Action, e.TargetID, e.TargetName, e.Detail}, "\n"))
	err = q.QueryRowContext(ctx, `
		INSERT INTO audit_log (created_at, actor_id, actor_name, actor_address, action, server_id, target_id, target_name, detail, outcome, words)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) RETURNING id`,
		e.At.UnixMilli(), e.Actor.ID, e.Actor.Name, e.Actor.Address, e.Action, e.ServerID, e.TargetID, e.TargetName, e.Detail,
		string(e.Outcome), words).Scan(&id)
	if err != nil {
		return 0, fmt.Errorf("write the audit log: %w", err)
	}
	return id, nil
}
