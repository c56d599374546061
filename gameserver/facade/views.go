package facade

import (
	"slices"
	"strconv"

	"dlmp/gameserver/bridge"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// Viewer returns a player's views. Only the auth resource may reach a session in PreAuth.
func (c *Core) Viewer(id world.PlayerID, preAuthToo bool) (*bridge.Viewer, error) {
	find := c.player
	if preAuthToo {
		find = c.session
	}
	s, err := find(id)
	if err != nil {
		return nil, err
	}
	return s.views, nil
}

// Viewers returns the players who have a view open, in order.
func (c *Core) Viewers(resource, view string) []world.PlayerID {
	var ids []world.PlayerID
	for id, s := range c.sessions {
		if s.phase != leaving && s.views.Find(resource, view) != nil {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// ReplaceView has every opening of a view switch to a newer declaration of it.
func (c *Core) ReplaceView(view *bridge.View) {
	for _, id := range c.Viewers(view.Resource, view.Name) {
		c.sessions[id].views.Find(view.Resource, view.Name).Replace(view)
	}
}

func (c *Core) submit(s *session, m *protocol.ViewAction) {
	var who string
	if s.login != nil {
		who = s.login.Account
	} else {
		who = "session " + strconv.FormatUint(c.options.Seed, 16) + " " + strconv.Itoa(int(s.id))
	}
	if submission := s.views.Submit(m, who, c.now); submission != nil {
		c.Post(ViewSubmitted{submission})
	}
}

// dismiss closes only a view that takes focus: a player must be able to leave that, and cannot close the others.
func (c *Core) dismiss(s *session, id uint32) {
	if open := s.views.ByID(id); open != nil && open.View().Frame.Focus {
		open.Close()
		c.Post(ViewDismissed{s.id, open.View()})
	}
}
