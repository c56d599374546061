package kernel

import (
	"cmp"
	"net"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Brief returns a connected UDP socket whose reads and writes are not announced to the scheduler. They never block, and announcing
// them keeps the runtime's monitor awake and handing processors around, which counts in a process with a thousand clients.
// The socket stays in Go's poller. Any other connection is returned as it is.
func Brief(conn net.Conn) net.Conn {
	udp, ok := conn.(*net.UDPConn)
	if !ok {
		return conn
	}
	raw, err := udp.SyscallConn()
	if err != nil {
		return conn
	}
	b := &brief{Conn: conn, raw: raw}
	b.read.prepare(unix.SYS_RECVFROM)
	b.write.prepare(unix.SYS_SENDTO)
	return b
}

type brief struct {
	net.Conn
	raw         syscall.RawConn
	read, write transfer
}

func (b *brief) Read(p []byte) (int, error)  { return b.read.run(b.raw.Read, p) }
func (b *brief) Write(p []byte) (int, error) { return b.write.run(b.raw.Write, p) }

// transfer is one direction's system call, with its function made once so that no call allocates.
type transfer struct {
	mu    sync.Mutex
	try   func(fd uintptr) (done bool)
	bytes []byte
	n     uintptr
	errno unix.Errno
}

func (t *transfer) prepare(trap uintptr) {
	t.try = func(fd uintptr) bool {
		t.n, _, t.errno = unix.RawSyscall6(trap, fd, uintptr(unsafe.Pointer(unsafe.SliceData(t.bytes))), uintptr(len(t.bytes)), unix.MSG_DONTWAIT, 0, 0) //nolint:gosec // the kernel's layout
		return t.errno != unix.EAGAIN
	}
}

func (t *transfer) run(when func(func(uintptr) bool) error, p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.bytes = p
	err := when(t.try)
	if t.bytes = nil; err != nil || t.errno != 0 {
		return 0, cmp.Or(err, error(t.errno))
	}
	return int(t.n), nil
}
