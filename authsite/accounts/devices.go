package accounts

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/token"
)

// Limits of devices.
const (
	// RememberFor is how long a remembered device may go unused.
	RememberFor = 90 * 24 * time.Hour
	// MaxDevices is how many an account keeps. One more displaces a revoked one, or else the longest unused.
	MaxDevices = 50
)

// RankedName is shown in the place of a server's name for a device that has logged in to matchmaking.
const RankedName = "Ranked play"

var errNoDevice = errors.New("the request names no game server and device")

// Device is the record of an account on one device, for one game server.
type Device struct {
	// Grant names the record in login tokens. It changes only at the first login after a revocation.
	Grant string
	// ServerName is empty if the server is no longer enrolled.
	ServerID, ServerName string
	// Key is in base64url.
	Key                   string
	Remembered            bool
	Label, LastAddress    string
	CreatedAt, LastSeenAt time.Time
	// RevokedAt is zero while the grant is good.
	RevokedAt time.Time
}

// RecordDevice notes a game login of an account that has just been proved, and returns the grant for its token.
// Remember says whether the device alone proves the account from now on, in place of any other account.
func (s *Store) RecordDevice(ctx context.Context, proved Account, from Source, remember bool, now time.Time) (grant string, err error) {
	if from.ServerID == "" || len(from.Device) == 0 {
		return "", errNoDevice
	}
	return transact(ctx, s, func(tx *sql.Tx) (grant string, err error) {
		if err := arrive(ctx, tx, proved, from, now); err != nil {
			return "", err
		}
		if remember {
			if err := forget(ctx, tx, from); err != nil {
				return "", err
			}
		}
		err = tx.QueryRowContext(ctx, `
			INSERT INTO devices (account_id, server_id, device_key, grant_id, remembered, label, last_address, created_at, last_seen_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8)
			ON CONFLICT (account_id, server_id, device_key) DO UPDATE SET
				grant_id = CASE WHEN devices.revoked_at IS NULL THEN devices.grant_id ELSE excluded.grant_id END, revoked_at = NULL,
				remembered = excluded.remembered, label = excluded.label, last_address = excluded.last_address, last_seen_at = excluded.last_seen_at
			RETURNING grant_id`,
			proved.ID, from.ServerID, from.deviceKey(), NewID(), remember, from.Label(), from.address(), now.UnixMilli()).Scan(&grant)
		if err != nil {
			return "", err
		}
		_, err = tx.ExecContext(ctx, `
			DELETE FROM devices WHERE account_id = $1 AND grant_id NOT IN (SELECT grant_id FROM devices WHERE account_id = $1
				ORDER BY grant_id = $2 DESC, revoked_at IS NULL DESC, last_seen_at DESC LIMIT $3)`, proved.ID, grant, MaxDevices)
		return grant, err
	})
}

// Remembered returns the account that a device is remembered for on a game server, or [ErrUnknown].
func (s *Store) Remembered(ctx context.Context, from Source, now time.Time) (Account, error) {
	return find(ctx, s.db, `id = (SELECT account_id FROM devices
		WHERE server_id = $1 AND device_key = $2 AND remembered AND revoked_at IS NULL AND last_seen_at > $3)`,
		from.ServerID, from.deviceKey(), now.Add(-RememberFor).UnixMilli())
}

// Forget makes a device prove no account. A game session on it goes on.
func (s *Store) Forget(ctx context.Context, from Source) error {
	return database.Transact(ctx, s.db, func(tx *sql.Tx) error { return forget(ctx, tx, from) })
}

func forget(ctx context.Context, tx *sql.Tx, from Source) error {
	_, err := tx.ExecContext(ctx, `UPDATE devices SET remembered = FALSE WHERE server_id = $1 AND device_key = $2 AND remembered`,
		from.ServerID, from.deviceKey())
	return err
}

// RevokeDevice forgets one of the account's devices and ends its grant, if it has such a grant.
// Signal [database.Standings] afterwards.
func (s *Store) RevokeDevice(ctx context.Context, accountID, grant string, now time.Time) error {
	return database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		revoked, err := database.Change(ctx, tx, `
			UPDATE devices SET remembered = FALSE, revoked_at = $3 WHERE account_id = $1 AND grant_id = $2 AND revoked_at IS NULL`,
			accountID, grant, now.UnixMilli())
		if !revoked {
			return err
		}
		return execEach(ctx, tx, accountID, countRevocation)
	})
}

// Devices returns those of an account, revoked ones too, latest first.
func (s *Store) Devices(ctx context.Context, accountID string, now time.Time) ([]Device, error) {
	return database.All(ctx, s.db, func(scan database.Scan) (d Device, err error) {
		err = scan(&d.Grant, &d.ServerID, &d.ServerName, &d.Key, &d.Remembered, &d.Label, &d.LastAddress,
			database.Time(&d.CreatedAt), database.Time(&d.LastSeenAt), database.Time(&d.RevokedAt))
		if d.ServerID == token.Matchmaking {
			d.ServerName = RankedName
		}
		d.Remembered = d.Remembered && now.Sub(d.LastSeenAt) < RememberFor
		return d, err
	}, `SELECT grant_id, server_id, COALESCE(servers.name, ''), device_key, remembered, label, last_address,
			devices.created_at, devices.last_seen_at, revoked_at
		FROM devices LEFT JOIN servers ON servers.id = devices.server_id WHERE account_id = $1 ORDER BY devices.last_seen_at DESC, grant_id`, accountID)
}
