package facade

import (
	"slices"
	"time"

	"dlmp/authsite/link"
	"dlmp/gameserver/protocol"
)

// greet starts a session's PreAuth. In a match that is the core's own affair, which no resource hears of.
func (c *Core) greet(s *session) {
	switch m := c.match; {
	case m == nil:
		c.Post(SessionStarted{s.id})
	case m.Result != nil:
		c.Remove(s.id, m.farewell(0))
	default:
		_ = c.RequestLogin(s.id) // the session has just entered the gate
	}
}

// takeSlot admits a session whose join authorisation was good, in place of the slot's older one.
func (c *Core) takeSlot(s *session) {
	m := c.match
	switch slot := m.slotOf(s.login.Account); {
	case m.Result != nil:
		c.Remove(s.id, m.farewell(slot.Team))
	case slot.Abandoned:
		c.Remove(s.id, protocol.Disconnect{Cause: protocol.CauseRefused, Reason: "The match has gone on without you."})
	default:
		c.Remove(slot.Player, protocol.Disconnect{Cause: protocol.CauseReplaced, Reason: "You joined the match from somewhere else."})
		slot.Player, slot.Came = s.id, true
		c.admit(s)
	}
}

func (c *Core) leaveSlot(s *session) {
	if c.match != nil {
		c.match.slotOf(s.login.Account).Player = 0
	}
}

// Eject ends a slot's part in the match, at the site's word. One that is repeated or unknown does nothing.
func (c *Core) Eject(e link.Ejection) {
	if c.matchUndecided() != nil || e.Slot < 1 || e.Slot > len(c.match.Slots) {
		return
	}
	slot := &c.match.Slots[e.Slot-1]
	c.Remove(slot.Player, protocol.Disconnect{Cause: protocol.CauseBanned, Reason: e.Reason})
	c.abandon(slot)
}

func (c *Core) abandon(slot *MatchSlot) {
	if !slot.Abandoned {
		slot.Abandoned = true
		c.options.Log.Info("a player has abandoned the match", "slot", slot.Slot.Slot, "account", slot.Account)
		c.Post(SlotAbandoned{slot.Slot.Slot})
	}
}

// stepMatch holds the match to its limits.
func (c *Core) stepMatch() {
	switch m := c.match; {
	case m == nil || m.closed:
	case m.Result != nil:
		if c.now >= m.closesAt || len(c.byAccount) == 0 {
			c.CloseMatch()
		}
	case m.open:
		if fault := c.countAbsences(); fault != "" {
			_ = c.VoidMatch(fault) // it is undecided
		}
	}
}

// countAbsences returns why the match is unsound, if it has become so.
// While nobody is there the server's own network may be at fault, so that time counts against no player.
func (c *Core) countAbsences() (fault string) {
	m := c.match
	passed := c.now - m.countedTo
	m.countedTo, m.Elapsed = c.now, m.Elapsed+passed
	late := m.Elapsed >= time.Duration(m.Manifest.JoinSeconds)*time.Second
	switch {
	case m.Elapsed >= time.Duration(m.Manifest.MaxSeconds)*time.Second:
		return "The game mode did not finish in time."
	case !slices.ContainsFunc(m.Slots, func(s MatchSlot) bool { return s.Came }):
		if late {
			return "Nobody joined."
		}
		return ""
	case len(c.byAccount) == 0:
		if m.empty += passed; late && m.empty >= m.AbsenceLimit {
			return "Everybody left."
		}
		return ""
	}
	m.empty = 0
	for i := range m.Slots {
		slot := &m.Slots[i]
		if slot.Came && slot.Player == 0 {
			slot.Away += passed
		}
		if slot.Away >= m.AbsenceLimit || (late && !slot.Came) {
			c.abandon(slot)
		}
	}
	return ""
}
