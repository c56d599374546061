package authsite

import (
	"time"

	"github.com/coder/websocket"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/link"
	"dlmp/authsite/pages"
)

// acceptLink relies on neither Host, TLS nor RemoteAddr, since a game server in this process dials a pipe.
func (s *Site) acceptLink(c echo.Context) error {
	r := c.Request()
	if r.Header.Get("Origin") != "" {
		return pages.ErrCrossSite
	}
	refund, wait := s.failedLinks.Take(pages.ClientAddress(c), time.Now())
	if refund == nil {
		return pages.Throttled("Too many failed links from your address", wait)
	}
	if !s.addLink() {
		return pages.ErrClosed
	}
	defer s.running.Done()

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
		s.kit.Log.Debug("refused a link", "address", r.RemoteAddr, "error", err)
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
	s.running.Add(1)
	return true
}
