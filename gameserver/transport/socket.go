package transport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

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
	buf   bytes.Buffer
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
	kind, r, err := s.conn.Reader(context.Background())
	if websocket.CloseStatus(err) == websocket.StatusGoingAway {
		return nil, errGoneAway
	}
	if err != nil {
		return nil, err
	}
	s.buf.Reset()
	if _, err := s.buf.ReadFrom(io.LimitReader(r, int64(s.limit)+1)); err != nil {
		return nil, err
	}
	if s.buf.Len() > s.limit {
		s.rest = r
	}
	if s.rest != nil || kind != websocket.MessageBinary {
		return nil, fmt.Errorf("%w of %d bytes", errMalformedFrame, s.limit)
	}
	return s.buf.Bytes(), nil
}

func (s *webSocket) write(packet []byte) error {
	return s.conn.Write(context.Background(), websocket.MessageBinary, packet)
}

func (s *webSocket) close() { _ = s.conn.CloseNow() }

func (*webSocket) lossy() bool { return false }

type tunnel struct{ *udp.Tunnel }

func (t tunnel) read() ([]byte, error)     { return t.Read() }
func (t tunnel) write(packet []byte) error { return t.Write(packet) }
func (t tunnel) close()                    { t.Close() }
func (tunnel) lossy() bool                 { return true }
