package moderation

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/link"
)

// The reasons why a ban is not made, beside those of [Store.CheckPunish] and [ErrRangeTooWide].
var (
	ErrNoAddress  = errors.New("the account has not been seen at any address")
	ErrOwnAddress = errors.New("the range holds the admin's own address")
	// ErrHitsStaff means that the devices or the range are also those of staff whom the admin does not outrank.
	ErrHitsStaff = errors.New("the ban would shut out staff")
	// ErrNeedsAddresses refuses to make or lift a ban of a range alone for staff who may not see addresses.
	ErrNeedsAddresses = errors.New("the admin may not see addresses")
)

// BanOrder asks for a ban of an account, or of a range alone.
type BanOrder struct {
	Account accounts.Account
	// Devices adds every device that the account is known to have used, and LastAddress the [Household] that it last played from.
	Devices, LastAddress bool
	Range                netip.Prefix
	Reason               string
	// EndsAt is zero for a permanent ban.
	EndsAt time.Time
}

// Ban makes a ban and returns its id.
func (s *Store) Ban(ctx context.Context, by Staff, o BanOrder) (id string, err error) {
	if o.Range.IsValid() && !by.Authority.May(link.PlayersAddresses) {
		return "", ErrNeedsAddresses
	}
	if err := s.CheckPunish(ctx, by, o.Account.ID); err != nil {
		return "", err
	}
	devices, addresses, err := s.reach(ctx, o)
	if err != nil {
		return "", err
	}
	if err := s.checkReach(ctx, by, devices, addresses); err != nil {
		return "", err
	}

	id = newBanID()
	// The audit log never holds the range: not all who read that may see addresses. The id leads to it.
	covers, rangeText := []string{lasting(o.EndsAt, by.Now)}, ""
	if len(devices) > 0 {
		covers = append(covers, "devices")
	}
	if addresses.IsValid() {
		covers, rangeText = append(covers, "addresses"), addresses.String()
	}
	detail := fmt.Sprintf("%s (%s): %s", id, strings.Join(covers, ", "), o.Reason)
	first, last := bounds(addresses)
	return id, s.act(ctx, by, "ban", audited(o.Account), detail, func(tx *sql.Tx) error {
		if o.Account.ID == "" {
			if err := checkUncovered(ctx, tx, o.Range, o.EndsAt, by.Now); err != nil {
				return err
			}
		}
		_, err := tx.ExecContext(ctx, `
			INSERT INTO bans (id, account_id, account_name, address_range, range_first, range_last, reason, actor_name, created_at, ends_at, words)
			VALUES ($1, NULLIF($2, ''), $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
			id, o.Account.ID, o.Account.Name, rangeText, first, last, o.Reason, by.Name, by.Now.UnixMilli(), database.Millis(o.EndsAt),
			database.Fold(strings.Join([]string{id, o.Account.ID, o.Account.Name, by.Name, o.Reason}, "\n")))
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO banned_devices (ban_id, device_key) SELECT $2, key FROM json_each($1)`, set(devices), id)
		return err
	})
}

// newBanID has no vowels, so it spells no word, and no O or I that a player could copy as a digit.
func newBanID() string {
	var id string
	for len(id) < 8 {
		id += strings.Join(strings.FieldsFunc(rand.Text(), func(r rune) bool { return strings.ContainsRune("AEIOU", r) }), "")
	}
	return id[:4] + "-" + id[4:8]
}

// reach returns what an order covers beside the account.
func (s *Store) reach(ctx context.Context, o BanOrder) (devices []string, addresses netip.Prefix, err error) {
	if !o.Devices && !o.LastAddress {
		return nil, o.Range, nil
	}
	seen, err := sightings(ctx, s.db, o.Account.ID)
	if err != nil {
		return nil, addresses, err
	}
	for _, sighting := range seen {
		if o.Devices && sighting.Device != "" {
			devices = append(devices, sighting.Device)
		}
		if o.LastAddress && !addresses.IsValid() {
			addresses = Household(parseAddress(sighting.Address))
		}
	}
	if o.LastAddress && !addresses.IsValid() {
		return nil, addresses, ErrNoAddress
	}
	return devices, addresses, nil
}

func (s *Store) checkReach(ctx context.Context, by Staff, devices []string, addresses netip.Prefix) error {
	switch {
	case !addresses.IsValid() && len(devices) == 0:
		return nil
	case addresses.IsValid() && tooWide(addresses):
		return ErrRangeTooWide
	case addresses.Contains(parseAddress(by.Address)):
		return ErrOwnAddress
	}
	staff, err := s.roles.Authorities(ctx)
	if err != nil {
		return err
	}
	var protected []string
	for id, authority := range staff {
		if !authority.Owner && !by.Authority.Outranks(authority) { // No such ban holds for an owner.
			protected = append(protected, id)
		}
	}
	seen, err := sightings(ctx, s.db, protected...)
	if slices.ContainsFunc(seen, func(at Sighting) bool {
		return slices.Contains(devices, at.Device) || addresses.Contains(parseAddress(at.Address))
	}) {
		return ErrHitsStaff
	}
	return err
}

// Sighting is the last time that an account used one device at one address.
type Sighting struct {
	Device, Address string
	ServerID        string
	// Label describes the device, if the account still has a record of it.
	Label string
	At    time.Time
}

// sightings come from both visits and logins, newest first.
func sightings(ctx context.Context, q database.Querier, accountIDs ...string) ([]Sighting, error) {
	return database.All(ctx, q, func(scan database.Scan) (s Sighting, err error) {
		err = scan(&s.Device, &s.Address, &s.ServerID, &s.Label, database.Time(&s.At))
		return s, err
	}, `SELECT device_key, address, server_id, MAX(label), MAX(seen_at) FROM (
			SELECT device_key, address, server_id, '' AS label, joined_at AS seen_at FROM visits WHERE account_id`+inSet+`
			UNION ALL SELECT device_key, last_address, server_id, label, last_seen_at FROM devices WHERE account_id`+inSet+`
		) AS seen GROUP BY device_key, address, server_id ORDER BY 5 DESC, 1, 2`, set(accountIDs))
}
