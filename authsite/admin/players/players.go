// Package players is the panel's sections on players, bans and the allow-list. The rules are in package moderation.
// Of ours it imports admin and what is beneath that.
package players

import (
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/link"
	"dlmp/authsite/moderation"
	"dlmp/authsite/pages"
)

const (
	playersPath   = "/admin/players"
	accountsPath  = playersPath + "/all"
	bansPath      = "/admin/bans"
	allowListPath = "/admin/allow-list"
)

func recordPath(accountID string) string { return playersPath + "/" + accountID }

// recordRefresh is how often a player's page, and the accounts that wait for the allow-list, are drawn anew.
const recordRefresh = 2 * time.Second

type section struct {
	*admin.Panel
	store *moderation.Store
}

// Mount adds the sections.
func Mount(p *admin.Panel) {
	s := section{p, moderation.NewStore(p.DB)}
	translate(p.Kit)

	p.Section("Players", playersPath, link.PlayersView, s.showOnline)
	p.Live(playersPath+"/events", link.PlayersView, admin.MaxStreamWait, s.online)
	p.Get(accountsPath, link.PlayersView, s.showAccounts)
	p.Get(recordPath(":id"), link.PlayersView, s.showRecord)
	p.Poll(recordPath(":id")+"/events", link.PlayersView, recordRefresh, s.liveRecord)
	p.Post(playersPath+"/note", link.PlayersNote, s.onAccount(s.note))
	p.Post(playersPath+"/remove-note", link.PlayersNote, s.onAccount(s.removeNote))
	p.Post(playersPath+"/warn", link.PlayersWarn, s.onAccount(s.warn))
	p.Post(playersPath+"/mute", link.PlayersMute, s.onAccount(s.mute))
	p.Post(playersPath+"/unmute", link.PlayersMute, s.onAccount(s.unmute))
	p.Post(playersPath+"/kick", link.PlayersKick, s.kick)
	p.Post(playersPath+"/ban", link.PlayersBan, s.onAccount(s.ban))
	p.Post(playersPath+"/reset", link.AccountsReset, s.reset)

	p.Section("Bans", bansPath, link.PlayersView, s.showBans)
	p.Post(bansPath+"/range", link.PlayersBan, s.banRange)
	p.Post(bansPath+"/lift", link.PlayersBan, s.lift)

	p.Section("Allow-list", allowListPath, link.PlayersAllow, s.showAllowList)
	p.Poll(allowListPath+"/events", link.PlayersAllow, recordRefresh, s.refused)
	p.Post(allowListPath+"/mode", link.PlayersAllow, s.setMode)
	p.Post(allowListPath+"/add", link.PlayersAllow, s.allow)
	p.Post(allowListPath+"/remove", link.PlayersAllow, s.disallow)
}

func translate(kit *pages.Kit) {
	refuse := func(cause error, status int, code, field, message string) {
		kit.Translate(cause, pages.Refuse(status, code, "Not done", message).Beside(field))
	}
	refuse(moderation.ErrSelf, http.StatusForbidden, "self", "", "You cannot do that to your own account.")
	refuse(moderation.ErrGone, http.StatusConflict, "gone", "", "That has already ended or been removed.")
	refuse(moderation.ErrOthersNote, http.StatusForbidden, "outranked", "", "Only its author, or someone who outranks them, can remove that note.")
	refuse(moderation.ErrNeedsAddresses, http.StatusForbidden, "addresses_required", "",
		"Making or lifting a ban of a range also needs the permission "+link.PlayersAddresses+".")
	refuse(moderation.ErrNoAddress, http.StatusConflict, "no_address", "address", "No address is on record for this account.")
	refuse(moderation.ErrOwnAddress, http.StatusConflict, "own_address", "address", "That would ban the address that you are using now.")
	refuse(moderation.ErrHitsStaff, http.StatusForbidden, "outranked", "address",
		"That would also shut out staff whom you do not outrank, who have used the same device or address.")
	refuse(moderation.ErrNotARange, http.StatusBadRequest, "invalid", "address",
		"Write an address or a range, like 203.0.113.7, 203.0.113.0/24 or 2001:db8:1::/48.")
	refuse(moderation.ErrRangeTooWide, http.StatusBadRequest, "invalid", "address",
		fmt.Sprintf("That range is too wide. The widest is /%d for IPv4 and /%d for IPv6.", moderation.WidestIPv4, moderation.WidestIPv6))
}

func (s section) layout(c echo.Context, title string) admin.Layout {
	l := s.Layout(c, title)
	l.Styles, l.Scripts = append(l.Styles, "players"), append(l.Scripts, "admin/players.js")
	return l
}

// maxPage keeps a page's offset far from overflowing.
const maxPage = 1_000_000

// searchOf reads a list's query. A page number that is none means the first.
func searchOf(c echo.Context) moderation.Search {
	page, _ := strconv.Atoi(pages.Field(c, "page"))
	return moderation.Search{Text: pages.Field(c, "q"), Addresses: seesAddresses(c), Page: min(max(page, 1), maxPage)}
}

func seesAddresses(c echo.Context) bool { return admin.May(c, link.PlayersAddresses) }

// pager links to the pages beside one, and keeps the search and any further pairs.
func pager[T any](c echo.Context, path string, page moderation.Page[T], pairs ...string) templ.Component {
	return admin.PageFooter(path, page.Number, page.More, append([]string{"q", pages.Field(c, "q")}, pairs...)...)
}
