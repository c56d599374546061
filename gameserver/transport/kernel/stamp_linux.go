package kernel

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Stamp is the control message in which the kernel says when a packet reached the machine.
type Stamp struct {
	header unix.Cmsghdr
	wall   unix.Timespec
}

// StampSize is the room to offer the kernel for a [Stamp].
const StampSize = int(unsafe.Sizeof(Stamp{}))

// Arrivals turns one socket's stamps, which are of the wall clock, into times of the steady one.
type Arrivals struct {
	last time.Time
}

// maxAge bounds what a leap of the wall clock can do to a time.
const maxAge = time.Second

// Of returns when the message that was read just before now had arrived. It never goes back, or past now.
func (a *Arrivals) Of(s *Stamp, message *unix.Msghdr, now time.Time) time.Time {
	at := now
	if int(message.Controllen) == StampSize && s.header.Type == unix.SCM_TIMESTAMPNS {
		at = now.Add(-min(max(time.Duration(now.UnixNano()-s.wall.Nano()), 0), maxAge))
	}
	if at.After(a.last) {
		a.last = at
	}
	return a.last
}
