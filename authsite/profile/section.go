package profile

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/pages"
	"dlmp/views"
)

// request is one from a visitor.
type request struct {
	echo.Context
	ctx     context.Context
	visitor *pages.Visitor
	now     time.Time
}

func newRequest(c echo.Context) request {
	return request{c, c.Request().Context(), pages.VisitorOf(c), time.Now()}
}

func (r request) field(name string) string { return pages.Field(r, name) }

// view is what every page is drawn from.
type view struct {
	*pages.Visitor
	page views.SitePage
	// done says what the last form did. problem says why the one that was just sent, with these fields, did nothing.
	done    string
	problem pages.Refusal
	sent    url.Values
}

func (s *service) view(c echo.Context, title string) view {
	page := s.Page(c, title, "account.js")
	page.Styles = []string{"account"}
	return view{Visitor: pages.VisitorOf(c), page: page, done: outcomes[outcome(c.QueryParam("done"))], sent: c.Request().PostForm}
}

// section is a page with its forms.
type section struct {
	site   *service
	router *echo.Echo
	path   string
	// show draws the page, with a refusal if that is not the zero value.
	show func(echo.Context, pages.Refusal) error
}

// Whether a page or a form needs a recent proof.
const (
	open      = false
	sensitive = true
)

func (s *service) route(e *echo.Echo, path, title string, draw func(request, view) (templ.Component, error), needsProof bool) section {
	p := section{site: s, router: e, path: path}
	p.show = func(c echo.Context, problem pages.Refusal) error {
		if err := s.checkProof(c, needsProof); err != nil {
			return err
		}
		v := s.view(c, title)
		v.problem = problem
		page, err := draw(newRequest(c), v)
		switch {
		case err != nil:
			return err
		case problem.Code != "":
			return problem.Send(c, page)
		}
		return pages.Render(c, http.StatusOK, page)
	}
	pages.Get(e, path, func(c echo.Context) error { return p.show(c, pages.Refusal{}) }, s.RequireLogin)
	return p
}

// post adds a form. Without scripts, a refusal shows the page again, and a proof that is too old leads through it to a new one.
func (p section) post(suffix string, act func(request) error, needsProof bool) {
	p.router.POST(p.path+suffix, func(c echo.Context) error {
		err := p.site.checkProof(c, needsProof)
		if err == nil {
			err = act(newRequest(c))
		}
		switch {
		case err == nil || pages.WantsJSON(c):
			return err
		case errors.Is(err, pages.ErrConfirmRequired):
			return c.Redirect(http.StatusSeeOther, p.path)
		}
		return p.show(c, p.site.Explain(c, err))
	}, p.site.limitPosts, p.site.RequireLogin)
}

// checkProof lets a guest or a Steam account pass, since there is nothing to ask them for.
func (s *service) checkProof(c echo.Context, needed bool) error {
	if needed && pages.VisitorOf(c).CanProve() {
		return s.RequireRecentProof(c)
	}
	return nil
}

// outcome names what a form did. The next page gets it in its query, and says the words.
type outcome string

var outcomes = map[outcome]string{
	"password-set":     "Your password is set.",
	"password-changed": "Your password is changed, and everything but this browser is logged out.",
	"passkey-added":    "The passkey is added.",
	"passkey-renamed":  "The passkey is renamed.",
	"passkey-removed":  "The passkey no longer logs in. You can delete it from its device or password manager too.",
	"totp-off":         "The authenticator app is off, and its recovery codes no longer work.",
	"steam-unlinked":   "Steam no longer logs in to this account.",
	"device-revoked":   "The device is logged out.",
	"session-ended":    "The browser is logged out.",
	"all-revoked":      "Everything but this browser is logged out.",
	"reset":            "Your new password is set, and everything but this browser is logged out.",
}

func (r request) finish(path string, o outcome) error { return r.goTo(path + "?done=" + string(o)) }

// goTo tells a script where to go, since following a redirect would fetch that page, or download, twice.
func (r request) goTo(next string) error {
	if pages.WantsJSON(r) {
		return r.JSON(http.StatusOK, map[string]string{"next": next})
	}
	return r.Redirect(http.StatusSeeOther, next)
}
