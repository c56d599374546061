// Package admin carries out what admins ask for, keeps the audit log of it, and draws the admin page.
// Its callers decide who is an admin. Of ours it imports accounts, servers, link, token and views.
package admin

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"dlmp/authsite/accounts"
	"dlmp/authsite/link"
	"dlmp/authsite/servers"
	"dlmp/authsite/token"
)

// MaxReasonLength is the most characters that the reason for a kick may have.
const MaxReasonLength = 200

// The refusals of a [Desk], beside [accounts.InvalidError], [FailedError] and [servers.ErrNoAnswer].
var (
	ErrLinkDown   = errors.New("the link to the game server is down")
	ErrPlayerGone = errors.New("the player is no longer on the server")
)

// FailedError is a game server's own account of why a command failed.
type FailedError struct {
	Message string
}

func (e *FailedError) Error() string { return e.Message }

// Actor is the admin who acts, and from where.
type Actor struct {
	accounts.Account
	Address netip.Addr
}

// Kick asks for a player's removal from a server.
type Kick struct {
	ServerID string
	// Visit is the player's [VisitKey].
	Visit  string
	Reason string
}

// VisitKey names one stay of one player. The id alone would not: ids start again when a game server
// restarts, so a page from before the restart would point at someone else.
func VisitKey(p link.Player) string {
	return fmt.Sprintf("%d-%d-%s", p.ID, p.JoinedAt.UnixMilli(), p.Account)
}

// Desk takes admins' requests. It is safe for concurrent use.
type Desk struct {
	db  *sql.DB
	hub *servers.Hub
}

// NewDesk returns a desk that sends commands through hub and records them in db.
func NewDesk(db *sql.DB, hub *servers.Hub) *Desk {
	return &Desk{db: db, hub: hub}
}

// Kick removes a player, who is told the reason, and returns who that was.
func (d *Desk) Kick(ctx context.Context, actor Actor, kick Kick, now time.Time) (link.Player, error) {
	reason, err := cleanReason(kick.Reason)
	if err != nil {
		return link.Player{}, err
	}
	l := d.hub.Link(kick.ServerID)
	if l == nil {
		return link.Player{}, ErrLinkDown
	}
	players := l.Roster().Players
	i := slices.IndexFunc(players, func(p link.Player) bool { return VisitKey(p) == kick.Visit })
	if i < 0 {
		return link.Player{}, ErrPlayerGone
	}
	player := players[i]
	entry := auditEntry{at: now, actor: actor, action: "kick", serverID: kick.ServerID, target: player, detail: reason}
	return player, d.audited(ctx, entry, func(ctx context.Context) (link.Result, error) {
		return l.Run(ctx, token.Command{
			Account: actor.ID, Name: actor.Name, Owner: actor.Owner,
			Command: "kick", Args: []string{strconv.FormatUint(uint64(player.ID), 10), reason},
		})
	})
}

func cleanReason(typed string) (string, error) {
	reason := strings.TrimSpace(typed)
	var message string
	switch {
	case reason == "":
		message = "Give a reason. The player will see it."
	case !utf8.ValidString(reason) || strings.ContainsFunc(reason, unicode.IsControl):
		message = "Write the reason as one line of text."
	case utf8.RuneCountInString(reason) > MaxReasonLength:
		message = fmt.Sprintf("Use at most %d characters.", MaxReasonLength)
	default:
		return reason, nil
	}
	return "", &accounts.InvalidError{Field: "reason", Message: message}
}
