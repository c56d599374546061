package pages

import (
	"crypto/hmac"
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

// sessionCookie has the __Host- prefix over HTTPS, which keeps sibling hosts from planting one.
func (k *Kit) sessionCookie(value string, maxAge int) *http.Cookie {
	cookie := &http.Cookie{Name: "dlmp_session", Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if strings.HasPrefix(k.Origin, "https:") {
		cookie.Name, cookie.Secure = "__Host-"+cookie.Name, true
	}
	return cookie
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
	cookies := c.Request().CookiesNamed(k.sessionCookie("", 0).Name)
	if len(cookies) == 0 {
		return nil
	}
	account, err := k.Accounts.BySession(c.Request().Context(), cookies[0].Value, time.Now())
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
	c.Set(visitorKey, &Visitor{Account: account, Authority: authority, Session: cookies[0].Value})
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
			return c.Redirect(http.StatusSeeOther, "/login?next="+url.QueryEscape(r.URL.Path))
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

// StartSession logs the browser in with a new secret, and ends the session that it had.
func (k *Kit) StartSession(c echo.Context, account accounts.Account) error {
	ctx := c.Request().Context()
	if v := VisitorOf(c); v != nil {
		if err := k.Accounts.EndSession(ctx, v.Session); err != nil {
			return fmt.Errorf("end a session: %w", err)
		}
	}
	secret, err := k.Accounts.StartSession(ctx, account.ID, time.Now())
	if err != nil {
		return fmt.Errorf("start a session: %w", err)
	}
	c.SetCookie(k.sessionCookie(secret, int(accounts.SessionLifetime/time.Second)))
	return nil
}

// EndSession logs the browser out, if it is logged in.
func (k *Kit) EndSession(c echo.Context) error {
	v := VisitorOf(c)
	if v == nil {
		return nil
	}
	if err := k.Accounts.EndSession(c.Request().Context(), v.Session); err != nil {
		return fmt.Errorf("end a session: %w", err)
	}
	c.SetCookie(k.sessionCookie("", -1))
	return nil
}
