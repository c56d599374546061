package moderation

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/settings"
)

// Listed is an account on the allow-list, or one that the list has turned away.
type Listed struct {
	accounts.Account
	// At is when it was added, or last refused.
	At time.Time
	// ActorName is who added it.
	ActorName string
}

// SetAllowListMode says whether only staff and the accounts on the list may play.
func (s *Store) SetAllowListMode(ctx context.Context, by Staff, on bool) error {
	action := "allow_list.off"
	if on {
		action = "allow_list.on"
	}
	return s.act(ctx, by, action, accounts.Account{}, "", func(tx *sql.Tx) error { return settings.AllowList.Set(ctx, tx, on) })
}

// Allow puts an account on the list, if it is not there.
func (s *Store) Allow(ctx context.Context, by Staff, target accounts.Account) error {
	return s.act(ctx, by, "allow_list.add", target, "", func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM allow_list_refusals WHERE account_id = $1`, target.ID); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO allow_list (account_id, actor_name, added_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
			target.ID, by.Name, by.Now.UnixMilli())
		return err
	})
}

// Disallow takes an account off the list.
func (s *Store) Disallow(ctx context.Context, by Staff, target accounts.Account) error {
	return s.act(ctx, by, "allow_list.remove", target, "", func(tx *sql.Tx) error {
		return undo(ctx, tx, `DELETE FROM allow_list WHERE account_id = $1`, target.ID)
	})
}

// AllowList returns the accounts on the list whose names hold the text, newest first.
func (s *Store) AllowList(ctx context.Context, search Search) (Page[Listed], error) {
	return readPage(ctx, s.db, search.Page, readListed, `SELECT `+accounts.Columns+`, added_at, actor_name
		FROM allow_list JOIN accounts ON accounts.id = account_id WHERE name_key LIKE $1 ESCAPE '\' ORDER BY added_at DESC, name_key`,
		namePattern(search.Text))
}

// Refused returns the last [MaxRefusals] accounts that the list has turned away, newest first.
func (s *Store) Refused(ctx context.Context) ([]Listed, error) {
	return database.All(ctx, s.db, readListed, `SELECT `+accounts.Columns+`, refused_at, ''
		FROM allow_list_refusals JOIN accounts ON accounts.id = account_id ORDER BY refused_at DESC, name_key`)
}

func readListed(scan database.Scan) (l Listed, err error) {
	l.Account, err = accounts.Scan(scan, database.Time(&l.At), &l.ActorName)
	return l, err
}

func namePattern(typed string) string {
	return database.Containing(accounts.NameKey(strings.Join(strings.Fields(typed), " ")))
}
