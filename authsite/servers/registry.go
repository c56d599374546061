// Package servers is the site's end of the link: which game servers are enrolled, which are
// connected, who plays on them, and the way to send them a command.
// Of ours it imports link, token, keyring, audit, database and onetime.
package servers

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"dlmp/authsite/audit"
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

// Title returns the server's name, or words to show for one that has none.
func (s Server) Title() string { return cmp.Or(s.Name, "Unnamed server") }

// Registry stores the enrolled game servers. It is safe for concurrent use.
type Registry struct {
	db *database.DB
}

// NewRegistry returns the registry in db.
func NewRegistry(db *database.DB) *Registry {
	return &Registry{db: db}
}

// IssueEnrolment returns a token with which one game server can enrol.
func (r *Registry) IssueEnrolment(ctx context.Context, now time.Time) (string, error) {
	return enrolment.Issue(ctx, r.db, now)
}

// InviteServer is [Registry.IssueEnrolment] for an admin, which the audit log records.
func (r *Registry) InviteServer(ctx context.Context, actor audit.Actor, now time.Time) (secret string, err error) {
	err = database.Transact(ctx, r.db, func(tx *sql.Tx) error {
		if secret, err = enrolment.Issue(ctx, tx, now); err != nil {
			return err
		}
		return audit.Record(ctx, tx, actor, audit.Act{Action: "server.invite"}, now)
	})
	return secret, err
}

// Remove ends a server's enrolment. Its link ends at the next signal of [database.Standings], and it needs a new token to return.
func (r *Registry) Remove(ctx context.Context, actor audit.Actor, server Server, now time.Time) error {
	return database.Transact(ctx, r.db, func(tx *sql.Tx) error {
		removed, err := database.Change(ctx, tx, `DELETE FROM servers WHERE id = $1`, server.ID)
		if err != nil {
			return err
		}
		if !removed {
			return ErrUnknown
		}
		return audit.Record(ctx, tx, actor, audit.Act{Action: "server.remove", ServerID: server.ID, TargetName: server.Name}, now)
	})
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
	return database.All(ctx, r.db, scanServer, `SELECT id, name, origins FROM servers ORDER BY enrolled_at, id`)
}

func scanServer(scan database.Scan) (Server, error) {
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
		if _, err := enrolment.Redeem(ctx, tx, secret, now); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx,
			`INSERT INTO servers (id, name, origins, enrolled_at) VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO NOTHING`,
			h.Server, h.Name, strings.Join(h.Origins, " "), now.UnixMilli())
		return err
	})
}
