package facade

import (
	"fmt"
	"slices"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// Aspect names the part of a player's standing that has changed.
type Aspect string

// The aspects.
const (
	AspectPermissions Aspect = "permissions"
	AspectMute        Aspect = "mute"
	AspectGuest       Aspect = "guest"
)

// standing is the site's last word on a player, with what a roster tells of it.
type standing struct {
	link.Standing
	digest   string
	receipts []link.Receipt
}

func (s *standing) acknowledge(id uint32) {
	for i, r := range s.receipts {
		if uint32(r.Warning) == id {
			s.receipts[i].Acknowledged = true
		}
	}
}

// SetSiteEpoch says what the site's clock read when [Core.Now] was zero. Mutes end by that clock.
func (c *Core) SetSiteEpoch(epoch time.Time) { c.siteEpoch = epoch }

func (c *Core) siteNow() time.Time { return c.siteEpoch.Add(c.now) }

// Roster lists who is online, for the site. It shares no memory that the core will change.
func (c *Core) Roster() link.Roster {
	roster := link.Roster{MaxPlayers: c.options.MaxPlayers}
	roster.Players = slices.Grow(roster.Players, len(c.byAccount))
	for _, p := range c.world.Players() {
		s := c.sessions[p.ID]
		if s.phase != playing {
			continue
		}
		roster.Players = append(roster.Players, link.Player{
			ID: uint32(p.ID), Account: s.login.Account, Name: s.login.Name, Address: s.address, Bot: s.login.Bot,
			Spawned: s.body.Spawned(), PingMS: int(s.roundTrip.Milliseconds()), Carrier: s.carrier(), JoinedAt: s.joinedOn,
			Device: s.deviceName, Grant: s.login.Grant,
			Standing: s.standing.digest, Receipts: slices.Clone(s.standing.receipts),
		})
	}
	return roster
}

var causes = map[string]protocol.Cause{
	link.EndBanned: protocol.CauseBanned, link.EndRevoked: protocol.CauseRevoked, link.EndReplaced: protocol.CauseReplaced,
}

// Obey applies a ruling of the site. One that is repeated, or whose player has left, does nothing.
func (c *Core) Obey(r link.Ruling) {
	switch id := world.PlayerID(r.Player); {
	case !c.IsOnline(id):
	case r.End != nil:
		cause, known := causes[r.End.Cause]
		if !known {
			cause = protocol.CauseRefused
		}
		c.Remove(id, protocol.Disconnect{Cause: cause, Reason: r.End.Reason})
	default:
		c.change(c.sessions[id], r.Standing)
	}
}

// adopt replaces a session's standing, and sends the warnings that are new to it.
func (c *Core) adopt(s *session, next link.Standing) {
	if m := next.Mute; m != nil && !m.Until.IsZero() {
		if !m.Until.After(c.siteNow()) {
			next.Mute = nil
		} else if c.nextUnmute.IsZero() || m.Until.Before(c.nextUnmute) {
			c.nextUnmute = m.Until
		}
	}
	var receipts []link.Receipt
	for _, w := range next.Warnings {
		if i := slices.IndexFunc(s.standing.receipts, func(r link.Receipt) bool { return r.Warning == w.ID }); i >= 0 {
			receipts = append(receipts, s.standing.receipts[i])
			continue
		}
		s.peer.Send(&protocol.Warning{ID: uint32(w.ID), Text: protocol.Line(w.Text, protocol.MaxText)})
		receipts = append(receipts, link.Receipt{Warning: w.ID})
	}
	s.standing = standing{Standing: next, digest: next.Digest(), receipts: receipts}
}

// change is adopt for someone who is playing, so that they and the resources hear what differs.
func (c *Core) change(s *session, next link.Standing) {
	was := s.standing
	c.adopt(s, next)
	is := s.standing
	if was.Owner != is.Owner || !slices.Equal(was.Permissions, is.Permissions) {
		c.Post(StandingChanged{s.id, AspectPermissions})
	}
	if was.Guest != is.Guest {
		c.Post(StandingChanged{s.id, AspectGuest})
	}
	if !sameMute(was.Mute, is.Mute) {
		c.voiceChanged(s)
		s.peer.Send(c.muteNotice(is.Mute))
		c.Post(StandingChanged{s.id, AspectMute})
	}
}

func sameMute(a, b *token.Mute) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Reason == b.Reason && a.Until.Equal(b.Until)
}

func (c *Core) muteNotice(m *token.Mute) *protocol.Notice {
	if m == nil {
		return notice(protocol.ToneInfo, "You are no longer muted.")
	}
	return notice(protocol.ToneError, fmt.Sprintf("You are muted: %s %s", link.Quoted(m.Reason), link.Ending(m.Until, c.siteNow())))
}

// endServedMutes needs no word from the site, so a mute also ends on time while the link is down.
func (c *Core) endServedMutes() {
	if c.nextUnmute.IsZero() || c.nextUnmute.After(c.siteNow()) {
		return
	}
	c.nextUnmute = time.Time{}
	for _, id := range c.Online() {
		if s := c.sessions[id]; s.standing.Mute != nil {
			c.change(s, s.standing.Standing)
		}
	}
}
