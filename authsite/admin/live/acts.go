package live

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/audit"
	"dlmp/authsite/link"
	"dlmp/authsite/pages"
	"dlmp/authsite/servers"
)

// maxAnnouncement is how many characters of any script fit in a message to players.
const maxAnnouncement = 256

var errPlanChanged = pages.Refuse(http.StatusConflict, "plan_changed", "Plan changed",
	"That restart is no longer the next one, so nothing was cancelled.")

func (s section) announce(c echo.Context) error {
	message, err := admin.Line(c, "message", maxAnnouncement, "Write what the players are to read.")
	if err != nil {
		return err
	}
	return s.command(c, "/admin", audit.Act{Action: "announce", Detail: message}, "say", message)
}

func (s section) restartOnce(c echo.Context) error {
	when, detail := "now", "now"
	if pages.Field(c, "when") != "now" {
		when = strings.TrimSpace(pages.Field(c, "minutes"))
		if _, err := link.ParseRestartMinutes(when); err != nil {
			return invalid("minutes", err)
		}
		detail = "in " + when + " min"
	}
	reason, err := admin.Line(c, "reason", link.MaxRestartReason, "")
	if err != nil {
		return err
	}
	return s.command(c, "/admin", audit.Act{Action: "server.restart", Detail: withReason(detail, reason)}, "restart-server", when, reason)
}

func (s section) restartDaily(c echo.Context) error {
	act := audit.Act{Action: "server.restart.daily", Detail: "off"}
	if pages.Field(c, "off") != "" {
		return s.command(c, "/admin", act, "restart-daily", "off")
	}
	times, err := link.ParseRestartTimes(pages.Field(c, "times"))
	if err != nil {
		return invalid("times", err)
	}
	zone := strings.TrimSpace(pages.Field(c, "zone"))
	if _, err := link.ParseRestartZone(zone); err != nil {
		return invalid("zone", err)
	}
	reason, err := admin.Line(c, "daily_reason", link.MaxRestartReason, "")
	if err != nil {
		return err
	}
	act.Detail = withReason(strings.Join(times, ", ")+" "+zone, reason)
	return s.command(c, "/admin", act, "restart-daily", strings.Join(times, ","), zone, reason)
}

// cancelRestart acts only on the restart that the page showed, so that two admins who skip one do not skip two.
func (s section) cancelRestart(c echo.Context) error {
	server, err := s.Choose(c)
	if err != nil {
		return err
	}
	var overview link.Overview
	if !s.Ask(c, server.Status, &overview, link.QueryOverview) || overview.Restarts == nil {
		return servers.ErrLinkDown
	}
	next := overview.Restarts.Next
	if next == nil || restartKey(*next) != pages.Field(c, "restart") {
		return errPlanChanged
	}
	act := audit.Act{Action: "server.restart.cancel", Detail: next.At.UTC().Format("2006-01-02 15:04 UTC")}
	return s.command(c, "/admin", act, "restart-cancel")
}

func restartKey(r link.Restart) string { return strconv.FormatInt(r.At.UnixMilli(), 10) }

func withReason(text, reason string) string {
	if reason == "" {
		return text
	}
	return text + ": " + reason
}
