package admin

import (
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/database"
	"dlmp/authsite/pages"
)

// Limits of event streams.
const (
	maxStreams = 64
	// streamPause is the least time between two turns. Changes within it become one.
	streamPause = 200 * time.Millisecond
	// MaxStreamWait is the most that a route may ask for: it keeps proxies from closing the stream.
	MaxStreamWait = 10 * time.Second
	// streamWriteTimeout ends the stream of a browser that has stopped reading.
	streamWriteTimeout = 10 * time.Second
)

var errAuthorityChanged = pages.Refuse(http.StatusConflict, "authority_changed", "Try again", "Your permissions have just changed. Reload the page.")

// Stream is one browser's server-sent events.
type Stream struct {
	c    echo.Context
	text strings.Builder
	last map[string]string
}

// Turn adds to a stream what is new. An error ends the stream, and the browser dials again.
type Turn func(*Stream) error

// Stream adds a route of server-sent events. For each browser, open returns what to call at once and after each wait.
//
// A stream can outlive a login or a role, so the visitor is checked before each turn and again before anything is sent.
func (p *Panel) Stream(path, permission string, wait time.Duration, open func(echo.Context) Turn) {
	p.stream(path, permission, wait, func() <-chan struct{} { return nil }, open)
}

// stream cuts a wait short when the channel that watch has returned before the turn is closed.
func (p *Panel) stream(path, permission string, wait time.Duration, watch func() <-chan struct{}, open func(echo.Context) Turn) {
	p.Get(path, permission, func(c echo.Context) error {
		select {
		case p.streams <- struct{}{}:
			defer func() { <-p.streams }()
		default:
			return pages.ErrBusy
		}
		ctx, turn, s := c.Request().Context(), open(c), &Stream{c: c, last: map[string]string{}}
		for ctx.Err() == nil {
			changed := watch()
			if err := p.take(turn, s, permission); err != nil {
				return err
			}
			if !s.flush() || c.Request().Method == http.MethodHead {
				break
			}
			database.Await(ctx, nil, min(streamPause, wait))
			database.Await(ctx, changed, min(wait, MaxStreamWait)-streamPause)
		}
		return nil
	})
}

func (p *Panel) take(turn Turn, s *Stream, permission string) error {
	if err := p.FindVisitor(s.c); err != nil {
		return err
	}
	if err := Check(s.c, permission); err != nil {
		return err
	}
	before := pages.VisitorOf(s.c).Authority
	if err := turn(s); err != nil {
		return err
	}
	// A turn may have waited for seconds.
	if err := p.FindVisitor(s.c); err != nil {
		return err
	}
	if v := pages.VisitorOf(s.c); v == nil || !reflect.DeepEqual(v.Authority, before) {
		return errAuthorityChanged
	}
	return nil
}

// Draw returns the content of a [Region].
type Draw func(echo.Context) (templ.Component, error)

// Poll adds the stream of a [Region]. It draws after each wait, and sends the result if that has changed.
func (p *Panel) Poll(path, permission string, wait time.Duration, draw Draw) {
	p.Stream(path, permission, wait, draw.open)
}

// Live is [Panel.Poll], but a change of a link or roster cuts the wait short.
func (p *Panel) Live(path, permission string, wait time.Duration, draw Draw) {
	p.stream(path, permission, wait, p.Hub.Changed, draw.open)
}

func (draw Draw) open(c echo.Context) Turn {
	return func(s *Stream) error {
		content, err := draw(c)
		if err != nil {
			return err
		}
		return s.HTML("html", content)
	}
}

// HTML sends an event, unless the last one of that name was the same.
func (s *Stream) HTML(event string, content templ.Component) error {
	html, err := templ.ToGoHTML(s.c.Request().Context(), content)
	if last, sent := s.last[event]; err == nil && (!sent || last != string(html)) {
		s.last[event] = string(html)
		s.add(event, string(html))
	}
	return err
}

// JSON sends an event.
func (s *Stream) JSON(event string, value any) error {
	data, err := json.Marshal(value)
	if err == nil {
		s.add(event, string(data))
	}
	return err
}

// dataLines keeps a line break in the data from starting another field of the event.
var dataLines = strings.NewReplacer("\r\n", "\ndata: ", "\r", "\ndata: ", "\n", "\ndata: ")

func (s *Stream) add(event, data string) {
	s.text.WriteString("event: " + event + "\ndata: " + dataLines.Replace(data) + "\n\n")
}

// flush always writes something, which is how a browser that has gone is noticed.
func (s *Stream) flush() (ok bool) {
	defer s.text.Reset()
	w := s.c.Response()
	if !w.Committed {
		w.Header().Set("Content-Type", pages.EventStreamType)
		w.Header().Set("X-Accel-Buffering", "no")
	}
	control := http.NewResponseController(w.Writer)
	_ = control.SetWriteDeadline(time.Now().Add(streamWriteTimeout))
	// HTTP/2 would reset the stream at the deadline even with nothing being written.
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	_, err := io.WriteString(w, s.text.String()+"retry: 2000\n\n")
	return err == nil && control.Flush() == nil
}
