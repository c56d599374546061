// Package ingame shows the ranked queue in a frame inside a game, to whoever is playing from that device, and leads
// them back to that game after their match. It neither reads nor sets a cookie.
// Of ours it imports ranked, login, pages and the packages beneath those.
package ingame

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/keyring"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/pages"
	"dlmp/authsite/ranked"
	"dlmp/authsite/servers"
	"dlmp/authsite/throttle"
	"dlmp/views"
)

// Path is where a game client finds the frame.
const Path = "/ranked/game"

const (
	backPath = "/ranked/back"
	// proofsPerMinute bounds the signed requests of one address.
	proofsPerMinute = 300
)

var (
	errUnknownServer = pages.Refuse(http.StatusNotFound, "unknown_server", "",
		"This game server is not enrolled at this site.").Beside("audience")
	errUnregisteredOrigin = pages.Refuse(http.StatusForbidden, "unregistered_origin", "",
		"The page that opened the queue is not at one of the game server's registered addresses. Open the server's own play link.").Beside("origin")
)

// Options is what the routes need.
type Options struct {
	*pages.Kit
	Registry *servers.Registry
	Hub      *servers.Hub
	Keys     *keyring.Ring
	Store    *matchmaking.Store
	APIURL   string
}

type service struct {
	Options
	proofs *throttle.Limiter
}

// Mount adds the routes.
func Mount(e *echo.Echo, o Options) {
	s := &service{o, throttle.New(proofsPerMinute, time.Minute, o.Exempt)}
	pages.Get(e, Path, s.show)
	e.POST(Path+"/token", s.asPlayer(s.giveToken))
	e.POST(Path+"/comeback", s.asPlayer(s.giveComeback))
	pages.Get(e, backPath, s.leadBack)
}

// registeredOrigin returns the origin that the request names, if the game server that it names has registered it.
func (s *service) registeredOrigin(c echo.Context) (string, error) {
	origin := pages.Field(c, "origin")
	switch server, err := s.Registry.Find(c.Request().Context(), pages.Field(c, "audience")); {
	case errors.Is(err, servers.ErrUnknown):
		return "", errUnknownServer
	case err != nil:
		return "", fmt.Errorf("look up a game server: %w", err)
	case !slices.Contains(server.Origins, origin):
		return "", errUnregisteredOrigin
	}
	return origin, nil
}

func (s *service) show(c echo.Context) error {
	page := views.SitePage{Site: s.Name, Title: "Ranked play", Styles: []string{"ranked", "ranked-frame"}}
	parent, err := s.registeredOrigin(c)
	if err != nil {
		// A blocked frame would tell the player nothing. This page has no script or secret to protect.
		pages.AllowFraming(c, "*")
		problem := s.Explain(c, err)
		return problem.Send(c, refusalFrame(page, problem.Message))
	}
	ancestor := parent
	if parent == s.Origin {
		ancestor = "'self'" // CSP has no way to spell an IPv6 address.
	}
	ranked.AllowQueue(c, s.APIURL, s.Store.Rules, ancestor)
	page.Scripts = []string{"ranked-frame.js"}
	back := s.Origin + backPath + "?" + url.Values{"audience": {pages.Field(c, "audience")}, "origin": {parent}}.Encode()
	return pages.Render(c, http.StatusOK, queueFrame(page, parent, s.APIURL, back))
}

// leadBack is where a match server sends a player who came from a game. Only the site knows which origins are a game's.
func (s *service) leadBack(c echo.Context) error {
	origin, err := s.registeredOrigin(c)
	if err != nil {
		return c.Redirect(http.StatusSeeOther, "/ranked") // which has the result too
	}
	return c.Redirect(http.StatusSeeOther, origin+"/play#ranked")
}
