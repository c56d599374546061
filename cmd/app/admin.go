package app

import (
	"context"
	"fmt"
	"os"

	"dlmp/authsite"
	"dlmp/cmd/app/config"
)

type adminCommand struct {
	Enrol enrolCommand `cmd:"" help:"Print a one-time token with which a game server can join this site."`
}

type enrolCommand struct{}

func (enrolCommand) Run(ctx context.Context, in *invocation) error {
	cfg, err := config.Load(in.dir, in.Environ)
	if err != nil {
		return err
	}
	source := siteSource(in.dir, cfg)
	if _, err := os.Stat(source.Path); err != nil && source.PostgresURL == "" {
		return fmt.Errorf("there is no site in %s; dlmp site or dlmp serve makes one", in.dir)
	}
	token, err := authsite.IssueEnrolment(ctx, source)
	if err != nil {
		return err
	}
	in.print(fmt.Sprintf("Put this in the game server's server.toml, beside the site's url. It works once, within a day.\n\n[site]\nenrolment_token = %q", token),
		map[string]string{"enrolment_token": token})
	return nil
}
