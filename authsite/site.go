// Package authsite is the control plane: the web site on which people register and log in, which
// vouches for them to game servers, and from which an owner runs those servers.
//
// This package is the HTTP side, an Echo app; the rules are in the packages beneath it. It imports
// those, views and web, and nothing from gameserver.
package authsite

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
	"dlmp/authsite/admin"
	"dlmp/authsite/database"
	"dlmp/authsite/link"
	"dlmp/authsite/servers"
	"dlmp/authsite/throttle"
	"dlmp/authsite/token"
)

const (
	defaultLimit = 10
	// failedLinksPerMinute bounds the handshakes that one address has failed or left unfinished.
	failedLinksPerMinute = 30
)

// Options configures a [Site].
type Options struct {
	// Database is the path of the SQLite file. Its directory must exist.
	Database string
	// PublicURL is the origin at which browsers reach the site. It is the issuer of tokens.
	PublicURL *url.URL
	// Name heads every page. Empty means "Downlink".
	Name       string
	SigningKey ed25519.PrivateKey
	// HSTS tells browsers to insist on HTTPS. Leave it off with a generated certificate.
	HSTS bool
	// Log may be nil.
	Log    *slog.Logger
	Limits Limits
	// Exempt lifts the per-address limits for an address. It is asked on each request, and may be nil.
	Exempt func(netip.Addr) bool
}

// Limits apply to each address; an IPv6 /64 counts as one. Zero means 10.
type Limits struct {
	RegistrationsPerHour  int
	FailedLoginsPerMinute int
}

// Site is an [http.Handler]. It takes a request's RemoteAddr for the client's address and reads no
// forwarding header.
type Site struct {
	name   string
	origin string
	hsts   bool
	log    *slog.Logger
	router *echo.Echo

	db       *sql.DB
	signer   *token.Signer
	accounts *accounts.Store
	registry *servers.Registry
	hub      *servers.Hub
	desk     *admin.Desk

	registrations, failedLogins, failedLinks *throttle.Limiter

	streams chan struct{} // one value for each open event stream

	lifetime context.Context // ends at Close, and with it every request's context
	end      context.CancelFunc
	closing  sync.Mutex // orders links.Add before the end of lifetime
	links    sync.WaitGroup
}

// Open opens the database, migrates it, and returns the site. The context bounds only that.
func Open(ctx context.Context, o Options) (*Site, error) {
	origin, err := o.check()
	if err != nil {
		return nil, fmt.Errorf("site: %w", err)
	}
	db, err := database.Open(ctx, o.Database)
	if err != nil {
		return nil, err
	}
	s := &Site{
		name:          cmp.Or(o.Name, "Downlink"),
		origin:        origin,
		hsts:          o.HSTS,
		log:           cmp.Or(o.Log, slog.New(slog.DiscardHandler)),
		db:            db,
		signer:        token.NewSigner(origin, o.SigningKey),
		accounts:      accounts.NewStore(db),
		registry:      servers.NewRegistry(db),
		registrations: throttle.New(cmp.Or(o.Limits.RegistrationsPerHour, defaultLimit), time.Hour, o.Exempt),
		failedLogins:  throttle.New(cmp.Or(o.Limits.FailedLoginsPerMinute, defaultLimit), time.Minute, o.Exempt),
		failedLinks:   throttle.New(failedLinksPerMinute, time.Minute, o.Exempt),
		streams:       make(chan struct{}, maxStreams),
	}
	s.hub = servers.NewHub(s.registry, servers.Identity{Issuer: origin, LoginURL: origin + gameLoginPath, Signer: s.signer}, s.log)
	s.desk = admin.NewDesk(db, s.hub)
	s.lifetime, s.end = context.WithCancel(context.Background())
	s.router = s.routes()
	return s, nil
}

func (o Options) check() (origin string, err error) {
	switch {
	case o.Database == "":
		return "", errors.New("no database file is named")
	case o.PublicURL == nil:
		return "", errors.New("no public URL is given")
	case len(o.SigningKey) != ed25519.PrivateKeySize:
		return "", errors.New("the signing key is not an Ed25519 private key")
	case o.Limits.RegistrationsPerHour < 0 || o.Limits.FailedLoginsPerMinute < 0:
		return "", errors.New("a limit is negative")
	}
	origin, err = link.Origin(o.PublicURL.String())
	if err != nil {
		return "", fmt.Errorf("public URL: %w", err)
	}
	return origin, nil
}

// ServeHTTP answers one request.
func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(s.lifetime, cancel)()
	s.router.ServeHTTP(w, r.WithContext(ctx))
}

// Close ends the links and event streams and closes the database. Later requests get 503.
// [http.Server.Shutdown] waits for event streams, so call Close first or beside it. It may be called again.
func (s *Site) Close() error {
	s.closing.Lock()
	s.end()
	s.closing.Unlock()
	s.links.Wait()
	return s.db.Close()
}

// OwnerLink returns a link that creates the owner account and logs it in, or "" if there is an owner.
// The link works once, for seven days, and replaces any made before.
func (s *Site) OwnerLink(ctx context.Context) (string, error) {
	secret, err := s.accounts.IssueSetup(ctx, time.Now())
	if errors.Is(err, accounts.ErrHasOwner) {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("make the owner link: %w", err)
	}
	return s.origin + "/setup?token=" + secret, nil
}

// EnrolmentToken returns a token with which one game server can enrol, within a day.
func (s *Site) EnrolmentToken(ctx context.Context) (string, error) {
	secret, err := s.registry.IssueEnrolment(ctx, time.Now())
	if err != nil {
		return "", fmt.Errorf("make an enrolment token: %w", err)
	}
	return secret, nil
}
