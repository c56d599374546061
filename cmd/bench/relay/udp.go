//go:build linux

package relay

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	readBatch    = 256
	maxDatagram  = 1500
	socketBuffer = 4 << 20
)

// Datagrams is the traffic of a UDP relay. Each datagram from a client starts with its number, in two bytes with the low one first.
type Datagrams struct {
	Clients int
	// PerTick is how many datagrams of Size bytes a client gets, on average.
	PerTick float64
	Size    int
	// Nap is the time between two reads. At 0 the relay wakes for every arrival.
	Nap time.Duration
}

// Share is how many of some things a tick has for a client, so that their average is perTick and the odd ones are spread over clients and ticks.
func Share(perTick float64, client, tick int) int {
	turn := float64(client + tick)
	return int(perTick*(turn+1)) - int(perTick*turn)
}

// message is the kernel's struct mmsghdr.
type message struct {
	header unix.Msghdr
	length uint32
}

// batch is messages with a buffer and an address each.
type batch struct {
	messages  []message
	parts     []unix.Iovec
	addresses []unix.RawSockaddrInet4
}

func newBatch(count int, buffer func(i int) []byte) batch {
	b := batch{make([]message, count), make([]unix.Iovec, count), make([]unix.RawSockaddrInet4, count)}
	for i := range count {
		b.parts[i].Base = &buffer(i)[0]
		b.parts[i].SetLen(len(buffer(i)))
		b.messages[i].header = unix.Msghdr{
			Name: (*byte)(unsafe.Pointer(&b.addresses[i])), Namelen: unix.SizeofSockaddrInet4, Iov: &b.parts[i], Iovlen: 1, //nolint:gosec // as the kernel takes it
		}
	}
	return b
}

// move is recvmmsg or sendmmsg, and returns how many messages were moved. Neither waits.
func move(call uintptr, socket int, messages []message) (int, error) {
	n, _, errno := unix.RawSyscall6(call, uintptr(socket), uintptr(unsafe.Pointer(&messages[0])), uintptr(len(messages)), unix.MSG_DONTWAIT, 0, 0) //nolint:gosec // as above
	switch errno {
	case 0:
		return int(n), nil
	case unix.EAGAIN, unix.EINTR:
		return 0, nil
	default:
		return 0, errno
	}
}

// open makes a socket outside Go's poller. The kernel cuts what is written to it into datagrams, so a client takes one message a tick.
func (d Datagrams) open() (socket int, err error) {
	if socket, err = unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0); err != nil {
		return 0, err
	}
	err = errors.Join(
		unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_RCVBUF, socketBuffer),
		unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_SNDBUF, socketBuffer),
		unix.SetsockoptInt(socket, unix.SOL_UDP, unix.UDP_SEGMENT, d.Size),
		unix.Bind(socket, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	if err != nil {
		return 0, err
	}
	name, err := unix.Getsockname(socket)
	if bound, ok := name.(*unix.SockaddrInet4); ok {
		announce(netip.AddrPortFrom(netip.AddrFrom4(bound.Addr), uint16(bound.Port)))
	}
	return socket, err
}

// serve is one thread that allocates nothing.
func (d Datagrams) serve() error {
	socket, err := d.open()
	if err != nil {
		return err
	}
	heard, payload := make([]byte, readBatch*maxDatagram), make([]byte, (int(d.PerTick)+1)*d.Size)
	in := newBatch(readBatch, func(i int) []byte { return heard[i*maxDatagram:][:maxDatagram] })
	out := newBatch(d.Clients, func(int) []byte { return payload })
	due := make([]message, 0, d.Clients)
	for tick, next := 0, time.Now().Add(Tick); err == nil; {
		d.wait(socket, time.Until(next))
		for n := readBatch; n == readBatch; {
			n, err = move(unix.SYS_RECVMMSG, socket, in.messages)
			for i := range n {
				out.addresses[int(binary.LittleEndian.Uint16(heard[i*maxDatagram:]))%d.Clients] = in.addresses[i]
			}
		}
		if err == nil && !time.Now().Before(next) {
			err = d.send(socket, out, due, tick)
			tick, next = tick+1, next.Add(Tick)
		}
	}
	return err
}

// wait keeps the thread's place in Go's scheduler, since handing that over and back would cost more than the relay's work.
func (d Datagrams) wait(socket int, most time.Duration) {
	watched := unix.PollFd{Fd: int32(socket), Events: unix.POLLIN}
	if d.Nap > 0 {
		watched.Fd, most = -1, min(most, d.Nap)
	}
	timeout := unix.NsecToTimespec(int64(max(most, 0)))
	_, _, _ = unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&watched)), 1, uintptr(unsafe.Pointer(&timeout)), 0, 0, 0) //nolint:gosec // as above
}

func (d Datagrams) send(socket int, out batch, due []message, tick int) error {
	for client, address := range out.addresses {
		if count := Share(d.PerTick, client, tick); count > 0 && address.Port != 0 {
			out.parts[client].SetLen(count * d.Size)
			due = append(due, out.messages[client])
		}
	}
	for len(due) > 0 {
		n, err := move(unix.SYS_SENDMMSG, socket, due)
		if err != nil {
			return err
		}
		due = due[n:]
	}
	return nil
}
