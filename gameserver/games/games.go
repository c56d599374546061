// Package games holds the contracts of missions: what a map says of one, and what a type of game supplies.
// The packages beneath it hold the session's state machine, each type's rules, the editor and run.json.
// It knows no clock, socket, SQL or Lua, and of ours imports only spelling.
package games

import "time"

// Definition is one mission of a map.
type Definition struct {
	ID     string
	Type   string
	Name   string   // for players; "" shows the type's label
	Marker Cylinder // where players join
	// Payload is the type's own JSON object, as encoding/json decodes one. Nobody changes it once it is in a map.
	// A map keeps the payload of a type that the server does not know.
	Payload map[string]any
}

// Form describes a type's payload. The checks of a map, the editor's keys and the picker all follow from it.
type Form struct {
	Type, Label, Description string
	Slots                    []Slot // in the order of the editor's keys
	Options                  []Option
}

// Slot is a key of a payload that holds a cylinder, or a list of them.
type Slot struct {
	Key, Label string
	Many       bool    // a list, which may be empty or absent; otherwise exactly one
	Radius     float64 // of one that the editor places
}

// Option is a key of a payload that may be left out.
type Option struct {
	Key, Label string
	Default    any     // a float64, a string or a bool, which gives its type too
	Min, Max   float64 // of a number
	Whole      bool    // the number may have no fraction
}

// Layout is a payload that fits its form.
type Layout struct {
	Places  map[string][]Cylinder // by slot
	Options map[string]any        // every one, with the defaults filled in
}

// Seconds returns an option that is a number of seconds.
func (l Layout) Seconds(key string) time.Duration {
	n, _ := l.Options[key].(float64)
	return time.Duration(n * float64(time.Second))
}
