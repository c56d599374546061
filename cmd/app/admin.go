package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"dlmp/authsite"
	"dlmp/authsite/audit"
	"dlmp/authsite/database"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/control"
	"dlmp/cmd/app/datadir"
	"dlmp/gameserver/storage"
)

type adminCommand struct {
	Owners     ownersCommand     `cmd:"" help:"List the owners."`
	Recover    recoverCommand    `cmd:"" help:"Print a one-time link that gets an owner back in, or that creates the first."`
	Promote    promoteCommand    `cmd:"" help:"Make an account an owner."`
	Enrol      enrolCommand      `cmd:"" help:"Print a one-time token with which a game server can join this site."`
	RotateKeys rotateKeysCommand `cmd:"" help:"Replace the key that signs logins. Nobody is logged out."`
}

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
	return s, datadir.CheckWhole(in.dir)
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

type ownersCommand struct{}

func (ownersCommand) Run(ctx context.Context, in *invocation) error {
	return withShell(ctx, in, func(shell *authsite.Shell) error {
		owners, err := shell.Owners(ctx)
		if err != nil {
			return err
		}
		var lines []string
		for _, owner := range owners {
			lines = append(lines, fmt.Sprintf("%s  %s (%s)", owner.ID, owner.Name, strings.Join(owner.Credentials, ", ")))
		}
		in.print(cmp.Or(strings.Join(lines, "\n"), "There is no owner yet. dlmp admin recover prints a link that creates one."), owners)
		return nil
	})
}

type recoverCommand struct {
	Name string `arg:"" optional:"" help:"The owner's name. With one owner it can be left out."`
}

func (c recoverCommand) Run(ctx context.Context, in *invocation) error {
	site, err := findSite(ctx, in)
	if err != nil {
		return err
	}
	return site.open(ctx, func(shell *authsite.Shell) error {
		r, err := shell.Recover(ctx, c.Name)
		if err != nil {
			return err
		}
		kind, text := "reset", fmt.Sprintf("This link sets a new password for %s, removes the account's other credentials, and logs it out everywhere.\n"+
			"It works once, within a day.", r.Name)
		if r.Name == "" {
			kind, text = "setup", "There is no owner yet. This link creates one. It works once, until the site's next start prints another."
		}
		text += "\n\n  " + site.origin + r.Path + "\n"
		if r.BansLifted > 0 {
			text += "\nThe account was banned, and is no longer."
		}
		if r.NeedsSecondFactor {
			text += "\nStaff need a second factor here. After the reset, add one at /account to open the panel."
		}
		data := map[string]any{"kind": kind, "name": r.Name, "path": r.Path, "bans_lifted": r.BansLifted, "second_factor_required": r.NeedsSecondFactor}
		if site.origin != "" {
			data["url"] = site.origin + r.Path
		}
		if !site.running && kind == "setup" {
			text += "\nThe site is not running here. If you start it, use the link that it prints."
		} else if !site.running {
			text += "\nThe site is not running here, so start it first. If it then prints another address, put this link's path after that."
		}
		in.print(strings.TrimSuffix(text, "\n"), data)
		return nil
	})
}

type promoteCommand struct {
	Name string `arg:"" help:"The account's name."`
}

func (c promoteCommand) Run(ctx context.Context, in *invocation) error {
	return withShell(ctx, in, func(shell *authsite.Shell) error {
		owner, err := shell.Promote(ctx, c.Name)
		if err == nil {
			in.print(owner.Name+" is an owner.", owner)
		}
		return err
	})
}

type enrolCommand struct{}

func (enrolCommand) Run(ctx context.Context, in *invocation) error {
	return withShell(ctx, in, func(shell *authsite.Shell) error {
		token, err := shell.Enrol(ctx)
		if err == nil {
			in.print(fmt.Sprintf("Put this in the game server's server.toml, beside the site's url. It works once, within a day.\n\n[site]\nenrolment_token = %q", token),
				map[string]string{"enrolment_token": token})
		}
		return err
	})
}

type rotateKeysCommand struct{}

func (rotateKeysCommand) Run(ctx context.Context, in *invocation) error {
	return withShell(ctx, in, func(shell *authsite.Shell) error {
		from, err := shell.RotateKeys(ctx)
		if from = from.UTC().Truncate(time.Second); err == nil {
			in.print("A new key is published, and signs from "+from.Format("15:04:05 UTC")+". Nobody is logged out.", map[string]any{"signs_from": from})
		}
		return err
	})
}
