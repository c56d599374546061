package login

import (
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/onetime"
	"dlmp/authsite/pages"
)

// maxPending is how many unfinished logins an account may have. One more ends the oldest.
const maxPending = 8

// A wait is what a pending login still lacks.
type wait struct {
	name     string
	lifetime time.Duration
}

var (
	forSecondFactor = wait{"second factor", 5 * time.Minute}
	forSavedCodes   = wait{"saved codes", 30 * time.Minute}
)

var errPendingGone = pages.Refuse(http.StatusUnauthorized, "login_expired", "", "This login took too long, or is finished. Log in again.")

// progress is what a login has settled so far.
type progress struct {
	accountID string
	remember  bool
	// steamID is linked to the account when the login succeeds.
	steamID string
}

// binding ties a pending login to one session of one device, or to the site's own forms.
func (f *flow) binding() string {
	if f.game == nil {
		return ""
	}
	return fmt.Sprintf("%s %x %s", f.game.server.ID, f.game.device, f.game.nonce)
}

// suspend stores a login that needs another request, which must bring the secret.
func (f *flow) suspend(w wait, secret string, p progress) error {
	f.pending = secret
	return database.Transact(f.ctx, f.DB, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(f.ctx, `
			DELETE FROM pending_logins WHERE expires_at <= $1 OR (account_id = $2 AND token_hash NOT IN
				(SELECT token_hash FROM pending_logins WHERE account_id = $2 ORDER BY expires_at DESC LIMIT $3))`,
			f.now.UnixMilli(), p.accountID, maxPending-1)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(f.ctx, `
			INSERT INTO pending_logins (token_hash, account_id, step, binding, remember, steam_id, expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			onetime.Hash(f.pending), p.accountID, w.name, f.binding(), p.remember, p.steamID, f.now.Add(w.lifetime).UnixMilli())
		return err
	})
}

const (
	isPending      = ` FROM pending_logins WHERE token_hash = $1 AND step = $2 AND binding = $3 AND expires_at > $4`
	pendingColumns = `account_id, remember, steam_id`
)

// peek returns the pending login that the request names, and leaves it for another try.
func (f *flow) peek(w wait) (progress, error) {
	return f.findPending(`SELECT `+pendingColumns+isPending, w)
}

// take is peek, but only one request gets it.
func (f *flow) take(w wait) (progress, error) {
	return f.findPending(`DELETE`+isPending+` RETURNING `+pendingColumns, w)
}

func (f *flow) findPending(query string, w wait) (p progress, err error) {
	f.pending = f.field("pending")
	err = f.DB.QueryRowContext(f.ctx, query, onetime.Hash(f.pending), w.name, f.binding(), f.now.UnixMilli()).
		Scan(&p.accountID, &p.remember, &p.steamID)
	if errors.Is(err, sql.ErrNoRows) {
		return p, errPendingGone
	}
	return p, err
}
