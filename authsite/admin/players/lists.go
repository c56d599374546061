package players

import (
	"net/http"
	"slices"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/link"
	"dlmp/authsite/moderation"
	"dlmp/authsite/pages"
	"dlmp/authsite/roles"
	"dlmp/authsite/servers"
)

// serverList is one page of the players of one server who match the search.
type serverList struct {
	servers.Status
	moderation.Page[onlinePlayer]
}

type onlinePlayer struct {
	link.Player
	// Summary is the zero value if the account has been deleted.
	summary  moderation.Summary
	kickable bool
}

// outranked reports whether the visitor may punish an account, given the permission.
func outranked(c echo.Context, accountID string, authority roles.Authority) bool {
	v := pages.VisitorOf(c)
	return v.ID != accountID && v.Authority.Outranks(authority)
}

// online draws a page of each server's players. The query's page number is that of the server that it names.
func (s section) online(c echo.Context) (templ.Component, error) {
	ctx, search := c.Request().Context(), searchOf(c)
	statuses, err := s.Hub.Statuses(ctx)
	if err != nil {
		return nil, err
	}
	lists, matches := make([]serverList, len(statuses)), search.Matches()
	var ids []string
	for i, server := range statuses {
		found := slices.DeleteFunc(slices.Clone(server.Roster.Players), func(p link.Player) bool { return !matches(p.Account, p.Name, p.Address) })
		list := serverList{Status: server}
		if list.Number = 1; server.ID == pages.Field(c, "server") {
			list.Number = min(search.Page, (len(found)-1)/moderation.PageSize+1) // Players leave while the page is open.
		}
		found = found[(list.Number-1)*moderation.PageSize:]
		list.More = len(found) > moderation.PageSize
		for _, p := range found[:min(len(found), moderation.PageSize)] {
			list.Items, ids = append(list.Items, onlinePlayer{Player: p}), append(ids, p.Account)
		}
		lists[i] = list
	}
	summaries, err := s.store.Summaries(ctx, ids, time.Now())
	if err != nil {
		return nil, err
	}
	authorities, err := s.Roles.Authorities(ctx)
	for _, list := range lists {
		for i, p := range list.Items {
			list.Items[i].summary = summaries[p.Account]
			list.Items[i].kickable = admin.May(c, link.PlayersKick) && outranked(c, p.Account, authorities[p.Account])
		}
	}
	return onlineLists(c, lists), err
}

func (s section) showOnline(c echo.Context) error {
	lists, err := s.online(c)
	if err != nil {
		return err
	}
	events := admin.URL(playersPath+"/events", "q", pages.Field(c, "q"), "server", pages.Field(c, "server"), "page", pages.Field(c, "page"))
	return pages.Render(c, http.StatusOK, onlinePage(c, s.layout(c, "Players"), events, lists))
}

func (s section) showAccounts(c echo.Context) error {
	ctx := c.Request().Context()
	page, err := s.store.Accounts(ctx, searchOf(c), time.Now())
	if err != nil {
		return err
	}
	statuses, err := s.Hub.Statuses(ctx)
	if err != nil {
		return err
	}
	return pages.Render(c, http.StatusOK, accountsPage(c, s.layout(c, "Players"), page, statuses))
}

// presence is where an account is playing.
type presence struct {
	server servers.Server
	link.Player
}

// findOnline returns nil for an account that no roster has.
func findOnline(statuses []servers.Status, accountID string) *presence {
	for _, server := range statuses {
		if i := slices.IndexFunc(server.Roster.Players, func(p link.Player) bool { return p.Account == accountID }); i >= 0 {
			return &presence{server.Server, server.Roster.Players[i]}
		}
	}
	return nil
}
