package app

import (
	"context"
	"errors"
	"fmt"
	"os"

	"dlmp/authsite"
	"dlmp/authsite/audit"
	"dlmp/authsite/database"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/control"
	"dlmp/cmd/app/datadir"
	"dlmp/gameserver/storage"
)

// shellSite is the site of a directory, as a command finds it.
type shellSite struct {
	cfg     config.Config
	source  database.Source
	origin  string // empty while a port of 0 leaves it open
	running bool
}

// findSite believes a running server over the configuration, which knows neither its flags nor its variables.
func findSite(ctx context.Context, in *invocation) (s shellSite, err error) {
	about, err := control.NewClient(in.dir).About(ctx)
	switch s.running = err == nil; {
	case s.running:
		s.cfg.Site.PostgresURL, s.origin = about.SitePostgresURL, about.Origin
	case errors.Is(err, datadir.ErrNoServer):
		if s.cfg, err = config.Load(in.dir, in.Environ); err != nil {
			return s, err
		}
		if err := datadir.CheckSiteInFile(in.dir); err != nil && s.cfg.Site.URL == "" && s.cfg.Site.PostgresURL == "" {
			return s, err
		}
		if about.HasSite = s.cfg.Site.URL == ""; s.cfg.PublicURL(nil).Port() != "0" {
			s.origin = s.cfg.PublicURL(nil).String()
		}
	default:
		return s, err
	}
	if !about.HasSite {
		return s, errors.New("only a game server runs in this directory; use the site's")
	}
	s.source = siteSource(in.dir, s.cfg)
	if _, err := os.Stat(s.source.Path); err != nil && s.source.PostgresURL == "" {
		return s, fmt.Errorf("there is no site in %s; dlmp site or dlmp serve makes one", in.dir)
	}
	return s, datadir.CheckUsable(in.dir)
}

func (s shellSite) open(ctx context.Context, work func(*authsite.Shell) error) error {
	shell, err := authsite.OpenShell(ctx, s.source)
	if err != nil && s.running {
		return storage.WithoutURL(err)
	}
	if err != nil {
		return siteError(s.cfg, err)
	}
	return errors.Join(work(shell), shell.Close())
}

func (s shellSite) note(ctx context.Context, act audit.Act) error {
	return s.open(ctx, func(shell *authsite.Shell) error { return shell.Note(ctx, act) })
}

func withShell(ctx context.Context, in *invocation, work func(*authsite.Shell) error) error {
	site, err := findSite(ctx, in)
	if err != nil {
		return err
	}
	return site.open(ctx, work)
}
