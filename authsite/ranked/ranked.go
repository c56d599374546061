// Package ranked is the site's pages of ranked play: the queue, the leaderboards and the matches that are over.
// The queue itself is web/ranked, which talks to the matchmaking API. Of ours it imports login, pages, matchmaking and what is beneath those.
package ranked

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/keyring"
	"dlmp/authsite/login"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/pages"
	"dlmp/views"
)

const (
	queuePath       = "/ranked"
	leaderboardPath = queuePath + "/leaderboard"
	historyPath     = queuePath + "/history"
	matchesPath     = queuePath + "/matches/"
)

// Options is what the pages need.
type Options struct {
	*pages.Kit
	Keys  *keyring.Ring
	Store *matchmaking.Store
	// APIURL is the origin at which browsers reach the matchmaking API.
	APIURL string
}

type service struct{ Options }

// Mount adds the pages, and their link to the header of every page.
func Mount(e *echo.Echo, o Options) {
	s := service{o}
	o.Offer("Ranked", queuePath)
	o.Translate(matchmaking.ErrUnknownPlaylist, pages.Refuse(http.StatusNotFound, "unknown_playlist", "No such playlist",
		"There is no such playlist. It may have been closed."))
	o.Translate(matchmaking.ErrUnknownMatch, pages.Refuse(http.StatusNotFound, "unknown_match", "No such match",
		"There is no such match on record, or it is not over yet."))

	pages.Get(e, queuePath, s.showQueue, o.Identify)
	e.POST(queuePath+"/token", s.grantToken, o.Identify)
	pages.Get(e, leaderboardPath, s.showLeaderboard, o.Identify)
	pages.Get(e, historyPath, s.showHistory, o.Identify)
	pages.Get(e, matchesPath+":id", s.showMatch, o.Identify)
}

func (s service) page(c echo.Context, title string) views.SitePage {
	page := s.Page(c, title, "ranked.js")
	page.Styles = []string{"ladder"}
	return page
}

func (s service) showQueue(c echo.Context) error {
	page, v := s.page(c, "Ranked"), pages.VisitorOf(c)
	if v == nil {
		return pages.Render(c, http.StatusOK, invitationPage(page))
	}
	page.Scripts, page.Styles = []string{"queue.js"}, append(page.Styles, "ranked")
	AllowQueue(c, s.APIURL, s.Store.Rules, "")
	return pages.Render(c, http.StatusOK, queuePage(page, s.APIURL, v.FormToken()))
}

// grantToken does without [pages.Kit.RequireLogin], which would wake every game server's link for each token.
func (s service) grantToken(c echo.Context) error {
	v := pages.VisitorOf(c)
	if v == nil {
		return pages.ErrNotLoggedIn
	}
	if err := v.CheckFormToken(c); err != nil {
		return err
	}
	signed, err := login.RankedToken(c, s.Kit, s.Keys, login.Proof{Account: v.Account, Grant: v.Browser.ID})
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, map[string]string{"token": signed})
}
