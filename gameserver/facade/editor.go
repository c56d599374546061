package facade

import (
	"math"

	"dlmp/gameserver/games"
	"dlmp/gameserver/games/editor"
	"dlmp/gameserver/maps"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/replication"
	"dlmp/gameserver/world"
)

// EditorChanged says that a player's editor has opened or closed, or that its state or the map beneath it may have changed.
type EditorChanged struct{ Player world.PlayerID }

// editors has a desk for each account that has opened the editor in this run, so a draft outlasts a lost connection.
type editors struct {
	desks map[string]*desk
	ids   editor.IDs
}

// desk is the core as one author sees it.
type desk struct {
	core   *Core
	author *editor.Author
	player world.PlayerID // who last sat at it
	owner  string         // the resource that opened it, or "" while it is closed
	aim    protocol.Aim
	aimed  bool

	changed  bool
	revision editor.Revision
	shown    protocol.Editor
	rings    []protocol.Ring
}

func (d *desk) Map() (*maps.Edition, editor.Revision) {
	return d.core.level.edition, d.core.level.revision
}
func (d *desk) Forms() []games.Form { return d.core.GameForms() }
func (d *desk) Changed()            { d.changed = true }

// Tell and Refuse are lost on a player who has left.
func (d *desk) Tell(text string)   { _ = d.core.Tell(d.player, protocol.ToneInfo, text) }
func (d *desk) Refuse(text string) { _ = d.core.Tell(d.player, protocol.ToneError, text) }

func (d *desk) Propose(against editor.Revision, edit maps.Edit, done EditDone) {
	d.core.ProposeEdit(d.player, against, edit, done)
}

// deskOf returns the desk at which a session sits or has sat, or nil.
func (c *Core) deskOf(s *session) *desk {
	if d := c.editors.desks[s.login.Account]; d != nil && d.player == s.id {
		return d
	}
	return nil
}

// whyNotEdit returns what keeps a player out of the editor, for the player to read, or "".
func (c *Core) whyNotEdit(s *session) string {
	doc, _ := c.Map()
	switch {
	case !c.MayEdit(s.id):
		return "Only the owner, or a holder of the permission maps.edit, can edit the map."
	case doc == nil:
		return "There is no map to edit."
	case c.InMission(s.id):
		return "You cannot edit the map during a mission."
	case !s.body.Alive():
		return "You cannot edit the map until you have spawned."
	}
	return ""
}

// OpenEditor puts a player in the editor, and in free flight, until [Core.CloseEditor] or until the resource stops.
// It reports whether the editor is now open, and tells the player if it is not.
func (c *Core) OpenEditor(id world.PlayerID, resource string) (bool, error) {
	s, err := c.player(id)
	if err != nil {
		return false, err
	}
	if why := c.whyNotEdit(s); why != "" {
		return false, c.Tell(id, protocol.ToneError, why)
	}
	if !c.world.Fly(s.body) {
		return false, c.Tell(id, protocol.ToneError, "You cannot edit the map while you are held in place.")
	}
	d := c.editors.desks[s.login.Account]
	if d == nil {
		if c.editors.desks == nil {
			c.editors.desks = map[string]*desk{}
		}
		d = &desk{core: c}
		d.author = editor.New(d, &c.editors.ids)
		c.editors.desks[s.login.Account] = d
	}
	if d.player != id {
		d.author.Interrupt()
		*d = desk{core: c, author: d.author, player: id}
	}
	d.owner, d.aimed, d.changed = resource, false, true
	return true, nil
}

// CloseEditor lands a player, and publishes its draft if that is complete.
func (c *Core) CloseEditor(id world.PlayerID) error {
	author, _, err := c.Author(id)
	if author != nil {
		s := c.sessions[id]
		c.leaveDesk(s)
		author.Leave()
	}
	return err
}

func (c *Core) leaveDesk(s *session) {
	d := c.deskOf(s)
	d.owner, d.changed = "", true
	c.world.Land(s.body, c.level.spawns)
}

// interrupt closes a player's editor without publishing.
func (c *Core) interrupt(s *session, why string) {
	d := c.deskOf(s)
	c.leaveDesk(s)
	if d.author.Interrupt(); d.author.State().Draft != nil {
		why += " Your draft is kept."
	}
	d.Refuse("The editor has closed. " + why)
}

// openDesk returns a session's desk if its editor is open, after closing one that may not stay open.
func (c *Core) openDesk(s *session) *desk {
	d := c.deskOf(s)
	if d == nil || d.owner == "" {
		return nil
	}
	why := c.whyNotEdit(s)
	if !s.body.Flying {
		why = "Your flight has ended."
	}
	if why != "" {
		c.interrupt(s, why)
		return nil
	}
	return d
}

// Author returns a player's work and aim, or nil when its editor is not open.
// For a client that has sent no aim, that is the ground below it.
func (c *Core) Author(id world.PlayerID) (*editor.Author, editor.Aim, error) {
	s, err := c.player(id)
	if err != nil {
		return nil, editor.Aim{}, err
	}
	d := c.openDesk(s)
	if d == nil {
		return nil, editor.Aim{}, nil
	}
	below, _ := c.world.Ground(s.body.Pose.Position)
	aim := editor.Aim{Point: below, Normal: editor.Vec{2: 1}, Below: below, Yaw: math.Remainder(s.body.Pose.Yaw*180/math.Pi, 360)}
	if d.aimed {
		aim.Target, aim.Point, aim.Normal = d.aim.Target, replication.Vec(d.aim.Point), replication.Vec(d.aim.Normal)
	}
	return d.author, aim, nil
}

// takeAim ignores the aim of one who has no desk, since a closing may cross it.
func (c *Core) takeAim(s *session, m *protocol.Aim) {
	if d := c.deskOf(s); d != nil {
		d.aim, d.aimed = *m, true
	}
}

// stepEditors closes the editors that may not stay open, and shows each author what has changed.
func (c *Core) stepEditors() {
	if len(c.editors.desks) == 0 {
		return
	}
	_, revision := c.Map()
	for _, p := range c.world.Players() {
		s := c.sessions[p.ID]
		if d := c.deskOf(s); d != nil && s.phase != leaving {
			if open := c.openDesk(s) != nil; d.changed || (open && d.revision != revision) {
				d.changed, d.revision = false, revision
				d.show(s.peer)
				c.Post(EditorChanged{p.ID})
			}
		}
	}
}

func (c *Core) releaseEditors(resource string) {
	for _, p := range c.world.Players() {
		s := c.sessions[p.ID]
		if d := c.deskOf(s); d != nil && d.owner == resource {
			c.interrupt(s, "Its resource has stopped.")
		}
	}
}
