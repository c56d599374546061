package udp

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"time"
)

// port is a listener's socket. One goroutine at a time may receive, and any number may send.
// What the system refuses to send counts as lost.
type port interface {
	// serve calls the port's taker for each datagram, which is valid during the call, and returns once stop has been called.
	// A datagram that is too large comes cut to one byte over [MaxDatagram], or empty.
	serve()
	// drain takes what has arrived and serve has left waiting. It runs beside serve, and never waits.
	drain()
	stop()

	// answer sends one datagram. It does not make drain wait, so the taker may call it.
	answer(datagram []byte, to netip.AddrPort)
	// send may wait for room in the system's buffer, and never for a peer.
	send(runs []run)
	close()
}

// taker is given each datagram with the time at which it reached the machine, and reports
// whether it is of a kind that should not be left waiting for a drain.
type taker func(datagram []byte, from netip.AddrPort, at time.Time) (urgent bool)

// run is one or more datagrams for one address, end to end. All but the last have the same size, and the last is no larger.
type run struct {
	bytes []byte
	size  int
	to    netip.AddrPort
}

// plainPort works on every system, with a system call for each datagram.
type plainPort struct {
	conn *net.UDPConn
	take taker
}

func openPlainPort(conn *net.UDPConn, take taker) port { return &plainPort{conn, take} }

func (p *plainPort) serve() {
	buf := make([]byte, MaxDatagram+1)
	for {
		n, from, err := p.conn.ReadFromUDPAddrPort(buf)
		if failure, ok := errors.AsType[net.Error](err); errors.Is(err, net.ErrClosed) || ok && failure.Timeout() {
			return
		} else if err != nil { // Windows reports an oversize datagram as an error
			n = 0
		}
		p.take(buf[:n], from, time.Now())
	}
}

func (*plainPort) drain() {}

func (p *plainPort) stop() { _ = p.conn.SetReadDeadline(time.Unix(0, 1)) }

func (p *plainPort) answer(datagram []byte, to netip.AddrPort) {
	_, _ = p.conn.WriteToUDPAddrPort(datagram, to)
}

func (p *plainPort) send(runs []run) {
	for _, r := range runs {
		for datagram := range slices.Chunk(r.bytes, r.size) {
			p.answer(datagram, r.to)
		}
	}
}

func (p *plainPort) close() { _ = p.conn.Close() }
