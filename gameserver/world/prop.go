package world

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"dlmp/gameserver/protocol"
)

// MaxProps is how many pickups, zones, markers and fires a server may have in all.
const MaxProps = 16_384

// PropKind says what a [Prop] is.
type PropKind uint8

// The kinds of prop. Clients are never told of zones.
const (
	Pickup = PropKind(protocol.PropPickup)
	Marker = PropKind(protocol.PropMarker)
	Fire   = PropKind(protocol.PropFire)
	Zone   = PropKind(255)
)

func (k PropKind) String() string {
	return map[PropKind]string{Pickup: "pickup", Marker: "marker", Fire: "fire", Zone: "zone"}[k]
}

// Prop is a pickup, zone, marker or fire: an upright cylinder that stands on its position.
type Prop struct {
	entity
	Kind           PropKind
	Position       Vec
	Radius, Height float64
	Scope          Scope
	Look, Label    string
	Color          protocol.Color
	Only           PlayerID      // the one player who sees a marker, or 0 for all
	Respawn        time.Duration // from a pickup's being taken to its return; 0 for never
	Taken          bool

	due   time.Duration // when a pickup returns or a fire goes out
	burns time.Duration // when a fire next hurts
	cause Damage
}

// Props yields the props in the order of their ids.
func (w *World) Props() iter.Seq[*Prop] { return w.props.all }

// Prop returns a prop, or nil.
func (w *World) Prop(id EntityID) *Prop { return w.props.find(id) }

// AddProp creates a pickup, zone or marker.
func (w *World) AddProp(owner string, prop Prop) (*Prop, error) {
	if w.props.count >= MaxProps {
		return nil, fmt.Errorf("a server may have at most %d pickups, zones, markers and fires", MaxProps)
	}
	prop.entity = w.newEntity(owner)
	w.props.add(&prop)
	w.touchable.stale = w.touchable.stale || prop.touchable()
	if prop.Only != 0 && w.present(prop.Only) == nil {
		w.RemoveProp(&prop)
	}
	return &prop, nil
}

// RemoveProp takes a prop away. Those who are in a zone leave it.
func (w *World) RemoveProp(prop *Prop) {
	w.props.remove(prop)
	w.touchable.stale = w.touchable.stale || prop.touchable()
	for _, p := range w.InZone(prop) {
		p.zones = slices.DeleteFunc(p.zones, func(zone *Prop) bool { return zone == prop })
		w.around.Happened(ZoneLeft(prop.contact(p)))
	}
}

// Restyle moves a marker and changes its label and colour.
func (prop *Prop) Restyle(position Vec, label string, color protocol.Color) {
	prop.Position, prop.Label, prop.Color = position, label, color
}

// InZone returns the players in a zone, in the order of their ids.
func (w *World) InZone(zone *Prop) (players []*Player) {
	if zone.Kind == Zone {
		for _, p := range w.players {
			if slices.Contains(p.zones, zone) {
				players = append(players, p)
			}
		}
	}
	return players
}

func (prop *Prop) touchable() bool { return prop.Kind == Pickup || prop.Kind == Zone }

func (prop *Prop) contact(p *Player) Contact { return Contact{p.ID, prop.ID, prop.Owner} }

// tendProp removes a pickup that will not return only a step after it was taken, so its id works while that event is handled.
func (w *World) tendProp(prop *Prop) {
	switch {
	case prop.Kind == Fire:
		w.burn(prop)
	case prop.Taken && prop.Respawn == 0:
		w.RemoveProp(prop)
	case prop.Taken && w.now >= prop.due:
		prop.Taken = false
	}
}
