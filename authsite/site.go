// Package authsite is the control plane: the web site on which people register and log in, which
// vouches for them to game servers, and from which an owner runs those servers.
//
// This package puts the Echo app together. Its handlers are in login, profile and admin, over pages, and the rules
// are in the other packages beneath it. They import views and web, and nothing from gameserver.
package authsite

import (
	"cmp"
	"context"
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
	"dlmp/authsite/admin/backup"
	"dlmp/authsite/database"
	"dlmp/authsite/deletions"
	"dlmp/authsite/keyring"
	"dlmp/authsite/link"
	"dlmp/authsite/login"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/moderation"
	"dlmp/authsite/pages"
	"dlmp/authsite/ranked/ingame"
	"dlmp/authsite/roles"
	"dlmp/authsite/servers"
	"dlmp/authsite/steam"
	"dlmp/authsite/throttle"
)

const (
	defaultLimit = 10
	// failedLinksPerMinute bounds the handshakes that one address has failed or left unfinished.
	failedLinksPerMinute = 30
)

// Options configures a [Site].
type Options struct {
	Database database.Source
	// PublicURL is the origin at which browsers reach the site. It is the issuer of tokens.
	PublicURL *url.URL
	// Name heads every page. Empty means "Downlink".
	Name string
	// Log may be nil.
	Log    *slog.Logger
	Limits Limits
	// Exempt lifts the per-address limits for an address. It is asked on each request, and may be nil.
	Exempt func(netip.Addr) bool
	Steam  steam.Options
	// Warnings says what is wrong with this process's set-up, for the dashboard. It may be nil.
	Warnings func() []string
	// OwnServer is the id of the game server that runs in this process, if one does. It cannot be removed.
	OwnServer string
	// PasswordMemoryKiB is what a new password's hash takes. Zero means the recommended size; only tests want less.
	PasswordMemoryKiB uint32
	// Backup lets an owner download one. It may be nil.
	Backup backup.Source
	// Ranked adds the pages of ranked play. With nil, the site shows nothing of it.
	Ranked *Ranked
}

// Ranked is what the site needs of matchmaking.
type Ranked struct {
	// Store is in the site's own PostgreSQL. The caller closes it, after the site.
	Store *matchmaking.Store
	// APIURL is the origin at which browsers reach the matchmaking API.
	APIURL string
}

// Limits apply to each address; an IPv6 /64 counts as one. Zero means 10.
type Limits struct {
	RegistrationsPerHour  int
	FailedLoginsPerMinute int
}

// Site is an [http.Handler]. It takes a request's RemoteAddr for the client's address and reads no
// forwarding header.
type Site struct {
	kit    *pages.Kit
	router *echo.Echo
	meters meters

	keys        *keyring.Ring
	registry    *servers.Registry
	hub         *servers.Hub
	panel       *admin.Panel
	failedLinks *throttle.Limiter

	lifetime context.Context // ends at Close, and with it every request's context
	end      context.CancelFunc
	closing  sync.Mutex     // orders running.Add before the end of lifetime
	running  sync.WaitGroup // links and upkeep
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
	keys, err := keyring.Open(ctx, db, origin, time.Now())
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s := &Site{
		meters: newMeters(), keys: keys, registry: servers.NewRegistry(db),
		failedLinks: throttle.New(failedLinksPerMinute, time.Minute, o.Exempt),
	}
	s.lifetime, s.end = context.WithCancel(context.Background())
	s.kit = &pages.Kit{
		Name: cmp.Or(o.Name, "Downlink"), Origin: origin, Log: cmp.Or(o.Log, slog.New(slog.DiscardHandler)),
		DB: db, Accounts: accounts.NewStore(db).Hashing(o.PasswordMemoryKiB), Roles: roles.NewStore(db), Exempt: o.Exempt, Closed: s.lifetime.Done(),
	}
	identity := servers.Identity{Issuer: origin, LoginURL: origin + login.GamePath, Keys: keys}
	if o.Ranked != nil {
		identity.RankedURL = origin + ingame.Path
	}
	s.hub = servers.NewHub(s.registry, identity, s.kit.Log)
	s.hub.Attend(moderation.NewStore(db).Attendant(s.kit.Log))
	s.hub.Attend(deletions.Attendant(s.hub, db, s.kit.Log))
	s.router = s.routes(o)
	s.running.Go(func() { s.hub.Join(s.lifetime) })
	s.running.Go(func() { s.keepKeys(s.lifetime) })
	return s, nil
}

func (s *Site) keepKeys(ctx context.Context) {
	for failing, newest := false, ""; ctx.Err() == nil; {
		changed := s.kit.DB.Watch(keyring.Changed)
		reachable, stop := s.kit.DB.WhileReachable(ctx)
		err := s.keys.Refresh(reachable, time.Now())
		if err != nil {
			err = cmp.Or(context.Cause(reachable), err)
		}
		stop()
		if err != nil && !failing && ctx.Err() == nil {
			s.kit.Log.Error("the site cannot use its database", "error", err)
		}
		if err == nil && failing {
			s.kit.Log.Info("the site can use its database again")
		}
		failing = err != nil
		if keys := s.keys.Keys(); keys[len(keys)-1].ID != newest {
			newest = keys[len(keys)-1].ID
			s.kit.DB.Signal(ctx, database.Standings) // It wakes the links, which pass the keys on.
		}
		database.Await(ctx, changed, keyring.RefreshInterval)
	}
}

// AdminRoutes lists every route of the admin panel with the permission that it needs.
func (s *Site) AdminRoutes() []admin.Route { return s.panel.Routes() }

func (o Options) check() (origin string, err error) {
	switch {
	case o.Database == database.Source{}:
		return "", errors.New("no database is named")
	case o.PublicURL == nil:
		return "", errors.New("no public URL is given")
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
	// A link outlasts an outage of the database, so that no game server has to find its way back.
	if r.URL.Path != link.Path {
		var stop context.CancelFunc
		ctx, stop = s.kit.DB.WhileReachable(ctx)
		defer stop()
	}
	s.router.ServeHTTP(w, r.WithContext(ctx))
}

// Close ends the links and event streams and closes the database. Later requests get 503.
// [http.Server.Shutdown] waits for event streams, so call Close first or beside it. It may be called again.
func (s *Site) Close() error {
	s.closing.Lock()
	s.end()
	s.closing.Unlock()
	s.running.Wait()
	return s.kit.DB.Close()
}

// OwnerLink returns a link that creates the owner account and logs it in, or "" if there is an owner.
// The link works once, for seven days, and replaces any made before.
func (s *Site) OwnerLink(ctx context.Context) (string, error) {
	secret, err := s.kit.Accounts.IssueSetup(ctx, time.Now())
	if errors.Is(err, accounts.ErrHasOwner) {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("make the owner link: %w", err)
	}
	return s.kit.Origin + "/setup?token=" + secret, nil
}

// EnrolmentToken returns a token with which one game server can enrol, within a day.
func (s *Site) EnrolmentToken(ctx context.Context) (string, error) {
	secret, err := s.registry.IssueEnrolment(ctx, time.Now())
	if err != nil {
		return "", fmt.Errorf("make an enrolment token: %w", err)
	}
	return secret, nil
}
