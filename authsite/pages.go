package authsite

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"dlmp/views"
)

// page returns the shell of a page, with the links that this visitor can use.
func (s *Site) page(c echo.Context, title string, scripts ...string) views.SitePage {
	page := views.SitePage{Site: s.name, Title: title, Scripts: scripts}
	add := func(label, path string) {
		page.Nav = append(page.Nav, views.NavLink{Label: label, URL: path, Current: path == c.Path()})
	}
	add("Play", "/play")
	switch v := visitorOf(c); {
	case v == nil:
		add("Log in", "/login")
	case v.Owner:
		add("Admin", "/admin")
		fallthrough
	default:
		add("Account", "/account")
	}
	return page
}

func (s *Site) formPage(c echo.Context, form credentialForm) views.SitePage {
	return s.page(c, form.title, "page.js")
}

func (s *Site) home(c echo.Context) error {
	return render(c, http.StatusOK, homePage(s.page(c, ""), visitorOf(c)))
}

func (s *Site) account(c echo.Context) error {
	return render(c, http.StatusOK, accountPage(s.page(c, "Account"), visitorOf(c)))
}
