// Package udptest is a bad network for tests: a relay on loopback that loses, repeats, delays and reorders datagrams.
package udptest

import (
	"bytes"
	"math/rand/v2"
	"net"
	"net/netip"
	"sync"
	"testing"
	"time"
)

// Faults are what a [Link] does to each datagram, both ways. Loss and Duplicate are chances from 0 to 1.
type Faults struct {
	Loss, Duplicate float64
	Delay, Jitter   time.Duration // it waits for Delay and up to Jitter more
}

// Link relays between any number of clients and one server, as a NAT does.
type Link struct {
	front   *net.UDPConn
	target  *net.UDPAddr
	faults  Faults
	running sync.WaitGroup

	mu      sync.Mutex
	random  *rand.Rand
	backs   map[netip.AddrPort]*net.UDPConn // by client
	cut     bool
	largest int
}

// Relay returns a link to the server at target, which lasts until the test ends.
func Relay(t testing.TB, target string, seed uint64, faults Faults) *Link {
	t.Helper()
	to, err := net.ResolveUDPAddr("udp", target)
	if err != nil {
		t.Fatal(err)
	}
	front, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	l := &Link{front: front, target: to, faults: faults, random: rand.New(rand.NewPCG(seed, 0)), backs: map[netip.AddrPort]*net.UDPConn{}}
	l.running.Go(l.serve)
	t.Cleanup(func() {
		_ = front.Close()
		l.running.Wait()
	})
	return l
}

// Address is what clients dial.
func (l *Link) Address() string { return l.front.LocalAddr().String() }

// Rebind has the server see every client at a new port. The old ones hear no more.
func (l *Link) Rebind() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, back := range l.backs {
		_ = back.Close()
	}
	clear(l.backs)
}

// Cut loses everything, or stops doing so.
func (l *Link) Cut(cut bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cut = cut
}

// Largest is the size of the largest datagram so far.
func (l *Link) Largest() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.largest
}

func (l *Link) serve() {
	defer l.Rebind()
	for buf := make([]byte, 1<<16); ; {
		n, client, err := l.front.ReadFromUDPAddrPort(buf)
		if err != nil {
			return
		}
		if back := l.backFor(client); back != nil {
			l.pass(buf[:n], func(datagram []byte) { _, _ = back.Write(datagram) })
		}
	}
}

func (l *Link) backFor(client netip.AddrPort) *net.UDPConn {
	l.mu.Lock()
	defer l.mu.Unlock()
	if back := l.backs[client]; back != nil {
		return back
	}
	back, err := net.DialUDP("udp", nil, l.target)
	if err != nil {
		return nil
	}
	l.backs[client] = back
	l.running.Go(func() {
		for buf := make([]byte, 1<<16); ; {
			n, err := back.Read(buf)
			if err != nil {
				return
			}
			l.pass(buf[:n], func(datagram []byte) { _, _ = l.front.WriteToUDPAddrPort(datagram, client) })
		}
	})
	return back
}

func (l *Link) pass(datagram []byte, send func([]byte)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.largest = max(l.largest, len(datagram))
	if l.cut || l.random.Float64() < l.faults.Loss {
		return
	}
	datagram = bytes.Clone(datagram)
	for again := true; again; again = l.random.Float64() < l.faults.Duplicate {
		if delay := l.faults.Delay + time.Duration(l.random.Float64()*float64(l.faults.Jitter)); delay > 0 {
			l.running.Go(func() {
				time.Sleep(delay)
				send(datagram)
			})
		} else {
			send(datagram)
		}
	}
}
