package bots

import (
	"math"
	"testing"

	"dlmp/gameserver/client"
	"dlmp/gameserver/client/internal/vec"
	"dlmp/gameserver/maps"
)

// indexed is a map that no client has loaded.
type indexed struct{ *maps.Solids }

func (s indexed) Sweep(from, to vec.V, radius, halfHeight float64) (client.Contact, bool) {
	hit, met := s.Solids.Sweep(from, to, radius, halfHeight)
	return client.Contact{Fraction: hit.Fraction, Normal: hit.Normal}, met
}

func TestRoamersAreScatteredFarButOnlyOverOpenGround(t *testing.T) {
	document, err := maps.Parse([]byte(`{"version": 1, "objects": [
		{"id": "ground", "position": [0, 0, -0.5], "size": [1000, 1000, 1]},
		{"id": "hall", "position": [300, 0, 5], "size": [400, 1000, 10]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	ground, far := terrainOf(indexed{maps.NewSolids(document)}, 0), 0
	for _, b := range New(Roam, 1000, 1) {
		place, found := b.landing(ground, vec.V{})
		if found && (place[0] > 100 || place[0] < -501 || math.Abs(place[1]) > 501 || math.Abs(place[2]) > 0.01) {
			t.Fatalf("%v is in the hall, on it or off the map", place)
		}
		if found && vec.Length(place) > 250 {
			far++
		}
	}
	if far < 600 {
		t.Errorf("only %d of 1,000 are out of sight of the spawn point", far)
	}
}
