//go:build linux

package relay

import (
	"bytes"
	"context"
	"maps"
	"net"
	"net/http"
	"net/http/pprof"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// room gathers what its members send, and gives all of it to each of them once a tick.
type room struct {
	mu       sync.Mutex
	members  map[*websocket.Conn]struct{}
	gathered []byte
}

// serveWebSockets also has the two pages from which the server's memory is read.
func serveWebSockets(broadcast bool) error {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	r := &room{members: map[*websocket.Conn]struct{}{}}
	if broadcast {
		go r.broadcast()
	}
	mux := http.NewServeMux()
	mux.Handle("/metrics", promhttp.Handler())
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, request *http.Request) {
		if conn, err := websocket.Accept(w, request, nil); err == nil {
			go r.listen(conn, broadcast) // which lets go of the request and of its goroutine's larger stack
		}
	})
	announce(listener.Addr())
	return (&http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}).Serve(listener)
}

func (r *room) listen(conn *websocket.Conn, gather bool) {
	r.mu.Lock()
	r.members[conn] = struct{}{}
	r.mu.Unlock()
	for message := new(bytes.Buffer); Read(conn, message) == nil; {
		if !gather {
			_ = conn.Write(context.Background(), websocket.MessageBinary, message.Bytes()) // the next read fails too
			continue
		}
		r.mu.Lock()
		r.gathered = append(r.gathered, message.Bytes()...)
		r.mu.Unlock()
	}
	r.mu.Lock()
	delete(r.members, conn)
	r.mu.Unlock()
	_ = conn.CloseNow()
}

// broadcast writes from one goroutine, which is the cheapest way while every member reads.
func (r *room) broadcast() {
	var (
		batch   []byte
		members []*websocket.Conn
	)
	for range time.Tick(Tick) {
		r.mu.Lock()
		batch, r.gathered, members = r.gathered, batch[:0], members[:0]
		if len(batch) > 0 {
			members = slices.AppendSeq(members, maps.Keys(r.members))
		}
		r.mu.Unlock()
		for _, conn := range members {
			_ = conn.Write(context.Background(), websocket.MessageBinary, batch) // its reader removes it
		}
	}
}

// Read replaces the buffer's contents with the next message.
func Read(conn *websocket.Conn, into *bytes.Buffer) error {
	_, message, err := conn.Reader(context.Background())
	if into.Reset(); err == nil {
		_, err = into.ReadFrom(message)
	}
	return err
}
