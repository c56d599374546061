package moderation

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"net/netip"
	"strings"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/audit"
	"dlmp/authsite/database"
	"dlmp/authsite/link"
)

// Ban keeps an account, devices and a range of addresses off every game server of the site. It need not name all three.
type Ban struct {
	// ID is short enough to quote in an appeal.
	ID string
	// AccountID is empty for a ban of a range alone, and once the account has been deleted. AccountName stays.
	AccountID, AccountName string
	// Devices counts the device keys that it covers.
	Devices int
	// Range is the zero value if it covers no address.
	Range     netip.Prefix
	Reason    string
	ActorName string
	CreatedAt time.Time
	Term
}

// RangeAlone reports whether the ban was made for a range, and not for an account.
func (b Ban) RangeAlone() bool { return b.AccountName == "" }

// Term is how long a ban or a mute holds.
type Term struct {
	// EndsAt is zero for a permanent one.
	EndsAt time.Time
	// LiftedAt is zero unless someone ended it early.
	LiftedAt time.Time
	LiftedBy string
}

// Holds reports whether it has been neither lifted nor served.
func (t Term) Holds(now time.Time) bool {
	return t.LiftedAt.IsZero() && (t.EndsAt.IsZero() || t.EndsAt.After(now))
}

const banColumns = `bans.id, COALESCE(bans.account_id, ''), account_name,
	(SELECT COUNT(*) FROM banned_devices covered WHERE covered.ban_id = bans.id),
	address_range, reason, actor_name, bans.created_at, ends_at, lifted_at, lifted_by`

func scanBan(scan database.Scan, more ...any) (b Ban, err error) {
	var addresses string
	err = scan(append([]any{&b.ID, &b.AccountID, &b.AccountName, &b.Devices, &addresses, &b.Reason, &b.ActorName,
		database.Time(&b.CreatedAt), database.Time(&b.EndsAt), database.Time(&b.LiftedAt), &b.LiftedBy}, more...)...)
	b.Range, _ = netip.ParsePrefix(addresses) // It is empty for a ban without one.
	return b, err
}

// lasting words the length of a new ban or mute, for the audit log.
func lasting(end, now time.Time) string {
	if end.IsZero() {
		return "permanent"
	}
	return link.Span(end.Sub(now))
}

// audited returns whom the audit log names for a ban of this account, which is the zero value for a range alone.
func audited(account accounts.Account) accounts.Account {
	account.Name = cmp.Or(account.Name, "Address range")
	return account
}

func (s *Store) ban(ctx context.Context, id string) (Ban, error) {
	ban, err := scanBan(s.db.QueryRowContext(ctx, `SELECT `+banColumns+` FROM bans WHERE id = $1`, id).Scan)
	if errors.Is(err, sql.ErrNoRows) {
		return ban, ErrGone
	}
	return ban, err
}

// Lift ends a ban early.
func (s *Store) Lift(ctx context.Context, by Staff, id string) error {
	ban, err := s.ban(ctx, id)
	if err != nil {
		return err
	}
	if ban.RangeAlone() && !by.Authority.May(link.PlayersAddresses) {
		return ErrNeedsAddresses
	}
	return s.act(ctx, by, "ban.lift", audited(accounts.Account{ID: ban.AccountID, Name: ban.AccountName}), ban.ID, func(tx *sql.Tx) error {
		return undo(ctx, tx, `UPDATE bans SET lifted_at = $2, lifted_by = $3 WHERE id = $1 AND `+inForce, id, by.Now.UnixMilli(), by.Name)
	})
}

// LiftAll ends every ban of the account itself, and returns their ids.
func (s *Store) LiftAll(ctx context.Context, by Staff, account accounts.Account) (ids []string, err error) {
	if err := s.roles.CheckOutranks(ctx, by.Authority, account.ID); err != nil {
		return nil, err
	}
	err = database.Transact(ctx, s.db, func(tx *sql.Tx) (err error) {
		if ids, err = LiftOwn(ctx, tx, by.Actor, account.ID, account.Name, by.Now); err == nil && len(ids) == 0 {
			return ErrGone
		}
		return err
	})
	return ids, err
}

// LiftOwn is [Store.LiftAll] within a transaction, whatever the actor's rank.
func LiftOwn(ctx context.Context, tx *sql.Tx, actor audit.Actor, accountID, name string, now time.Time) ([]string, error) {
	lifted, err := database.All(ctx, tx, database.One[string],
		`UPDATE bans SET lifted_at = $2, lifted_by = $3 WHERE account_id = $1 AND `+inForce+` RETURNING id`, accountID, now.UnixMilli(), actor.Name)
	for _, ban := range lifted {
		err = errors.Join(err, audit.Record(ctx, tx, actor, audit.Act{Action: "ban.lift", TargetID: accountID, TargetName: name, Detail: ban}, now))
	}
	return lifted, err
}

// Bans returns those that hold, or those that no longer do, newest first. The search takes an id, a name, words of
// the reason, or addresses, for which it finds every ban whose range overlaps them. A whole id finds
// its ban in either list, since the audit log, where ids come from, does not say whether it still holds.
func (s *Store) Bans(ctx context.Context, search Search, holding bool, now time.Time) (Page[Ban], error) {
	first, last := bounds(search.addresses())
	text := strings.TrimSpace(search.Text)
	return readPage(ctx, s.db, search.Page, readBan, `SELECT `+banColumns+` FROM bans
		WHERE id = $6 OR ((words LIKE $1 ESCAPE '\' OR (range_first <= $4 AND range_last >= $3)) AND (`+inForce+`) = $5)
		ORDER BY created_at DESC, id`,
		database.Containing(database.Fold(text)), now.UnixMilli(), first, last, holding, strings.ToUpper(text))
}

func readBan(scan database.Scan) (Ban, error) { return scanBan(scan) }

func bansOf(ctx context.Context, q database.Querier, accountID string) ([]Ban, error) {
	return database.All(ctx, q, readBan, `SELECT `+banColumns+` FROM bans WHERE account_id = $1 ORDER BY created_at DESC, id`, accountID)
}
