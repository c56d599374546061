//go:build !linux

package kernel

import (
	"net"
	"time"
)

// Tap returns the listener as it is.
func Tap(l net.Listener) net.Listener { return l }

// Brief returns the connection as it is.
func Brief(conn net.Conn) net.Conn { return conn }

// Pump does nothing on this system.
type Pump struct{}

// Adopt leaves the connection to Go's poller, and returns the clock.
func (*Pump) Adopt(net.Conn) (arrivedAt func() time.Time) { return time.Now }

// Drain has nothing to do.
func (*Pump) Drain() {}

// Close has nothing to do.
func (*Pump) Close() {}
