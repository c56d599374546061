package maps_test

import (
	"errors"
	"reflect"
	"testing"

	"dlmp/gameserver/games/builtin"
	"dlmp/gameserver/maps"
)

const (
	fuzzRing = `{"center":[0,0,0],"radius":4,"half_z":2}`
	fuzzGame = `{"id":"r","type":"race","mission_marker":` + fuzzRing + `,"payload":{"start":` + fuzzRing + `,"checkpoints":[` + fuzzRing + `],"finish":` + fuzzRing + `}}`
)

func FuzzDefinitionsAndTheirPayloadsReadBack(f *testing.F) {
	f.Add([]byte(`{"definitions":[` + fuzzGame + `]}`))
	f.Add([]byte(`{}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		definitions, err := maps.ParseGames(data)
		if err != nil {
			return
		}
		if again, err := maps.ParseGames(maps.EncodeGames(definitions)); err != nil || len(definitions) > 0 && !reflect.DeepEqual(again, definitions) {
			t.Fatalf("%+v came back as %+v, %v", definitions, again, err)
		}
		for _, game := range definitions {
			for _, form := range builtin.Forms() {
				if layout, err := form.Read(game.Payload); err == nil {
					if again, err := form.Read(form.Payload(layout)); err != nil || !reflect.DeepEqual(form.Payload(again), form.Payload(layout)) {
						t.Fatalf("%+v came back as %+v, %v", layout, again, err)
					}
				}
			}
		}
	})
}

func FuzzAnEntryIsOfItsKindOrNamesItsFault(f *testing.F) {
	kinds := maps.Kinds()
	for i := range kinds {
		f.Add(uint8(i), []byte(`{"id":"a","position":[1,2,3]}`))
		f.Add(uint8(i), []byte(fuzzGame))
	}
	f.Fuzz(func(t *testing.T, which uint8, entry []byte) {
		kind := kinds[int(which)%len(kinds)]
		change, err := maps.ParseEntry(kind, entry)
		if _, placed := errors.AsType[*maps.Error](err); placed {
			return
		}
		if got, _ := maps.EntryValue(change.Entry); err != nil || got != kind {
			t.Fatalf("asked for a %s, got a %s, %v", kind, got, err)
		}
	})
}
