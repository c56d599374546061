package accounts

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/onetime"
)

// Limits of browser sessions.
const (
	SessionLifetime = 30 * 24 * time.Hour
	// UnprovedLifetime is that of a session until a credential is shown in it.
	UnprovedLifetime = time.Hour
	// MaxSessions is how many sessions an account may have. One more ends the oldest.
	MaxSessions = 20
	// ProofLifetime is how long after a credential was shown a session may make sensitive changes.
	ProofLifetime = 5 * time.Minute
	// seenInterval is how stale a session's last use may be, so that reading pages seldom writes.
	seenInterval = 5 * time.Minute
)

// ErrNoSession means that a session's secret is unknown, ended or expired.
var ErrNoSession = errors.New("not logged in")

// Session is a browser that is logged in to the site.
type Session struct {
	// ID names the session in pages. It is not its secret.
	ID                    string
	Label, Address        string
	CreatedAt, LastSeenAt time.Time
	// ProvedAt is when a credential was last shown in this session. It is zero if none was.
	ProvedAt time.Time
}

// RecentlyProved reports whether the session may make sensitive changes.
func (s Session) RecentlyProved(now time.Time) bool { return now.Sub(s.ProvedAt) < ProofLifetime }

const sessionColumns = `sessions.id, sessions.label, sessions.address, sessions.created_at, sessions.last_seen_at, sessions.proved_at`

func (s *Session) columns() []any {
	return []any{&s.ID, &s.Label, &s.Address, database.Time(&s.CreatedAt), database.Time(&s.LastSeenAt), database.Time(&s.ProvedAt)}
}

// StartSession returns the secret of a new session. Only its hash is stored.
// Proved says that the login showed a credential of the kind that sensitive changes ask for.
func (s *Store) StartSession(ctx context.Context, account Account, from Source, proved bool, now time.Time) (string, error) {
	return transact(ctx, s, func(tx *sql.Tx) (string, error) {
		if err := arrive(ctx, tx, account, from, now); err != nil {
			return "", err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM sessions WHERE expires_at <= $1`, now.UnixMilli()); err != nil {
			return "", err
		}
		_, err := tx.ExecContext(ctx, `
			DELETE FROM sessions WHERE account_id = $1 AND token_hash NOT IN
				(SELECT token_hash FROM sessions WHERE account_id = $1 ORDER BY created_at DESC LIMIT $2)`,
			account.ID, MaxSessions-1)
		if err != nil {
			return "", err
		}
		secret, lifetime := rand.Text(), UnprovedLifetime
		if proved {
			lifetime = SessionLifetime
		}
		_, err = tx.ExecContext(ctx, `
			INSERT INTO sessions (token_hash, id, account_id, label, address, created_at, last_seen_at, proved_at, expires_at, browser)
			VALUES ($1, $2, $3, $4, $5, $6, $6, $7, $8, $9)`,
			onetime.Hash(secret), NewID(), account.ID, from.Label(), from.address(), now.UnixMilli(),
			sql.NullInt64{Int64: now.UnixMilli(), Valid: proved}, now.Add(lifetime).UnixMilli(), from.browserPlace())
		return secret, err
	})
}

// BySession returns a session and its account, as that is now. Every few minutes it notes the use.
func (s *Store) BySession(ctx context.Context, secret string, from Source, now time.Time) (Account, Session, error) {
	var session Session
	account, err := Scan(s.db.QueryRowContext(ctx, `
		SELECT `+Columns+`, `+sessionColumns+` FROM sessions JOIN accounts ON accounts.id = sessions.account_id
		WHERE token_hash = $1 AND expires_at > $2`, onetime.Hash(secret), now.UnixMilli()).Scan, session.columns()...)
	if errors.Is(err, sql.ErrNoRows) {
		return Account{}, Session{}, ErrNoSession
	}
	if err == nil && now.Sub(session.LastSeenAt) >= seenInterval {
		// A full disk must not lock out the admin who comes to look.
		_, _ = s.db.ExecContext(ctx, `UPDATE sessions SET last_seen_at = $2, address = $3 WHERE id = $1`, session.ID, now.UnixMilli(), from.address())
	}
	return account, session, err
}

// RequireSession returns the account, or [ErrNoSession]. The transaction of a change calls it, to refuse
// a request whose session was ended while it waited.
func RequireSession(ctx context.Context, q database.Querier, accountID, sessionID string) (Account, error) {
	account, err := find(ctx, q, `id = $1 AND id = (SELECT account_id FROM sessions WHERE sessions.id = $2)`, accountID, sessionID)
	if errors.Is(err, ErrUnknown) {
		return Account{}, ErrNoSession
	}
	return account, err
}

// NoteProof records that a credential has been shown in a session.
func (s *Store) NoteProof(ctx context.Context, sessionID string, now time.Time) error {
	return noteProof(ctx, s.db, sessionID, now)
}

func noteProof(ctx context.Context, q database.Querier, sessionID string, now time.Time) error {
	_, err := q.ExecContext(ctx, `UPDATE sessions SET proved_at = $2, expires_at = created_at + $3 WHERE id = $1`,
		sessionID, now.UnixMilli(), SessionLifetime.Milliseconds())
	return err
}

// endUnproved ends the sessions in which no credential has been shown, and any that is about to start.
func endUnproved(ctx context.Context, tx *sql.Tx, accountID string) error {
	return execEach(ctx, tx, accountID, countRevocation, `DELETE FROM sessions WHERE account_id = $1 AND proved_at IS NULL`)
}

// Sessions returns those of an account, latest first.
func (s *Store) Sessions(ctx context.Context, accountID string, now time.Time) ([]Session, error) {
	return database.All(ctx, s.db, func(scan database.Scan) (session Session, err error) {
		err = scan(session.columns()...)
		return session, err
	}, `SELECT `+sessionColumns+` FROM sessions WHERE account_id = $1 AND expires_at > $2 ORDER BY last_seen_at DESC, id`, accountID, now.UnixMilli())
}

// EndSession ends one of the account's sessions, if it has one with this id.
func (s *Store) EndSession(ctx context.Context, accountID, sessionID string) error {
	_, err := s.db.ExecContext(ctx, `DELETE FROM sessions WHERE account_id = $1 AND id = $2`, accountID, sessionID)
	return err
}
