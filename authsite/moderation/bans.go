package moderation

import (
	"net/netip"
	"time"

	"dlmp/authsite/database"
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
