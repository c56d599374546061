package admin

import (
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"dlmp/views"
)

type menuItem struct {
	label, path, permission string
}

// Section adds a page, and its link at the end of the menu.
func (p *Panel) Section(label, path, permission string, h echo.HandlerFunc) {
	p.menu = append(p.menu, menuItem{label, path, permission})
	p.Get(path, permission, h)
}

// Layout is the shell of one page of the panel.
type Layout struct {
	// SitePage takes the page's own scripts and styles.
	views.SitePage
	// Choice, if set, lets the admin switch between game servers when there are several.
	Choice *Choice

	path string
	menu []views.NavLink
}

// Layout returns the shell of a page, with the links that this visitor can use. The chosen server stays chosen in them.
func (p *Panel) Layout(c echo.Context, title string) Layout {
	l := Layout{SitePage: p.Page(c, title, "admin/panel.js"), path: c.Request().URL.Path}
	l.Styles = []string{"admin"}
	for _, item := range p.menu {
		if May(c, item.permission) {
			current := l.path == item.path || (item.path != "/admin" && strings.HasPrefix(l.path, item.path+"/"))
			l.menu = append(l.menu, views.NavLink{Label: item.label, URL: URL(item.path, "server", c.QueryParam("server")), Current: current})
		}
	}
	return l
}

// URL returns a path with a query, given as pairs of name and value. Empty values are left out.
func URL(path string, pairs ...string) string {
	query := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}
