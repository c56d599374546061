package kernel

import (
	"cmp"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Watcher waits for a socket that Go's poller does not know. That poller wakes a thread for every packet,
// whether or not a goroutine waits for it; a watcher does so once for each call of Wait.
type Watcher struct {
	epoll *os.File // itself in Go's poller, so that waiting holds no thread
	raw   syscall.RawConn
}

// NewWatcher returns a watcher of no socket.
func NewWatcher() (*Watcher, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, err
	}
	err = unix.SetNonblock(fd, true)
	w := &Watcher{epoll: os.NewFile(uintptr(fd), "epoll")}
	w.raw, _ = w.epoll.SyscallConn() // fails only for a nil file
	// Only a file in the poller takes a deadline.
	if err = cmp.Or(err, w.epoll.SetDeadline(time.Time{})); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// Socket is a connection of package net.
type Socket interface {
	syscall.Conn
	Close() error
}

// Adopt closes conn and returns another descriptor of its socket, which is the caller's to close.
// What it reads comes with a [Stamp]. After an error conn is as good as before.
func (w *Watcher) Adopt(conn Socket) (fd int, _ error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return -1, err
	}
	var failure error
	err = raw.Control(func(old uintptr) { fd, failure = unix.FcntlInt(old, unix.F_DUPFD_CLOEXEC, 0) })
	if err = cmp.Or(err, failure); err != nil {
		return -1, err
	}
	err = w.raw.Control(func(epoll uintptr) {
		failure = unix.EpollCtl(int(epoll), unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLONESHOT})
	})
	if err = cmp.Or(err, failure); err != nil {
		_ = unix.Close(fd)
		return -1, err
	}
	_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1) // without stamps, bytes count as new when they are read
	_ = conn.Close()
	return fd, nil
}

// Wait returns true when the adopted socket has something to read, and false once the watcher is closed.
func (w *Watcher) Wait(fd int) bool {
	events := [1]unix.EpollEvent{{Events: unix.EPOLLIN | unix.EPOLLONESHOT}}
	armed := false
	return w.raw.Read(func(epoll uintptr) bool {
		if !armed { // from within Read, which forgets earlier wake-ups
			armed = true
			return unix.EpollCtl(int(epoll), unix.EPOLL_CTL_MOD, fd, &events[0]) != nil
		}
		n, _ := unix.EpollWait(int(epoll), events[:], 0)
		return n != 0
	}) == nil
}

// Close ends any Wait.
func (w *Watcher) Close() { _ = w.epoll.Close() }
