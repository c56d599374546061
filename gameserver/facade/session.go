package facade

import (
	"cmp"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/time/rate"

	"dlmp/authsite/token"
	"dlmp/gameserver/bridge"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

const (
	pingInterval = time.Second

	// silenceTimeout ends a session that answers no ping. Only an answer counts, so it also ends one that stops reading.
	// It outlasts the longest drop that the transport waits for: five seconds unnoticed, and 25 of grace.
	silenceTimeout = 35 * time.Second
)

type phase uint8

const (
	preAuth phase = iota
	playing
	leaving // the connection is closed; the id stays valid until the events about it have been handled
)

type session struct {
	id         world.PlayerID
	phase      phase
	peer       Peer
	address    string
	device     ed25519.PublicKey
	deviceName string // as in a roster
	views      *bridge.Viewer

	pingedAt, answeredAt time.Duration
	trips                [5]time.Duration // the last few round trips
	tripCount            int
	roundTrip            time.Duration // their median, so that one stall of a client does not show as its ping

	login *token.Login  // once verified
	body  *world.Player // once admitted

	standing standing    // once admitted
	voice    speaker     // once admitted
	mission  participant // while playing

	joinedAt      time.Duration
	joinedOn      time.Time // by the site's clock
	wantsSpawn    bool
	vitalsChanged bool // since the last [VitalsChanged]
	talk          *rate.Limiter
	presses       *rate.Limiter
	noticeStep    uint32 // the step for which notices counts
	notices       int
	contexts      []context
	held          map[string]bool // actions whose key is down
}

// Accept starts a session in PreAuth, or closes the peer with the reason why not. Either way the id is new.
func (c *Core) Accept(peer Peer, device ed25519.PublicKey, address string) world.PlayerID {
	c.lastID++
	s := &session{id: c.lastID, peer: peer, address: address, device: device, answeredAt: c.now, pingedAt: c.now - pingInterval}
	s.deviceName = base64.RawURLEncoding.EncodeToString(device)
	s.views = c.views.NewViewer(s.id, peer)
	c.sessions[s.id], c.checks = s, append(c.checks, check{id: s.id})
	if c.match == nil && len(c.byAccount) >= c.options.MaxPlayers && !c.isPlaying(device) {
		c.Remove(s.id, c.full())
	} else if err := c.options.Gate.Enter(s.id, device, c.now); err != nil {
		c.Remove(s.id, refusal(err))
	} else {
		c.greet(s)
	}
	return s.id
}

// isPlaying reports whether a device has a player online. That may be a dead connection, whose place its owner can take.
func (c *Core) isPlaying(device ed25519.PublicKey) bool {
	for _, s := range c.byAccount {
		if s.device.Equal(device) {
			return true
		}
	}
	return false
}

// Remove is the one way out: quit, kick, timeout, a broken client and shutdown all come here.
// Only the first call for a session counts.
func (c *Core) Remove(id world.PlayerID, why protocol.Disconnect) {
	s := c.sessions[id]
	if s == nil || s.phase == leaving {
		return
	}
	why.Reason = protocol.Line(why.Reason, protocol.MaxText)
	if s.phase == playing {
		delete(c.byAccount, s.login.Account)
		c.leaveSlot(s)
		c.options.Log.Info("player left", "player", id, "name", s.login.Name, "cause", why.Cause.String(), "reason", why.Reason)
	} else if why.Cause != protocol.CauseQuit && why.Cause != protocol.CauseLost {
		c.options.Log.Info("session turned away", "address", s.address, "cause", why.Cause.String(), "reason", why.Reason)
	}
	s.phase = leaving
	s.peer.Close(why)
	c.options.Gate.Leave(id)
	if s.body != nil {
		c.endVoice(s)
		c.quitMissions(id)
		c.world.Withdraw(s.body)
	}
	c.Post(SessionEnded{Player: id, Admitted: s.body != nil, Why: why})
}

// RemoveAll ends every session.
func (c *Core) RemoveAll(why protocol.Disconnect) {
	for _, id := range slices.Sorted(maps.Keys(c.sessions)) {
		c.Remove(id, why)
	}
}

// embody enters an admitted session in the world. [Core.free] takes it out.
func (c *Core) embody(s *session) {
	s.body = c.world.Add(s.id, s.login.Name)
	i, _ := c.findAdmitted(s.id)
	c.admitted = slices.Insert(c.admitted, i, s)
	c.replicator.Add(s.id, s.peer)
}

func (c *Core) findAdmitted(id world.PlayerID) (int, bool) {
	return slices.BinarySearchFunc(c.admitted, id, func(s *session, id world.PlayerID) int { return cmp.Compare(s.id, id) })
}

func (c *Core) free(id world.PlayerID) {
	for _, open := range c.sessions[id].views.All() {
		open.Close()
	}
	if i, found := c.findAdmitted(id); found {
		c.admitted = slices.Delete(c.admitted, i, i+1)
	}
	c.world.Remove(id)
	c.replicator.Forget(id)
	delete(c.sessions, id)
	c.checks = slices.DeleteFunc(c.checks, func(each check) bool { return each.id == id })
}

// check is when a session next needs a ping or can time out. A step reads these, and so only a few of the sessions.
type check struct {
	id  world.PlayerID
	due time.Duration
}

func (c *Core) keepAlive() {
	for _, id := range c.options.Gate.Expired(c.now) {
		c.Remove(id, protocol.Disconnect{Cause: protocol.CauseTimeout, Reason: "You did not log in in time."})
	}
	var silent []world.PlayerID
	c.ping.Time = millis(c.now)
	for i, check := range c.checks {
		if c.now < check.due {
			continue
		}
		s := c.sessions[check.id]
		if c.now-s.answeredAt >= silenceTimeout {
			silent = append(silent, s.id)
		} else if c.now-s.pingedAt >= pingInterval {
			s.pingedAt = c.now
			s.peer.Send(&c.ping)
		}
		c.checks[i].due = min(s.pingedAt+pingInterval, s.answeredAt+silenceTimeout)
	}
	for _, id := range silent {
		c.Remove(id, protocol.Disconnect{Cause: protocol.CauseTimeout, Reason: "Your client stopped answering."})
	}
}

// measured records a round trip.
func (s *session) measured(trip time.Duration) {
	s.trips[s.tripCount%len(s.trips)] = trip
	s.tripCount++
	sorted, kept := s.trips, min(s.tripCount, len(s.trips))
	slices.Sort(sorted[:kept])
	s.roundTrip = sorted[(kept-1)/2]
}

func millis(d time.Duration) uint32 { return uint32(d.Milliseconds()) }

func (c *Core) full() protocol.Disconnect {
	limit := fmt.Sprint(c.options.MaxPlayers, " players")
	if c.options.MaxPlayers == 1 {
		limit = "1 player"
	}
	return protocol.Disconnect{Cause: protocol.CauseFull, Reason: "The server is full: it takes " + limit + "."}
}

// refusal words an error as a sentence for the player, unless it is a [protocol.Disconnect] already.
func refusal(err error) protocol.Disconnect {
	if worded, ok := errors.AsType[*protocol.Disconnect](err); ok {
		return *worded
	}
	text := strings.TrimSuffix(err.Error(), ".")
	first, size := utf8.DecodeRuneInString(text)
	return protocol.Disconnect{Cause: protocol.CauseRefused, Reason: string(unicode.ToUpper(first)) + text[size:] + "."}
}

// session finds a player in any phase.
func (c *Core) session(id world.PlayerID) (*session, error) {
	switch s := c.sessions[id]; {
	case s != nil:
		return s, nil
	case id >= 1 && id <= c.lastID:
		return nil, fmt.Errorf("player %d has left", id)
	}
	return nil, fmt.Errorf("there is no player %d", id)
}

// player finds an admitted player.
func (c *Core) player(id world.PlayerID) (*session, error) {
	s, err := c.session(id)
	if err == nil && s.body == nil {
		return nil, fmt.Errorf("player %d has not been admitted", id)
	}
	return s, err
}
