package maps

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strings"
)

// Error says what is wrong with a document, and where.
type Error struct {
	// Line counts from 1. It is 0 when the fault has no one place.
	Line int
	// Path leads to the faulty value, as in objects[12].size[0]. It is empty for the document as a whole.
	Path    string
	Problem string
}

func (e *Error) Error() string {
	text := e.Problem
	if e.Path != "" {
		text = e.Path + ": " + text
	}
	if e.Line > 0 {
		text = fmt.Sprintf("line %d: %s", e.Line, text)
	}
	return text
}

// Parse validates UTF-8 JSON and fills in the defaults. It stops at the first fault, which it returns as an [*Error].
// Time and memory grow linearly with the input.
func Parse(data []byte) (*Document, error) {
	if len(data) > MaxBytes {
		return nil, &Error{Problem: fmt.Sprintf("the map is larger than %d MiB", MaxBytes>>20)}
	}
	// The version is judged first, wherever it stands, because a newer format has keys that this one would call typos.
	if r := newReader(data); r.seek("version") {
		if err := readVersion(r); err != nil {
			return nil, err
		}
	}
	r := newReader(data)
	var doc Document
	if err := readFields(r, documentFields, &doc); err != nil {
		return nil, err
	}
	if err := r.end(); err != nil {
		return nil, err
	}
	return &doc, nil
}

var documentFields = []field[Document]{
	{"version", required, func(r *reader, _ *Document) error { return readVersion(r) }},
	{"name", optional, func(r *reader, d *Document) error { return r.text(&d.Name) }},
	{"author", optional, func(r *reader, d *Document) error { return r.text(&d.Author) }},
	{"objects", optional, func(r *reader, d *Document) error {
		defaults := Object{Shape: ShapeBox, Color: Color{0xcc, 0xcc, 0xcc}, Material: MaterialPlain, Solid: true}
		return readList(r, MaxObjects, objectFields, defaults, &d.Objects)
	}},
	{"spawn_points", optional, func(r *reader, d *Document) error {
		return readList(r, MaxSpawnPoints, spawnPointFields, SpawnPoint{}, &d.SpawnPoints)
	}},
	{"pickups", optional, func(r *reader, d *Document) error {
		return readList(r, MaxPickups, pickupFields, Pickup{Respawn: DefaultRespawn}, &d.Pickups)
	}},
	{"vehicles", optional, func(r *reader, d *Document) error {
		return readList(r, MaxVehicles, vehicleFields, Vehicle{}, &d.Vehicles)
	}},
	{"games", optional, func(r *reader, d *Document) error { return readFields(r, gamesFields, &d.Games) }},
}

var objectFields = []field[Object]{
	{"id", required, func(r *reader, o *Object) error { return r.id(&o.ID) }},
	{"shape", optional, func(r *reader, o *Object) error { return readName(r, Shapes(), &o.Shape) }},
	{"position", required, func(r *reader, o *Object) error { return r.vector(checkCoordinate, &o.Position) }},
	{"size", required, func(r *reader, o *Object) error { return r.vector(checkSize, &o.Size) }},
	{"rotation", optional, func(r *reader, o *Object) error { return r.vector(checkAngle, &o.Rotation) }},
	{"color", optional, func(r *reader, o *Object) error { return readColor(r, &o.Color) }},
	{"material", optional, func(r *reader, o *Object) error { return readName(r, Materials(), &o.Material) }},
	{"solid", optional, func(r *reader, o *Object) error { return r.boolean(&o.Solid) }},
	{"model", optional, func(r *reader, o *Object) error { return r.text(&o.Model) }},
}

var spawnPointFields = []field[SpawnPoint]{
	{"id", required, func(r *reader, s *SpawnPoint) error { return r.id(&s.ID) }},
	{"position", required, func(r *reader, s *SpawnPoint) error { return r.vector(checkCoordinate, &s.Position) }},
	{"yaw", optional, func(r *reader, s *SpawnPoint) error { return r.number(checkAngle, &s.Yaw) }},
	{"vehicle", optional, func(r *reader, s *SpawnPoint) error { return r.text(&s.Vehicle) }},
}

var pickupFields = []field[Pickup]{
	{"id", required, func(r *reader, p *Pickup) error { return r.id(&p.ID) }},
	{"kind", required, func(r *reader, p *Pickup) error { return r.word(&p.Kind) }},
	{"position", required, func(r *reader, p *Pickup) error { return r.vector(checkCoordinate, &p.Position) }},
	{"respawn", optional, func(r *reader, p *Pickup) error { return r.number(checkRespawn, &p.Respawn) }},
}

var vehicleFields = []field[Vehicle]{
	{"id", required, func(r *reader, v *Vehicle) error { return r.id(&v.ID) }},
	{"model", required, func(r *reader, v *Vehicle) error { return r.word(&v.Model) }},
	{"position", required, func(r *reader, v *Vehicle) error { return r.vector(checkCoordinate, &v.Position) }},
	{"yaw", optional, func(r *reader, v *Vehicle) error { return r.number(checkAngle, &v.Yaw) }},
	{"color", optional, func(r *reader, v *Vehicle) error {
		v.Color = new(Color)
		return readColor(r, v.Color)
	}},
}

// Validate checks a document that was built in memory, by the rules of [Parse]. Its [*Error] has no line.
func (d *Document) Validate() error {
	_, err := Parse(d.Encode())
	if fault, ok := errors.AsType[*Error](err); ok {
		fault.Line = 0
		fault.Problem, _, _ = strings.Cut(fault.Problem, usedOnLine)
	}
	return err
}

func readVersion(r *reader) error {
	var version float64
	return r.number(checkVersion, &version)
}

func readColor(r *reader, into *Color) error {
	var text string
	if err := r.text(&text); err != nil {
		return err
	}
	digits, marked := strings.CutPrefix(text, "#")
	channels, err := hex.DecodeString(digits)
	if !marked || err != nil || len(channels) != len(into) {
		return r.fail(`must be # and six hexadecimal digits, such as "#d9a066"`)
	}
	*into = Color(channels)
	return nil
}

func checkVersion(v float64) string {
	switch {
	case v == Version:
		return ""
	case v > Version && v == math.Trunc(v):
		return fmt.Sprintf("this map has version %g, but this server reads up to version %d; update dlmp", v, Version)
	default:
		return fmt.Sprintf("must be %d", Version)
	}
}

func checkCoordinate(v float64) string {
	if math.Abs(v) > MaxCoordinate {
		return fmt.Sprintf("must be between -%d and %[1]d metres", MaxCoordinate)
	}
	return ""
}

func checkSize(v float64) string {
	switch {
	case v <= 0:
		return "must be above 0"
	case v > MaxSize:
		return fmt.Sprintf("must be at most %d metres", MaxSize)
	default:
		return ""
	}
}

func checkRespawn(v float64) string {
	if v < 0 || v > MaxRespawn {
		return fmt.Sprintf("must be from 0 to %d seconds", MaxRespawn)
	}
	return ""
}

func checkAngle(v float64) string {
	if math.Abs(v) > MaxDegrees {
		return fmt.Sprintf("must be between -%d and %[1]d degrees", MaxDegrees)
	}
	return ""
}
