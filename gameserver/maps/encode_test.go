package maps_test

import (
	"fmt"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"dlmp/gameserver/maps"
)

func drawVector(t *rapid.T, low, high float64) [3]float64 {
	return [3]float64(rapid.SliceOfN(rapid.Float64Range(low, high), 3, 3).Draw(t, "vector"))
}

func drawDocument(t *rapid.T) *maps.Document {
	text := rapid.StringMatching(`[^\p{Cc}]{0,20}`)
	doc := &maps.Document{Name: text.Draw(t, "name")}
	for i := range rapid.IntRange(0, 5).Draw(t, "objects") {
		doc.Objects = append(doc.Objects, maps.Object{
			ID:       fmt.Sprint("object", i, text.Draw(t, "id")),
			Shape:    rapid.SampledFrom(maps.Shapes()).Draw(t, "shape"),
			Position: drawVector(t, -maps.MaxCoordinate, maps.MaxCoordinate),
			Size:     drawVector(t, 1e-9, maps.MaxSize),
			Rotation: drawVector(t, -maps.MaxDegrees, maps.MaxDegrees),
			Color:    maps.Color(rapid.SliceOfN(rapid.Byte(), 3, 3).Draw(t, "color")),
			Material: rapid.SampledFrom(maps.Materials()).Draw(t, "material"),
			Solid:    rapid.Bool().Draw(t, "solid"),
		})
	}
	for i := range rapid.IntRange(0, 3).Draw(t, "spawn points") {
		doc.SpawnPoints = append(doc.SpawnPoints, maps.SpawnPoint{
			ID:       fmt.Sprint("spawn", i, text.Draw(t, "id")),
			Position: drawVector(t, -maps.MaxCoordinate, maps.MaxCoordinate),
			Yaw:      rapid.Float64Range(-maps.MaxDegrees, maps.MaxDegrees).Draw(t, "yaw"),
		})
	}
	return doc
}

func TestADocumentSurvivesARoundTrip(t *testing.T) {
	documents := rapid.Custom(drawDocument)
	for seed := range 200 {
		doc := documents.Example(seed)
		if got, err := maps.Parse(doc.Encode()); err != nil || !reflect.DeepEqual(got, doc) {
			t.Fatalf("seed %d: %+v came back as %+v, %v", seed, doc, got, err)
		}
	}
}
