package facade

import (
	"fmt"
	"maps"
	"slices"

	"golang.org/x/time/rate"

	"dlmp/authsite/link"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// Waiting returns the sessions in PreAuth, in order.
func (c *Core) Waiting() []world.PlayerID {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.sessions)), func(id world.PlayerID) bool { return !c.IsWaiting(id) })
}

// CountWaiting is the length of [Core.Waiting], between two inputs.
func (c *Core) CountWaiting() int { return len(c.sessions) - len(c.byAccount) }

// IsWaiting reports whether id is a session in PreAuth.
func (c *Core) IsWaiting(id world.PlayerID) bool {
	s := c.sessions[id]
	return s != nil && s.phase == preAuth
}

// inPreAuth calls f for a session that is waiting. For one that is on its way out, it does nothing.
func (c *Core) inPreAuth(id world.PlayerID, f func(*session) error) error {
	switch s, err := c.session(id); {
	case err != nil:
		return err
	case s.body != nil:
		return fmt.Errorf("player %d has already been admitted", id)
	case s.phase == preAuth:
		return f(s)
	}
	return nil
}

// RequestLogin sends a session in PreAuth to the site's form.
func (c *Core) RequestLogin(id world.PlayerID) error {
	return c.inPreAuth(id, func(s *session) error {
		request, err := c.options.Gate.Ask(id)
		if err == nil {
			s.peer.Send(request)
		}
		return err
	})
}

// CheckAdmit says why [Core.Admit] would not let a session in.
func (c *Core) CheckAdmit(id world.PlayerID) error {
	return c.inPreAuth(id, func(s *session) error {
		if s.login == nil {
			return fmt.Errorf("player %d has no verified login", id)
		}
		return nil
	})
}

// Admit lets in a waiting session whose login the core has verified, and does nothing for any other.
// [PlayerJoined] follows, unless the session is turned away first.
func (c *Core) Admit(id world.PlayerID) {
	if c.IsWaiting(id) && c.CheckAdmit(id) == nil {
		c.Post(admission{c.sessions[id]})
	}
}

// Refuse turns away a session in PreAuth.
func (c *Core) Refuse(id world.PlayerID, reason string) error {
	return c.inPreAuth(id, func(*session) error {
		c.Remove(id, protocol.Disconnect{Cause: protocol.CauseRefused, Reason: reason})
		return nil
	})
}

func (c *Core) verify(s *session, raw string) {
	login, err := c.options.Gate.Verify(s.id, raw)
	if err != nil {
		c.Remove(s.id, refusal(err))
		return
	}
	login.Name = protocol.Line(login.Name, protocol.MaxName)
	s.login = &login
	if c.match != nil {
		c.takeSlot(s)
		return
	}
	c.Post(LoginVerified{s.id, login})
}

func (c *Core) admit(s *session) {
	if s.phase != preAuth {
		return
	}
	if earlier := c.byAccount[s.login.Account]; earlier != nil {
		c.Remove(earlier.id, protocol.Disconnect{Cause: protocol.CauseReplaced, Reason: "Your account logged in from somewhere else."})
	}
	if len(c.byAccount) >= c.options.MaxPlayers {
		c.Remove(s.id, c.full())
		return
	}
	c.options.Gate.Leave(s.id)
	for _, open := range s.views.All() {
		open.Close()
	}
	s.phase, s.joinedAt = playing, c.now
	c.embody(s)
	s.joinedOn = c.siteNow()
	c.adopt(s, link.Standing{
		Owner: s.login.Owner, Guest: s.login.Guest, Permissions: s.login.Permissions, Withheld: s.login.Withheld, Mute: s.login.Mute,
	})
	s.talk, s.presses = rate.NewLimiter(linesPerSecond, lineBurst), rate.NewLimiter(pressesPerSecond, pressBurst)
	c.byAccount[s.login.Account] = s
	c.admitVoice(s)
	s.peer.Send(&protocol.Admitted{Player: uint32(s.id), Name: s.login.Name})
	s.peer.Send(c.actionList())
	c.tellRanked(s, false)
	s.peer.Send(&protocol.World{Map: c.level.hash})
	c.tell(news{weapons: true, models: true, sky: true}, s.peer.Send)
	c.options.Log.Info("player joined", "player", s.id, "name", s.login.Name, "account", s.login.Account, "address", s.address)
	c.Post(PlayerJoined{s.id})
}
