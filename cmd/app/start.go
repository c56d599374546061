package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"dlmp/cmd/app/config"
	"dlmp/cmd/app/control"
	"dlmp/cmd/app/datadir"
)

// mode is what the command line asks a server to be.
type mode struct {
	hasGame, hasSite, dev, lan bool
}

type devFlag struct {
	Dev bool `help:"Reload resources as their files are saved, and show their errors in the game."`
}

type (
	serveCommand struct {
		devFlag
		LAN bool `name:"lan" help:"Let friends on the same network join: listen on all interfaces, and print an invite link."`
	}
	gameCommand struct {
		devFlag
		Agones bool `help:"Host one ranked match under the Agones sidecar, report its result and exit."`
	}
	siteCommand struct{}
)

func (c serveCommand) Run(ctx context.Context, in *invocation) error {
	return serve(ctx, in, mode{hasGame: true, hasSite: true, dev: c.Dev, lan: c.LAN})
}

func (c gameCommand) Run(ctx context.Context, in *invocation) error {
	if c.Agones && c.Dev {
		return errors.New("--dev would restart a match's mode under its players; leave out one of --dev and --agones")
	} else if c.Agones {
		return serveMatch(ctx, in)
	}
	return serve(ctx, in, mode{hasGame: true, dev: c.Dev})
}

func (siteCommand) Run(ctx context.Context, in *invocation) error {
	return serve(ctx, in, mode{hasSite: true})
}

// readConfig returns the configuration, checked as far as is possible without opening anything. It changes nothing.
func (m mode) readConfig(in *invocation) (config.Config, error) {
	cfg, err := config.Load(in.dir, in.Environ)
	if err == nil && m.lan {
		cfg, err = onLAN(cfg)
	}
	switch key := []string{"site", "url"}; {
	case err != nil:
		return cfg, err
	case m.hasSite && cfg.Site.URL != "":
		return cfg, cfg.Errorf(key, "this names another site; run dlmp game to use it, or remove it")
	case !m.hasSite && cfg.Site.URL == "":
		return cfg, cfg.Errorf(key, "dlmp game needs the URL of its site; dlmp serve runs both in one process")
	}
	if _, err := checkCertificates(cfg); err != nil {
		return cfg, err
	}
	return cfg, checkNames(cfg, in.catalog(cfg))
}

// prepare does all that can fail for a mistake of the operator's, before anything is logged.
func (s *server) prepare(in *invocation) (err error) {
	if err := datadir.CheckUsable(in.dir); err != nil {
		return err
	}
	if !s.restarted {
		if s.cfg, err = s.readConfig(in); err != nil {
			return err
		}
	}
	if err := s.dir.StampFormat(); err != nil {
		return err
	}
	_ = os.RemoveAll(s.dir.Path(datadir.BackupFolder)) // A kill during a backup leaves it. If it stays, the next backup says why.
	path := filepath.Join(in.dir, config.FileName)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		if err := datadir.WriteFile(path, config.Template(), 0o644); err != nil {
			return err
		}
	}
	s.source, s.catalog, s.lease = siteSource(in.dir, s.cfg), in.catalog(s.cfg), control.NewLease()
	if s.web, err = listenWeb(s.cfg, s.dir, s.lease); err != nil {
		return err
	}
	s.closers = append(s.closers, func() { _ = s.web.Close() })
	if s.hasGame {
		s.udp, err = listenUDP(s.cfg, s.web)
		s.closers = append(s.closers, s.udp.close)
	}
	return err
}

// startAdvice says what to do about a command that found no server, by what has run in the directory or is set up to.
func (in *invocation) startAdvice() string {
	cfg, _ := config.Load(in.dir, in.Environ) // A start will name any fault.
	command := "serve"
	switch site, game := datadir.Halves(in.dir); {
	case cfg.Site.URL != "", game && !site:
		command = "game"
	case site && !game:
		return `it holds only a site, which "dlmp site" starts, so choose a game server's --dir`
	}
	return fmt.Sprintf(`start one with "dlmp %s", or choose another --dir`, command)
}
