package accounts

import (
	"context"
	"crypto/ed25519"
	"database/sql"
	"encoding/base64"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/onetime"
)

// maxKnownPlaces is how many places of each kind an account keeps. One more displaces the longest unused.
const maxKnownPlaces = 20

// Source is where a request comes from. Any part may be missing.
type Source struct {
	Address   netip.Addr
	UserAgent string
	// Browser is the secret in a long-lived cookie, by which the site knows a browser again.
	Browser string
	// ServerID and Device are those of a game login. The caller has checked the device's signature.
	ServerID string
	Device   ed25519.PublicKey
}

func (from Source) deviceKey() string { return base64.RawURLEncoding.EncodeToString(from.Device) }

func (from Source) address() string {
	if !from.Address.IsValid() {
		return ""
	}
	return from.Address.Unmap().WithZone("").String()
}

// Label names the browser and the system, such as "Firefox on Linux". It never repeats the client's own words.
func (from Source) Label() string {
	first := func(pairs ...string) string {
		for i := 0; i < len(pairs); i += 2 {
			if strings.Contains(from.UserAgent, pairs[i]) {
				return pairs[i+1]
			}
		}
		return ""
	}
	// Each browser also names those that it descends from, so the order matters.
	browser := first("Edg", "Edge", "OPR/", "Opera", "SamsungBrowser/", "Samsung Internet", "Firefox/", "Firefox", "FxiOS/", "Firefox",
		"Chrome/", "Chrome", "CriOS/", "Chrome", "Safari/", "Safari", "Mozilla/", "Browser")
	system := first("iPhone", "iPhone", "iPad", "iPad", "Android", "Android", "Windows", "Windows", "CrOS", "ChromeOS",
		"Macintosh", "macOS", "Linux", "Linux")
	if browser == "" {
		browser = "Game client"
	}
	if system == "" {
		return browser
	}
	return browser + " on " + system
}

// Place is a browser, a device or an address from which an account has logged in.
type Place struct {
	Kind, Name string
	LastSeenAt time.Time
}

func (from Source) browserPlace() string {
	if from.Browser == "" {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(onetime.Hash(from.Browser))
}

func addressPlace(address netip.Addr) string {
	switch address = address.Unmap(); {
	case address.Is6():
		return netip.PrefixFrom(address, 64).Masked().String()
	case address.IsValid():
		return address.String()
	}
	return ""
}

// places puts first what a stranger is least likely to share.
func (from Source) places() []Place {
	all := []Place{{Kind: "browser", Name: from.browserPlace()}, {Kind: "device", Name: from.deviceKey()}, {Kind: "address", Name: addressPlace(from.Address)}}
	return slices.DeleteFunc(all, func(p Place) bool { return p.Name == "" })
}

// forgetOtherPlaces keeps only the browser and the last address of the named session, if there is one.
func forgetOtherPlaces(ctx context.Context, tx *sql.Tx, accountID, sessionID string) error {
	var browser, lastAddress string
	err := tx.QueryRowContext(ctx, `SELECT browser, address FROM sessions WHERE id = $1`, sessionID).Scan(&browser, &lastAddress)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	address, _ := netip.ParseAddr(lastAddress) // Without one, no address is kept.
	_, err = tx.ExecContext(ctx, `
		DELETE FROM known_places WHERE account_id = $1 AND NOT (kind = 'browser' AND place = $2) AND NOT (kind = 'address' AND place = $3)`,
		accountID, browser, addressPlace(address))
	return err
}

// ErrRevokedMeanwhile means that between the proof of an account and the start of its session, its
// password or authority was changed, or a device revoked. Without it, a login under way would outlive that.
var ErrRevokedMeanwhile = errors.New("the account's credentials changed during the login")

// arrive is the end of every login, and the only way for a place to become known.
func arrive(ctx context.Context, tx *sql.Tx, proved Account, from Source, now time.Time) error {
	if err := requireUnrevoked(ctx, tx, proved); err != nil {
		return err
	}
	for _, p := range from.places() {
		_, err := tx.ExecContext(ctx, `
			INSERT INTO known_places (account_id, kind, place, last_seen_at) VALUES ($1, $2, $3, $4)
			ON CONFLICT (account_id, kind, place) DO UPDATE SET last_seen_at = excluded.last_seen_at`,
			proved.ID, p.Kind, p.Name, now.UnixMilli())
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `
			DELETE FROM known_places WHERE account_id = $1 AND kind = $2 AND place NOT IN
				(SELECT place FROM known_places WHERE account_id = $1 AND kind = $2 ORDER BY last_seen_at DESC LIMIT $3)`,
			proved.ID, p.Kind, maxKnownPlaces)
		if err != nil {
			return err
		}
	}
	return nil
}

func requireUnrevoked(ctx context.Context, q database.Querier, proved Account) error {
	current, err := Find(ctx, q, proved.ID)
	if err == nil && current.revocations != proved.revocations {
		return ErrRevokedMeanwhile
	}
	return err
}

// KnownPlaces returns the places that have an allowance of guesses of their own, latest first.
func (s *Store) KnownPlaces(ctx context.Context, accountID string) ([]Place, error) {
	return knownPlaces(ctx, s.db, accountID)
}

func knownPlaces(ctx context.Context, q database.Querier, accountID string) ([]Place, error) {
	return database.All(ctx, q, func(scan database.Scan) (p Place, err error) {
		err = scan(&p.Kind, &p.Name, database.Time(&p.LastSeenAt))
		return p, err
	}, `SELECT kind, place, last_seen_at FROM known_places WHERE account_id = $1 ORDER BY last_seen_at DESC, kind`, accountID)
}
