package maps

import (
	"errors"
	"fmt"
	"slices"

	"dlmp/gameserver/games"
	"dlmp/gameserver/spelling"
)

var gamesFields = []field[[]games.Definition]{
	{"definitions", optional, func(r *reader, into *[]games.Definition) error {
		return readList(r, MaxGames, definitionFields, games.Definition{}, into)
	}},
}

var definitionFields = []field[games.Definition]{
	{"id", required, func(r *reader, d *games.Definition) error { return r.id(&d.ID) }},
	{"type", required, func(r *reader, d *games.Definition) error { return r.word(&d.Type) }},
	{"name", optional, func(r *reader, d *games.Definition) error { return r.text(&d.Name) }},
	{"mission_marker", required, func(r *reader, d *games.Definition) error { return readFields(r, cylinderFields, &d.Marker) }},
	{"payload", required, func(r *reader, d *games.Definition) error { return r.payload(&d.Payload) }},
}

var cylinderFields = []field[games.Cylinder]{
	{"center", required, func(r *reader, c *games.Cylinder) error { return r.vector(checkCoordinate, &c.Center) }},
	{"radius", required, func(r *reader, c *games.Cylinder) error { return r.number(checkExtent, &c.Radius) }},
	{"half_z", required, func(r *reader, c *games.Cylinder) error { return r.number(checkExtent, &c.HalfZ) }},
}

func checkExtent(v float64) string {
	if v <= 0 || v > games.MaxCoordinate {
		return fmt.Sprintf("must be above 0 and at most %d metres", games.MaxCoordinate)
	}
	return ""
}

// EncodeGames returns the canonical JSON of a document's games section: {"definitions": [...]}.
func EncodeGames(definitions []games.Definition) []byte {
	return append(appendGames(nil, definitions), '\n')
}

// ParseGames is the reverse of [EncodeGames].
func ParseGames(data []byte) (definitions []games.Definition, err error) {
	r := newReader(data)
	if err := readFields(r, gamesFields, &definitions); err != nil {
		return nil, err
	}
	return definitions, r.end()
}

// ParseGamesIn reads the games section of a JSON object whose other keys are another program's.
// The caller has checked that the text is valid JSON.
func ParseGamesIn(data []byte) (definitions []games.Definition, err error) {
	if r := newReader(data); r.seek("games") {
		err = readFields(r, gamesFields, &definitions)
	}
	return definitions, err
}

// CheckGames checks the payload of each game whose type is among the forms, and returns the first fault as an [*Error].
// A game of any other type is no fault: it gets a warning.
func (d *Document) CheckGames(forms []games.Form) (warnings []string, err error) {
	types := make([]string, len(forms))
	for i, form := range forms {
		types[i] = form.Type
	}
	for i, game := range d.Games {
		known := slices.Index(types, game.Type)
		if known < 0 {
			warnings = append(warnings, fmt.Sprintf("games.definitions[%d]: %q is offered only while a resource defines its type, %q%s",
				i, game.ID, game.Type, spelling.Suggest(game.Type, types)))
			continue
		}
		_, err := forms[known].Read(game.Payload)
		if fault, ok := errors.AsType[*games.Fault](err); ok {
			return nil, &Error{Path: fmt.Sprintf("games.definitions[%d].payload.%s", i, fault.Path), Problem: fault.Problem}
		}
	}
	return warnings, nil
}

func appendGames(b []byte, definitions []games.Definition) []byte {
	return append(appendList(append(b, `{"definitions":`...), definitions, appendDefinition), '}')
}

func appendDefinition(b []byte, d games.Definition) []byte {
	b = appendText(append(b, `{"id":`...), d.ID)
	b = appendText(append(b, `,"type":`...), d.Type)
	b = appendUnlessEmpty(b, `,"name":`, d.Name)
	b = appendValue(append(b, `,"mission_marker":`...), d.Marker.Value())
	b = appendValue(append(b, `,"payload":`...), d.Payload)
	return append(b, '}')
}
