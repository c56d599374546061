package admin

import (
	"context"
	"fmt"
	"time"

	"dlmp/authsite/link"
)

type auditEntry struct {
	at       time.Time
	actor    Actor
	action   string
	serverID string
	target   link.Player
	detail   string
}

// audited stores the entry before it acts, so that nothing happens unrecorded, and the outcome after.
func (d *Desk) audited(ctx context.Context, e auditEntry, act func(context.Context) (link.Result, error)) error {
	// The outcome is recorded even if the admin closes the page meanwhile.
	ctx = context.WithoutCancel(ctx)
	address := ""
	if e.actor.Address.IsValid() {
		address = e.actor.Address.String()
	}
	var id int64
	err := d.db.QueryRowContext(ctx, `
		INSERT INTO audit_log (created_at, actor_id, actor_name, actor_address, action, server_id, target_id, target_name, detail, outcome)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, 'unknown') RETURNING id`,
		e.at.UnixMilli(), e.actor.ID, e.actor.Name, address, e.action, e.serverID, e.target.Account, e.target.Name, e.detail).Scan(&id)
	if err != nil {
		return fmt.Errorf("write the audit log: %w", err)
	}

	result, err := act(ctx)
	if err != nil {
		return err
	}
	outcome := "done"
	if result.Error != "" {
		outcome = "failed"
	}
	if _, err := d.db.ExecContext(ctx, `UPDATE audit_log SET outcome = $1 WHERE id = $2`, outcome, id); err != nil {
		return fmt.Errorf("write the outcome %q to the audit log: %w", outcome, err)
	}
	if result.Error != "" {
		return &FailedError{Message: result.Error}
	}
	return nil
}
