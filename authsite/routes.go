package authsite

import (
	"fmt"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"dlmp/authsite/link"
	"dlmp/web"
)

const assetsRoute = web.Prefix + "*"

func (s *Site) routes() *echo.Echo {
	e := echo.New()
	e.HTTPErrorHandler = s.handleError
	e.Use(middleware.RecoverWithConfig(middleware.RecoverConfig{
		DisableStackAll: true,
		LogErrorFunc:    func(_ echo.Context, err error, stack []byte) error { return fmt.Errorf("panic: %w\n%s", err, stack) },
	}))
	e.Use(s.securityHeaders, s.refuseWhenClosed, s.refuseCrossSite(), readForm)
	get := func(path string, h echo.HandlerFunc, m ...echo.MiddlewareFunc) {
		e.Match([]string{http.MethodGet, http.MethodHead}, path, h, m...)
	}

	get("/", s.home, s.identify)
	get("/play", s.chooseServer, s.identify) // a game server on this port takes the path for itself
	get("/login", s.showForm(loginForm), s.identify)
	e.POST("/login", s.submitForm(loginForm, s.logIn), s.identify)
	get("/register", s.showForm(registerForm), s.identify)
	e.POST("/register", s.submitForm(registerForm, s.register), s.identify)
	get("/setup", s.showSetup, s.identify)
	e.POST("/setup", s.submitSetup, s.identify)
	get("/account", s.account, s.identify, requireLogin)
	get("/logout", s.showLogout, s.identify)
	e.POST("/logout", s.logOut, s.identify)

	// The form inside the game neither reads nor sets a cookie.
	get(gameLoginPath, s.showGameForm(gameLoginForm))
	e.POST(gameLoginPath, s.submitGameForm(gameLoginForm, s.logIn))
	get(gameRegisterPath, s.showGameForm(gameRegisterForm))
	e.POST(gameRegisterPath, s.submitGameForm(gameRegisterForm, s.register))

	owner := []echo.MiddlewareFunc{s.identify, requireLogin, requireOwner}
	get("/admin", s.showAdmin, owner...)
	e.GET("/admin/events", s.streamAdmin, owner...)
	e.POST("/admin/kick", s.kick, owner...)

	get("/.well-known/jwks.json", s.publicKeys)
	get("/healthz", s.health)
	get(assetsRoute, echo.WrapHandler(web.Handler()))
	e.GET(link.Path, s.acceptLink)
	return e
}

func (s *Site) publicKeys(c echo.Context) error {
	c.Response().Header().Set("Access-Control-Allow-Origin", "*")
	c.Response().Header().Set("Cache-Control", "max-age=60")
	return c.JSON(http.StatusOK, s.signer.Keys())
}

func (s *Site) health(c echo.Context) error {
	if err := s.db.PingContext(c.Request().Context()); err != nil {
		return fmt.Errorf("reach the database: %w", err)
	}
	return c.String(http.StatusOK, "ok\n")
}

// acceptLink relies on neither Host, TLS nor RemoteAddr, since a game server in this process dials a pipe.
func (s *Site) acceptLink(c echo.Context) error {
	r := c.Request()
	if r.Header.Get("Origin") != "" {
		return errCrossSite
	}
	refund, wait := s.failedLinks.Take(clientAddress(c), time.Now())
	if refund == nil {
		return throttled("Too many failed links", wait)
	}
	if !s.addLink() {
		return errClosed
	}
	defer s.links.Done()

	socket, err := websocket.Accept(c.Response().Writer, r, nil)
	c.Response().Committed = true
	if err != nil {
		return nil // Accept has answered.
	}
	conn := link.NewConn(socket)
	defer conn.Close()
	serverID, err := s.hub.Handshake(r.Context(), conn)
	if err != nil {
		// Anyone can cause this, and a real game server logs the refusal itself.
		s.log.Debug("refused a link", "address", r.RemoteAddr, "error", err)
		return nil
	}
	refund()
	s.hub.Serve(r.Context(), serverID, conn)
	return nil
}

func (s *Site) addLink() bool {
	s.closing.Lock()
	defer s.closing.Unlock()
	if s.lifetime.Err() != nil {
		return false
	}
	s.links.Add(1)
	return true
}
