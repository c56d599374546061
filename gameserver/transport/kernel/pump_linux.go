package kernel

import (
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// Pump wakes the readers and writers of TCP connections in place of Go's poller, many at a time.
// Its zero value is ready, and any goroutine may call its methods.
type Pump struct {
	pacer   atomic.Pointer[Pacer] // nil until the first connection
	running sync.WaitGroup

	mu      sync.Mutex
	epoll   int
	streams map[int32]*stream // by descriptor
	events  [128]unix.EpollEvent
}

// Adopt takes over a connection that came through [Tap], with whatever has been wrapped around it since. Nobody else may be using it,
// and it takes no more read deadlines. Any other connection stays as it is.
// The function tells whoever reads it when the bytes of the last read had arrived.
func (p *Pump) Adopt(conn net.Conn) (arrivedAt func() time.Time) {
	address, tapped := conn.LocalAddr().(*tappedAddress)
	if !tapped || p.adopt(address.stream) != nil {
		return time.Now
	}
	return address.stream.arrivedAt
}

func (p *Pump) adopt(s *stream) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.start(); err != nil {
		return err
	}
	fd, err := Duplicate(s.tcp)
	if err != nil {
		return err
	}
	event := unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLOUT | unix.EPOLLRDHUP | unix.EPOLLET, Fd: int32(fd)}
	if err := unix.EpollCtl(p.epoll, unix.EPOLL_CTL_ADD, fd, &event); err != nil {
		_ = unix.Close(fd)
		return err
	}
	s.pump, s.fd, s.readable, s.writable = p, fd, make(chan *round, 1), make(chan struct{}, 1)
	s.arrivals.last = time.Now()
	p.streams[event.Fd] = s
	p.pacer.Load().Hurry() // a handshake follows
	_ = s.tcp.Close()
	return nil
}

func (p *Pump) start() (err error) {
	if p.pacer.Load() != nil {
		return nil
	}
	if p.epoll, err = unix.EpollCreate1(unix.EPOLL_CLOEXEC); err != nil {
		return err
	}
	pacer, err := NewPacer(p.epoll)
	if err != nil {
		_ = unix.Close(p.epoll)
		return err
	}
	p.streams = map[int32]*stream{}
	p.pacer.Store(pacer)
	p.running.Go(func() { pacer.Run(func() (int, bool) { return p.wake(nil) }, LongPause) })
	return nil
}

func (p *Pump) forget(fd int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.streams, int32(fd))
}

// wake tells a batch of streams what has changed.
func (p *Pump) wake(r *round) (woken int, more bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	woken = ready(p.epoll, p.events[:])
	for _, event := range p.events[:woken] {
		if s := p.streams[event.Fd]; s != nil {
			s.notify(event.Events, r)
		}
	}
	return woken, woken == len(p.events)
}

// round counts the readers that a drain has woken, and the drain itself, until each has run out of bytes.
type round struct {
	left atomic.Int32
	over chan struct{}
}

func (r *round) leave() {
	if r != nil && r.left.Add(-1) == 0 {
		close(r.over)
	}
}

// Drain returns when the readers have dealt with what a pause had left waiting, or after [MaxDrain].
func (p *Pump) Drain() {
	pacer := p.pacer.Load()
	if pacer == nil {
		return
	}
	r := &round{over: make(chan struct{})}
	r.left.Store(1)
	pacer.Drain(func() (int, bool) { return p.wake(r) })
	if r.left.Add(-1) > 0 {
		select {
		case <-r.over:
		case <-time.After(MaxDrain):
		}
	}
}

// Close ends the pump's goroutine. Its connections must have been closed.
func (p *Pump) Close() {
	if pacer := p.pacer.Swap(nil); pacer != nil {
		pacer.Stop()
		p.running.Wait()
		_ = unix.Close(p.epoll)
	}
}
