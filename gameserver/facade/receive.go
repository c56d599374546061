package facade

import (
	"fmt"
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// Receive applies a message that arrived at the given time. The queue of events must be empty.
func (c *Core) Receive(id world.PlayerID, at time.Duration, m protocol.Message) {
	s := c.sessions[id]
	if s == nil || s.phase == leaving {
		return
	}
	if at = min(at, c.now); s.body != nil {
		s.body.Hear(at, max(c.now-s.answeredAt-pingInterval, 0))
		if protocol.KindOf(m).Reliable() && s.carrier() == "udp" {
			s.body.HearLane(at)
		}
	}
	switch {
	case c.receiveAlways(s, at, m):
	case s.phase == preAuth:
		if login, ok := m.(*protocol.Login); ok {
			c.verify(s, login.Token)
		} else {
			c.Remove(id, refusal(fmt.Errorf("%v is not allowed before logging in", protocol.KindOf(m))))
		}
	case !c.receiveClaim(s, at, m):
		c.receiveInPlay(s, m)
	}
}

// receiveAlways takes what is allowed in PreAuth as in play. Only the auth resource can open a view in PreAuth,
// so an action from one is login traffic.
func (c *Core) receiveAlways(s *session, at time.Duration, m protocol.Message) (taken bool) {
	switch m := m.(type) {
	case *protocol.Ping:
		c.pong = protocol.Pong{Echo: m.Time + millis(c.now-at), Time: millis(c.now)}
		s.peer.Send(&c.pong)
	case *protocol.Pong:
		if trip := time.Duration(millis(at)-m.Echo) * time.Millisecond; trip < silenceTimeout {
			s.answeredAt = c.now
			s.measured(trip)
		}
	case *protocol.ViewAction:
		c.submit(s, m)
	case *protocol.ViewDismiss:
		c.dismiss(s, m.View)
	default:
		return false
	}
	return true
}

func (c *Core) receiveInPlay(s *session, m protocol.Message) {
	switch m := m.(type) {
	case *protocol.SpawnRequest:
		if !s.wantsSpawn && s.body.AwaitsSpawn() {
			s.wantsSpawn = true
			c.Post(SpawnRequested{s.id})
		}
	case *protocol.Chat:
		c.chat(s, m.Text)
	case *protocol.Command:
		c.command(s, m.Line)
	case *protocol.Acknowledge:
		s.standing.acknowledge(m.ID)
	case *protocol.Aim:
		c.takeAim(s, m)
	case *protocol.VoiceRequest:
		c.requestTicket(s)
	case *protocol.Action:
		c.act(s, m)
	default:
		c.Remove(s.id, protocol.Disconnect{Cause: protocol.CauseMalformed,
			Reason: fmt.Sprintf("Your client broke the protocol: %v is not allowed in play.", protocol.KindOf(m))})
	}
}
