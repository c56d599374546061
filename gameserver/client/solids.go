package client

import "dlmp/gameserver/maps"

// Solids is the solid part of a map. It never changes, so it may be kept and any goroutine may ask it.
// Two are equal when they are of the same map. The zero value is empty.
type Solids struct{ index *maps.Solids }

// Contact is where something that moves first touches an object of the map.
type Contact struct {
	Fraction float64    // how much of the path was free, from 0 to 1
	Normal   [3]float64 // points out of the object, and has length 1
	Material string     // as the map names it
}

// Solids returns the solid part of the map, and false while the map is loading.
func (g *Game) Solids() (Solids, bool) { return Solids{g.solids}, !g.loading }

// Lowest returns the height of the underside of the lowest solid object, and false if there is none.
func (s Solids) Lowest() (z float64, ok bool) { return s.index.Lowest() }

// Obstructed reports whether any part of a segment lies in an object that stops shots: one that is solid and not invisible.
// Each face is first moved outwards by margin, which may be negative.
func (s Solids) Obstructed(from, to [3]float64, margin float64) bool {
	return s.index.Obstructed(from, to, margin)
}

// Cast finds where a ray first enters an object that stops shots. An object that it starts in does not count.
func (s Solids) Cast(from, to [3]float64) (Contact, bool) { return contactOf(s.index.Cast(from, to)) }

// Sweep finds where an upright cylinder, moved by its centre, first touches a solid object, visible or not.
// An object that it starts in does not count. Round a sharp edge it may stop early, but never late.
func (s Solids) Sweep(from, to [3]float64, radius, halfHeight float64) (Contact, bool) {
	return contactOf(s.index.Sweep(from, to, radius, halfHeight))
}

func contactOf(hit maps.Hit, met bool) (Contact, bool) {
	return Contact{hit.Fraction, hit.Normal, string(hit.Material)}, met
}
