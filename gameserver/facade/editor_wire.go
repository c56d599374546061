package facade

import (
	"cmp"
	"slices"

	"dlmp/gameserver/games"
	"dlmp/gameserver/games/editor"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/replication"
)

const (
	// publishedRing is the role of a course's mission ring, after those of a draft.
	publishedRing = 4
	// ringBytes is what the rings of one message may take. Those past it are not shown.
	ringBytes = 200 << 10
)

// show sends an author's client whatever differs from what it was last sent.
func (d *desk) show(peer Peer) {
	var now protocol.Editor
	var rings []protocol.Ring
	if d.owner != "" {
		state := d.author.State()
		now, rings = protocol.Editor{Open: true, Grid: float32(state.Grid), Held: heldOf(state.Held)}, d.ringsOf(state.Draft)
		if state.Selected != nil {
			now.Selected = state.Selected.ID
		}
	}
	if !slices.Equal(rings, d.rings) {
		d.rings = rings
		peer.Send(&protocol.Draft{Rings: rings})
	}
	if now != d.shown {
		d.shown = now
		peer.Send(&now)
	}
}

func heldOf(t *editor.Thing) protocol.Held {
	if t == nil {
		return protocol.Held{}
	}
	held := protocol.Held{
		Kind: uint8(t.Kind), Source: t.ID, Look: protocol.Line(t.Look, protocol.MaxMapID), Material: string(t.Material),
		Size: replication.Point(t.Size), Rotation: replication.Point(t.Rotation),
	}
	if rgb := t.Color; rgb != nil {
		held.Color = 0xff<<24 | protocol.Color(rgb[0])<<16 | protocol.Color(rgb[1])<<8 | protocol.Color(rgb[2])
	}
	return held
}

// ringsOf returns a draft's rings, and then the mission ring of every other course.
func (d *desk) ringsOf(draft *editor.Draft) (rings []protocol.Ring) {
	room := ringBytes
	add := func(id, label string, role uint8, at games.Cylinder) {
		const fixedBytes = 25
		label = protocol.Line(label, maxLabel)
		if room -= fixedBytes + len(id) + len(label); room >= 0 {
			rings = append(rings, protocol.Ring{
				ID: id, Label: label, Role: role, Center: replication.Point(at.Center), Radius: float32(at.Radius), HalfZ: float32(at.HalfZ),
			})
		}
	}
	for _, place := range draft.Places() {
		add(place.ID, place.Label, uint8(place.Role), place.Cylinder)
	}
	if doc, _ := d.core.Map(); doc != nil {
		for _, course := range doc.Games {
			if draft == nil || draft.ID() != course.ID {
				add(course.ID, cmp.Or(course.Name, course.ID), publishedRing, course.Marker)
			}
		}
	}
	return rings
}
