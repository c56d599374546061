package moderation

import (
	"context"
	"crypto/ed25519"
	"database/sql"
	"encoding/base64"
	"fmt"
	"net/netip"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/roles"
	"dlmp/authsite/token"
)

// Applicant is an account that has been proved, and now asks to play.
type Applicant struct {
	AccountID string
	Guest     bool
	Authority roles.Authority
	Device    ed25519.PublicKey
	Address   netip.Addr
}

// The codes of a [RefusedError]. Clients see them.
const (
	CodeBanned     = "banned"
	CodeNotAllowed = "not_allowed"
	CodeNoGuests   = "guests_off"
)

// RefusedError says why someone may not play.
type RefusedError struct {
	Code string
	// Message is for the player. For a ban it has the reason, the end and the id.
	Message string
	// Ban is set with [CodeBanned].
	Ban *Ban
}

func (e *RefusedError) Error() string { return e.Message }

// Admit is the gate that every login to a game server passes. It returns the account's mute, which is nil if it has none.
// Someone who may not play gets a [*RefusedError]. Do not call it inside a transaction.
func Admit(ctx context.Context, db *database.DB, a Applicant, now time.Time) (*token.Mute, error) {
	who := subject{account: a.AccountID, guest: a.Guest, authority: a.Authority, device: deviceText(a.Device), address: plain(a.Address)}
	rules, err := readRules(ctx, db, []subject{who}, now)
	if err != nil {
		return nil, err
	}
	refused := rules.refusal(who, now)
	if refused == nil {
		return rules.mutes[a.AccountID], nil
	}
	if refused.Code == CodeNotAllowed {
		if err := recordRefusal(ctx, db, a.AccountID, now); err != nil {
			return nil, fmt.Errorf("record a refusal: %w", err)
		}
	}
	return nil, refused
}

// WithheldRank returns what a game server must know of staff whose authority is not in force, and nil for anyone else.
func WithheldRank(a roles.Authority) *token.Rank {
	if !a.Withheld {
		return nil
	}
	return &token.Rank{Owner: a.Owner, Permissions: a.Permissions}
}

// CheckAccount returns a [*RefusedError] if the account itself is banned, whatever holds for its devices and addresses.
func CheckAccount(ctx context.Context, q database.Querier, accountID string, now time.Time) error {
	bans, err := database.All(ctx, q, readBan, `SELECT `+banColumns+` FROM bans WHERE account_id = $1 AND `+inForce+longestFirst+` LIMIT 1`,
		accountID, now.UnixMilli())
	if err != nil || len(bans) == 0 {
		return err
	}
	return bans[0].refusal(accountIs, now)
}

// CheckNewcomer returns a [*RefusedError] if a device or an address is banned. Call it before an account is created.
// The device may be nil.
func CheckNewcomer(ctx context.Context, q database.Querier, device ed25519.PublicKey, address netip.Addr, now time.Time) error {
	who := subject{device: deviceText(device), address: plain(address)}
	bans, err := readBans(ctx, q, []subject{who}, now)
	if err != nil {
		return err
	}
	if refused := bans.refusal(who, now); refused != nil {
		return refused
	}
	return nil
}

func deviceText(key ed25519.PublicKey) string { return base64.RawURLEncoding.EncodeToString(key) }

// MaxRefusals is how many of the accounts that the allow-list has turned away are kept for approval.
const MaxRefusals = 100

func recordRefusal(ctx context.Context, db *database.DB, accountID string, now time.Time) error {
	return database.Transact(ctx, db, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `
			INSERT INTO allow_list_refusals (account_id, refused_at) VALUES ($1, $2)
			ON CONFLICT (account_id) DO UPDATE SET refused_at = $2`, accountID, now.UnixMilli())
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `DELETE FROM allow_list_refusals WHERE account_id NOT IN (
			SELECT account_id FROM allow_list_refusals ORDER BY refused_at DESC, account_id LIMIT $1)`, MaxRefusals)
		return err
	})
}
