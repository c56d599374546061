package udp

import (
	"net"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"dlmp/gameserver/transport/kernel"
)

const (
	// Past busyRate datagrams a second the reader comes by after a pause, and is not woken for each:
	// waking a thread costs more than reading a datagram does.
	busyRate, busyWindow = 400, 100 * time.Millisecond
	// The pause is short for a while after an urgent datagram.
	longPause, shortPause, urgentFor = 10 * time.Millisecond, 2 * time.Millisecond, 250 * time.Millisecond
	// No pause lets half of the socket's buffer fill at this many bytes a second: 100,000 datagrams, as the kernel counts their size.
	peakFill = 100_000 * 2048

	// maxDrain is the longest that a drain goes on under a flood.
	maxDrain = 2 * time.Millisecond
)

// batchPort moves many datagrams with each system call. Go's poller does not know its socket,
// since it would wake a thread for each datagram that comes or goes.
type batchPort struct {
	take    taker
	watcher *kernel.Watcher
	stopped chan struct{}
	longest time.Duration // of the pauses that the socket's buffer allows

	open     sync.RWMutex // held for reading around each use of fd
	fd       int          // -1 once closed
	segments atomic.Bool  // the kernel and the network card cut runs into datagrams

	received atomic.Int64
	urgent   atomic.Bool
	reading  sync.Mutex
	arrivals kernel.Arrivals
	in       [batchSize]struct {
		peer
		stamp kernel.Stamp
		bytes [MaxDatagram + 1]byte
	}
	headers [batchSize]messageHeader
}

// openPort takes the socket from conn, which it closes. Where that cannot be done it gives a plain port.
func openPort(conn *net.UDPConn, take taker) port {
	p := &batchPort{take: take, stopped: make(chan struct{})}
	var err error
	if p.watcher, err = kernel.NewWatcher(); err != nil {
		return openPlainPort(conn, take)
	}
	if p.fd, err = p.watcher.Adopt(conn); err != nil {
		p.watcher.Close()
		return openPlainPort(conn, take)
	}
	granted, _ := unix.GetsockoptInt(p.fd, unix.SOL_SOCKET, unix.SO_RCVBUF)
	p.longest = min(longPause, time.Duration(granted/2)*time.Second/peakFill)
	_, err = unix.GetsockoptInt(p.fd, unix.IPPROTO_UDP, unix.UDP_SEGMENT) // an old kernel would send a run as one datagram
	p.segments.Store(err == nil)
	for i := range p.in {
		in := &p.in[i]
		in.describe(&p.headers[i], in.bytes[:])
		p.headers[i].Control = (*byte)(unsafe.Pointer(&in.stamp)) //nolint:gosec // the kernel's layout
	}
	p.rewind(batchSize)
	return p
}

func (p *batchPort) serve() {
	pause := time.NewTimer(0)
	defer pause.Stop()
	var (
		busy                     bool
		windowBegan, urgentUntil time.Time
	)
	for {
		for more := true; more && !p.isStopped(); {
			p.reading.Lock()
			more = p.receive()
			p.reading.Unlock()
		}
		now := time.Now()
		if age := now.Sub(windowBegan); age >= busyWindow {
			busy, windowBegan = float64(p.received.Swap(0)) >= busyRate*age.Seconds(), now
		}
		if p.urgent.Swap(false) {
			urgentUntil = now.Add(urgentFor)
		}
		switch {
		case !busy:
			if !p.watcher.Wait(p.fd) {
				return
			}
			continue
		case now.Before(urgentUntil):
			pause.Reset(min(shortPause, p.longest))
		default:
			pause.Reset(p.longest)
		}
		select {
		case <-pause.C:
		case <-p.stopped:
			return
		}
	}
}

func (p *batchPort) drain() {
	if !p.reading.TryLock() { // serve is at it
		return
	}
	defer p.reading.Unlock()
	for began := time.Now(); !p.isStopped() && p.receive() && time.Since(began) < maxDrain; {
	}
}

// receive takes one batch, and reports whether it was full. The caller holds p.reading.
func (p *batchPort) receive() (more bool) {
	n, _ := p.call(unix.SYS_RECVMMSG, p.headers[:])
	now, urgent := time.Now(), false
	for i := range n {
		in, header := &p.in[i], &p.headers[i]
		at := p.arrivals.Of(&in.stamp, &header.Msghdr, now)
		urgent = p.take(in.bytes[:header.size], in.address(), at) || urgent
	}
	if p.received.Add(int64(n)); urgent {
		p.urgent.Store(true)
	}
	p.rewind(n)
	return n == batchSize
}

// rewind restores the sizes that the kernel has overwritten in the first n headers.
func (p *batchPort) rewind(n int) {
	for i := range n {
		p.headers[i].Namelen = unix.SizeofSockaddrInet6
		p.headers[i].SetControllen(kernel.StampSize)
	}
}

// call is recvmmsg or sendmmsg. Neither waits, so the scheduler need not hear of them.
func (p *batchPort) call(trap uintptr, headers []messageHeader) (int, unix.Errno) {
	p.open.RLock()
	defer p.open.RUnlock()
	n, _, errno := unix.RawSyscall6(trap, uintptr(p.fd), uintptr(unsafe.Pointer(&headers[0])), uintptr(len(headers)), unix.MSG_DONTWAIT, 0, 0) //nolint:gosec // the kernel's layout
	if errno != 0 {
		return 0, errno
	}
	return int(n), 0
}

func (p *batchPort) isStopped() bool {
	select {
	case <-p.stopped:
		return true
	default:
		return false
	}
}

func (p *batchPort) stop() {
	close(p.stopped)
	p.watcher.Close()
	p.reading.Lock() // a drain may be under way
	defer p.reading.Unlock()
}

func (p *batchPort) close() {
	p.open.Lock()
	defer p.open.Unlock()
	_ = unix.Close(p.fd)
	p.fd = -1
}
