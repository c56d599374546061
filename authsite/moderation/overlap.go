package moderation

import (
	"context"
	"net/netip"
	"time"

	"dlmp/authsite/database"
)

const longestFirst = ` ORDER BY (ends_at IS NULL) DESC, ends_at DESC, id`

// CoveredError refuses a ban of a range that would add nothing to another.
type CoveredError struct{ By Ban }

func (e *CoveredError) Error() string { return "ban " + e.By.ID + " already covers the range" }

// checkUncovered returns a [*CoveredError] if one ban holds for all of a range until about end.
// The same order given twice ends a little later the second time, so a tenth of its length, up to an hour, does not count.
func checkUncovered(ctx context.Context, q database.Querier, r netip.Prefix, end, now time.Time) error {
	first, last := bounds(r)
	bans, err := database.All(ctx, q, readBan,
		`SELECT `+banColumns+` FROM bans WHERE range_first <= $1 AND range_last >= $3 AND `+inForce+longestFirst, first, now.UnixMilli(), last)
	for _, b := range bans {
		asLong := b.EndsAt.IsZero() || (!end.IsZero() && end.Sub(b.EndsAt) <= min(end.Sub(now)/10, time.Hour))
		if asLong && b.Range.Overlaps(r) { // By its keys alone, an IPv6 range can seem to hold IPv4.
			return &CoveredError{By: b}
		}
	}
	return err
}

// Overlapping returns the ids of the other bans that hold for any of what one ban names, or for the device or the address
// that its account last used. The longest comes first.
func (s *Store) Overlapping(ctx context.Context, id string, now time.Time) ([]string, error) {
	ban, err := s.ban(ctx, id)
	if err != nil {
		return nil, err
	}
	seen, err := sightings(ctx, s.db, ban.AccountID)
	if err != nil {
		return nil, err
	}
	var latest Sighting
	if len(seen) > 0 {
		latest = seen[0]
	}
	first, last := bounds(ban.Range)
	return database.All(ctx, s.db, database.One[string], `SELECT id FROM bans WHERE id <> $1 AND `+inForce+` AND (account_id = $3
		OR (range_first <= $5 AND range_last >= $4) OR (range_first <= $6 AND range_last >= $6)
		OR id IN (SELECT ban_id FROM banned_devices WHERE device_key = $7 OR device_key IN (SELECT device_key FROM banned_devices WHERE ban_id = $1))
		)`+longestFirst, id, now.UnixMilli(), ban.AccountID, first, last, AddressKey(parseAddress(latest.Address)), latest.Device)
}
