package moderation

import (
	"context"
	"slices"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
)

// MaxRelated is how many other accounts a [Record] names.
const MaxRelated = 20

// Record is all that staff can know of one account. Each list is newest first.
type Record struct {
	Summary
	Roles   []string
	Entries []Entry
	Bans    []Ban
	Stays   []Visit
	// Devices has the last sighting of each.
	Devices []Sighting
	Related []Relation
}

// Visit is one stay on one game server.
type Visit struct {
	ServerID string `json:"server_id"`
	Address  string `json:"address"`
	Device   string `json:"device"`
	// LeftAt of a visit that is still open is when it was last known to go on.
	JoinedAt time.Time `json:"joined_at"`
	LeftAt   time.Time `json:"left_at"`
	Open     bool      `json:"open,omitempty"`
}

// Relation is another account that has been seen on the same device, or at the same [Household].
type Relation struct {
	Summary
	SameDevice, SameAddress bool
}

// Record returns that of an account, or [accounts.ErrUnknown].
func (s *Store) Record(ctx context.Context, id string, now time.Time) (r Record, err error) {
	found, err := s.Summaries(ctx, []string{id}, now)
	if err != nil {
		return r, err
	}
	if r.Summary = found[id]; r.ID == "" {
		return r, accounts.ErrUnknown
	}
	r.Roles, err = database.All(ctx, s.db, database.One[string],
		`SELECT name FROM roles JOIN account_roles ON role_id = roles.id WHERE account_id = $1 ORDER BY name_key`, id)
	if err != nil {
		return r, err
	}
	if r.Entries, err = entriesOf(ctx, s.db, id); err != nil {
		return r, err
	}
	if r.Bans, err = bansOf(ctx, s.db, id); err != nil {
		return r, err
	}
	if r.Stays, err = visitsOf(ctx, s.db, id); err != nil {
		return r, err
	}
	if r.Devices, err = devicesOf(ctx, s.db, id); err != nil {
		return r, err
	}
	r.Related, err = s.related(ctx, id, now)
	return r, err
}

func visitsOf(ctx context.Context, q database.Querier, accountID string) ([]Visit, error) {
	return database.All(ctx, q, func(scan database.Scan) (v Visit, err error) {
		err = scan(&v.ServerID, &v.Address, &v.Device, database.Time(&v.JoinedAt), database.Time(&v.LeftAt), &v.Open)
		return v, err
	}, `SELECT server_id, address, device_key, joined_at, `+visitEnd+`, left_at IS NULL FROM visits WHERE account_id = $1 ORDER BY joined_at DESC`, accountID)
}

func devicesOf(ctx context.Context, q database.Querier, accountID string) ([]Sighting, error) {
	all, err := sightings(ctx, q, accountID)
	var devices []Sighting
	for _, seen := range all {
		switch i := slices.IndexFunc(devices, func(d Sighting) bool { return d.Device == seen.Device }); {
		case i >= 0:
			devices[i].Label = max(devices[i].Label, seen.Label)
		case seen.Device != "":
			devices = append(devices, seen)
		}
	}
	return devices, err
}

// related puts those on the same device first, which says far more than an address does.
func (s *Store) related(ctx context.Context, id string, now time.Time) ([]Relation, error) {
	related, err := database.All(ctx, s.db, func(scan database.Scan) (r Relation, err error) {
		err = scan(&r.ID, &r.SameDevice, &r.SameAddress)
		return r, err
	}, `WITH own AS (SELECT device_key FROM visits WHERE account_id = $1 AND device_key <> '' UNION SELECT device_key FROM devices WHERE account_id = $1)
		SELECT account_id, MAX(device) = 1, MAX(address) = 1 FROM (
			SELECT account_id, 1 AS device, 0 AS address, joined_at AS seen_at FROM visits WHERE device_key IN (SELECT device_key FROM own)
			UNION ALL SELECT account_id, 1, 0, last_seen_at FROM devices WHERE device_key IN (SELECT device_key FROM own)
			UNION ALL SELECT account_id, 0, 1, joined_at FROM visits WHERE address_key IN (SELECT address_key FROM visits WHERE account_id = $1)
		) AS seen WHERE account_id <> $1 GROUP BY account_id ORDER BY MAX(device) DESC, MAX(seen_at) DESC, account_id LIMIT $2`, id, MaxRelated)
	if err != nil {
		return nil, err
	}
	found, err := s.Summaries(ctx, each(related, func(r Relation) string { return r.ID }), now)
	for i, r := range related {
		related[i].Summary = found[r.ID]
	}
	return slices.DeleteFunc(related, func(r Relation) bool { return r.ID == "" }), err
}
