package maps_test

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"dlmp/gameserver/maps"
)

const crate = `"id":"crate","position":[1,2,3],"size":[1,1,1]`

// withObject is a document whose only object has the given members, and stands on line 2.
func withObject(members string) string {
	return "{\"version\":1,\"objects\":[\n{" + members + "}\n]}"
}

func withManyObjects(count int) []byte {
	b := []byte(`{"version":1,"objects":[`)
	for i := range count {
		b = fmt.Appendf(b, `{"id":"%d","position":[%[1]d,0,0],"size":[1,1,1]},`, i)
	}
	return append(bytes.TrimSuffix(b, []byte(",")), "]}"...)
}

func TestDefaultsAreFilledIn(t *testing.T) {
	doc, err := maps.Parse([]byte(`{"spawn_points":[{"id":"start","position":[-0,0.5,1e2]}],"objects":[{` + crate + `}],"version":1}`))
	if err != nil {
		t.Fatal(err)
	}
	want := `{
"version":1,
"name":"",
"objects":[
{"id":"crate","shape":"box","position":[1,2,3],"size":[1,1,1],"rotation":[0,0,0],"color":"#cccccc","material":"plain","solid":true}
],
"spawn_points":[
{"id":"start","position":[0,0.5,100],"yaw":0}
],
"pickups":[
],
"vehicles":[
],
"games":{"definitions":[
]}
}
`
	if got := string(doc.Encode()); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestEveryKeyIsRead(t *testing.T) {
	got, err := maps.Parse([]byte(`{"version":1,"name":"Köln",
		"objects":[{` + crate + `,"shape":"cone","rotation":[10,20,-30],"color":"#FF8001","material":"glow","solid":false}],
		"spawn_points":[{"id":"start","position":[4,5,6],"yaw":-90}]}`))
	want := &maps.Document{
		Name: "Köln",
		Objects: []maps.Object{{
			ID: "crate", Shape: maps.ShapeCone, Position: [3]float64{1, 2, 3}, Size: [3]float64{1, 1, 1},
			Rotation: [3]float64{10, 20, -30}, Color: maps.Color{255, 128, 1}, Material: maps.MaterialGlow,
		}},
		SpawnPoints: []maps.SpawnPoint{{ID: "start", Position: [3]float64{4, 5, 6}, Yaw: -90}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestAFaultIsNamedWithItsLineAndPath(t *testing.T) {
	cases := []struct{ name, input, want string }{
		{"empty", "", "line 1: not valid JSON: the text ends too early"},
		{"cut short", "{\"version\":1,\n\"objects\":[", "line 2: objects[0]: not valid JSON: the text ends too early"},
		{"not an object", "[]", "line 1: must be an object in braces"},
		{"trailing text", "{\"version\":1}\n\n{}", "line 3: not valid JSON: there is more text"},
		{"trailing comma", withObject(crate + ","), "line 2: objects[0]: not valid JSON"},
		{"bad UTF-8", "{\"version\":1,\"name\":\"\xff\"}", "line 1: name: not valid JSON: invalid UTF-8"},
		{"no version", "{}", "line 1: version: is required"},
		{"version 0", `{"version":0}`, "line 1: version: must be 1"},
		{"version as text", `{"version":"1"}`, "line 1: version: must be a number"},
		{"newer version after its new keys", "{\"rivers\":[{}],\n\"version\":2}", "line 2: version: this map has version 2, but"},
		{"typo", withObject(crate + `,"colour":"#ffffff"`), `line 2: objects[0]: unknown key "colour" (did you mean color?)`},
		{"strange key", `{"version":1,"xyzzy":1}`, `line 1: unknown key "xyzzy" (use one of version, name, author, objects, spawn_points, pickups,`},
		{"key in capitals", `{"version":1,"Name":""}`, `line 1: unknown key "Name"`},
		{"key twice", withObject(crate + `,"\u0073ize":[2,2,2]`), "line 2: objects[0].size: the key is given twice"},
		{"id twice", withObject(crate + "},\n{" + crate), `line 3: objects[1].id: the id "crate" is already used on line 2`},
		{"id in two lists", `{"version":1,"objects":[{` + crate + `}],"spawn_points":[{"id":"crate"}]}`, "line 1: spawn_points[0].id: the id"},
		{"empty id", withObject(`"id":""`), "line 2: objects[0].id: must not be empty"},
		{"long id", withObject(`"id":"` + strings.Repeat("é", 129) + `"`), "line 2: objects[0].id: must be at most 128 characters"},
		{"control character", `{"version":1,"name":"a\u001b"}`, "line 1: name: must not contain control characters"},
		{"missing size", withObject("\"id\":\"a\",\n\"position\":[0,0,0]"), "line 2: objects[0].size: is required"},
		{"flat", withObject(`"size":[0,1,1]`), "line 2: objects[0].size[0]: must be above 0"},
		{"huge", withObject(`"size":[1,200001,1]`), "line 2: objects[0].size[1]: must be at most 200000 metres"},
		{"far away", withObject(`"position":[0,0,-100001]`), "line 2: objects[0].position[2]: must be between -100000 and 100000"},
		{"overflow", withObject(`"position":[1e999,0,0]`), "line 2: objects[0].position[0]: the number is too large"},
		{"NaN", withObject(`"position":[NaN,0,0]`), "line 2: objects[0].position[0]: not valid JSON"},
		{"short vector", withObject(`"position":[1,2]`), "line 2: objects[0].position: must be a list of three numbers"},
		{"long vector", withObject(`"position":[1,2,3,4]`), "line 2: objects[0].position: must be a list of three numbers"},
		{"overturned", withObject(`"rotation":[0,361,0]`), "line 2: objects[0].rotation[1]: must be between -360 and 360"},
		{"shape", withObject(`"shape":"cylindr"`), `line 2: objects[0].shape: unknown value "cylindr" (did you mean cylinder?)`},
		{"material", withObject(`"material":""`), `line 2: objects[0].material: unknown value ""`},
		{"short colour", withObject(`"color":"#ffff"`), "line 2: objects[0].color: must be # and six"},
		{"unmarked colour", withObject(`"color":"ffffff"`), "line 2: objects[0].color: must be # and six"},
		{"solid as number", withObject(`"solid":1`), "line 2: objects[0].solid: must be true or false"},
		{"null list", `{"version":1,"objects":null}`, "line 1: objects: must be a list"},
		{"deep nesting", `{"objects":` + strings.Repeat("[", 1<<20), "line 1: objects[0]: must be an object in braces"},
		{"too large", `{"version":1}` + strings.Repeat(" ", maps.MaxBytes), "the map is larger than 16 MiB"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			_, err := maps.Parse([]byte(c.input))
			if _, ok := errors.AsType[*maps.Error](err); !ok || !strings.HasPrefix(err.Error(), c.want) {
				t.Errorf("got %v, want %s", err, c.want)
			}
		})
	}
}

//ci:norace
func TestTheObjectLimitIsExact(t *testing.T) {
	if doc, err := maps.Parse(withManyObjects(maps.MaxObjects)); err != nil || len(doc.Objects) != maps.MaxObjects {
		t.Errorf("a map at the limit was not read whole: %v", err)
	}
	_, err := maps.Parse(withManyObjects(maps.MaxObjects + 1))
	if want := "line 1: objects: must have at most 100000 entries"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(withObject(crate + `,"shape":"ramp","rotation":[0,1.5,-90],"color":"#102030","material":"wood","solid":false`)))
	f.Add([]byte(`{"name":"\u00e9\"","spawn_points":[{"id":"a","position":[1e-9,0,0],"yaw":360}],"version":1}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, err := maps.Parse(data)
		if err != nil {
			if fault, ok := errors.AsType[*maps.Error](err); !ok || fault.Line < 1 {
				t.Fatalf("the error has no line: %v", err)
			}
			return
		}
		if again, err := maps.Parse(doc.Encode()); err != nil || !reflect.DeepEqual(again, doc) {
			t.Fatalf("%+v came back as %+v, %v", doc, again, err)
		}
	})
}

func BenchmarkParseTheLargestMap(b *testing.B) {
	data := withManyObjects(maps.MaxObjects)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := maps.Parse(data); err != nil {
			b.Fatal(err)
		}
	}
}
