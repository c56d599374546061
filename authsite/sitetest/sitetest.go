// Package sitetest starts a real site for a test, with clients that act as browsers and game servers do.
// Only tests import it. Their TestMain is [dbtest.Main].
package sitetest

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"dlmp/authsite"
	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/database/dbtest"
)

const (
	// Password is that of every account made here.
	Password = "correct horse"
	// Markup is text that no page may hold unescaped.
	Markup = "<script>alert(1)</script>"
)

// Must panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Site is a real site on a loopback HTTPS port.
type Site struct {
	*authsite.Site
	T       *testing.T
	Server  *httptest.Server
	Options authsite.Options
	Log     LogBuffer

	db func() *database.DB
}

// LogBuffer keeps a site's log.
type LogBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *LogBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *LogBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// New starts a site with an empty database, until the test ends.
func New(t *testing.T, changes ...func(*authsite.Options)) *Site {
	s := &Site{T: t, Server: httptest.NewUnstartedServer(nil)}
	s.Options = authsite.Options{
		PublicURL:         &url.URL{Scheme: "https", Host: s.Server.Listener.Addr().String()},
		Name:              "Harbour Town",
		PasswordMemoryKiB: 64,
		Log:               slog.New(slog.NewTextHandler(&s.Log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	}
	for _, change := range changes {
		change(&s.Options)
	}
	if s.Options.Database == (database.Source{}) {
		s.Options.Database = dbtest.Source(t)
	}
	s.db = sync.OnceValue(func() *database.DB { return dbtest.Open(t, s.Options.Database) })
	s.Site = Must(authsite.Open(t.Context(), s.Options))
	s.Server.Config.Handler, s.Server.Config.ErrorLog = s.Site, slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	s.Server.StartTLS()
	t.Cleanup(func() {
		_ = s.Close()
		s.Server.Close()
	})
	return s
}

// Twin starts another process of the same site, on a port of its own.
func (s *Site) Twin() *Site {
	return New(s.T, func(o *authsite.Options) { *o = s.Options })
}

// DB is the site's database, opened beside the site.
func (s *Site) DB() *database.DB { return s.db() }

// SetupToken returns a new secret that creates the owner.
func (s *Site) SetupToken() string {
	return Must(url.Parse(Must(s.OwnerLink(s.T.Context())))).Query().Get("token")
}

// Owner creates the owner, named Owner, and returns a client logged in to it.
func (s *Site) Owner() Client {
	c := s.Client()
	c.Post("/setup", Account("Owner", "token", s.SetupToken())).Expect(http.StatusSeeOther)
	return c
}

// Member registers an account and returns a client logged in to it.
func (s *Site) Member(name string) Client {
	c := s.Client()
	c.Post("/register", Account(name)).Expect(http.StatusSeeOther)
	return c
}

// Staff is [Site.Member] for an account with a role of its own, which holds these permissions.
func (s *Site) Staff(name string, permissions ...string) Client {
	c, id, ctx := s.Member(name), s.AccountID(name), s.T.Context()
	Must(s.DB().ExecContext(ctx, `INSERT INTO roles (id, name, name_key, permissions) VALUES ($1, $2, $1, $3)`,
		id, "Role of "+name, strings.Join(permissions, " ")))
	Must(s.DB().ExecContext(ctx, `INSERT INTO account_roles (account_id, role_id) VALUES ($1, $1)`, id))
	return c
}

// AccountID returns the id of the account with this name.
func (s *Site) AccountID(name string) string {
	return Must(accounts.NewStore(s.DB()).ByName(s.T.Context(), name)).ID
}

// Audited returns the audit log, oldest first, each entry as actor|action|target|detail|outcome.
func (s *Site) Audited() []string {
	return Must(database.All(s.T.Context(), s.DB(), database.One[string],
		`SELECT actor_name || '|' || action || '|' || target_name || '|' || detail || '|' || outcome FROM audit_log ORDER BY id`))
}
