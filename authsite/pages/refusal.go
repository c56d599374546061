package pages

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
)

// Refusal is an error as a client sees it. Its JSON form is a contract: see docs/login.md.
// The zero value means that nothing is wrong.
type Refusal struct { //nolint:errname // It is an answer first, and an error only to be carried up.
	Code    string `json:"error"`
	Field   string `json:"field"`
	Message string `json:"message"`

	status     int
	title      string // heads the page, when the refusal is not shown in a form
	retryAfter time.Duration
}

// Refuse returns a refusal of a whole request.
func Refuse(status int, code, title, message string) Refusal {
	return Refusal{status: status, Code: code, title: title, Message: message}
}

// Invalid returns the refusal of what was typed in one field.
func Invalid(field, message string) Refusal {
	return Refuse(http.StatusBadRequest, "invalid", "Request refused", message).Beside(field)
}

// Throttled says that there were too many of something, such as "Too many new accounts from your address", and how long to wait.
func Throttled(what string, wait time.Duration) Refusal {
	wait = (wait + time.Second - 1).Truncate(time.Second)
	when := "a moment"
	switch {
	case wait > 90*time.Second:
		when = fmt.Sprintf("%d minutes", (wait+time.Minute-1)/time.Minute)
	case wait > time.Second:
		when = fmt.Sprintf("%d seconds", wait/time.Second)
	}
	return Refuse(http.StatusTooManyRequests, "throttled", "Too many attempts", what+". Try again in "+when+".").Retry(wait)
}

func (r Refusal) Error() string { return r.Message }

// Beside returns the refusal as one that belongs to a field of the form.
func (r Refusal) Beside(field string) Refusal {
	r.Field = field
	return r
}

// Retry returns the refusal with a Retry-After header.
func (r Refusal) Retry(after time.Duration) Refusal {
	r.retryAfter = after
	return r
}

// Passing reports whether the same request may work a little later.
func (r Refusal) Passing() bool { return r.retryAfter > 0 }

// At returns the message if it belongs beside this field. The field "" stands for the form as a whole.
func (r Refusal) At(field string) string {
	if r.Field != field {
		return ""
	}
	return r.Message
}

// Send answers with the refusal as JSON if the client asks for that, and otherwise with page.
func (r Refusal) Send(c echo.Context, page templ.Component) error {
	if r.retryAfter > 0 {
		c.Response().Header().Set("Retry-After", strconv.Itoa(int(r.retryAfter/time.Second)))
	}
	if WantsJSON(c) {
		return c.JSON(r.status, r)
	}
	return Render(c, r.status, page)
}

// The refusals that any route may give.
var (
	ErrNotFound = Refuse(http.StatusNotFound, "not_found", "Page not found",
		"There is nothing at this address. Check the link that brought you here.")
	ErrClosed = Refuse(http.StatusServiceUnavailable, "busy", "Back soon",
		"The site is shutting down. Try again in a moment.").Retry(5 * time.Second)
	ErrCrossSite = Refuse(http.StatusForbidden, "cross_site", "Request refused",
		"This request did not come from a current page of this site. Reload the page and try again.")
	ErrNotLoggedIn = Refuse(http.StatusUnauthorized, "not_logged_in", "Not logged in",
		"You are not logged in. Reload the page to log in.")
	ErrBusy = Refuse(http.StatusServiceUnavailable, "busy", "Busy",
		"The site is busy. Try again in a few seconds.").Retry(2 * time.Second)

	errMethod = Refuse(http.StatusMethodNotAllowed, "method_not_allowed", "Request refused",
		"This address does not take that kind of request.")
	errDatabaseAway = Refuse(http.StatusServiceUnavailable, "busy", "Back soon",
		"The site cannot reach its database. Try again in a moment.").Retry(5 * time.Second)
	errDiskFull = Refuse(http.StatusServiceUnavailable, "busy", "Back soon",
		"The server's disk is full. Until its operator makes room, nobody can log in and nothing can be saved.").Retry(time.Minute)
	errInternal = Refuse(http.StatusInternalServerError, "internal", "Something went wrong",
		"The site could not finish this request. Try again; if it goes on, the server's log says why.")
)

type translation struct {
	cause   error
	refusal Refusal
}

var commonTranslations = []translation{
	{echo.ErrNotFound, ErrNotFound},
	{echo.ErrMethodNotAllowed, errMethod},
	{accounts.ErrBusy, Refuse(http.StatusServiceUnavailable, "busy", "Busy",
		"Too many passwords are waiting to be checked. Try again in 10 seconds.").Retry(10 * time.Second)},
	{accounts.ErrNoSession, ErrNotLoggedIn},
	{accounts.ErrUnknown, Refuse(http.StatusNotFound, "unknown_account", "No such account", "There is no such account. It may have been deleted.")},
}

// Translate gives an error of a package beneath its words for people, on every route. Call it while routes are added.
func (k *Kit) Translate(cause error, refusal Refusal) {
	k.translations = append(k.translations, translation{cause, refusal})
}

// Explain says what to tell the client about err. An unexpected error is logged, and its text withheld.
func (k *Kit) Explain(c echo.Context, err error) Refusal {
	if refusal, ok := errors.AsType[Refusal](err); ok {
		return refusal
	}
	if invalid, ok := errors.AsType[*accounts.InvalidError](err); ok {
		return Invalid(invalid.Field, invalid.Message)
	}
	if throttled, ok := errors.AsType[*accounts.ThrottledError](err); ok {
		return Throttled("Too many failed attempts on this account", throttled.Wait)
	}
	for _, list := range [][]translation{commonTranslations, k.translations} {
		for _, t := range list {
			if errors.Is(err, t.cause) {
				return t.refusal
			}
		}
	}
	select {
	case <-k.Closed:
		return ErrClosed
	default:
	}
	if errors.Is(context.Cause(c.Request().Context()), database.ErrAway) {
		return errDatabaseAway
	}
	if database.IsFull(err) {
		k.Log.Error("the disk of the site's database is full; make room", "route", c.Path(), "error", err)
		return errDiskFull
	}
	if c.Request().Context().Err() == nil {
		// The route, never the URL: a query can hold a secret.
		k.Log.Error("a request to the site failed", "method", c.Request().Method, "route", c.Path(), "error", err)
	}
	return errInternal
}

// HandleError answers a request whose handler has failed.
func (k *Kit) HandleError(err error, c echo.Context) {
	r := k.Explain(c, err)
	if errors.Is(err, echo.ErrNotFound) {
		_ = k.FindVisitor(c) // It only chooses the links in the header.
	}
	if !c.Response().Committed {
		_ = r.Send(c, refusalPage(k.Page(c, r.title), r, c.Request().Method == http.MethodGet)) // The client has gone; nobody is left to tell.
	}
}
