// Package moderation decides who may play, and keeps the record of each player: visits, notes, warnings, mutes and bans.
// [Admit] is the gate that every login passes, and [Store.Attendant] holds the players who are online to the same rules.
//
// It knows no HTTP. Of ours it imports accounts, roles, settings, audit, servers, link, token and database.
package moderation

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/audit"
	"dlmp/authsite/database"
	"dlmp/authsite/roles"
)

// The refusals of a [Store], beside [roles.ErrOutranked] and those about bans.
var (
	ErrSelf = errors.New("nobody punishes themselves")
	// ErrGone means that there is nothing left to undo: someone else was first, or time was.
	ErrGone = errors.New("it no longer holds")
)

const (
	// MaxReasonLength is the most characters of what a player is shown, which must fit one line of the wire.
	MaxReasonLength = 200
	// MaxTerm is the longest ban or mute that is not permanent.
	MaxTerm = 3650 * 24 * time.Hour
)

// Store reads and writes players' records. It is safe for concurrent use.
//
// An act and its entry in the audit log are one transaction. Signal [database.Standings] after it, or it takes
// up to [SweepInterval] to reach a player who is online.
type Store struct {
	db    *database.DB
	roles *roles.Store
}

// NewStore returns the store of the records in db.
func NewStore(db *database.DB) *Store { return &Store{db: db, roles: roles.NewStore(db)} }

// Staff is who acts, and when. The caller has checked the permission for the act; the store checks the rank.
type Staff struct {
	audit.Actor
	Authority roles.Authority
	Now       time.Time
}

// CheckPunish says why staff may not warn, mute, kick or ban an account.
func (s *Store) CheckPunish(ctx context.Context, by Staff, accountID string) error {
	if accountID == by.ID {
		return ErrSelf
	}
	return s.roles.CheckOutranks(ctx, by.Authority, accountID)
}

// act does something to an account that staff outrank, and records it.
func (s *Store) act(ctx context.Context, by Staff, action string, target accounts.Account, detail string, do func(*sql.Tx) error) error {
	if err := s.roles.CheckOutranks(ctx, by.Authority, target.ID); err != nil {
		return err
	}
	return database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		if err := do(tx); err != nil {
			return err
		}
		return audit.Record(ctx, tx, by.Actor, audit.Act{Action: action, TargetID: target.ID, TargetName: target.Name, Detail: detail}, by.Now)
	})
}

// undo runs a statement that must touch a row.
func undo(ctx context.Context, q database.Querier, query string, args ...any) error {
	changed, err := database.Change(ctx, q, query, args...)
	if err == nil && !changed {
		return ErrGone
	}
	return err
}

// PageSize is the length of a page of any list.
const PageSize = 50

// Page is part of a list.
type Page[T any] struct {
	Items []T
	// Number counts from 1.
	Number int
	More   bool
}

// readPage adds a limit to an ordered query.
func readPage[T any](ctx context.Context, q database.Querier, number int, read func(database.Scan) (T, error), query string, args ...any) (Page[T], error) {
	items, err := database.All(ctx, q, read, fmt.Sprintf("%s LIMIT %d OFFSET %d", query, PageSize+1, (number-1)*PageSize), args...)
	return Page[T]{Items: items[:min(len(items), PageSize)], Number: number, More: len(items) > PageSize}, err
}

// Search is what was typed to narrow a list.
type Search struct {
	Text string
	// Addresses lets the text be an address or a range. Leave it off for those who may not see addresses.
	Addresses bool
	// Page counts from 1.
	Page int
}

// addresses returns the range that was typed, or the zero value.
func (s Search) addresses() netip.Prefix {
	if !s.Addresses {
		return netip.Prefix{}
	}
	r, _ := ParseRange(s.Text)
	return r
}

// inSet follows a column, and tests it against the argument $1, which [set] makes. Both backends have json_each,
// and for an object both name its first column key, so one text takes a set of any size.
const inSet = ` IN (SELECT key FROM json_each($1))`

func set(members []string) string {
	object := make(map[string]int, len(members))
	for _, m := range members {
		object[m] = 0
	}
	data, _ := json.Marshal(object) // Strings and integers always encode.
	return string(data)
}

// inForce selects the bans or mutes that hold at the time $2.
const inForce = `lifted_at IS NULL AND (ends_at IS NULL OR ends_at > $2)`

func each[T, U any](list []T, f func(T) U) []U {
	mapped := make([]U, len(list))
	for i, item := range list {
		mapped[i] = f(item)
	}
	return mapped
}
