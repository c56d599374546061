package pages

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/roles"
)

// Visitor is the logged-in account behind a request.
type Visitor struct {
	accounts.Account
	Authority roles.Authority
	// Session is the secret in the browser's cookie.
	Session string
	// Browser is the record of that session.
	Browser accounts.Session
}

// EventStreamType is the media type of server-sent events.
const EventStreamType = "text/event-stream"

// IsStaff reports whether the visitor has any business in the admin panel.
func (v *Visitor) IsStaff() bool { return v.Authority.IsStaff() }

const visitorKey = "visitor"

// VisitorOf returns nil for someone who is not logged in, and on a route that does not identify.
func VisitorOf(c echo.Context) *Visitor {
	v, _ := c.Get(visitorKey).(*Visitor)
	return v
}

// FormToken goes in every form that acts on a session. Only a page drawn for that session has it,
// which stops forged requests in a browser that does not say where a request comes from.
func (v *Visitor) FormToken() string {
	mac := hmac.New(sha256.New, []byte(v.Session))
	mac.Write([]byte("dlmp form v1"))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// CheckFormToken refuses a form that lacks the [Visitor.FormToken] in its field csrf.
func (v *Visitor) CheckFormToken(c echo.Context) error {
	if !hmac.Equal([]byte(Field(c, "csrf")), []byte(v.FormToken())) {
		return ErrCrossSite
	}
	return nil
}

// The site's cookies. The second outlives a logout: it gives a browser that has logged in its own allowance of guesses.
const (
	sessionCookie         = "dlmp_session"
	browserCookie         = "dlmp_browser"
	browserCookieLifetime = 400 * 24 * time.Hour // the most that browsers allow
)

// cookie has the __Host- prefix over HTTPS, which keeps sibling hosts from planting one.
func (k *Kit) cookie(name, value string, lifetime time.Duration) *http.Cookie {
	cookie := &http.Cookie{Name: name, Value: value, Path: "/", MaxAge: int(lifetime / time.Second), HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if strings.HasPrefix(k.Origin, "https:") {
		cookie.Name, cookie.Secure = "__Host-"+cookie.Name, true
	}
	return cookie
}

func (k *Kit) cookieValue(c echo.Context, name string) string {
	if cookie, err := c.Cookie(k.cookie(name, "", 0).Name); err == nil {
		return cookie.Value
	}
	return ""
}

// Source says where a request comes from. A game login adds its server and device.
func (k *Kit) Source(c echo.Context) accounts.Source {
	return accounts.Source{Address: ClientAddress(c), UserAgent: c.Request().UserAgent(), Browser: k.cookieValue(c, browserCookie)}
}

// Identify finds the visitor, if there is one.
func (k *Kit) Identify(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := k.FindVisitor(c); err != nil {
			return err
		}
		return next(c)
	}
}

// FindVisitor reads from the database who the visitor is now.
func (k *Kit) FindVisitor(c echo.Context) error {
	c.Set(visitorKey, nil)
	secret := k.cookieValue(c, sessionCookie)
	if secret == "" {
		return nil
	}
	account, session, err := k.Accounts.BySession(c.Request().Context(), secret, k.Source(c), time.Now())
	if errors.Is(err, accounts.ErrNoSession) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("look up a session: %w", err)
	}
	authority, err := k.Roles.Authority(c.Request().Context(), account.ID)
	if err != nil {
		return err
	}
	c.Set(visitorKey, &Visitor{Account: account, Authority: authority, Session: secret, Browser: session})
	return nil
}

// RequireLogin admits a visitor, and a visitor's POST only with the form token.
// Such a POST may change who may play, so [database.Standings] is signalled after it.
func (k *Kit) RequireLogin(next echo.HandlerFunc) echo.HandlerFunc {
	return k.Identify(func(c echo.Context) error {
		r, v := c.Request(), VisitorOf(c)
		writes := r.Method != http.MethodGet && r.Method != http.MethodHead
		if v == nil {
			if writes || WantsJSON(c) || r.Header.Get("Accept") == EventStreamType {
				return ErrNotLoggedIn
			}
			return c.Redirect(http.StatusSeeOther, "/login?next="+url.QueryEscape(r.URL.RequestURI()))
		}
		if writes {
			if err := v.CheckFormToken(c); err != nil {
				return err
			}
			defer k.DB.Signal(r.Context(), database.Standings)
		}
		return next(c)
	})
}

// ConfirmPath is the page that asks for a credential again. It then goes on to the path in its field next.
const ConfirmPath = "/account/confirm"

// ErrConfirmRequired answers a write that needs a recent proof. A script then sends the browser to [ConfirmPath].
var ErrConfirmRequired = Refuse(http.StatusForbidden, "confirm_required", "Confirm that it is you",
	"This needs your password or passkey again. Confirm that it is you, and then try again.")

// RequireRecentProof returns nil if the visitor has logged in or confirmed a credential in the last five minutes.
// Otherwise the handler must return the error. A page has then been redirected to [ConfirmPath], which leads back to it.
func (k *Kit) RequireRecentProof(c echo.Context) error {
	switch r, v := c.Request(), VisitorOf(c); {
	case v == nil:
		return ErrNotLoggedIn
	case v.Browser.RecentlyProved(time.Now()):
		return nil
	case (r.Method == http.MethodGet || r.Method == http.MethodHead) && !WantsJSON(c):
		// The error only stops the handler: HandleError adds nothing to an answer that has begun.
		return errors.Join(ErrConfirmRequired, c.Redirect(http.StatusSeeOther, ConfirmPath+"?next="+url.QueryEscape(r.URL.RequestURI())))
	}
	return ErrConfirmRequired
}

// StartSession logs the browser in with a new secret, and ends the session that it had.
// The account has just been proved by a password, a passkey or a recovery code.
func (k *Kit) StartSession(c echo.Context, account accounts.Account) error {
	return k.startSession(c, account, true)
}

// StartUnprovedSession is [Kit.StartSession] for a login that does not count for [Kit.RequireRecentProof],
// such as that of a guest who comes from the game.
func (k *Kit) StartUnprovedSession(c echo.Context, account accounts.Account) error {
	return k.startSession(c, account, false)
}

func (k *Kit) startSession(c echo.Context, account accounts.Account, proved bool) error {
	if err := k.dropSession(c); err != nil {
		return err
	}
	from := k.Source(c)
	if len(from.Browser) != len(rand.Text()) {
		from.Browser = rand.Text()
	}
	secret, err := k.Accounts.StartSession(c.Request().Context(), account, from, proved, time.Now())
	if err != nil {
		return fmt.Errorf("start a session: %w", err)
	}
	c.SetCookie(k.cookie(sessionCookie, secret, accounts.SessionLifetime))
	c.SetCookie(k.cookie(browserCookie, from.Browser, browserCookieLifetime))
	return nil
}

// EndSession logs the browser out, if it is logged in.
func (k *Kit) EndSession(c echo.Context) error {
	if VisitorOf(c) == nil {
		return nil
	}
	if err := k.dropSession(c); err != nil {
		return err
	}
	c.SetCookie(k.cookie(sessionCookie, "", -time.Second))
	return nil
}

func (k *Kit) dropSession(c echo.Context) error {
	if v := VisitorOf(c); v != nil {
		if err := k.Accounts.EndSession(c.Request().Context(), v.ID, v.Browser.ID); err != nil {
			return fmt.Errorf("end a session: %w", err)
		}
	}
	return nil
}
