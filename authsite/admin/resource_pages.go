package admin

import (
	"regexp"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/link"
)

// PagesPath is where the pages that resources add are.
const PagesPath = "/admin/pages"

var pageName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,39}\.[A-Za-z][A-Za-z0-9_-]{0,39}$`)

// IsPageName reports whether a name has the form "resource.view".
func IsPageName(name string) bool { return pageName.MatchString(name) }

// UsablePages keeps those of a game server's pages that are well named and that the visitor may open.
func UsablePages(c echo.Context, all []link.Page) []link.Page {
	return slices.DeleteFunc(all, func(p link.Page) bool { return !IsPageName(p.Name) || !May(c, p.Permission) })
}

// PageURL returns the address of a usable page.
func PageURL(name, serverID string) string {
	return URL(PagesPath+"/"+strings.Replace(name, ".", "/", 1), "server", serverID)
}
