package authsite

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
)

// visitor is the logged-in account behind a request.
type visitor struct {
	accounts.Account
	session string
}

const visitorKey = "visitor"

// visitorOf returns nil for someone who is not logged in, and on a route that does not identify.
func visitorOf(c echo.Context) *visitor {
	v, _ := c.Get(visitorKey).(*visitor)
	return v
}

// formToken goes in every form that acts on a session. Only a page drawn for that session has it,
// which stops forged requests in a browser that does not say where a request comes from.
func (v *visitor) formToken() string {
	mac := hmac.New(sha256.New, []byte(v.session))
	mac.Write([]byte("dlmp form v1"))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (v *visitor) checkFormToken(c echo.Context) error {
	if !hmac.Equal([]byte(field(c, "csrf")), []byte(v.formToken())) {
		return errCrossSite
	}
	return nil
}

// sessionCookie has the __Host- prefix over HTTPS, which keeps sibling hosts from planting one.
func (s *Site) sessionCookie(value string, maxAge int) *http.Cookie {
	cookie := &http.Cookie{Name: "dlmp_session", Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if strings.HasPrefix(s.origin, "https:") {
		cookie.Name, cookie.Secure = "__Host-"+cookie.Name, true
	}
	return cookie
}

// identify finds the visitor, if there is one.
func (s *Site) identify(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := s.findVisitor(c); err != nil {
			return err
		}
		return next(c)
	}
}

func (s *Site) findVisitor(c echo.Context) error {
	cookies := c.Request().CookiesNamed(s.sessionCookie("", 0).Name)
	if len(cookies) == 0 {
		return nil
	}
	account, err := s.accounts.BySession(c.Request().Context(), cookies[0].Value, time.Now())
	if errors.Is(err, accounts.ErrNoSession) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("look up a session: %w", err)
	}
	c.Set(visitorKey, &visitor{Account: account, session: cookies[0].Value})
	return nil
}

// requireLogin admits a visitor, and a visitor's POST only with the form token.
func requireLogin(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r, v := c.Request(), visitorOf(c)
		writes := r.Method != http.MethodGet && r.Method != http.MethodHead
		if v == nil {
			if writes || wantsJSON(c) || r.Header.Get("Accept") == eventStreamType {
				return errNotLoggedIn
			}
			return c.Redirect(http.StatusSeeOther, "/login?next="+url.QueryEscape(r.URL.Path))
		}
		if writes {
			if err := v.checkFormToken(c); err != nil {
				return err
			}
		}
		return next(c)
	}
}

func requireOwner(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if v := visitorOf(c); v == nil || !v.Owner {
			return errNotOwner
		}
		return next(c)
	}
}

// startSession logs the browser in with a new secret, and ends the session that it had.
func (s *Site) startSession(c echo.Context, account accounts.Account) error {
	ctx := c.Request().Context()
	if v := visitorOf(c); v != nil {
		if err := s.accounts.EndSession(ctx, v.session); err != nil {
			return fmt.Errorf("end a session: %w", err)
		}
	}
	secret, err := s.accounts.StartSession(ctx, account.ID, time.Now())
	if err != nil {
		return fmt.Errorf("start a session: %w", err)
	}
	c.SetCookie(s.sessionCookie(secret, int(accounts.SessionLifetime/time.Second)))
	return nil
}

func (s *Site) showLogout(c echo.Context) error {
	v := visitorOf(c)
	if v == nil {
		return c.Redirect(http.StatusSeeOther, "/")
	}
	return render(c, http.StatusOK, logoutPage(s.page(c, "Log out"), v))
}

func (s *Site) logOut(c echo.Context) error {
	if v := visitorOf(c); v != nil {
		if err := v.checkFormToken(c); err != nil {
			return err
		}
		if err := s.accounts.EndSession(c.Request().Context(), v.session); err != nil {
			return fmt.Errorf("end a session: %w", err)
		}
		c.SetCookie(s.sessionCookie("", -1))
	}
	return c.Redirect(http.StatusSeeOther, "/")
}
