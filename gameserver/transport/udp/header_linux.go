package udp

import (
	"encoding/binary"
	"net/netip"
	"strconv"

	"golang.org/x/sys/unix"
)

// messageHeader is the kernel's struct mmsghdr.
type messageHeader struct {
	unix.Msghdr
	size uint32
}

// peer is what a header points to: where a datagram's bytes are, and its struct sockaddr_in or sockaddr_in6.
type peer struct {
	vector unix.Iovec
	name   [32]byte
}

// Where the fields of a socket address lie. The family comes first.
const portAt, address4At, address6At, scopeAt = 2, 4, 8, 24

func (p *peer) describe(header *messageHeader, bytes []byte) {
	p.vector.Base = &bytes[0]
	p.vector.SetLen(len(bytes))
	header.Name, header.Iov = &p.name[0], &p.vector
	header.SetIovlen(1)
}

// address gives the zone of a link-local address as its interface's number.
func (p *peer) address() netip.AddrPort {
	port := binary.BigEndian.Uint16(p.name[portAt:])
	if binary.NativeEndian.Uint16(p.name[:]) == unix.AF_INET {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(p.name[address4At:])), port)
	}
	address := netip.AddrFrom16([16]byte(p.name[address6At:]))
	if scope := binary.NativeEndian.Uint32(p.name[scopeAt:]); scope != 0 {
		address = address.WithZone(strconv.Itoa(int(scope)))
	}
	return netip.AddrPortFrom(address, port)
}

// setAddress takes what address gave, and returns the size of the name.
func (p *peer) setAddress(to netip.AddrPort) uint32 {
	clear(p.name[:])
	binary.BigEndian.PutUint16(p.name[portAt:], to.Port())
	if to.Addr().Is4() {
		binary.NativeEndian.PutUint16(p.name[:], unix.AF_INET)
		*(*[4]byte)(p.name[address4At:]) = to.Addr().As4()
		return unix.SizeofSockaddrInet4
	}
	binary.NativeEndian.PutUint16(p.name[:], unix.AF_INET6)
	*(*[16]byte)(p.name[address6At:]) = to.Addr().As16()
	if zone := to.Addr().Zone(); zone != "" {
		scope, _ := strconv.ParseUint(zone, 10, 32)
		binary.NativeEndian.PutUint32(p.name[scopeAt:], uint32(scope))
	}
	return unix.SizeofSockaddrInet6
}
