package authsite

import (
	"errors"
	"mime"
	"net/http"
	"net/netip"
	"time"

	"github.com/labstack/echo/v4"
)

// Limits of a request's body.
const (
	maxBodySize = 16 << 10
	bodyTimeout = 10 * time.Second
)

// contentPolicy allows nothing inline and nothing from elsewhere. It ends where the frame ancestors go.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors "

func (s *Site) securityHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		h := c.Response().Header()
		h.Set("Content-Security-Policy", contentPolicy+"'none'")
		h.Set("X-Frame-Options", "DENY")
		h.Set("X-Content-Type-Options", "nosniff")
		// This keeps paths and queries out of every Referer. With no-referrer, our own forms would send Origin: null.
		h.Set("Referrer-Policy", "strict-origin")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Permissions-Policy", "camera=(), geolocation=(), microphone=()")
		h.Set("Cache-Control", "no-store")
		if s.hsts {
			h.Set("Strict-Transport-Security", "max-age=31536000")
		}
		return next(c)
	}
}

// allowFraming lets pages that match these CSP sources frame the response.
func allowFraming(c echo.Context, ancestors string) {
	h := c.Response().Header()
	h.Set("Content-Security-Policy", contentPolicy+ancestors)
	h.Del("X-Frame-Options")
}

func (s *Site) refuseWhenClosed(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if s.lifetime.Err() != nil {
			return errClosed
		}
		return next(c)
	}
}

// refuseCrossSite refuses a write that a browser sends for another origin's page, and any request that
// names an opaque origin: views run in sandboxes on this same host. Only the assets are theirs to load.
func (s *Site) refuseCrossSite() echo.MiddlewareFunc {
	protection := http.NewCrossOriginProtection()
	// A proxy may have rewritten Host, which is what Origin is otherwise compared with.
	_ = protection.AddTrustedOrigin(s.origin) // Open has checked its form.
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			r := c.Request()
			if protection.Check(r) != nil || (r.Header.Get("Origin") == "null" && c.Path() != assetsRoute) {
				return errCrossSite
			}
			return next(c)
		}
	}
}

// readForm reads the body of a POST, within its limits, before any handler looks at it.
func readForm(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r, w := c.Request(), c.Response().Writer
		if r.Method != http.MethodPost {
			return next(c)
		}
		if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != echo.MIMEApplicationForm && r.ContentLength != 0 {
			return errNotAForm
		}
		// A writer without deadlines leaves the limit to its server.
		control := http.NewResponseController(w)
		_ = control.SetReadDeadline(time.Now().Add(bodyTimeout))
		r.Body = http.MaxBytesReader(w, r.Body, maxBodySize)
		err := r.ParseForm()
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return errTooLarge
		}
		if err != nil {
			return errDamagedForm
		}
		_ = control.SetReadDeadline(time.Time{})
		return next(c)
	}
}

// field reads the body of a POST and the query of a GET, so a password is never taken from a URL.
func field(c echo.Context, name string) string {
	if r := c.Request(); r.Method == http.MethodPost {
		return r.PostForm.Get(name)
	}
	return c.QueryParam(name)
}

// clientAddress returns the zero address, which all such clients share, if RemoteAddr holds none.
func clientAddress(c echo.Context) netip.Addr {
	remote := c.Request().RemoteAddr
	if addressAndPort, err := netip.ParseAddrPort(remote); err == nil {
		return addressAndPort.Addr().Unmap()
	}
	address, _ := netip.ParseAddr(remote)
	return address.Unmap()
}
