package editor

import (
	"math"

	"dlmp/gameserver/maps"
)

// Vec is a point or an extent in metres, or angles in degrees.
type Vec = [3]float64

// Kind says what a [Thing] is.
type Kind uint8

// The kinds.
const (
	Object Kind = iota + 1
	SpawnPoint
	Pickup
	Vehicle
	Ring // a place of the draft
)

// KindNames has the name of each kind, by its number.
func KindNames() []string { return []string{"", "object", "spawn_point", "pickup", "vehicle", "ring"} }

func (k Kind) String() string { return KindNames()[k] }

// Thing is anything that can be placed, in one form, so that each act is written once. A kind ignores the fields that it lacks.
type Thing struct {
	Kind                     Kind
	ID                       string
	Look                     string // an object's shape, a pickup's kind, a vehicle's model or a ring's label
	Position, Size, Rotation Vec
	Material                 maps.Material
	Color                    *maps.Color
	Solid                    bool
	Respawn                  float64

	kept string // what the map says of it that the editor does not change
}

// NewThing returns a thing as it comes from the palette.
func NewThing(kind Kind, look string) Thing {
	t := Thing{Kind: kind, Look: look, Material: maps.MaterialPlain, Solid: true, Respawn: maps.DefaultRespawn}
	if kind == Object {
		t.Size, t.Color = Vec{2, 2, 2}, &maps.Color{0xcc, 0xcc, 0xcc}
		if maps.Shape(look) == maps.ShapeRamp {
			t.Size = Vec{4, 8, 2}
		}
	}
	return t
}

// thingOf returns nil for a value that cannot be held, such as a course.
func thingOf(value any) *Thing {
	switch v := value.(type) {
	case maps.Object:
		return &Thing{
			Kind: Object, ID: v.ID, Look: string(v.Shape), Position: v.Position, Size: v.Size, Rotation: v.Rotation,
			Material: v.Material, Color: &v.Color, Solid: v.Solid, kept: v.Model,
		}
	case maps.SpawnPoint:
		return &Thing{Kind: SpawnPoint, ID: v.ID, Position: v.Position, Rotation: Vec{2: v.Yaw}, kept: v.Vehicle}
	case maps.Pickup:
		return &Thing{Kind: Pickup, ID: v.ID, Look: v.Kind, Position: v.Position, Respawn: v.Respawn}
	case maps.Vehicle:
		return &Thing{Kind: Vehicle, ID: v.ID, Look: v.Model, Position: v.Position, Rotation: Vec{2: v.Yaw}, Color: v.Color}
	case Place:
		return &Thing{Kind: Ring, ID: v.ID, Look: v.Label, Position: v.Center, Size: Vec{2 * v.Radius, 2 * v.Radius, 2 * v.HalfZ}}
	}
	return nil
}

// value is the reverse of thingOf, for all but a ring.
func (t Thing) value() any {
	switch t.Kind {
	case SpawnPoint:
		return maps.SpawnPoint{ID: t.ID, Position: t.Position, Yaw: t.Rotation[2], Vehicle: t.kept}
	case Pickup:
		return maps.Pickup{ID: t.ID, Kind: t.Look, Position: t.Position, Respawn: t.Respawn}
	case Vehicle:
		return maps.Vehicle{ID: t.ID, Model: t.Look, Position: t.Position, Yaw: t.Rotation[2], Color: t.Color}
	default:
		return maps.Object{
			ID: t.ID, Shape: maps.Shape(t.Look), Position: t.Position, Size: t.Size, Rotation: t.Rotation,
			Color: *t.Color, Material: t.Material, Solid: t.Solid, Model: t.kept,
		}
	}
}

// restingAt returns where the thing lies against the surface that is aimed at, snapped along that surface.
// web/client/aim.js shows the preview by the same rule.
func (t Thing) restingAt(aim Aim, grid float64) (at Vec) {
	across, steepest := -1, 0.0
	for i, n := range aim.Normal {
		if math.Abs(n) >= steepest && n != 0 {
			across, steepest = i, math.Abs(n)
		}
	}
	for i, p := range aim.Point {
		if i == across {
			p += math.Copysign(t.reach()[i], aim.Normal[i])
		} else if grid > 0 {
			p = math.Floor(p/grid+0.5) * grid
		}
		at[i] = tidy(p)
	}
	return at
}

// reach is how far the thing extends from its position along each of the world's axes.
func (t Thing) reach() Vec {
	if t.Kind != Object {
		return Vec{1, 1, 0}
	}
	return (&maps.Object{Size: t.Size, Rotation: t.Rotation}).Reach()
}

// tidy rounds to a thousandth, and never to minus zero, so that a saved map stays readable.
func tidy(v float64) float64 { return math.Floor(v*1000+0.5) / 1000 }
