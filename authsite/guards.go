package authsite

import (
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin/mapfiles"
	"dlmp/authsite/admin/resourcepages"
	"dlmp/authsite/link"
	"dlmp/authsite/pages"
)

// Limits of a request's body.
const (
	maxBodySize = 16 << 10
	bodyTimeout = 10 * time.Second
)

var (
	errNotAForm = pages.Refuse(http.StatusUnsupportedMediaType, "invalid", "Request refused",
		"Send the fields as application/x-www-form-urlencoded.")
	errTooLarge = pages.Refuse(http.StatusRequestEntityTooLarge, "invalid", "Request refused",
		fmt.Sprintf("The form is larger than %d KiB.", maxBodySize>>10))
	errDamagedForm = pages.Invalid("", "The form was damaged or cut short. Send it again.")
)

func securityHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		h := c.Response().Header()
		h.Set("Content-Security-Policy", pages.ContentPolicy+"'none'")
		h.Set("X-Frame-Options", "DENY")
		h.Set("X-Content-Type-Options", "nosniff")
		// This keeps paths and queries out of every Referer. With no-referrer, our own forms would send Origin: null.
		h.Set("Referrer-Policy", "strict-origin")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Permissions-Policy", "camera=(), geolocation=(), microphone=()")
		h.Set("Cache-Control", "no-store")
		return next(c)
	}
}

func (s *Site) refuseWhenClosed(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if s.lifetime.Err() != nil {
			return pages.ErrClosed
		}
		return next(c)
	}
}

// refuseCrossSite refuses a write that a browser sends for another origin's page, and any request that
// names an opaque origin: views run in sandboxes on this same host. Only the assets and their own files are theirs to load.
func (s *Site) refuseCrossSite() echo.MiddlewareFunc {
	protection := http.NewCrossOriginProtection()
	// A proxy may have rewritten Host, which is what Origin is otherwise compared with.
	_ = protection.AddTrustedOrigin(s.kit.Origin) // Open has checked its form.
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			r := c.Request()
			if protection.Check(r) != nil || (r.Header.Get("Origin") == "null" && c.Path() != assetsRoute && c.Path() != resourcepages.FilesRoute) {
				return pages.ErrCrossSite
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
		kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
		hasFile := kind == echo.MIMEMultipartForm && c.Path() == mapfiles.UploadRoute
		if kind != echo.MIMEApplicationForm && !hasFile && r.ContentLength != 0 {
			return errNotAForm
		}
		// A writer without deadlines leaves the limit to its server.
		control := http.NewResponseController(w)
		_ = control.SetReadDeadline(time.Now().Add(bodyTimeout))
		if hasFile { // Its handler reads the file, and moves the deadline as that arrives.
			r.Body = http.MaxBytesReader(w, r.Body, 2*link.MaxMapFile)
			if pages.BeginUpload(c, maxBodySize) != nil {
				return errDamagedForm
			}
			return next(c)
		}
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

// refuseNonText keeps from every handler what PostgreSQL cannot store as text, so both backends refuse it alike.
func refuseNonText(next echo.HandlerFunc) echo.HandlerFunc {
	isText := func(s string) bool { return utf8.ValidString(s) && !strings.ContainsRune(s, 0) }
	return func(c echo.Context) error {
		if !isText(c.Request().URL.Path) {
			return pages.ErrNotFound
		}
		for _, fields := range []url.Values{c.QueryParams(), c.Request().PostForm} {
			for name, values := range fields {
				if !isText(name) {
					return errDamagedForm
				}
				if !isText(strings.Join(values, " ")) {
					return pages.Invalid(name, "This is not valid UTF-8 text, or it holds a NUL character.")
				}
			}
		}
		return next(c)
	}
}
