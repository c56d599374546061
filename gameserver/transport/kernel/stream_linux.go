package kernel

import (
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Tap returns a listener whose TCP connections a [Pump] can adopt. It goes beneath TLS and any other wrapper.
func Tap(l net.Listener) net.Listener { return tap{l} }

type tap struct{ net.Listener }

func (t tap) Accept() (net.Conn, error) {
	conn, err := t.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		s := &stream{Conn: conn, tcp: tcp}
		s.local = tappedAddress{conn.LocalAddr(), s}
		return s, nil
	}
	return conn, err
}

// tappedAddress leads back to its stream. Wrappers hide the connection that they wrap, but they all pass on its address.
type tappedAddress struct {
	net.Addr
	stream *stream
}

// stream is an ordinary TCP connection until a pump adopts it. From then on one goroutine may read while one writes,
// and any may close.
type stream struct {
	net.Conn
	tcp   *net.TCPConn
	local tappedAddress
	pump  *Pump

	open sync.RWMutex // held for reading around each use of fd
	fd   int          // -1 once closed

	readable chan *round // holds word of new bytes
	writable chan struct{}
	parked   atomic.Bool           // the reader waits for that word
	round    atomic.Pointer[round] // that waits for the reader
	ending   atomic.Bool           // the last word may have come
	writeBy  atomic.Pointer[time.Time]

	// These belong to the goroutine that reads.
	emptied  bool // the last read left nothing, so the next need not try before word comes
	arrivals Arrivals
	message  unix.Msghdr
	vector   unix.Iovec
	stamp    Stamp
}

func (s *stream) LocalAddr() net.Addr { return &s.local }

func (s *stream) arrivedAt() time.Time { return s.arrivals.last }

// notify takes the events of epoll. A reader that they wake joins r, which may be nil.
func (s *stream) notify(events uint32, r *round) {
	if events&(unix.EPOLLRDHUP|unix.EPOLLHUP|unix.EPOLLERR) != 0 {
		s.ending.Store(true)
		events |= unix.EPOLLIN | unix.EPOLLOUT
	}
	if events&unix.EPOLLOUT != 0 {
		select {
		case s.writable <- struct{}{}:
		default:
		}
	}
	if events&unix.EPOLLIN == 0 {
		return
	}
	if r != nil && s.parked.Load() {
		r.left.Add(1)
	} else {
		r = nil // nobody waits for a reader that is held up elsewhere
	}
	select {
	case s.readable <- r:
	default:
		r.leave()
	}
}

func (s *stream) Read(p []byte) (int, error) {
	if s.pump == nil {
		return s.Conn.Read(p)
	}
	for wait := s.emptied && !s.ending.Load(); len(p) > 0; wait = true {
		if wait {
			s.parked.Store(true)
			s.round.Swap(nil).leave()
			s.round.Store(<-s.readable)
			s.parked.Store(false)
		}
		switch n, errno := s.receive(p); {
		case errno == unix.EAGAIN:
		case errno != 0:
			return 0, failure("read", errno)
		case n == 0:
			return 0, io.EOF
		default:
			s.emptied = n < len(p)
			s.arrivals.Of(&s.stamp, &s.message, time.Now())
			return n, nil
		}
	}
	return 0, nil
}

// receive and send never wait, so the scheduler need not hear of them.
func (s *stream) receive(p []byte) (int, unix.Errno) {
	s.vector.Base, s.message.Iov, s.message.Control = &p[0], &s.vector, (*byte)(unsafe.Pointer(&s.stamp)) //nolint:gosec // the kernel's layout
	s.vector.SetLen(len(p))
	s.message.SetIovlen(1)
	s.message.SetControllen(StampSize)
	s.open.RLock()
	defer s.open.RUnlock()
	n, _, errno := unix.RawSyscall(unix.SYS_RECVMSG, uintptr(s.fd), uintptr(unsafe.Pointer(&s.message)), unix.MSG_DONTWAIT) //nolint:gosec // the kernel's layout
	s.vector.Base = nil
	return int(n), errno
}

func (s *stream) send(p []byte) (int, unix.Errno) {
	s.open.RLock()
	defer s.open.RUnlock()
	n, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, uintptr(s.fd), uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)), unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL, 0, 0) //nolint:gosec // the kernel's layout
	return int(n), errno
}

func failure(call string, errno unix.Errno) error {
	if errno == unix.EBADF {
		return net.ErrClosed
	}
	return os.NewSyscallError(call, errno)
}

func (s *stream) Write(p []byte) (written int, _ error) {
	if s.pump == nil {
		return s.Conn.Write(p)
	}
	for written < len(p) {
		switch n, errno := s.send(p[written:]); {
		case errno == 0:
			written += n
		case errno != unix.EAGAIN:
			return written, failure("write", errno)
		case !s.awaitRoom():
			return written, os.ErrDeadlineExceeded
		}
	}
	return written, nil
}

func (s *stream) awaitRoom() bool {
	var late <-chan time.Time
	if by := s.writeBy.Load(); by != nil && !by.IsZero() {
		late = time.After(time.Until(*by))
	}
	select {
	case <-s.writable:
		return true
	case <-late:
		return false
	}
}

// SetWriteDeadline of an adopted stream holds for the writes that follow. TLS needs that for its goodbye.
func (s *stream) SetWriteDeadline(t time.Time) error {
	if s.pump == nil {
		return s.Conn.SetWriteDeadline(t)
	}
	s.writeBy.Store(new(t))
	return nil
}

func (s *stream) Close() error {
	if s.pump == nil {
		return s.Conn.Close()
	}
	s.open.Lock()
	defer s.open.Unlock()
	if s.fd < 0 {
		return net.ErrClosed
	}
	s.pump.forget(s.fd) // before the number can be another's
	err := unix.Close(s.fd)
	s.fd = -1
	s.round.Swap(nil).leave()
	s.notify(unix.EPOLLHUP, nil)
	return err
}
