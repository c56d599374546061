package maps_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"dlmp/gameserver/maps"
)

func putCrate(id string, x float64) maps.Change {
	return maps.Put(maps.Object{ID: id, Shape: maps.ShapeBox, Material: maps.MaterialPlain, Position: [3]float64{x}, Size: [3]float64{1, 1, 1}})
}

func TestAnEditLeavesAValidMapAndItsUndoTheVeryOneBefore(t *testing.T) {
	random, doc, applied := rand.New(rand.NewPCG(1, 2)), &maps.Document{}, 0
	for range 400 {
		var edit maps.Edit
		for range 1 + random.IntN(3) {
			id, x := strconv.Itoa(random.IntN(12)), float64(random.IntN(9))
			edit = append(edit, []maps.Change{
				maps.Delete(id), putCrate(id, x), maps.Put(maps.SpawnPoint{ID: id, Yaw: x}), maps.Put(maps.Pickup{ID: id, Kind: "health", Respawn: x}),
			}[random.IntN(4)])
		}
		before := doc.Encode()
		next, undo, err := doc.Apply(edit)
		if !bytes.Equal(doc.Encode(), before) {
			t.Fatalf("%v changed the old document", edit)
		}
		if err != nil {
			continue
		}
		if back, _, err := next.Apply(undo); err != nil || next.Validate() != nil || !bytes.Equal(back.Encode(), before) {
			t.Fatalf("%v was not undone by %v: %v, %v", edit, undo, err, next.Validate())
		}
		if e := maps.NewEdition(next, maps.NewEdition(doc, nil)); e.Digest() != maps.NewEdition(next, nil).Digest() || !bytes.Equal(e.Encode(), next.Encode()) {
			t.Fatalf("after %v, an edition took over what had changed", edit)
		}
		doc, applied = next, applied+1
	}
	if applied < 50 {
		t.Errorf("only %d edits applied", applied)
	}
}

func TestABadEditNamesItsFault(t *testing.T) {
	doc := &maps.Document{SpawnPoints: []maps.SpawnPoint{{ID: "s"}}, Vehicles: make([]maps.Vehicle, maps.MaxVehicles)}
	for want, edit := range map[string]maps.Edit{
		"from 1 to 256":          {},
		`"a".position[0]`:        {putCrate("a", math.NaN())},
		`"b".position[0]: must`:  {putCrate("b", 1e9)},
		`"s" is already in use`:  {putCrate("s", 0)},
		`nothing with the id "x`: {putCrate("a", 0), maps.Delete("x")},
		"which is the limit":     {maps.Put(maps.Vehicle{ID: "v", Model: "car"})},
	} {
		if _, _, err := doc.Apply(edit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// BenchmarkEdit does all that the server does to move one object, but for writing the file.
func BenchmarkEdit(b *testing.B) {
	for _, count := range []int{1000, 10_000, maps.MaxObjects} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			random, doc := rand.New(rand.NewPCG(1, 2)), &maps.Document{}
			for i := range count {
				crate, _ := putCrate(strconv.Itoa(i), float64(random.IntN(2e6))/1000).Entry.(maps.Object)
				crate.Position[1], crate.Solid = float64(random.IntN(2e6))/1000, true
				doc.Objects = append(doc.Objects, crate)
			}
			edition := maps.NewEdition(doc, nil)
			for b.Loop() {
				next, _, err := doc.Apply(maps.Edit{putCrate("7", 1)})
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(len(maps.NewEdition(next, edition).Encode()))/1e6, "MB")
			}
		})
	}
}
