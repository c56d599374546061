package voice

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/transport"
)

// A WebSocket is read no faster than this, so that what never becomes a packet, such as an endless message, costs little too.
const bytesPerSecond, byteBurst = 64 << 10, 256 << 10

// ServeHTTP takes a voice connection over WebSocket.
func (r *Relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if origin := request.Header.Get("Origin"); origin != "" && !r.isOwn(origin) {
		http.Error(w, "Pages of this origin may not use this server's voice.", http.StatusForbidden)
		return
	}
	remote, _ := netip.ParseAddrPort(request.RemoteAddr)
	from := remote.Addr().Unmap()
	if err := r.enter(from); err != nil {
		status := http.StatusServiceUnavailable
		if errors.Is(err, errCrowded) {
			status = http.StatusTooManyRequests
		}
		w.Header().Set("Retry-After", "5")
		http.Error(w, err.Error(), status)
		return
	}
	c := newConn(r)
	ws, err := websocket.Accept(throttledWriter{w}, request, &websocket.AcceptOptions{
		InsecureSkipVerify: true, // the origin was checked above
		OnPingReceived:     func(context.Context, []byte) bool { return c.packets.Allow() },
	})
	if err != nil {
		r.leave(from, false)
		return
	}
	c.socket = WebSocket(ws)
	go r.run(c, from)
}

func (r *Relay) isOwn(origin string) bool {
	u, err := url.Parse(origin)
	return err == nil && slices.ContainsFunc(r.options.Origins, func(own *url.URL) bool { return transport.Address(own) == transport.Address(u) })
}

// WebSocket makes either end of a WebSocket a [Socket]. A text message is read as an empty packet,
// and an oversize one is cut to a byte over the limit, so that neither decodes.
func WebSocket(ws *websocket.Conn) Socket {
	ws.SetReadLimit(-1)
	return &webSocket{ws: ws}
}

type webSocket struct {
	ws  *websocket.Conn
	buf [protocol.MaxVoicePacket + 1]byte
}

func (s *webSocket) Read() ([]byte, error) {
	kind, message, err := s.ws.Reader(context.Background())
	n := 0
	for err == nil && n < len(s.buf) {
		var read int
		read, err = message.Read(s.buf[n:])
		if n += read; err == io.EOF { //nolint:errorlint // the message's end, unlike the connection's, is not wrapped
			return s.packet(kind, n), nil
		}
	}
	if err == nil {
		_, err = io.Copy(io.Discard, message)
	}
	return s.packet(kind, n), err
}

func (s *webSocket) packet(kind websocket.MessageType, size int) []byte {
	if kind != websocket.MessageBinary {
		return nil
	}
	return s.buf[:size]
}

func (s *webSocket) Write(packet []byte) error {
	return s.ws.Write(context.Background(), websocket.MessageBinary, packet)
}

func (s *webSocket) Close() { _ = s.ws.CloseNow() }

// throttledWriter slows the connection that the WebSocket library takes over.
type throttledWriter struct{ http.ResponseWriter }

func (w throttledWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(w.ResponseWriter).Hijack()
	return throttled{conn, rate.NewLimiter(bytesPerSecond, byteBurst)}, buffers, err
}

type throttled struct {
	net.Conn
	bytes *rate.Limiter
}

func (t throttled) Read(p []byte) (int, error) {
	n, err := t.Conn.Read(p[:min(len(p), 4<<10)]) // which keeps each pause short
	time.Sleep(t.bytes.ReserveN(time.Now(), n).Delay())
	return n, err
}
