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

// peakFill is the most that is expected to come during a pause, in bytes a second: 100,000 datagrams, as the kernel counts their size.
// No pause lets that fill more than half of the socket's buffer.
const peakFill = 100_000 * 2048

// batchPort moves many datagrams with each system call, and reads at the pace that package kernel sets.
type batchPort struct {
	take  taker
	pacer *kernel.Pacer

	open     sync.RWMutex // held for reading around each use of fd
	fd       int          // -1 once closed
	segments atomic.Bool  // the kernel and the network card cut runs into datagrams

	// These belong to the goroutine that the pacer lets read.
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
	fd, err := kernel.Duplicate(conn)
	if err != nil {
		return openPlainPort(conn, take)
	}
	p := &batchPort{take: take, fd: fd}
	if p.pacer, err = kernel.NewPacer(fd); err != nil {
		p.close()
		return openPlainPort(conn, take)
	}
	_ = conn.Close()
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
	granted, _ := unix.GetsockoptInt(p.fd, unix.SOL_SOCKET, unix.SO_RCVBUF)
	p.pacer.Run(p.receive, min(kernel.LongPause, time.Duration(granted/2)*time.Second/peakFill))
}

func (p *batchPort) drain() { p.pacer.Drain(p.receive) }

func (p *batchPort) stop() { p.pacer.Stop() }

// receive is a [kernel.Reader].
func (p *batchPort) receive() (n int, more bool) {
	n, _ = p.call(unix.SYS_RECVMMSG, p.headers[:])
	now := time.Now()
	for i := range n {
		in, header := &p.in[i], &p.headers[i]
		if urgent := p.take(in.bytes[:header.size], in.address(), p.arrivals.Of(&in.stamp, &header.Msghdr, now)); urgent {
			p.pacer.Hurry()
		}
	}
	p.rewind(n)
	return n, n == batchSize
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

func (p *batchPort) close() {
	p.open.Lock()
	defer p.open.Unlock()
	_ = unix.Close(p.fd)
	p.fd = -1
}
