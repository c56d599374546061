package mapfile_test

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"dlmp/gameserver/games"
	"dlmp/gameserver/games/race"
	"dlmp/gameserver/games/runfile"
	"dlmp/gameserver/mapfile"
	"dlmp/gameserver/maps"
	"dlmp/gameserver/maps/mta"
)

const (
	at       = ` posX="1" posY="2" posZ="3"`
	cylinder = `{"center":[0,0,0],"radius":1,"half_z":1}`
)

func modern(elements ...string) string {
	return `<map edf:definitions="race"><spawnpoint` + at + "/>\n" + strings.Join(elements, "\n") + "</map>"
}

func gate(id, next string) string {
	return fmt.Sprintf(`<checkpoint id=%q nextid=%q%s/>`, id, next, at)
}

func withGame(kind, payload string) string {
	return `{"version":1,"games":{"definitions":[{"id":"g","type":"` + kind + `","mission_marker":` + cylinder + `,"payload":` + payload + `}]}}`
}

func trial(config string) string { return `{"mode":"race","config":{` + config + `}}` }

func load(t *testing.T, text string) mapfile.Loaded {
	t.Helper()
	loaded, err := mapfile.Load([]byte(text), mapfile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func open(t *testing.T, path string, o mapfile.Options) mapfile.Loaded {
	t.Helper()
	loaded, err := mapfile.Open(path, o)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

// course returns the first race's start, checkpoints and finish.
func course(t *testing.T, doc *maps.Document) []games.Cylinder {
	t.Helper()
	layout, err := race.Form().Read(doc.Games[0].Payload)
	if err != nil {
		t.Fatal(err)
	}
	return append(append(layout.Places[race.Start], layout.Places[race.Checkpoints]...), layout.Places[race.Finish]...)
}

func expect(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func expectWarnings(t *testing.T, l mapfile.Loaded, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(l.Warnings, "\n"), part) {
			t.Errorf("no warning has %q: %q", part, l.Warnings)
		}
	}
}

func TestAnMTAMapLoadsAlikeFromItsFileItsFolderAndItsMeta(t *testing.T) {
	l := open(t, "testdata/harbour/Harbour Eight.map", mapfile.Options{})
	expect(t, "folder", open(t, "testdata/harbour", mapfile.Options{}), l)
	expect(t, "meta.xml", open(t, "testdata/harbour/meta.xml", mapfile.Options{}), l)
	doc := l.Document
	expect(t, "credits", []string{doc.Name, doc.Author, doc.Games[0].Name}, []string{"Harbour Eight", "Downlink", "Harbour Eight"})
	expect(t, "spawn point", doc.SpawnPoints[1], maps.SpawnPoint{ID: "s1", Position: [3]float64{25, -30, 27}, Yaw: 90, Vehicle: "522"})
	expect(t, "pickups", doc.Pickups, []maps.Pickup{{ID: "p0", Kind: "nitro", Position: [3]float64{0, 50, 21}, Respawn: 2.5}})
	expect(t, "the race has them", doc.Games[0].Payload[race.Pickups], true)
	expect(t, "object", []any{doc.Objects[0].Model, doc.Objects[0].Rotation, doc.Objects[0].Solid}, []any{"980", [3]float64{0, 10, -90}, false})
	gates := course(t, doc)
	expect(t, "ends", []any{len(gates), gates[0].Center, gates[7].Center}, []any{8, [3]float64{0, 0, 20.5}, [3]float64{18, 110, 60}})
	expect(t, "plain checkpoint", gates[1], games.Cylinder{Center: [3]float64{0, 90, 20}, Radius: 8, HalfZ: mta.AnyHeight})
	expect(t, "ring", gates[3], games.Cylinder{Center: [3]float64{80, 170, 26}, Radius: 6.5, HalfZ: 6.5})
	expectWarnings(t, l, `line 11: the nextid "gone" names no checkpoint`, "checkpoint.color (1), setting duration (1)", "--road")
}

func TestTheOldFormatHasChildValuesFileOrderAndRadians(t *testing.T) {
	l := load(t, "\ufeff\r\n"+`<?xml version="1.0" encoding="utf-16"?><map mod="race" version="1.0">
		<meta><name>Old  one</name><author>Someone</author></meta><options><time>12:0</time></options>
		<spawnpoint id="0"><position>1 2 3</position><rotation>45</rotation><vehicle>411</vehicle></spawnpoint>
		<checkpoint id="0"><position>9 0 0</position><type>corona</type><size>0.5</size><vehicle/></checkpoint>
		<checkpoint><position>5 0 0</position></checkpoint>
		<pickup><position>4 5 6</position><type>vehiclechange</type><vehicle>520</vehicle></pickup>
		<object><position>0 0 0</position><rotation>3.141592653589793 0 1.5707963267948966</rotation><model>7</model></object></map>`)
	doc := l.Document
	expect(t, "credits", doc.Name+"/"+doc.Author, "Old one/Someone")
	expect(t, "spawn points", doc.SpawnPoints, []maps.SpawnPoint{{ID: "spawnpoint0", Position: [3]float64{1, 2, 3}, Yaw: 45, Vehicle: "411"}})
	expect(t, "gates", course(t, doc)[1:], []games.Cylinder{
		{Center: [3]float64{9, 0, 0}, Radius: 6, HalfZ: 6}, {Center: [3]float64{5, 0, 0}, Radius: 8, HalfZ: mta.AnyHeight},
	})
	expect(t, "the rest", []any{doc.Objects[0].Rotation, doc.Pickups[0].Kind, len(doc.Vehicles)}, []any{[3]float64{90, 0, 180}, "vehiclechange", 0})
	expectWarnings(t, l, "<time> (1)", "pickup.vehicle (1)")
}

func TestAStatedSizeIsQuadrupledUnlessTheRaceEditorWroteIt(t *testing.T) {
	for root, radius := range map[string]float64{
		`edf:definitions="race"`: 6, `edf:definitions="freeroam,editor_main"`: 6, `edf:definitions="ctf"`: 12, `mod="deathmatch"`: 12, ``: 12,
	} {
		l := load(t, `<map `+root+`><group><spawnpoint`+at+`/></group><checkpoint size="2"`+at+`/></map>`)
		expect(t, root, course(t, l.Document)[1].Radius, radius)
	}
}

func TestAMapWithNoCheckpointHasNoRaceAndSaysSo(t *testing.T) {
	l := load(t, modern(`<ped/>`, `<spawnpoint id="spawnpoint0"`+at+`/>`))
	expect(t, "games and a made-up id", []any{len(l.Document.Games), l.Document.SpawnPoints[0].ID}, []any{0, "spawnpoint1"})
	expectWarnings(t, l, "no race", "<ped> (1)")
}

func TestATimeTrialBecomesARaceAndAnExportKeepsTheOtherKeys(t *testing.T) {
	l := open(t, "testdata/trial.json", mapfile.Options{})
	start := games.Cylinder{Center: [3]float64{0, 2, 1}, Radius: 3, HalfZ: 1}
	expect(t, "course", course(t, l.Document), []games.Cylinder{start, {Center: [3]float64{13, 41, 1.5}, Radius: 3, HalfZ: 1.5}})
	expect(t, "marker", l.Document.Games[0].Marker, start)
	expect(t, "spawn", l.Document.SpawnPoints, []maps.SpawnPoint{{ID: "spawn", Position: [3]float64{0, -5, 0}, Yaw: 90}})
	expectWarnings(t, l, "wrote the file: lighting", "config: start_aabb")

	before, _ := os.ReadFile("testdata/trial.json")
	harbour := open(t, "testdata/harbour", mapfile.Options{}).Document
	once, err := runfile.Export(harbour, before)
	if kept := strings.TrimSuffix(string(before), "\n}\n"); err != nil || !strings.HasPrefix(string(once), kept) {
		t.Fatalf("the other keys changed: %s, %v", once, err)
	}
	expect(t, "games win over the trial", load(t, string(once)).Document.Games, harbour.Games)
	twice, _ := runfile.Export(harbour, once)
	expect(t, "a second export", string(twice), string(once))
	fresh, _ := runfile.Export(harbour, nil)
	expect(t, "a new file", load(t, string(fresh)).Document.Games, harbour.Games)
}

func TestAGameOfAnUnknownTypeIsKeptWithAWarning(t *testing.T) {
	l := load(t, withGame("rase", `{"b":[null,true,"x",{"c":-1.5}],"a":{}}`))
	expectWarnings(t, l, `"rase" (did you mean race?)`)
	expect(t, "payload", l.Document.Games[0].Payload, map[string]any{"a": map[string]any{}, "b": []any{nil, true, "x", map[string]any{"c": -1.5}}})
	apart, err := maps.ParseGames(maps.EncodeGames(l.Document.Games))
	expect(t, "the games alone", []any{apart, err}, []any{l.Document.Games, nil})
	expect(t, "the world alone", len(load(t, string(l.Document.EncodeWorld())).Document.Games), 0)
}

var faults = []struct{ input, want string }{
	{modern(gate("a", "b"), gate("b", "a")), `line 3: checkpoint[1]: the checkpoints form a cycle: "b" leads back to "a"`},
	{modern(gate("a", "b"), gate("b", "b")), `line 3: checkpoint[1]: the checkpoints form a cycle: "b"`},
	{modern(gate("a", "b"), gate("b", ""), gate("d", ""), gate("c", "d")), `line 5: checkpoint[3]: "c" starts a second chain`},
	{modern(gate("a", ""), gate("a", "")), `line 3: checkpoint[1].id: the id "a" is already used on line 2`},
	{modern(`<object posX="NaN" posY="0" posZ="0"/>`), `line 2: object[0].posX: must be a number between -100000 and 100000, not "NaN"`},
	{modern(`<object posX="1,5" posY="0" posZ="0"/>`), `line 2: object[0].posX: must be a number`},
	{modern(`<object posX="1" posY="0"/>`), `line 2: object[0].posZ: is required`},
	{modern(`<object` + at + ` posX="4"/>`), `line 2: object[0].posX: is given twice`},
	{modern(`<object` + at + ` rotZ="Inf"/>`), `line 2: object[0].rotZ: must be a number`},
	{modern(`<checkpoint` + at + ` size="-1"/>`), `line 2: checkpoint[0].size: must not be below 0`},
	{modern(`<pickup><position>1 2</position></pickup>`), `line 2: pickup[0].position: must be three numbers`},
	{modern(strings.Repeat("<a>", 1000)), "line 2: elements must be nested at most 32 deep"},
	{modern(strings.Repeat(`<checkpoint`+at+`/>`, games.MaxPlaces+2)), "line 2: checkpoint[4097]: a map must have at most 4097"},
	{modern("<object"), "line 2: not valid XML"},
	{`<!DOCTYPE map [<!ENTITY e "x">]>` + modern(`<object id="&e;"`+at+`/>`), "line 2: not valid XML: invalid character entity &e;"},
	{"<map>" + gate("a", "") + "</map>", "line 1: the map has checkpoints but no spawnpoint"},
	{" \r\n", "the file is empty"},
	{"<html/>", "line 1: an MTA map is one <map> element, and this is <html>"},
	{"<map>\n\xe9</map>", "line 2: the file is not UTF-8"},
	{trial(`"start_circle":` + cylinder), "config: a time trial needs finish_circle or finish_aabb"},
	{trial(`"start_circle":{"center":[0,0,0],"radius":0,"half_z":1}`), "config.start_circle.radius: must be a number above 0"},
	{trial(`"start_aabb":{"min":[0,5,0],"max":[1,1,1]}`), "config.start_aabb.max[1]: must not be below min"},
	{trial(`"start_aabb":{"min":[0,NaN,0]}`), "line 1: config.start_aabb.min[1]: not valid JSON"},
	{`{"mode":"race"}`, "config: must be an object"},
	{`{"fog":1,"fog":2}`, "line 1: fog: not valid JSON: duplicate"},
	{`{"fog":` + strings.Repeat("[", 1000), "line 1: fog[0][0]"},
	{`{"games":{"definitions":[{"id":"a"}]}}`, "line 1: games.definitions[0].type: is required"},
	{withGame("race", `{"start":`+cylinder+`,"checkpoints":[1]}`), "games.definitions[0].payload.checkpoints[0]: must be a cylinder"},
	{withGame("race", `{"start":`+cylinder+`,"finish":`+cylinder+`,"laps":2.5}`), "games.definitions[0].payload.laps: must be a whole number from 1 to 100"},
	{withGame("hill", `{"hil":1}`), "games.definitions[0].payload.hil: unknown key (did you mean hill?)"},
	{withGame("x", `{"a":1,"a":2}`), "line 1: games.definitions[0].payload.a: the key is given twice"},
	{withGame("x", `{"a":[1e999]}`), "line 1: games.definitions[0].payload.a[0]: the number is too large"},
	{withGame("x", `{"a":`+strings.Repeat("[", 1000)), "line 1: games.definitions[0].payload.a" + strings.Repeat("[0]", 15) + ": a payload must be nested"},
	{`{"version":1,"pickups":[{"id":"a","kind":"k","position":[0,0,0]}],"vehicles":[{"id":"a"}]}`, `line 1: vehicles[0].id: the id "a" is already used`},
	{`{"version":1,"pickups":[{"respawn":-1}]}`, "line 1: pickups[0].respawn: must be from 0 to 86400 seconds"},
}

func TestAFaultIsNamedWithItsPlace(t *testing.T) {
	check := func(input, want string) {
		_, err := mapfile.Load([]byte(input), mapfile.Options{})
		if _, ok := errors.AsType[*maps.Error](err); !ok || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for _, c := range faults {
		check(c.input, c.want)
	}
	check("<map>"+strings.Repeat(" ", maps.MaxBytes), "the map is larger than 16 MiB")
}

func FuzzLoad(f *testing.F) {
	for _, name := range []string{"testdata/trial.json", "testdata/harbour/Harbour Eight.map"} {
		data, _ := os.ReadFile(name)
		f.Add(data, false)
	}
	f.Add([]byte(modern(gate("a", ""))), true)
	f.Add([]byte(`<map mod="race"><object><position>1 2 3</position><rotation>1 2 3</rotation></object></map>`), false)
	f.Add([]byte(withGame("x", `{"a":[null,{"b":"c"}]}`)), false)
	f.Add([]byte(`{"version":1,"author":"a","vehicles":[{"id":"v","model":"car","position":[0,0,0],"yaw":5,"color":"#010203"}]}`), false)
	f.Fuzz(func(t *testing.T, data []byte, road bool) {
		l, err := mapfile.Load(data, mapfile.Options{Road: road})
		if _, ok := errors.AsType[*maps.Error](err); ok {
			return
		} else if err != nil {
			t.Fatalf("the error has no place: %v", err)
		}
		expect(t, "round trip", load(t, string(l.Document.Encode())).Document, l.Document)
		existing := data
		if l.Format != mapfile.Run {
			existing = nil
		}
		if exported, err := runfile.Export(l.Document, existing); err == nil {
			definitions, err := maps.ParseGamesIn(exported)
			expect(t, "export", []any{definitions, err}, []any{l.Document.Games, nil})
		}
	})
}

func BenchmarkImportMTA(b *testing.B) {
	for _, count := range []int{maps.MaxObjects / 10, maps.MaxObjects} {
		data := []byte(modern(strings.Repeat(`<object model="1" rotZ="5"`+at+"/>\n", count)))
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if _, err := mapfile.Load(data, mapfile.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
