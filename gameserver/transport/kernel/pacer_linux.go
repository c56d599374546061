package kernel

import (
	"cmp"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// Past busyRate packets a second a reader comes by after a pause, and is not woken for each.
	busyRate, busyWindow = 400, 100 * time.Millisecond
	// LongPause is the longest pause. It shrinks as far as briskPause, so that about batch packets gather in one:
	// what a pause leaves to the step must be read within [MaxDrain].
	LongPause         = 25 * time.Millisecond
	briskPause, batch = 10 * time.Millisecond, 128
	// shortPause is the pause for a while after [Pacer.Hurry].
	shortPause, hurryFor = 2 * time.Millisecond, 250 * time.Millisecond

	// MaxDrain is the longest that a step may spend on what has just arrived.
	MaxDrain = 2 * time.Millisecond
)

// Reader reads a batch without waiting. It returns how many packets that was, and whether there may be more.
type Reader func() (packets int, more bool)

// Pacer decides when a descriptor is read: as soon as it is readable while little comes, and otherwise after each pause.
// Reads never overlap. Any goroutine may call its methods.
type Pacer struct {
	fd      int
	epoll   *os.File // watches fd only when asked. It is itself in Go's poller, so that waiting holds no thread.
	raw     syscall.RawConn
	stopped chan struct{}
	packets atomic.Int64
	hurried atomic.Bool
	reading sync.Mutex
}

// NewPacer returns a pacer for a descriptor that Go's poller does not know, and that stays the caller's.
func NewPacer(fd int) (*Pacer, error) {
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, err
	}
	err = cmp.Or(unix.SetNonblock(epoll, true), unix.EpollCtl(epoll, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLONESHOT}))
	p := &Pacer{fd: fd, epoll: os.NewFile(uintptr(epoll), "epoll"), stopped: make(chan struct{})}
	// SyscallConn fails only for a nil file, and only a file in the poller takes a deadline.
	p.raw, _ = p.epoll.SyscallConn()
	if err = cmp.Or(err, p.epoll.SetDeadline(time.Time{})); err != nil {
		p.Stop()
		return nil, err
	}
	return p, nil
}

// Run reads until [Pacer.Stop]. No pause is longer than longest.
func (p *Pacer) Run(read Reader, longest time.Duration) {
	timer := time.NewTimer(longest)
	defer timer.Stop()
	var (
		rate                    float64 // packets a second
		windowBegan, hurryUntil time.Time
	)
	for {
		for more := true; more; {
			p.reading.Lock()
			more = p.once(read)
			p.reading.Unlock()
		}
		now := time.Now()
		if age := now.Sub(windowBegan); age >= busyWindow {
			rate, windowBegan = float64(p.packets.Swap(0))/age.Seconds(), now
		}
		if p.hurried.Swap(false) {
			hurryUntil = now.Add(hurryFor)
		}
		if rate < busyRate {
			if !p.awaitReadable() {
				return
			}
			continue
		}
		timer.Reset(min(pause(rate, now.Before(hurryUntil)), longest))
		select {
		case <-timer.C:
		case <-p.stopped:
			return
		}
	}
}

// pause is how long a reader of so many packets a second stays away.
func pause(rate float64, hurried bool) time.Duration {
	if hurried {
		return shortPause
	}
	return min(max(time.Duration(batch*float64(time.Second)/rate), briskPause), LongPause)
}

// Drain reads now what a pause has left waiting. It waits for nothing, and gives up on a flood after [MaxDrain].
func (p *Pacer) Drain(read Reader) {
	if !p.reading.TryLock() { // Run is at it
		return
	}
	defer p.reading.Unlock()
	for began := time.Now(); time.Since(began) < MaxDrain; {
		if !p.once(read) {
			return
		}
	}
}

func (p *Pacer) once(read Reader) bool {
	select {
	case <-p.stopped:
		return false
	default:
	}
	packets, more := read()
	p.packets.Add(int64(packets))
	return more
}

// Hurry shortens the pauses for a while, for traffic that cannot wait for a step.
func (p *Pacer) Hurry() { p.hurried.Store(true) }

// awaitReadable returns false once the pacer is stopped.
func (p *Pacer) awaitReadable() bool {
	events := [1]unix.EpollEvent{{Events: unix.EPOLLIN | unix.EPOLLONESHOT}}
	armed := false
	return p.raw.Read(func(epoll uintptr) bool {
		if !armed { // from within Read, which forgets earlier wake-ups
			armed = true
			return unix.EpollCtl(int(epoll), unix.EPOLL_CTL_MOD, p.fd, &events[0]) != nil
		}
		return ready(int(epoll), events[:]) > 0
	}) == nil
}

// ready is epoll_wait without the waiting, which the scheduler need not hear of.
func ready(epoll int, events []unix.EpollEvent) int {
	n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(epoll), uintptr(unsafe.Pointer(&events[0])), uintptr(len(events)), 0, 0, 0) //nolint:gosec // the kernel's layout
	if errno != 0 {
		return 0
	}
	return int(n)
}

// Stop returns when no read is under way, and none will follow. Call it once.
func (p *Pacer) Stop() {
	close(p.stopped)
	_ = p.epoll.Close()
	p.reading.Lock()
	defer p.reading.Unlock()
}

// Duplicate returns another descriptor of conn's socket, which is the caller's to close. Closing conn then takes the socket
// out of Go's poller. What is read from it comes with a [Stamp].
func Duplicate(conn syscall.Conn) (fd int, _ error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return -1, err
	}
	var failure error
	err = raw.Control(func(old uintptr) { fd, failure = unix.FcntlInt(old, unix.F_DUPFD_CLOEXEC, 0) })
	if err = cmp.Or(err, failure); err != nil {
		return -1, err
	}
	_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1) // without stamps, bytes count as new when they are read
	return fd, nil
}
