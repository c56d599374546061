package client

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"time"

	"dlmp/gameserver/protocol"
)

// PropKind says what a [Prop] is.
type PropKind string

// The kinds of prop.
const (
	PropPickup PropKind = "pickup"
	PropMarker PropKind = "marker"
	PropFire   PropKind = "fire"
)

var propKinds = map[protocol.PropKind]PropKind{protocol.PropPickup: PropPickup, protocol.PropMarker: PropMarker, protocol.PropFire: PropFire}

// Prop is a pickup, marker or fire in view: an upright cylinder that stands on its position.
// The server itself notices who touches one.
type Prop struct {
	ID             uint32
	Kind           PropKind // "" for one that this client does not know
	Look, Label    string
	Position       [3]float64
	Radius, Height float64
	Color          uint32 // 0xFFRRGGBB, or 0 for any
}

// Sky is the time of day and the weather.
type Sky struct {
	Clock            time.Duration // since midnight
	Rate             float64       // how many times faster than real time the clock runs
	Cloud, Rain, Fog float64       // from 0 to 1
}

var defaultSky = Sky{Clock: 15 * time.Hour, Cloud: 60.0 / math.MaxUint8}

// sky turns from one weather to another.
type sky struct {
	from, to     Sky
	since, blend time.Duration
}

// Props yields the props in view by their ids.
func (g *Game) Props() iter.Seq[Prop] { return slices.Values(g.props) }

// Sky returns the sky as it is now.
func (g *Game) Sky() Sky {
	const day = 24 * time.Hour
	now, from, elapsed := g.sky.to, g.sky.from, g.now-g.sky.since
	now.Clock = (now.Clock + day + time.Duration(math.Mod(float64(elapsed)*now.Rate, float64(day)))) % day
	if elapsed < g.sky.blend {
		left := 1 - float64(elapsed)/float64(g.sky.blend)
		now.Cloud += (from.Cloud - now.Cloud) * left
		now.Rain += (from.Rain - now.Rain) * left
		now.Fog += (from.Fog - now.Fog) * left
	}
	return now
}

func (g *Game) findProp(id uint32) (int, bool) {
	return slices.BinarySearchFunc(g.props, id, func(p Prop, id uint32) int { return cmp.Compare(p.ID, id) })
}

func (g *Game) receiveScenery(m protocol.Message) bool {
	switch m := m.(type) {
	case *protocol.Prop:
		i, found := g.findProp(m.ID)
		if !found {
			g.props = slices.Insert(g.props, i, Prop{})
		}
		g.props[i] = Prop{
			ID: m.ID, Kind: propKinds[m.Kind], Look: m.Look, Label: m.Label, Position: pointFromWire(m.Position),
			Radius: float64(m.Radius), Height: float64(m.Height), Color: uint32(m.Color),
		}
	case *protocol.Gone:
		if i, found := g.findProp(m.ID); found {
			g.props = slices.Delete(g.props, i, i+1)
		} else if i, found := g.findVehicle(m.ID); found {
			g.vehicles = slices.Delete(g.vehicles, i, i+1)
		}
	case *protocol.Sky:
		g.sky = sky{from: g.Sky(), since: g.now, blend: fromMillis(m.Blend), to: Sky{
			Clock: fromMillis(m.Clock), Rate: float64(m.Rate),
			Cloud: float64(m.Cloud) / math.MaxUint8, Rain: float64(m.Rain) / math.MaxUint8, Fog: float64(m.Fog) / math.MaxUint8,
		}}
	default:
		return false
	}
	return true
}
