// Package players is the panel's section on players.
package players

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/audit"
	"dlmp/authsite/link"
	"dlmp/authsite/pages"
)

// maxReasonLength is the most characters that a reason may have.
const maxReasonLength = 200

var errPlayerGone = pages.Refuse(http.StatusConflict, "player_gone", "Player gone", "That player has already left, so nobody was kicked.")

type section struct{ *admin.Panel }

// Mount adds the section.
func Mount(p *admin.Panel) {
	s := section{p}
	p.Section("Players", "/admin/players", link.PlayersView, s.show)
	p.Live("/admin/players/events", link.PlayersView, admin.MaxStreamWait, s.online)
	p.Post("/admin/players/kick", link.PlayersKick, s.kick)
}

func (s section) online(c echo.Context) (templ.Component, error) {
	statuses, err := s.Hub.Statuses(c.Request().Context())
	return online(c, statuses), err
}

func (s section) show(c echo.Context) error {
	list, err := s.online(c)
	if err != nil {
		return err
	}
	return pages.Render(c, http.StatusOK, page(s.Layout(c, "Players"), list))
}

// visitKey names one stay of one player. The id alone would not: ids start again when a game server
// restarts, so a page from before the restart would point at someone else.
func visitKey(p link.Player) string {
	return fmt.Sprintf("%d-%d-%s", p.ID, p.JoinedAt.UnixMilli(), p.Account)
}

func (s section) kick(c echo.Context) error {
	reason, err := admin.Line(c, "reason", maxReasonLength, "Give a reason. The player will see it.")
	if err != nil {
		return err
	}
	server, err := s.Choose(c)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(server.Roster.Players, func(p link.Player) bool { return visitKey(p) == pages.Field(c, "player") })
	if i < 0 && server.Up {
		return errPlayerGone
	}
	var player link.Player
	if i >= 0 {
		player = server.Roster.Players[i]
	}
	act := audit.Act{Action: "kick", TargetID: player.Account, TargetName: player.Name, Detail: reason}
	if _, err := s.Command(c, server.Status, act, "kick", strconv.FormatUint(uint64(player.ID), 10), reason); err != nil {
		return err
	}
	return admin.Done(c, "Kicked "+admin.Isolate(player.Name)+".", "/admin/players")
}
