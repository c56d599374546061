package transport

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"time"
)

// The WebSocket library's buffers, in place of the HTTP server's 4 KiB each: room for a few poses, and for a frame's header.
const readBuffer, writeBuffer = 256, 16

var errFlooding = errors.New("the client sent too much, too fast")

// wire is the server's connection beneath the WebSocket library. It counts the bytes that come, where pings and empty frames
// cannot hide from it, and joins the pieces in which the library writes a message.
type wire struct {
	net.Conn
	bytes *bucket // the handshake's own, and then the session's

	// flooded tells the client why it is dropped, and sees to it that the socket closes. It is nil during the handshake.
	// Only the goroutine that reads may set either.
	flooded func()

	writing sync.Mutex // the goroutine that reads writes too, to answer a ping
	held    *[]byte    // what has been written since hold
}

func (w *wire) Read(p []byte) (int, error) {
	n, err := w.Conn.Read(p)
	if w.bytes.take(byteQuota, n, time.Now()) {
		return n, err
	}
	if w.flooded != nil {
		w.flooded()
		_, _ = io.Copy(io.Discard, w.Conn) // unparsed, until the linger ends
	}
	return 0, errFlooding
}

func (w *wire) Write(p []byte) (int, error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	if w.held == nil {
		return w.Conn.Write(p)
	}
	*w.held = append(*w.held, p...)
	return len(p), nil
}

var frames = sync.Pool{New: func() any { return new([]byte) }}

// hold keeps what is written until release, which sends it with one system call.
func (w *wire) hold() {
	w.writing.Lock()
	defer w.writing.Unlock()
	w.held, _ = frames.Get().(*[]byte)
}

func (w *wire) release() error {
	w.writing.Lock()
	defer w.writing.Unlock()
	_, err := w.Conn.Write(*w.held)
	*w.held = (*w.held)[:0]
	frames.Put(w.held)
	w.held = nil
	return err
}

// wiredWriter puts a wire on the connection that the library takes over.
type wiredWriter struct {
	http.ResponseWriter
	wire *wire
}

func (w wiredWriter) Hijack() (_ net.Conn, buffers *bufio.ReadWriter, err error) {
	if w.wire.Conn, buffers, err = http.NewResponseController(w.ResponseWriter).Hijack(); err != nil {
		return nil, nil, err
	}
	reader := buffers.Reader
	if reader.Buffered() == 0 { // else the client has not waited for the answer
		reader = bufio.NewReaderSize(w.wire, readBuffer)
	}
	return w.wire, bufio.NewReadWriter(reader, bufio.NewWriterSize(w.wire, writeBuffer)), nil
}
