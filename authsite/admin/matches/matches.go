// Package matches is the panel's section on ranked play: queues, matches and penalties. The rules are in package matchmaking.
// Of ours it imports admin and what is beneath that, and ranked, matchmaking and ladder.
package matches

import (
	"net/http"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/link"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/ladder"
	"dlmp/authsite/pages"
)

// The section's permissions.
const (
	View    = "ranked.view"
	Control = "ranked.control"
	Pardon  = "ranked.pardon"
)

const (
	queuesPath    = "/admin/ranked"
	matchesPath   = queuesPath + "/matches"
	penaltiesPath = queuesPath + "/penalties"
	playersPath   = queuesPath + "/players/"
)

// refresh is how often the queues are drawn anew.
const refresh = 2 * time.Second

type section struct {
	*admin.Panel
	store *matchmaking.Store
}

// Mount adds the section, its permissions, and its link on each player's record.
func Mount(p *admin.Panel, store *matchmaking.Store) {
	s := section{p, store}
	p.Permissions = append(p.Permissions,
		link.Permission{Name: View, Allows: "See ranked queues, matches and penalties"},
		link.Permission{Name: Control, Allows: "Take players out of ranked queues, and void matches"},
		link.Permission{Name: Pardon, Allows: "Lift ranked penalties"})
	p.RecordLinks = append(p.RecordLinks, admin.RecordLink{Label: "Ranked play", Path: playersPath, Permission: View})

	p.Section("Ranked", queuesPath, View, s.showQueues)
	p.Poll(queuesPath+"/events", View, refresh, func(c echo.Context) (templ.Component, error) {
		q, err := s.readQueues(c)
		return queuesBody(c, q), err
	})
	p.Get(matchesPath, View, s.showMatches)
	p.Get(matchesPath+"/:id", View, s.showMatch)
	p.Get(penaltiesPath, View, s.showPenalties)
	p.Get(playersPath+":id", View, s.showPlayer)
	p.Post(queuesPath+"/remove", Control, s.removeTicket)
	p.Post(matchesPath+"/void", Control, s.void)
	p.Post(penaltiesPath+"/lift", Pardon, s.lift)
}

func (s section) layout(c echo.Context, title string) admin.Layout {
	l := s.Layout(c, title)
	l.Styles, l.Scripts = append(l.Styles, "players", "admin-ranked"), append(l.Scripts, "admin/players.js")
	return l
}

func (s section) showQueues(c echo.Context) error {
	q, err := s.readQueues(c)
	if err != nil {
		return err
	}
	return pages.Render(c, http.StatusOK, queuesPage(c, s.layout(c, "Ranked"), q))
}

func (s section) showMatches(c echo.Context) error {
	found, err := s.readMatches(c, pages.Field(c, "state"), "")
	if err != nil {
		return err
	}
	return pages.Render(c, http.StatusOK, matchesPage(c, s.layout(c, "Ranked"), s.store.Rules, found))
}

func (s section) showMatch(c echo.Context) error {
	m, err := s.readMatch(c, c.Param("id"))
	if err != nil {
		return err
	}
	trail, err := s.readTrail(c, m.ID)
	if err != nil {
		return err
	}
	return pages.Render(c, http.StatusOK, matchPage(c, s.layout(c, "Match"), s.store.Rules, m, trail))
}

func (s section) showPenalties(c echo.Context) error {
	past := pages.Field(c, "show") == "past"
	found, err := s.readPenalties(c, past)
	if err != nil {
		return err
	}
	return pages.Render(c, http.StatusOK, penaltiesPage(c, s.layout(c, "Ranked"), found, past))
}

// player is one account's ranked play.
type player struct {
	matchmaking.State
	name      string
	rules     matchmaking.Rules
	standings []ladder.Standing
	penalties []penalty
	matches   ladder.Page[*matchmaking.Match]
}

func (s section) showPlayer(c echo.Context) error {
	ctx := c.Request().Context()
	account, err := s.Accounts.ByID(ctx, c.Param("id"))
	if err != nil {
		return err
	}
	states, err := s.store.States(ctx, time.Now(), account.ID)
	if err != nil {
		return err
	}
	p := player{State: states[0], name: account.Name, rules: s.store.Rules}
	if p.standings, err = ladder.Standings(ctx, s.store, account.ID); err != nil {
		return err
	}
	if p.penalties, err = s.readPenaltiesOf(c, account.ID); err != nil {
		return err
	}
	if p.matches, err = s.readMatches(c, "", account.ID); err != nil {
		return err
	}
	return pages.Render(c, http.StatusOK, playerPage(c, s.layout(c, account.Name), p))
}
