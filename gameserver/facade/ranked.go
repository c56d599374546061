package facade

import (
	"slices"

	"dlmp/authsite/link"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// RankedGate is a [Gate] whose site may have ranked play. Any other has none.
type RankedGate interface {
	// RankedURL is the page that shows the site's queue inside a game, or "".
	RankedURL() string
}

func (c *Core) rankedURL() string {
	if gate, is := c.options.Gate.(RankedGate); is {
		return gate.RankedURL()
	}
	return ""
}

// HasRanked reports whether the site had ranked play when it was last heard from.
func (c *Core) HasRanked() bool { return c.rankedURL() != "" }

// OpenRanked has a player's client show the site's queue, and reports whether it can.
func (c *Core) OpenRanked(id world.PlayerID) (bool, error) {
	s, err := c.player(id)
	return err == nil && c.tellRanked(s, true), err
}

func (c *Core) tellRanked(s *session, open bool) bool {
	capable, is := s.peer.(Capable)
	if !is || capable.Capabilities()&protocol.CapabilityRanked == 0 || !c.HasRanked() {
		return false
	}
	visit := link.Player{ID: uint32(s.id), Account: s.login.Account, JoinedAt: s.joinedOn}.VisitKey()
	m := &protocol.Ranked{URL: c.rankedURL(), Visit: visit, Open: open}
	if i := slices.IndexFunc(c.actions, func(a Action) bool { return a.Ranked }); i >= 0 {
		m.Action = c.actions[i].Info.Name
	}
	s.peer.Send(m)
	return true
}
