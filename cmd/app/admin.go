package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"dlmp/authsite"
)

type adminCommand struct {
	Owners     ownersCommand     `cmd:"" help:"List the owners."`
	Recover    recoverCommand    `cmd:"" help:"Print a one-time link that gets an owner back in, or that creates the first."`
	Promote    promoteCommand    `cmd:"" help:"Make an account an owner."`
	Ban        banCommand        `cmd:"" help:"Ban an account from every game server of the site, also while it plays."`
	Unban      unbanCommand      `cmd:"" help:"Lift an account's bans, or one ban by its id."`
	Enrol      enrolCommand      `cmd:"" help:"Print a one-time token with which a game server can join this site."`
	RotateKeys rotateKeysCommand `cmd:"" help:"Replace the key that signs logins. Nobody is logged out."`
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
