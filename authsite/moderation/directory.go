package moderation

import (
	"context"
	"strings"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
)

// Summary is an account as a list shows it.
type Summary struct {
	accounts.Account
	// LastJoinedAt is zero for an account that has never played.
	LastJoinedAt           time.Time
	Visits                 int
	Played                 time.Duration
	Staff                  bool
	Banned, Muted, Allowed bool
}

// summaries reads the accounts with these ids, at the time $2.
const summaries = `SELECT ` + accounts.Columns + `, last_joined_at,
		COALESCE(dropped_visits, 0) + (SELECT COUNT(*) FROM visits WHERE account_id = accounts.id),
		CAST(COALESCE(dropped_ms, 0) + (SELECT COALESCE(SUM(` + visitEnd + ` - joined_at), 0) FROM visits WHERE account_id = accounts.id) AS BIGINT),
		EXISTS (SELECT 1 FROM account_roles WHERE account_id = accounts.id),
		EXISTS (SELECT 1 FROM bans WHERE account_id = accounts.id AND ` + inForce + `),
		EXISTS (SELECT 1 FROM player_entries WHERE account_id = accounts.id AND kind = 'mute' AND ` + inForce + `),
		EXISTS (SELECT 1 FROM allow_list WHERE account_id = accounts.id)
	FROM accounts LEFT JOIN players ON players.account_id = accounts.id WHERE accounts.id` + inSet

// Summaries returns those of the accounts that exist, by id.
func (s *Store) Summaries(ctx context.Context, ids []string, now time.Time) (map[string]Summary, error) {
	found := map[string]Summary{}
	_, err := database.All(ctx, s.db, func(scan database.Scan) (m Summary, err error) {
		var ms int64
		m.Account, err = accounts.Scan(scan, database.Time(&m.LastJoinedAt), &m.Visits, &ms, &m.Staff, &m.Banned, &m.Muted, &m.Allowed)
		m.Played = time.Duration(ms) * time.Millisecond
		found[m.ID] = m
		return m, err
	}, summaries, set(ids), now.UnixMilli())
	return found, err
}

// Accounts returns those that match by part of the name, by id, or by an address that they have played from.
// An exact name comes first, and then whoever played last.
func (s *Store) Accounts(ctx context.Context, search Search, now time.Time) (Page[Summary], error) {
	addresses, text := search.addresses(), strings.TrimSpace(search.Text)
	if addresses.IsValid() && addresses.Bits() > Household(addresses.Addr()).Bits() {
		addresses = Household(addresses.Addr()) // Visits are indexed no finer.
	}
	first, last := bounds(addresses)
	ids, err := readPage(ctx, s.db, search.Page, database.One[string], `
		SELECT id FROM accounts LEFT JOIN players ON players.account_id = accounts.id
		WHERE name_key LIKE $1 ESCAPE '\' OR id = $2 OR id IN (SELECT account_id FROM visits WHERE address_key BETWEEN $3 AND $4)
		ORDER BY name_key = $5 DESC, COALESCE(last_joined_at, 0) DESC, created_at DESC, id`,
		namePattern(text), strings.ToLower(text), first, last, accounts.NameKey(text))
	if err != nil {
		return Page[Summary]{}, err
	}
	found, err := s.Summaries(ctx, ids.Items, now)
	page := Page[Summary]{Number: ids.Number, More: ids.More}
	for _, id := range ids.Items {
		if summary, exists := found[id]; exists {
			page.Items = append(page.Items, summary)
		}
	}
	return page, err
}

// Matches is the test of [Store.Accounts] for a player in a roster.
func (s Search) Matches() func(account, name, address string) bool {
	text := strings.Join(strings.Fields(s.Text), " ")
	key, addresses := accounts.NameKey(text), s.addresses()
	return func(account, name, address string) bool {
		return text == "" || strings.EqualFold(account, text) || strings.Contains(accounts.NameKey(name), key) || addresses.Contains(parseAddress(address))
	}
}
