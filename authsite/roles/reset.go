package roles

import (
	"context"
	"database/sql"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/audit"
	"dlmp/authsite/database"
	"dlmp/authsite/link"
)

// IssueReset returns the secret of a reset link, which an admin asks for in a session. Whoever holds the link holds the account,
// so the session, the permission and the rank are read in the transaction. Without either of the last two, it returns [ErrOutranked].
func (s *Store) IssueReset(ctx context.Context, actor audit.Actor, sessionID string, target accounts.Account, now time.Time) (secret string, err error) {
	err = database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		if _, err := accounts.RequireSession(ctx, tx, actor.ID, sessionID); err != nil {
			return err
		}
		given, err := authorities(ctx, tx, `accounts.id IN ($1, $2)`, actor.ID, target.ID)
		if err != nil {
			return err
		}
		if admin := given[actor.ID]; !admin.May(link.AccountsReset) || !admin.Outranks(given[target.ID]) {
			return ErrOutranked
		}
		if secret, err = accounts.IssueResetBy(ctx, tx, actor.ID, target.ID, now); err != nil {
			return err
		}
		return audit.Record(ctx, tx, actor, audit.Act{Action: "account.reset_link", TargetID: target.ID, TargetName: target.Name}, now)
	})
	return secret, err
}
