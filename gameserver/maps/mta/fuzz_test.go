package mta

import (
	"errors"
	"testing"
	"unicode/utf8"

	"dlmp/gameserver/maps"
)

func FuzzAnyMetaLeavesAValidMapOrNamesItsFault(f *testing.F) {
	f.Add(`<meta><info name="Rock & Roll" author="A&#10;B" description="x"/><map src="a.map"/><script src="s.lua"/><settings><setting name="#time" value="1"/></settings></meta>`)
	f.Add(`<?xml version="1.0" encoding="latin1"?><map>`)
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return // its caller has decoded the file
		}
		meta, err := ParseMeta([]byte(text))
		if _, placed := errors.AsType[*maps.Error](err); placed {
			return
		} else if err != nil {
			t.Fatalf("the error has no place: %v", err)
		}
		doc, _, err := Import([]byte(`<map><object model="1" posX="0" posY="0" posZ="0"/></map>`), meta)
		if err == nil {
			err = doc.Validate()
		}
		if err != nil {
			t.Fatalf("%+v spoils the map: %v", meta, err)
		}
	})
}
