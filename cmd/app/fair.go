package app

import (
	"net"
	"net/netip"
	"sync"

	"dlmp/gameserver/transport"
)

// fairListener closes connections from an address that has too many, so that one cannot hold all the server's sockets.
type fairListener struct {
	net.Listener
	limit  int
	exempt func(local, remote netip.Addr) bool

	mu   sync.Mutex
	open map[netip.Prefix]int
}

func (l *fairListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		remote := addressOf(conn.RemoteAddr())
		if l.exempt(addressOf(conn.LocalAddr()), remote) {
			return conn, nil
		}
		network := transport.Network(remote)
		counted := countedConn{conn, sync.OnceFunc(func() { l.count(network, -1) })}
		if l.count(network, 1) <= l.limit {
			return &counted, nil
		}
		_ = counted.Close()
	}
}

func (l *fairListener) count(network netip.Prefix, change int) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open == nil {
		l.open = map[netip.Prefix]int{}
	}
	if l.open[network] += change; l.open[network] == 0 {
		delete(l.open, network)
	}
	return l.open[network]
}

func addressOf(a net.Addr) netip.Addr {
	parsed, _ := netip.ParseAddrPort(a.String())
	return parsed.Addr().Unmap()
}

type countedConn struct {
	net.Conn
	closed func()
}

func (c *countedConn) Close() error {
	c.closed()
	return c.Conn.Close()
}
