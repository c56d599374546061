// Package keyring holds the keys with which a site signs tokens. They are in the database, so all its processes share them.
//
// A new key is published for [Lead] before it signs, and the one before stays published until its last token has
// expired. So every verifier always knows the key of every live token. Of ours it imports token, audit and database.
package keyring

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"dlmp/authsite/audit"
	"dlmp/authsite/database"
	"dlmp/authsite/token"
)

const (
	// Lead is longer than a process takes to [Ring.Refresh] and a cache keeps the key set, together.
	Lead = 2 * time.Minute
	// MaxAge is how long a key signs before the site replaces it unasked.
	MaxAge = 90 * 24 * time.Hour
	// RefreshInterval is how often to call [Ring.Refresh], besides at each signal of [Changed].
	RefreshInterval = 10 * time.Second
	// linger leaves room for clocks that differ between site processes.
	linger = 5 * token.Lifetime
)

// Changed is the topic that is signalled when a key is added or destroyed.
const Changed database.Topic = "keys"

// ErrRotating means that a new key is already waiting to sign.
var ErrRotating = errors.New("a new signing key is already waiting for its turn")

// Key is what may be shown of a signing key.
type Key struct {
	ID        string
	SignsFrom time.Time

	private ed25519.PrivateKey
	public  token.KeySet // of this key alone
}

// Ring is one process's copy of the keys. It is safe for concurrent use.
type Ring struct {
	db     *database.DB
	issuer string

	mu   sync.Mutex
	keys []Key // never empty; oldest first; replaced, never changed
}

// Open returns the ring in db, with a first key if it had none.
func Open(ctx context.Context, db *database.DB, issuer string, now time.Time) (*Ring, error) {
	r := &Ring{db: db, issuer: issuer}
	return r, r.Refresh(ctx, now)
}

// Refresh reads the keys again, replaces one that is too old, and destroys those that no token needs.
func (r *Ring) Refresh(ctx context.Context, now time.Time) error {
	keys, err := read(ctx, r.db)
	if err == nil && (isDue(keys, now) || isSpent(keys, now)) {
		err = database.Transact(ctx, r.db, func(tx *sql.Tx) (err error) {
			keys, err = tend(ctx, tx, now)
			return err
		})
		r.db.Signal(ctx, Changed)
	}
	if err != nil {
		return fmt.Errorf("read the signing keys: %w", err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.keys = keys
	return nil
}

func isDue(keys []Key, now time.Time) bool {
	return len(keys) == 0 || now.Sub(keys[len(keys)-1].SignsFrom) > MaxAge
}

// isSpent reports whether the oldest key can go.
func isSpent(keys []Key, now time.Time) bool {
	return len(keys) > 1 && now.Sub(keys[1].SignsFrom) > linger
}

func tend(ctx context.Context, tx *sql.Tx, now time.Time) ([]Key, error) {
	keys, err := read(ctx, tx)
	for ; err == nil && isSpent(keys, now); keys = keys[1:] {
		_, err = tx.ExecContext(ctx, `DELETE FROM signing_keys WHERE seed = $1`, keys[0].private.Seed())
	}
	if err == nil && isDue(keys, now) {
		_, err = add(ctx, tx, now)
	}
	if err != nil {
		return nil, err
	}
	return read(ctx, tx)
}

// Rotate adds a key for an admin, which the audit log records, and returns when it will start to sign.
func Rotate(ctx context.Context, db *database.DB, actor audit.Actor, now time.Time) (from time.Time, err error) {
	defer db.Signal(ctx, Changed)
	err = database.Transact(ctx, db, func(tx *sql.Tx) error {
		if from, err = add(ctx, tx, now); err != nil {
			return err
		}
		return audit.Record(ctx, tx, actor, audit.Act{Action: "keys.rotate"}, now)
	})
	return from, err
}

func add(ctx context.Context, tx *sql.Tx, now time.Time) (time.Time, error) {
	keys, err := read(ctx, tx)
	if err != nil {
		return time.Time{}, err
	}
	from := now
	if len(keys) > 0 {
		if keys[len(keys)-1].SignsFrom.After(now) {
			return time.Time{}, ErrRotating
		}
		from = now.Add(Lead)
	}
	seed := make([]byte, ed25519.SeedSize)
	_, _ = rand.Read(seed) // It never fails.
	_, err = tx.ExecContext(ctx, `INSERT INTO signing_keys (seed, signs_from) VALUES ($1, $2)`, seed, from.UnixMilli())
	return from, err
}

func read(ctx context.Context, q database.Querier) ([]Key, error) {
	return database.All(ctx, q, func(scan database.Scan) (k Key, err error) {
		var seed []byte
		if err := scan(&seed, database.Time(&k.SignsFrom)); err != nil {
			return k, err
		}
		if len(seed) != ed25519.SeedSize {
			return k, errors.New("a stored key is damaged")
		}
		k.private = ed25519.NewKeyFromSeed(seed)
		k.public = token.NewSigner("", k.private).Keys()
		k.ID = slices.Collect(maps.Keys(k.public))[0]
		return k, nil
	}, `SELECT seed, signs_from FROM signing_keys ORDER BY signs_from`)
}

// Keys lists the keys, oldest first. The caller must not change the list.
func (r *Ring) Keys() []Key {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.keys
}

// Signer returns the signer for a token made now.
func (r *Ring) Signer(now time.Time) *token.Signer {
	keys := r.Keys()
	for len(keys) > 1 && !keys[1].SignsFrom.After(now) {
		keys = keys[1:]
	}
	return token.NewSigner(r.issuer, keys[0].private)
}

// Published returns the keys that verifiers must know.
func (r *Ring) Published() token.KeySet {
	set := token.KeySet{}
	for _, key := range r.Keys() {
		maps.Copy(set, key.public)
	}
	return set
}
