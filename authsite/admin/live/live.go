// Package live is the panel's sections on a running game server: the dashboard, the map, the resources, the configuration and the console.
// It keeps nothing. While someone watches, it asks the game server once a second for what is new.
//
// Of ours it imports admin and what is beneath that.
package live

import (
	"net/http"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/audit"
	"dlmp/authsite/link"
	"dlmp/authsite/pages"
)

const pollInterval = time.Second

type section struct {
	*admin.Panel
	warnings func() []string
}

// MountDashboard adds /admin. Warnings says what is wrong with the site's own process, and may be nil.
func MountDashboard(p *admin.Panel, warnings func() []string) {
	s := section{p, warnings}
	p.Section("Dashboard", "/admin", admin.AnyStaff, s.showDashboard)
	p.Stream("/admin/events", admin.AnyStaff, pollInterval, s.followDashboard)
	p.Post("/admin/announce", link.ServerAnnounce, s.announce)
	p.Post("/admin/restart", link.ServerRestart, s.restartOnce)
	p.Post("/admin/restart/daily", link.ServerRestart, s.restartDaily)
	p.Post("/admin/restart/cancel", link.ServerRestart, s.cancelRestart)
}

// MountTools adds the map, the resources, the configuration and the console.
func MountTools(p *admin.Panel) {
	s := section{Panel: p}
	p.Section("Live map", "/admin/map", link.PlayersView, s.show("Live map", "map", mapPage))
	p.Stream("/admin/map/events", link.PlayersView, pollInterval, s.followMap)
	p.Get("/admin/map/level", link.PlayersView, s.level)

	p.Section("Resources", "/admin/resources", link.ResourcesView, s.showRegion("Resources", "/admin/resources/events", s.resources))
	p.Poll("/admin/resources/events", link.ResourcesView, pollInterval, s.Drawing(s.resources))
	for _, verb := range []string{"start", "stop", "restart"} {
		p.Post("/admin/resources/"+verb, link.ResourcesControl, s.control(verb))
	}

	p.Section("Configuration", "/admin/configuration", link.ServerConfigure, s.showRegion("Configuration", "/admin/configuration/events", s.configuration))
	p.Poll("/admin/configuration/events", link.ServerConfigure, pollInterval, s.Drawing(s.configuration))
	p.Post("/admin/configuration", link.ServerConfigure, s.configure)
	p.Post("/admin/resources/autostart", link.ServerConfigure, s.setAutostart)

	p.Section("Console", "/admin/console", link.ServerConsole, s.show("Console", "console", consolePage))
	p.Stream("/admin/console/events", link.ServerConsole, pollInterval, s.followLog)
	p.Get("/admin/console/log", link.ServerConsole, s.catchUp)
	p.Get("/admin/console/complete", link.ServerConsole, s.complete)
	p.Post("/admin/console/run", link.ServerConsole, s.runLine)
}

// layout returns a page's shell, with the module and the sheet of that name unless the name is empty.
func (s section) layout(c echo.Context, title, script string, server admin.Choice) admin.Layout {
	l := s.Layout(c, title)
	l.Choice, l.Styles = &server, append(l.Styles, "admin-live")
	l.Scripts = append(l.Scripts, "admin/live/server.js")
	if script != "" {
		l.Scripts, l.Styles = append(l.Scripts, "admin/live/"+script+".js"), append(l.Styles, "admin-"+script)
	}
	return l
}

// show serves a page whose script fetches all that it shows.
func (s section) show(title, script string, page func(echo.Context, admin.Layout) templ.Component) echo.HandlerFunc {
	return func(c echo.Context) error {
		server, err := s.Choose(c)
		if err != nil {
			return err
		}
		return pages.Render(c, http.StatusOK, page(c, s.layout(c, title, script, server)))
	}
}

// showRegion serves a page that the stream at events keeps current.
func (s section) showRegion(title, events string, draw admin.ServerView) echo.HandlerFunc {
	return func(c echo.Context) error {
		server, err := s.Choose(c)
		if err != nil {
			return err
		}
		return pages.Render(c, http.StatusOK, regionPage(s.layout(c, title, "", server), events, draw(c, server)))
	}
}

// command runs a console command on the server that a form names, and answers the form with its output.
func (s section) command(c echo.Context, back string, act audit.Act, name string, args ...string) error {
	server, err := s.Choose(c)
	if err != nil {
		return err
	}
	result, err := s.Command(c, server.Status, act, name, args...)
	if err != nil {
		return err
	}
	return admin.Done(c, result.Output, admin.URL(back, "server", server.ID))
}

// invalid shows an error beside a field, as a sentence.
func invalid(field string, err error) error {
	return pages.Invalid(field, capital(err.Error())+".")
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}
