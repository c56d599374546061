package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/coder/websocket"

	"dlmp/gameserver/transport/udp"
)

// socket is a carrier's connection. One goroutine may read while another writes; close unblocks both.
type socket interface {
	// read returns the next packet, which is valid until the next read.
	read() ([]byte, error)
	write(packet []byte) error
	close()
	// lossy reports whether packets may be lost or reordered, and must fit a datagram.
	lossy() bool
}

// errGoneAway is how a browser says that its page was closed.
var errGoneAway = errors.New("the other side has gone away")

// errMalformedFrame leaves the socket open, so that the peer can be told.
var errMalformedFrame = errors.New("a WebSocket message must be binary and within the size limit")

type webSocket struct {
	conn  *websocket.Conn
	limit int
	wire  *wire // nil at a client
	buf   []byte
	rest  io.Reader // what is left of an oversize message
}

func newWebSocket(conn *websocket.Conn, limit int) *webSocket {
	conn.SetReadLimit(-1) // the library's limit would close the socket before the peer is told why
	return &webSocket{conn: conn, limit: limit}
}

func (s *webSocket) read() ([]byte, error) {
	if s.rest != nil {
		if _, err := io.Copy(io.Discard, s.rest); err != nil {
			return nil, err
		}
		s.rest = nil
	}
	if s.wire != nil && cap(s.buf) > keptBuffer {
		s.buf = nil
	}
	kind, r, err := s.conn.Reader(context.Background())
	if err != nil {
		if websocket.CloseStatus(err) == websocket.StatusGoingAway {
			err = errGoneAway
		}
		return nil, err
	}
	for s.buf = s.buf[:0]; err == nil && len(s.buf) <= s.limit; {
		var n int
		s.buf = slices.Grow(s.buf, readBuffer/2)
		n, err = r.Read(s.buf[len(s.buf):min(cap(s.buf), s.limit+1)])
		s.buf = s.buf[:len(s.buf)+n]
	}
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped one is the end of the connection, not of the message
		return nil, err
	}
	if len(s.buf) > s.limit {
		s.rest = r
	}
	if s.rest != nil || kind != websocket.MessageBinary {
		return nil, fmt.Errorf("%w of %d bytes", errMalformedFrame, s.limit)
	}
	return s.buf, nil
}

func (s *webSocket) write(packet []byte) error {
	if s.wire == nil {
		return s.conn.Write(context.Background(), websocket.MessageBinary, packet)
	}
	s.wire.hold()
	return cmp.Or(s.conn.Write(context.Background(), websocket.MessageBinary, packet), s.wire.release())
}

func (s *webSocket) close() { _ = s.conn.CloseNow() }

func (*webSocket) lossy() bool { return false }

type tunnel struct{ *udp.Tunnel }

func (t tunnel) read() ([]byte, error)     { return t.Read() }
func (t tunnel) write(packet []byte) error { return t.Write(packet) }
func (t tunnel) close()                    { t.Close() }
func (tunnel) lossy() bool                 { return true }
