//go:build !linux

package kernel

import (
	"net"
	"time"
)

// Tap returns the listener as it is.
func Tap(l net.Listener) net.Listener { return l }

// Pump does nothing on this system.
type Pump struct{}

// Adopt leaves the connection to Go's poller, and returns the clock.
func (*Pump) Adopt(net.Conn) (arrivedAt func() time.Time) { return time.Now }

// Drain has nothing to do.
func (*Pump) Drain() {}

// Close has nothing to do.
func (*Pump) Close() {}
