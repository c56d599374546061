package maps

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"dlmp/gameserver/games"
)

// Kinds names the kinds of entry, as a change's value does.
func Kinds() []string { return []string{"object", "spawn_point", "pickup", "vehicle", "game"} }

// EntryValue returns an entry's kind, and the entry as it stands in a file and as encoding/json decodes it.
func EntryValue(entry any) (kind string, value map[string]any) {
	var text []byte
	switch e := entry.(type) {
	case Object:
		kind, text = "object", appendObject(nil, e)
	case SpawnPoint:
		kind, text = "spawn_point", appendSpawnPoint(nil, e)
	case Pickup:
		kind, text = "pickup", appendPickup(nil, e)
	case Vehicle:
		kind, text = "vehicle", appendVehicle(nil, e)
	case games.Definition:
		kind, text = "game", appendDefinition(nil, e)
	}
	_ = json.Unmarshal(text, &value) // what a valid entry encodes to is JSON
	return kind, value
}

// Value returns a valid change as scripts see it: {"delete": id}, or the entry under the name of its kind.
func (c Change) Value() map[string]any {
	if c.Entry == nil {
		return map[string]any{"delete": c.ID}
	}
	kind, value := EntryValue(c.Entry)
	return map[string]any{kind: value}
}

// ParseEntry reads the JSON of one entry of a kind, by the rules of [Parse], as the change that puts it. A fault's path starts with the kind.
func ParseEntry(kind string, entry []byte) (Change, error) {
	frame := `{"version":%d,"` + kind + `s":[%s]}`
	if kind == "game" {
		frame = `{"version":%d,"games":{"definitions":[%s]}}`
	}
	doc, err := Parse(fmt.Appendf(nil, frame, Version, entry))
	if fault, ok := errors.AsType[*Error](err); ok {
		_, within, _ := strings.Cut(fault.Path, "[0]")
		return Change{}, &Error{Path: kind + within, Problem: fault.Problem}
	}
	switch {
	case len(doc.Objects) == 1:
		return Put(doc.Objects[0]), nil
	case len(doc.SpawnPoints) == 1:
		return Put(doc.SpawnPoints[0]), nil
	case len(doc.Pickups) == 1:
		return Put(doc.Pickups[0]), nil
	case len(doc.Vehicles) == 1:
		return Put(doc.Vehicles[0]), nil
	case len(doc.Games) == 1:
		return Put(doc.Games[0]), nil
	}
	return Change{}, &Error{Path: kind, Problem: "must be one entry"}
}
