package authsite

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
	"dlmp/authsite/admin"
	"dlmp/authsite/onetime"
	"dlmp/authsite/servers"
)

// problem is a refusal as a client sees it. Its JSON form is a contract: see docs/login.md.
// The zero value means that nothing is wrong.
type problem struct {
	Code    string `json:"error"`
	Field   string `json:"field"`
	Message string `json:"message"`

	status     int
	title      string // heads the page, when the problem is not shown in a form
	retryAfter time.Duration
}

// refusalError carries a problem up to where it is shown.
type refusalError struct{ problem }

func (e *refusalError) Error() string { return e.Message }

func refuse(status int, code, title, message string) *refusalError {
	return &refusalError{problem{status: status, Code: code, title: title, Message: message}}
}

func (e refusalError) beside(field string) *refusalError {
	e.Field = field
	return &e
}

func (e refusalError) retry(after time.Duration) *refusalError {
	e.retryAfter = after
	return &e
}

var (
	errNotFound = refuse(http.StatusNotFound, "not_found", "Page not found",
		"There is nothing at this address. Check the link that brought you here.")
	errMethod = refuse(http.StatusMethodNotAllowed, "method_not_allowed", "Request refused",
		"This address does not take that kind of request.")
	errInternal = refuse(http.StatusInternalServerError, "internal", "Something went wrong",
		"The site could not finish this request. Try again; if it goes on, the server's log says why.")
	errClosed = refuse(http.StatusServiceUnavailable, "busy", "Back soon",
		"The site is shutting down. Try again in a moment.").retry(5 * time.Second)
	errCrossSite = refuse(http.StatusForbidden, "cross_site", "Request refused",
		"This request did not come from a current page of this site. Reload the page and try again.")
	errNotAForm = refuse(http.StatusUnsupportedMediaType, "invalid", "Request refused",
		"Send the fields as application/x-www-form-urlencoded.")
	errTooLarge = refuse(http.StatusRequestEntityTooLarge, "invalid", "Request refused",
		fmt.Sprintf("The form is larger than %d KiB.", maxBodySize>>10))
	errDamagedForm = refuse(http.StatusBadRequest, "invalid", "Request refused",
		"The form was damaged or cut short. Send it again.")
	errNotLoggedIn = refuse(http.StatusUnauthorized, "not_logged_in", "Not logged in",
		"You are not logged in. Reload the page to log in.")
	errNotOwner = refuse(http.StatusForbidden, "forbidden", "Owners only",
		"This page is for the server's owner, and you are logged in to another account.")
	errBusy = refuse(http.StatusServiceUnavailable, "busy", "Busy",
		"The site is busy. Try again in a few seconds.").retry(2 * time.Second)
)

// translations turns the refusals of the packages beneath into words for people.
var translations = []struct {
	cause   error
	refusal *refusalError
}{
	{echo.ErrNotFound, errNotFound},
	{echo.ErrMethodNotAllowed, errMethod},
	{accounts.ErrBusy, errBusy},
	{accounts.ErrNoSession, errNotLoggedIn},
	{accounts.ErrWrongCredentials, refuse(http.StatusUnauthorized, "wrong_credentials", "Not logged in",
		"Wrong name or password.").beside("password")},
	{accounts.ErrNameTaken, refuse(http.StatusConflict, "name_taken", "Name taken",
		"That name is taken. Choose another.").beside("name")},
	{accounts.ErrHasOwner, refuse(http.StatusGone, "link_used", "Already set up",
		"This server has an owner, so the link no longer works. Log in instead.")},
	{onetime.ErrInvalid, refuse(http.StatusGone, "link_used", "This link does not work",
		"It is incomplete, used, or replaced by a newer one. The server prints a fresh link each time it starts, until it has an owner.")},
	{admin.ErrLinkDown, refuse(http.StatusConflict, "link_down", "Link down",
		"The link to the game server is down, so nobody was kicked.")},
	{admin.ErrPlayerGone, refuse(http.StatusConflict, "player_gone", "Player gone",
		"That player has already left, so nobody was kicked.")},
	{servers.ErrNoAnswer, refuse(http.StatusGatewayTimeout, "no_answer", "No answer",
		"The game server did not answer. Check the list to see whether it acted.")},
}

func throttled(what string, wait time.Duration) error {
	wait = (wait + time.Second - 1).Truncate(time.Second)
	when := "a moment"
	switch {
	case wait > 90*time.Second:
		when = fmt.Sprintf("%d minutes", (wait+time.Minute-1)/time.Minute)
	case wait > time.Second:
		when = fmt.Sprintf("%d seconds", wait/time.Second)
	}
	return refuse(http.StatusTooManyRequests, "throttled", "Too many attempts", what+" from your address. Try again in "+when+".").retry(wait)
}

// explain says what to tell the client about err. An unexpected error is logged, and its text withheld.
func (s *Site) explain(c echo.Context, err error) problem {
	if refusal, ok := errors.AsType[*refusalError](err); ok {
		return refusal.problem
	}
	if invalid, ok := errors.AsType[*accounts.InvalidError](err); ok {
		return refuse(http.StatusBadRequest, "invalid", "Request refused", invalid.Message).beside(invalid.Field).problem
	}
	if failed, ok := errors.AsType[*admin.FailedError](err); ok {
		return refuse(http.StatusConflict, "failed", "Command failed", "The game server answered: "+failed.Message).problem
	}
	for _, t := range translations {
		if errors.Is(err, t.cause) {
			return t.refusal.problem
		}
	}
	if s.lifetime.Err() != nil {
		return errClosed.problem
	}
	if c.Request().Context().Err() == nil {
		// The route, never the URL: a query can hold a secret.
		s.log.Error("a request to the site failed", "method", c.Request().Method, "route", c.Path(), "error", err)
	}
	return errInternal.problem
}

// at returns the message if it belongs beside this field. The field "" stands for the form as a whole.
func (p problem) at(field string) string {
	if p.Field != field {
		return ""
	}
	return p.Message
}

// send answers with the problem as JSON if the client asks for that, and otherwise with page.
func (p problem) send(c echo.Context, page templ.Component) error {
	if p.retryAfter > 0 {
		c.Response().Header().Set("Retry-After", strconv.Itoa(int(p.retryAfter/time.Second)))
	}
	if wantsJSON(c) {
		return c.JSON(p.status, p)
	}
	return render(c, p.status, page)
}

func (s *Site) handleError(err error, c echo.Context) {
	p := s.explain(c, err)
	if errors.Is(err, echo.ErrNotFound) {
		_ = s.findVisitor(c) // It only chooses the links in the header.
	}
	if !c.Response().Committed {
		_ = p.send(c, problemPage(s.page(c, p.title), p)) // The client has gone; nobody is left to tell.
	}
}

func wantsJSON(c echo.Context) bool {
	return strings.Contains(c.Request().Header.Get("Accept"), echo.MIMEApplicationJSON)
}

// render draws the whole page before it sends any, so that a failure can still get its own status.
// It draws also for a request that Close has cancelled, which would otherwise get an empty 200.
func render(c echo.Context, status int, page templ.Component) error {
	html, err := templ.ToGoHTML(context.WithoutCancel(c.Request().Context()), page)
	if err != nil {
		return fmt.Errorf("draw a page: %w", err)
	}
	return c.HTML(status, string(html))
}
