package transport

import (
	"crypto/ed25519"
	"sync"
	"time"

	"dlmp/gameserver/protocol"
)

// A client that was away when its session ended is told why, if it is back in time and not too many have ended since.
const (
	endingLife = time.Minute
	maxEndings = 4096
)

var sessionUnknown = protocol.Disconnect{Cause: protocol.CauseLost, Reason: "The connection was lost, and your session has ended."}

// sessions finds what a client may resume, by its token.
type sessions struct {
	mu      sync.Mutex
	live    map[protocol.Token]*Conn
	endings map[protocol.Token]ending
	order   []protocol.Token // of the endings, oldest first
}

type ending struct {
	device ed25519.PublicKey
	why    protocol.Disconnect
	at     time.Time
}

func newSessions() sessions {
	return sessions{live: map[protocol.Token]*Conn{}, endings: map[protocol.Token]ending{}}
}

func (s *sessions) add(token protocol.Token, c *Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.live[token] = c
}

func (s *sessions) remove(token protocol.Token, why protocol.Disconnect, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.order) >= maxEndings || (len(s.order) > 0 && now.Sub(s.endings[s.order[0]].at) >= endingLife) {
		delete(s.endings, s.order[0])
		s.order = s.order[1:]
	}
	if why.Cause != protocol.CauseQuit && why.Cause != protocol.CauseLost {
		s.endings[token], s.order = ending{s.live[token].Device, why, now}, append(s.order, token)
	}
	delete(s.live, token)
}

// find fails with a [*protocol.Disconnect]. A token is of no use without the device key of its session.
func (s *sessions) find(token protocol.Token, device ed25519.PublicKey, now time.Time) (*Conn, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.live[token]; c != nil && c.Device.Equal(device) {
		return c, nil
	}
	if e := s.endings[token]; e.device.Equal(device) && now.Sub(e.at) < endingLife {
		return nil, &e.why
	}
	return nil, &sessionUnknown
}
