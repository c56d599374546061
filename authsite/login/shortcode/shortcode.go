// Package shortcode stores logins by a short code: a device asks, someone who is logged in elsewhere confirms,
// and the device collects the answer. The code only names the request. Collecting takes the device and its nonce.
// It never reads the clock. Of ours it imports accounts, database, onetime and token.
package shortcode

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"math/big"
	"strings"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/onetime"
	"dlmp/authsite/token"
)

const (
	// Lifetime is how long a code can be confirmed and its answer collected.
	Lifetime = 5 * time.Minute
	// Capacity is how many codes may exist at once.
	Capacity = 4096

	// Consonants spell no words and pass for no digits. Eight of them hold 34 bits.
	alphabet = "BCDFGHJKLMNPQRSTVWXZ"
	length   = 8
)

// The refusals.
var (
	ErrUnknown = errors.New("the code is unknown, used or expired")
	ErrFull    = errors.New("too many codes are waiting")
	ErrWaiting = errors.New("the code has not been answered yet")
	ErrDenied  = errors.New("the login was denied")
)

// Asker is one session of one device on one game server.
type Asker struct {
	ServerID, Nonce string
	Device          []byte
}

// Request is what the person who confirms is shown.
type Request struct {
	ServerID, Browser, Address string
	// Remember is true if the device asks to be remembered.
	Remember bool
}

// Confirmation is what a device collects.
type Confirmation struct {
	Account  accounts.Account
	Remember bool
}

// Clean returns a typed code as it is shown, such as BCDF-GHJK, and whether it could be one.
// Case, width, spaces and dashes do not count.
func Clean(typed string) (string, bool) {
	letters := accounts.CleanCode(typed)
	if len(letters) != length || strings.Trim(letters, alphabet) != "" {
		return "", false
	}
	return letters[:length/2] + "-" + letters[length/2:], true
}

func draw() string {
	letters := make([]byte, length)
	for i := range letters {
		n, _ := rand.Int(rand.Reader, big.NewInt(int64(len(alphabet)))) // The system's reader does not fail.
		letters[i] = alphabet[n.Int64()]
	}
	code, _ := Clean(string(letters))
	return code
}

// Issue returns a new code, which replaces any that the device had.
func Issue(ctx context.Context, db *database.DB, a Asker, browser, address string, remember bool, now time.Time) (code string, err error) {
	err = database.Transact(ctx, db, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM login_codes WHERE expires_at <= $1 OR (server_id = $2 AND device = $3)`,
			now.UnixMilli(), a.ServerID, a.Device)
		if err != nil {
			return err
		}
		var count int
		if err := tx.QueryRowContext(ctx, `SELECT COUNT(*) FROM login_codes`).Scan(&count); err != nil {
			return err
		}
		if count >= Capacity {
			return ErrFull
		}
		for stored := false; !stored && err == nil; {
			code = draw()
			stored, err = database.Change(ctx, tx, `
				INSERT INTO login_codes (code_hash, server_id, device, nonce, browser, address, remember, state, expires_at)
				VALUES ($1, $2, $3, $4, $5, $6, $7, 'waiting', $8) ON CONFLICT (code_hash) DO NOTHING`,
				onetime.Hash(code), a.ServerID, a.Device, a.Nonce, browser, address, remember, now.Add(Lifetime).UnixMilli())
		}
		return err
	})
	return code, err
}

const isWaiting = `code_hash = $1 AND state = 'waiting' AND expires_at > $2
	AND (server_id = '` + token.Matchmaking + `' OR server_id IN (SELECT id FROM servers))`

// Find returns the request that a clean code stands for, if it has no answer yet.
func Find(ctx context.Context, q database.Querier, code string, now time.Time) (r Request, err error) {
	err = q.QueryRowContext(ctx, `SELECT server_id, browser, address, remember FROM login_codes WHERE `+isWaiting,
		onetime.Hash(code), now.UnixMilli()).Scan(&r.ServerID, &r.Browser, &r.Address, &r.Remember)
	if errors.Is(err, sql.ErrNoRows) {
		return r, ErrUnknown
	}
	return r, err
}

// Confirm lets the device in as the account of a browser session, so long as that session lasts and does not log the others out.
// The device is remembered only if both ends want that.
func Confirm(ctx context.Context, q database.Querier, code, session string, remember bool, now time.Time) error {
	return answer(ctx, q, `state = 'confirmed', session_hash = $3, remember = (remember AND $4)`,
		onetime.Hash(code), now.UnixMilli(), onetime.Hash(session), remember)
}

// Deny refuses the device.
func Deny(ctx context.Context, q database.Querier, code string, now time.Time) error {
	return answer(ctx, q, `state = 'denied'`, onetime.Hash(code), now.UnixMilli())
}

func answer(ctx context.Context, q database.Querier, change string, args ...any) error {
	changed, err := database.Change(ctx, q, `UPDATE login_codes SET `+change+` WHERE `+isWaiting, args...)
	if err == nil && !changed {
		return ErrUnknown
	}
	return err
}

// Collect returns a confirmation once, and otherwise [ErrWaiting], [ErrDenied] or [ErrUnknown].
func Collect(ctx context.Context, q database.Querier, a Asker, now time.Time) (c Confirmation, err error) {
	var (
		hash             []byte
		state, accountID string
	)
	err = q.QueryRowContext(ctx, `
		SELECT code_hash, state, remember, COALESCE(sessions.account_id, '')
		FROM login_codes LEFT JOIN sessions ON sessions.token_hash = session_hash
		WHERE server_id = $1 AND login_codes.device = $2 AND nonce = $3 AND login_codes.expires_at > $4`,
		a.ServerID, a.Device, a.Nonce, now.UnixMilli()).Scan(&hash, &state, &c.Remember, &accountID)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return c, ErrUnknown
	case err != nil:
		return c, err
	case state == "waiting":
		return c, ErrWaiting
	case state == "denied":
		return c, ErrDenied
	}
	// The account is read before the code is taken, so a revocation at any moment ends one or outdates the other.
	if c.Account, err = accounts.Find(ctx, q, accountID); err != nil {
		return Confirmation{}, err
	}
	taken, err := database.Change(ctx, q, `DELETE FROM login_codes WHERE code_hash = $1`, hash)
	if err == nil && !taken {
		return Confirmation{}, ErrUnknown
	}
	return c, err
}
