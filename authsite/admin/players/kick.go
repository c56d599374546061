package players

import (
	"context"
	"net/http"
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/audit"
	"dlmp/authsite/link"
	"dlmp/authsite/pages"
	"dlmp/authsite/servers"
)

var errPlayerGone = pages.Refuse(http.StatusConflict, "player_gone", "Player gone", "That player has already left, so nobody was kicked.")

// kick names a visit and not an account, so that a page from before a restart or a rejoin kicks nobody.
func (s section) kick(c echo.Context) error {
	reason, err := reasonOf(c)
	if err != nil {
		return err
	}
	server, err := s.Choose(c)
	if err != nil {
		return err
	}
	if !server.Up {
		return servers.ErrLinkDown
	}
	i := slices.IndexFunc(server.Roster.Players, func(p link.Player) bool { return p.VisitKey() == pages.Field(c, "player") })
	if i < 0 {
		return errPlayerGone
	}
	ctx, by, player := c.Request().Context(), staff(c), server.Roster.Players[i]
	if err := s.store.CheckPunish(ctx, by, player.Account); err != nil {
		return err
	}
	act := audit.Act{Action: "kick", TargetID: player.Account, TargetName: player.Name, Detail: reason}
	if _, err := s.Command(c, server.Status, act, "kick", strconv.FormatUint(uint64(player.ID), 10), reason); err != nil {
		return err
	}
	if err := s.store.RecordKick(context.WithoutCancel(ctx), by, player.Account, reason); err != nil {
		s.Log.Error("a kick is in the audit log but not in the player's history", "account", player.Account, "error", err)
	}
	return admin.Done(c, "Kicked "+admin.Isolate(player.Name)+".", playersPath)
}
