package app

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"dlmp/authsite"
	"dlmp/authsite/link"
	"dlmp/authsite/moderation"
)

// banLength is how long a ban lasts, in the panel's units.
type banLength time.Duration

func (t *banLength) UnmarshalText(text []byte) error {
	for suffix, unit := range map[string]time.Duration{"m": time.Minute, "h": time.Hour, "d": 24 * time.Hour} {
		digits, found := strings.CutSuffix(string(text), suffix)
		if n, err := strconv.ParseInt(digits, 10, 64); found && err == nil && n > 0 && n <= int64(moderation.MaxTerm/unit) {
			*t = banLength(time.Duration(n) * unit)
			return nil
		}
	}
	return fmt.Errorf("expected minutes, hours or days, such as 90m, 12h or 7d, up to ten years; got %q", text)
}

type banCommand struct {
	Name     string    `arg:"" help:"The account's name."`
	Reason   []string  `arg:"" help:"Why. The player will see it."`
	Duration banLength `placeholder:"LENGTH" help:"How long it lasts, such as 90m, 12h or 7d. Without it the ban is permanent."`
	Devices  bool      `default:"true" negatable:"" help:"Also ban each device that the account has used, as is the default."`
	Address  bool      `help:"Also ban the address that it last played from."`
}

func (c banCommand) Run(ctx context.Context, in *invocation) error {
	return withShell(ctx, in, func(shell *authsite.Shell) error {
		order := moderation.BanOrder{Reason: strings.Join(c.Reason, " "), Devices: c.Devices, LastAddress: c.Address}
		ban, err := shell.Ban(ctx, c.Name, order, time.Duration(c.Duration))
		if err != nil {
			return err
		}
		lasting := "permanently"
		if c.Duration > 0 {
			lasting = "for " + link.Span(time.Duration(c.Duration))
		}
		in.print(fmt.Sprintf("Banned %s %s. The ban's id is %s.", ban.Name, lasting, ban.ID), ban)
		return nil
	})
}

type unbanCommand struct {
	Name string `arg:"" help:"The account's name, for all of its bans, or the id of one ban."`
}

func (c unbanCommand) Run(ctx context.Context, in *invocation) error {
	return withShell(ctx, in, func(shell *authsite.Shell) error {
		pardon, err := shell.Unban(ctx, c.Name)
		if err != nil {
			return err
		}
		text := "Lifted " + strings.Join(pardon.Lifted, ", ") + "."
		if len(pardon.Remaining) > 0 {
			text += " The same account, device or address is still under " + strings.Join(pardon.Remaining, ", ") + "."
		}
		in.print(text, pardon)
		return nil
	})
}
