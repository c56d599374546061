package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"dlmp/cmd/app/config"
)

// announce prints the links with which to begin.
func (s *server) announce(ctx context.Context, in *invocation) error {
	select {
	case <-s.web.certified:
	case <-ctx.Done():
	}
	here := s.web.origins[0].String()
	links := map[string]any{"url": here, "play_url": here + "/play", "admin_url": cmp.Or(s.cfg.Site.URL, here) + "/admin"}
	text := fmt.Sprintf("\n%s is running.\n\n  Play    %s\n  Admin   %s\n", s.cfg.Server.Name, links["play_url"], links["admin_url"])
	if text += s.udp.banner(); s.udp.public != "" {
		links["udp"] = s.udp.public
	}
	if s.hasSite {
		owner, err := s.site.OwnerLink(context.WithoutCancel(ctx))
		if err != nil {
			return err
		}
		if owner != "" {
			text += fmt.Sprintf("  Owner   %s\n          This link works once. Open it to create the owner's account.\n", owner)
			links["owner_url"] = owner
		}
	}
	if !s.hasGame {
		text += "\nTo add a game server, run dlmp admin enrol in this directory.\n"
	} else if err := checkAuthResource(s.cfg, s.catalog); err != nil {
		s.log.Error("the auth resource is not started", "error", err.Error())
	}
	if s.dev {
		text += "\nSaved files in " + s.catalog.Dir + " go live at once.\n"
	}
	if s.lan {
		text += s.invite(in, links)
	} else if s.cfg.TLS.Mode == config.TLSGenerated {
		text += "\nThe certificate is self-signed, so a browser warns the first time. Choose to go on.\n"
	}
	warnings := append(s.warnings(), misnamedFiles(in.dir)...)
	if s.hasGame && len(s.game.FailedToStart()) > 0 {
		warnings = append(warnings, "The server runs without "+strings.Join(s.game.FailedToStart(), ", ")+`, which failed to start. The log and "dlmp console resources" say why.`)
	}
	if len(warnings) > 0 {
		text += "\nWarning: " + strings.Join(warnings, "\nWarning: ") + "\n"
		links["warnings"] = warnings
	}
	in.print(text, links)
	return nil
}
