// Package resourcepages shows the views that resources add to the panel. Their state, actions and files all travel
// over the link, as queries. Of ours it imports admin and what is beneath that, and web.
//
// Nothing that a game server sends is trusted: it is text in the panel, and markup or script only inside a sandbox.
package resourcepages

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/link"
	"dlmp/authsite/pages"
	"dlmp/authsite/servers"
)

const root = admin.PagesPath

var (
	viewerKey = regexp.MustCompile(`^[A-Za-z0-9-]{16,64}$`)

	errNoViewer = pages.Invalid("", "The request names no page or no viewer. Reload the page.")
)

type section struct{ *admin.Panel }

// Mount adds the section. Its routes are open to all staff, and each then checks the permission of the page that it is about.
func Mount(p *admin.Panel) {
	s := section{p}
	p.Section("Pages", root, admin.AnyStaff, s.showList)
	p.Live(root+"/events", admin.AnyStaff, listInterval, s.drawList)
	p.Get(root+"/:resource/:view", admin.AnyStaff, s.showPage)
	p.Stream(root+"/watch", admin.AnyStaff, turnPause, s.watch)
	p.Post(root+"/act", admin.AnyStaff, s.act)
	p.Post(root+"/close", admin.AnyStaff, s.close)
}

// away reports whether an error means only that the game server cannot be reached just now.
func away(err error) bool {
	return errors.Is(err, servers.ErrLinkDown) || errors.Is(err, servers.ErrNoAnswer)
}

func (s section) list(c echo.Context, choice admin.Choice) (templ.Component, error) {
	if !choice.Up {
		return admin.Unreachable(choice), nil
	}
	var all []link.Page
	err := s.Query(c, choice.Status, &all, link.QueryPages)
	if away(err) {
		return admin.Unreachable(choice), nil
	}
	return list(choice.ID, admin.UsablePages(c, all)), err
}

func (s section) drawList(c echo.Context) (templ.Component, error) {
	choice, err := s.Choose(c)
	if err != nil {
		return nil, err
	}
	return s.list(c, choice)
}

func (s section) showList(c echo.Context) error {
	choice, err := s.Choose(c)
	if err != nil {
		return err
	}
	content, err := s.list(c, choice)
	if err != nil {
		return err
	}
	return pages.Render(c, http.StatusOK, listPage(s.layout(c, "Pages", choice), content))
}

func (s section) layout(c echo.Context, title string, choice admin.Choice) admin.Layout {
	l := s.Layout(c, title)
	l.Choice, l.Styles = &choice, append(l.Styles, "resourcepages")
	return l
}

// find returns a page that the visitor may use, or the zero value if no running resource has it.
func (s section) find(c echo.Context, server servers.Status, name string) (page link.Page, err error) {
	if !server.Up {
		return page, servers.ErrLinkDown
	}
	if err := s.Query(c, server, &page, link.QueryPage, name); err != nil || page.Name == "" {
		return link.Page{}, err
	}
	return page, admin.Check(c, page.Permission)
}

// showPage draws the place for a page even while its resource or its server is away, so that it comes back by itself.
func (s section) showPage(c echo.Context) error {
	name := c.Param("resource") + "." + c.Param("view")
	if !admin.IsPageName(name) {
		return pages.ErrNotFound
	}
	choice, err := s.Choose(c)
	if err != nil {
		return err
	}
	if choice.ID == "" {
		return c.Redirect(http.StatusSeeOther, root)
	}
	page, err := s.find(c, choice.Status, name)
	if err != nil && !away(err) {
		return err
	}
	l := s.layout(c, cmp.Or(page.Label, name), choice)
	l.Scripts = append(l.Scripts, "admin/resourcepage.js")
	// This also keeps a page from carrying data away by navigating its own frame.
	frames := "frame-src " + strings.Join(s.sources(c, filesPrefix), " ")
	c.Response().Header().Set("Content-Security-Policy", frames+"; "+pages.ContentPolicy+"'none'")
	return pages.Render(c, http.StatusOK, framePage(l, choice.ID, name, pages.VisitorOf(c).FormToken()))
}

// viewer is one browser tab at one page of one game server.
type viewer struct {
	server    servers.Status
	page, key string
}

func (s section) viewerOf(c echo.Context) (viewer, error) {
	v := viewer{page: pages.Field(c, "page"), key: pages.Field(c, "viewer")}
	if !admin.IsPageName(v.page) || !viewerKey.MatchString(v.key) {
		return v, errNoViewer
	}
	var err error
	v.server, err = s.Hub.Status(c.Request().Context(), pages.Field(c, "server"))
	return v, err
}

// close is what a browser sends as it leaves a page. That is no act, so it is not recorded.
func (s section) close(c echo.Context) error {
	v, err := s.viewerOf(c)
	if err == nil {
		err = s.Query(c, v.server, nil, link.QueryPageClose, v.page, v.key)
	}
	if err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}
