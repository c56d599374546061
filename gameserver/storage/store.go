// Package storage gives each resource asynchronous SQL in a namespace of its own:
// a file in SQLite, a schema and a login role in PostgreSQL. Both behave alike,
// and the database itself keeps a resource inside its namespace.
//
// It imports nothing of ours.
package storage

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"encoding/hex"
	"fmt"
	"regexp"
	"sync"
	"time"
)

// Backend names a kind of database, and the folder of a resource's migrations for it.
type Backend string

// The backends.
const (
	SQLite   Backend = "sqlite"
	Postgres Backend = "postgres"
)

// Options say where a server keeps its resources' data.
type Options struct {
	// Dir holds one SQLite file per resource. It is created when first needed.
	Dir string
	// PostgresURL, when set, selects PostgreSQL. Its role must be able to create roles and schemas.
	PostgresURL string
	// Server is this server's permanent id, which keeps apart servers that share a database.
	Server string
	// Secret gives the roles' passwords. Changing it loses nothing.
	Secret []byte
	// Timeout bounds a statement, and a whole transaction. Zero means DefaultTimeout.
	Timeout time.Duration
}

// WithKey returns the options with the Server and Secret that follow from a server's storage key.
func (o Options) WithKey(key ed25519.PrivateKey) Options {
	o.Server, o.Secret = hex.EncodeToString(key[ed25519.SeedSize:]), key.Seed()
	return o
}

// Store opens namespaces. Any goroutine may call it.
type Store struct {
	backend Backend
	timeout time.Duration
	connect func(ctx context.Context, resource string) (session, error)
	vet     func(ctx context.Context, resource string, scripts []script) error // nil on PostgreSQL

	commits sync.RWMutex // shared by each commit; see Hold

	mu   sync.Mutex
	open map[*Namespace]struct{} // nil once closed
}

var resourceName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,39}$`)

// Open checks the options and, for PostgreSQL, the connection and its rights.
// No error shows a password.
func Open(ctx context.Context, options Options) (*Store, error) {
	if options.Timeout < 0 {
		return nil, fmt.Errorf("the storage timeout is %s; it must be positive", options.Timeout)
	}
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	s := &Store{timeout: options.Timeout, open: map[*Namespace]struct{}{}}
	if options.PostgresURL != "" {
		cluster, err := openCluster(ctx, options)
		if err != nil {
			return nil, err
		}
		s.backend, s.connect = Postgres, cluster.connect
		return s, nil
	}
	folder, err := openFolder(options)
	if err != nil {
		return nil, err
	}
	s.backend, s.connect, s.vet = SQLite, folder.connect, folder.vet
	return s, nil
}

// Backend says which kind of database the store uses.
func (s *Store) Backend() Backend { return s.backend }

// Namespace opens a resource's namespace and applies all its pending migrations, or none.
// It blocks; ctx bounds this call alone.
func (s *Store) Namespace(ctx context.Context, resource string, migrations []Migration) (*Namespace, error) {
	if !resourceName.MatchString(resource) {
		return nil, fmt.Errorf("%q is not a resource name: use up to 40 of a-z, 0-9, _ and -, starting with a letter", resource)
	}
	scripts, err := parseMigrations(s.backend, migrations)
	if err != nil {
		return nil, err
	}
	if s.closed() {
		return nil, ErrClosed
	}
	ctx, cancel := withLimit(ctx, "migrating", migrationTimeout(s.timeout))
	defer cancel()
	if s.vet != nil {
		if err := s.vet(ctx, resource, scripts); err != nil {
			return nil, err
		}
	}
	first, err := s.connect(ctx, resource)
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, first, scripts); err != nil {
		first.close()
		return nil, err
	}
	n := startNamespace(s, &connection{
		backend: s.backend,
		timeout: s.timeout,
		commits: s.commits.RLocker(),
		session: first,
		connect: func(ctx context.Context) (session, error) { return s.connect(ctx, resource) },
	})
	if !s.remember(n) {
		n.Close()
		return nil, ErrClosed
	}
	return n, nil
}

// Hold calls work while no namespace commits, so that snapshots begun in it agree with each other.
// Statements run on meanwhile, and wait only at their commit. Keep it short.
func (s *Store) Hold(work func() error) error {
	s.commits.Lock()
	defer s.commits.Unlock()
	return work()
}

// Close closes the namespaces that are still open, side by side, and waits for them.
func (s *Store) Close() error {
	s.mu.Lock()
	open := s.open
	s.open = nil
	s.mu.Unlock()
	var closing sync.WaitGroup
	for n := range open {
		closing.Go(n.Close)
	}
	closing.Wait()
	return nil
}

func (s *Store) closed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.open == nil
}

func (s *Store) remember(n *Namespace) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil {
		return false
	}
	s.open[n] = struct{}{}
	return true
}

func (s *Store) forget(n *Namespace) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, n)
}
