package app_test

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// cable is a TCP proxy on loopback that a test can cut.
type cable struct {
	front   net.Listener
	running sync.WaitGroup

	mu        sync.Mutex
	strands   []*strand
	unplugged bool
}

// strand is one connection through a cable. A direction that has gone dead stays so, and passes on no close either.
type strand struct {
	client, server   *net.TCPConn
	upDead, downDead atomic.Bool
}

func newCable(t *testing.T, target string) *cable {
	c := &cable{front: must(net.Listen("tcp", "127.0.0.1:0"))}
	c.running.Go(func() {
		for {
			client, err := c.front.Accept()
			if err != nil {
				return
			}
			c.connect(client.(*net.TCPConn), target)
		}
	})
	t.Cleanup(func() {
		_ = c.front.Close()
		c.Reset(true)
		c.running.Wait()
	})
	return c
}

func (c *cable) connect(client *net.TCPConn, target string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unplugged {
		_ = client.Close()
		return
	}
	server, err := net.Dial("tcp", target)
	if err != nil {
		_ = client.Close()
		return
	}
	s := &strand{client: client, server: server.(*net.TCPConn)}
	c.strands = append(c.strands, s)
	c.running.Go(func() { carry(s.server, s.client, &s.upDead) })
	c.running.Go(func() { carry(s.client, s.server, &s.downDead) })
}

func carry(to, from *net.TCPConn, dead *atomic.Bool) {
	for buf := make([]byte, 32<<10); ; {
		n, err := from.Read(buf)
		if !dead.Load() {
			if _, _ = to.Write(buf[:n]); err != nil {
				_ = to.CloseWrite()
			}
		}
		if err != nil {
			return
		}
	}
}

// Swallow has the present connections lose all that the server sends, and with both also all that it is sent.
func (c *cable) Swallow(both bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.strands {
		s.downDead.Store(true)
		s.upDead.Store(both)
	}
}

// Reset breaks the present connections so that both ends know, and says whether new ones fail too.
func (c *cable) Reset(unplugged bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.strands {
		for _, end := range []*net.TCPConn{s.client, s.server} {
			_ = end.SetLinger(0)
			_ = end.Close()
		}
	}
	c.strands, c.unplugged = nil, unplugged
}

// Plug says whether new connections get through.
func (c *cable) Plug(in bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unplugged = !in
}
