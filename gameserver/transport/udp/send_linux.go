package udp

import (
	"errors"
	"net/netip"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

func (p *batchPort) answer(datagram []byte, to netip.AddrPort) {
	p.transmit([]run{{datagram, len(datagram), to}}, false)
}

func (p *batchPort) send(runs []run) { p.transmit(runs, true) }

// outgoing is what the kernel reads during one sendmmsg.
type outgoing struct {
	headers [batchSize]messageHeader
	peers   [batchSize]struct {
		peer
		unix.Cmsghdr
		segmentSize uint16
	}
}

var outgoings = sync.Pool{New: func() any { return new(outgoing) }}

func (p *batchPort) transmit(runs []run, patient bool) {
	out, _ := outgoings.Get().(*outgoing)
	defer outgoings.Put(out)
	for len(runs) > 0 {
		n := out.fill(runs, p.segments.Load())
		var errno unix.Errno
		if n > 0 {
			n, errno = p.call(unix.SYS_SENDMMSG, out.headers[:n])
		}
		switch first := runs[0]; {
		case n > 0:
			runs = runs[n:]
			continue
		case errno == unix.EAGAIN:
			if patient && p.awaitRoom() {
				continue
			}
			return
		case len(first.bytes) > first.size:
			if errno == unix.EIO { // the card cannot do it; another error is about this one route
				p.segments.Store(false)
			}
			p.transmit(first.apart(), patient)
		}
		runs = runs[1:]
	}
}

// fill describes the first runs, as far as the kernel can take them as they are, and returns how many.
func (out *outgoing) fill(runs []run, segments bool) (n int) {
	for ; n < min(len(runs), batchSize); n++ {
		r, to, header := &runs[n], &out.peers[n], &out.headers[n]
		*header = messageHeader{}
		to.describe(header, r.bytes)
		header.Namelen = to.setAddress(r.to)
		if len(r.bytes) <= r.size {
			continue
		}
		if !segments {
			break
		}
		to.Level, to.Type, to.segmentSize = unix.IPPROTO_UDP, unix.UDP_SEGMENT, uint16(r.size)
		to.SetLen(unix.CmsgLen(2))
		header.Control = (*byte)(unsafe.Pointer(&to.Cmsghdr)) //nolint:gosec // the kernel's layout
		header.SetControllen(unix.CmsgLen(2))
	}
	return n
}

func (r run) apart() (runs []run) {
	for datagram := range slices.Chunk(r.bytes, r.size) {
		runs = append(runs, run{datagram, len(datagram), r.to})
	}
	return runs
}

// awaitRoom waits for the network card to take what was sent before. One that takes nothing for a second is not waited for.
func (p *batchPort) awaitRoom() bool {
	p.open.RLock()
	defer p.open.RUnlock()
	n, err := unix.Poll([]unix.PollFd{{Fd: int32(p.fd), Events: unix.POLLOUT}}, 1000)
	return n > 0 || errors.Is(err, unix.EINTR)
}
