package authsite

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
)

const eventStreamType = "text/event-stream"

// Limits of the admin page's event streams.
const (
	maxStreams = 64
	// streamPause is the least time between two updates. Changes within it become one.
	streamPause = 200 * time.Millisecond
	// streamRefresh is the most: it keeps proxies from closing the stream, and notices an ended session.
	streamRefresh = 10 * time.Second
	// streamWriteTimeout ends the stream of a browser that has stopped reading.
	streamWriteTimeout = 10 * time.Second
)

func (s *Site) overview(ctx context.Context, v *visitor) (admin.Overview, error) {
	statuses, err := s.hub.Statuses(ctx)
	if err != nil {
		return admin.Overview{}, fmt.Errorf("list the game servers: %w", err)
	}
	return admin.Overview{Servers: statuses, FormToken: v.formToken(), Now: time.Now()}, nil
}

func (s *Site) adminPage(c echo.Context, refused admin.RefusedKick) (templ.Component, error) {
	overview, err := s.overview(c.Request().Context(), visitorOf(c))
	overview.Refused = refused
	return admin.Page(s.page(c, "Admin", "admin.js"), overview), err
}

func (s *Site) showAdmin(c echo.Context) error {
	page, err := s.adminPage(c, admin.RefusedKick{})
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, page)
}

func (s *Site) kick(c echo.Context) error {
	actor := admin.Actor{Account: visitorOf(c).Account, Address: clientAddress(c)}
	kick := admin.Kick{ServerID: field(c, "server"), Visit: field(c, "player"), Reason: field(c, "reason")}
	player, err := s.desk.Kick(c.Request().Context(), actor, kick, time.Now())
	if err != nil {
		p := s.explain(c, err)
		page, err := s.adminPage(c, admin.RefusedKick{Kick: kick, ReasonError: p.at("reason"), Message: p.at("")})
		if err != nil {
			return err
		}
		return p.send(c, page)
	}
	if wantsJSON(c) {
		// The isolates keep a right-to-left name from reordering the sentence.
		return c.JSON(http.StatusOK, map[string]string{"message": "Kicked \u2068" + player.Name + "\u2069."})
	}
	return c.Redirect(http.StatusSeeOther, "/admin")
}

// streamAdmin sends the list of servers as HTML, at once and whenever it changes.
func (s *Site) streamAdmin(c echo.Context) error {
	select {
	case s.streams <- struct{}{}:
		defer func() { <-s.streams }()
	default:
		return errBusy
	}
	ctx, v := c.Request().Context(), visitorOf(c)
	c.Response().Header().Set("Content-Type", eventStreamType)
	c.Response().Header().Set("X-Accel-Buffering", "no")

	for last := ""; ctx.Err() == nil; {
		changed := s.hub.Changed()
		event, err := s.serversEvent(ctx, v)
		if err != nil {
			return err
		}
		text := ": unchanged\n\n"
		if event != last {
			text, last = event, event
		}
		if !writeEvent(c.Response(), text) {
			break
		}
		pause(ctx, streamPause, nil)
		pause(ctx, streamRefresh, changed)
	}
	return nil
}

// serversEvent asks for the session again, after it has read the list, since a stream can outlive a login.
func (s *Site) serversEvent(ctx context.Context, v *visitor) (string, error) {
	overview, err := s.overview(ctx, v)
	if err != nil {
		return "", err
	}
	account, err := s.accounts.BySession(ctx, v.session, time.Now())
	if err != nil {
		return "", err
	}
	if !account.Owner {
		return "", errNotOwner
	}
	html, err := templ.ToGoHTML(ctx, admin.Servers(overview))
	if err != nil {
		return "", err
	}
	return "retry: 2000\nevent: servers\ndata: " + dataLines.Replace(string(html)) + "\n\n", nil
}

// dataLines keeps a line break in the data from starting another field of the event.
var dataLines = strings.NewReplacer("\r\n", "\ndata: ", "\r", "\ndata: ", "\n", "\ndata: ")

func writeEvent(w *echo.Response, text string) (ok bool) {
	control := http.NewResponseController(w.Writer)
	_ = control.SetWriteDeadline(time.Now().Add(streamWriteTimeout))
	// HTTP/2 would reset the stream at the deadline even with nothing being written.
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	_, err := io.WriteString(w, text)
	return err == nil && control.Flush() == nil
}

func pause(ctx context.Context, longest time.Duration, until <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-until:
	case <-time.After(longest):
	}
}
