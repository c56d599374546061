package login

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
	"dlmp/authsite/moderation"
	"dlmp/authsite/pages"
	"dlmp/authsite/throttle"
)

// flow is one request to a login form. The site's forms and the game's share their steps, and differ in how they end.
type flow struct {
	*service
	c   echo.Context
	ctx context.Context
	now time.Time
	// game is nil on the site's own forms.
	game *gameRequest
	// carried travels with every form, and with the links between them.
	carried url.Values

	// screen is drawn by show, also when the step fails. A step changes it as it gets further.
	// While it is nil, a failure gets a page of its own.
	screen screen
	// problem is why the step failed, and pending the secret of a login that needs another request.
	problem pages.Refusal
	pending string
}

// A screen is the content of a page or of the game's frame.
type screen func(*flow) (title string, content templ.Component)

// A step handles one route.
type step func(*flow) error

func (s *service) newFlow(c echo.Context, first screen) *flow {
	return &flow{service: s, c: c, ctx: c.Request().Context(), now: time.Now(), carried: url.Values{}, screen: first}
}

func (f *flow) field(name string) string { return pages.Field(f.c, name) }

// typed returns what to put back in a field. A link cannot fill one in.
func (f *flow) typed(name string) string { return f.c.Request().PostForm.Get(name) }

// source is where the request comes from. The game's form reads no cookie.
func (f *flow) source() accounts.Source {
	from := f.Source(f.c)
	if f.game != nil {
		from.Browser, from.ServerID, from.Device = "", f.game.server.ID, f.game.device
	}
	return from
}

func (f *flow) wantsRemembering() bool { return f.typed("remember") == "1" }

// path returns where the step with this name is.
func (f *flow) path(name string) string {
	if f.game != nil {
		return GamePath + name
	}
	return sitePath(name)
}

func sitePath(name string) string {
	if strings.HasPrefix(name, "/register") {
		return name
	}
	return "/login" + strings.TrimPrefix(name, "/password")
}

func (f *flow) link(name string) string {
	return (&url.URL{Path: f.path(name), RawQuery: f.carried.Encode()}).String()
}

func (f *flow) page() templ.Component {
	title, content := f.screen(f)
	if f.game != nil {
		return gameFrame(f.framePage(title), f.game.parent, content)
	}
	return sitePanel(f.formPage(f.c, title, "page.js"), content)
}

// show answers with the flow's screen.
func (f *flow) show() error { return pages.Render(f.c, http.StatusOK, f.page()) }

// run takes a step, and shows a failure on the screen that the step had reached.
func (f *flow) run(do step) error {
	var err error
	if f.c.Request().Method == http.MethodPost {
		err = f.requests.charge(f.c, always, func() error { return do(f) })
	} else {
		err = do(f)
	}
	if err == nil || f.screen == nil || f.c.Response().Committed {
		return err
	}
	if refused, ok := errors.AsType[*moderation.RefusedError](err); ok {
		return f.refuseAtGate(refused)
	}
	f.problem = f.Explain(f.c, err)
	return f.problem.Send(f.c, f.page())
}

// limit is a throttle of addresses, with the words for one that has passed it.
type limit struct {
	*throttle.Limiter
	tooMany string
}

// charge runs work on one of the address's attempts, and gives that back unless the outcome counts.
func (l limit) charge(c echo.Context, counts func(error) bool, work func() error) error {
	refund, wait := l.Take(pages.ClientAddress(c), time.Now())
	if refund == nil {
		return pages.Throttled(l.tooMany, wait)
	}
	err := work()
	if !counts(err) {
		refund()
	}
	return err
}

func succeeded(err error) bool { return err == nil }

func always(error) bool { return true }

// finish ends the login of an account that has been fully proved.
func (f *flow) finish(account accounts.Account, remember bool) error {
	if f.game != nil {
		return f.grantLogin(account, remember)
	}
	if err := f.StartSession(f.c, account); err != nil {
		return err
	}
	return f.c.Redirect(http.StatusSeeOther, f.destination(account))
}
