package transport

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"golang.org/x/time/rate"
)

var errFlooding = errors.New("the client sent too much, too fast")

// meter counts a socket's bytes beneath the WebSocket library, where pings and empty frames cannot hide from it.
type meter struct {
	net.Conn
	bytes *rate.Limiter // the handshake's own, and then the session's

	// flooded tells the client why it is dropped, and sees to it that the socket closes. It is nil during the handshake.
	// Only the goroutine that reads may set either.
	flooded func()
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.Conn.Read(p)
	if m.bytes.AllowN(time.Now(), n) {
		return n, err
	}
	if m.flooded != nil {
		m.flooded()
		_, _ = io.Copy(io.Discard, m.Conn) // unparsed, until the linger ends
	}
	return 0, errFlooding
}

// meteredWriter puts a meter on the connection that the library takes over.
type meteredWriter struct {
	http.ResponseWriter
	meter *meter
}

func (w meteredWriter) Hijack() (conn net.Conn, buffers *bufio.ReadWriter, err error) {
	w.meter.Conn, buffers, err = http.NewResponseController(w.ResponseWriter).Hijack()
	return w.meter, buffers, err
}
