// Package servers is the site's end of the link: which game servers are enrolled, which are
// connected, who plays on them, and the way to send them a command.
// Of ours it imports link, token, database and onetime.
package servers

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/link"
	"dlmp/authsite/onetime"
)

// ErrUnknown means that no game server with that id has enrolled.
var ErrUnknown = errors.New("unknown game server")

var enrolment = onetime.Kind{Purpose: "enrolment", Lifetime: 24 * time.Hour}

// Server is an enrolled game server, as it last registered itself.
type Server struct {
	ID      string
	Name    string
	Origins []string
}

// Registry stores the enrolled game servers. It is safe for concurrent use.
type Registry struct {
	db *sql.DB
}

// NewRegistry returns the registry in db.
func NewRegistry(db *sql.DB) *Registry {
	return &Registry{db: db}
}

// IssueEnrolment returns a token with which one game server can enrol.
func (r *Registry) IssueEnrolment(ctx context.Context, now time.Time) (string, error) {
	return enrolment.Issue(ctx, r.db, now)
}

// Find returns the server with this id, whether or not it is connected.
func (r *Registry) Find(ctx context.Context, id string) (Server, error) {
	server, err := scanServer(r.db.QueryRowContext(ctx, `SELECT id, name, origins FROM servers WHERE id = $1`, id).Scan)
	if errors.Is(err, sql.ErrNoRows) {
		return Server{}, ErrUnknown
	}
	return server, err
}

func (r *Registry) all(ctx context.Context) ([]Server, error) {
	rows, err := r.db.QueryContext(ctx, `SELECT id, name, origins FROM servers ORDER BY enrolled_at, id`)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var all []Server
	for rows.Next() {
		server, err := scanServer(rows.Scan)
		if err != nil {
			return nil, err
		}
		all = append(all, server)
	}
	return all, rows.Err()
}

func scanServer(scan func(...any) error) (Server, error) {
	var (
		s       Server
		origins string
	)
	err := scan(&s.ID, &s.Name, &origins)
	s.Origins = strings.Fields(origins)
	return s, err
}

// update stores what an enrolled server registers, and reports whether it is enrolled.
func (r *Registry) update(ctx context.Context, h *link.Hello) (enrolled bool, err error) {
	return database.Change(ctx, r.db, `UPDATE servers SET name = $1, origins = $2 WHERE id = $3`,
		h.Name, strings.Join(h.Origins, " "), h.Server)
}

func (r *Registry) enrol(ctx context.Context, h *link.Hello, secret string, now time.Time) error {
	return database.Transact(ctx, r.db, func(tx *sql.Tx) error {
		if err := enrolment.Redeem(ctx, tx, secret, now); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx,
			`INSERT INTO servers (id, name, origins, enrolled_at) VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO NOTHING`,
			h.Server, h.Name, strings.Join(h.Origins, " "), now.UnixMilli())
		return err
	})
}
