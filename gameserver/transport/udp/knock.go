package udp

import (
	"bytes"
	"crypto/rand"
	"net/netip"
	"time"

	"github.com/flynn/noise"
)

// maxKnocks is how many openings wait for their key exchange. Further ones get no answer, and are repeated.
const maxKnocks = 1024

// knock is an opening that has a valid cookie and is within the rates.
type knock struct {
	datagram [openSize]byte
	from     netip.AddrPort
	at       time.Duration
}

// open does the cheap part of a handshake, and leaves the key exchange to a goroutine that no player waits for.
func (l *Listener) open(datagram []byte, from netip.AddrPort, now time.Duration) bool {
	id := idOf(datagram)
	if len(datagram) != openSize || l.options.Accept[Channel(datagram[prefixSize])] == nil {
		return false
	}
	if l.awaited = true; !l.cookies.valid(datagram[openCookieAt:openNoiseAt], id, from, now) {
		l.sendCookie(id, from, now)
		return true
	}
	if e := l.find(id); e != nil {
		repeated := bytes.Equal(datagram[openNoiseAt:], e.opening) && from == e.remote && !e.isClosed()
		if repeated {
			l.port.answer(e.welcome, from)
		}
		return repeated
	}
	if len(l.knocks) == maxKnocks || !l.admits(from.Addr().Unmap(), now) { // only this goroutine adds to them
		return false
	}
	l.knocks <- knock{[openSize]byte(datagram), from, now}
	return true
}

func (l *Listener) exempt(address netip.Addr) bool {
	return l.options.Exempt != nil && l.options.Exempt(address)
}

func (l *Listener) admits(address netip.Addr, now time.Duration) bool {
	exempt := l.exempt(address)
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.tunnels) < maxTunnels && l.quota.admits(address, exempt, l.began.Add(now))
}

// exchangeKeys answers a knock. Only its goroutine adds tunnels, so the room that it finds stays.
func (l *Listener) exchangeKeys(k knock) {
	id, channel, address := idOf(k.datagram[:]), Channel(k.datagram[prefixSize]), k.from.Addr().Unmap()
	exempt := l.exempt(address)
	l.mu.Lock()
	repeated, room := l.tunnels[id] != nil, len(l.tunnels) < maxTunnels && (exempt || l.quota.hasRoom(address))
	l.mu.Unlock()
	if repeated { // it came while the first one waited, which has been answered since
		return
	}
	opening, state := bytes.Clone(k.datagram[openNoiseAt:]), handshake(id, channel, l.static, rand.Reader)
	var (
		welcome []byte
		in, out *noise.CipherState
	)
	if room {
		if _, _, _, err := state.ReadMessage(nil, opening); err == nil {
			welcome, in, out, _ = state.WriteMessage(appendPrefix(nil, typeOpened, id), nil)
		}
	}
	if out == nil {
		l.dropped.Add(1)
		return
	}
	e := &entry{Tunnel: newTunnel(id, k.from, out, in), openedAt: k.at, accept: l.options.Accept[channel], opening: opening, welcome: welcome}
	e.heardAt.Store(int64(k.at))
	e.port, e.waiting = l.port, make(chan *buffer, maxWaiting)
	e.release = func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.quota.count(address, -1)
	}
	l.mu.Lock()
	l.tunnels[id] = e
	l.quota.count(address, +1)
	l.mu.Unlock()
	l.port.send([]run{{welcome, len(welcome), k.from}})
}
