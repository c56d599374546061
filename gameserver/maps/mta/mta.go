// Package mta imports race maps of Multi Theft Auto: San Andreas. Its axes, units and yaw are ours.
// It does no I/O, and of ours imports only maps and games.
package mta

import (
	"cmp"
	"fmt"
	stdmaps "maps"
	"slices"
	"strings"

	"dlmp/gameserver/games"
	"dlmp/gameserver/maps"
)

const (
	// placeholderSize is the side of the box that stands for an object, whose model is not ours to draw.
	placeholderSize = 1.5
	// maxLeftOut bounds the kinds of thing that a warning names.
	maxLeftOut = 40
)

// limits has the elements that are imported, with how many of each a map may have.
var limits = map[string]int{
	"object": maps.MaxObjects, "spawnpoint": maps.MaxSpawnPoints, "checkpoint": games.MaxPlaces + 1,
	"racepickup": maps.MaxPickups, "pickup": maps.MaxPickups, "vehicle": maps.MaxVehicles,
}

type importer struct {
	doc maps.Document
	// old is the format of <map mod="race">. ownIDs is set where each kind of element numbers its own ids.
	rooted, old, ownIDs bool
	sizeScale           float64
	checkpoints         []checkpoint
	counts              map[string]int
	idLines             map[string]int
	leftOut             map[string]int
	warnings            []string
}

// Import converts a map, given as UTF-8, with what its meta.xml says. The warnings count all that has no place
// in the document. Its error is a [*maps.Error]. Time grows linearly with the text.
func Import(text []byte, meta Meta) (doc *maps.Document, warnings []string, err error) {
	im := &importer{counts: map[string]int{}, idLines: map[string]int{}, leftOut: map[string]int{}}
	im.doc.Name, im.doc.Author = im.label("name", meta.Name), im.label("author", meta.Author)
	for _, what := range meta.others {
		im.leaveOut(what)
	}
	if err := walk(text, true, im.open, im.done); err != nil {
		return nil, nil, err
	}
	if !im.rooted {
		return nil, nil, &maps.Error{Line: 1, Problem: "there is no <map> element"}
	}
	im.nameTheRest()
	if err := im.addRace(); err != nil {
		return nil, nil, err
	}
	if n := len(im.doc.Objects); n > 0 {
		im.warnf("objects became small boxes that are not solid, each with its model's number (%d)", n)
	}
	var left []string
	for _, what := range slices.Sorted(stdmaps.Keys(im.leftOut)) {
		left = append(left, fmt.Sprintf("%s (%d)", what, im.leftOut[what]))
	}
	if left != nil {
		im.warnf("not imported: %s", strings.Join(left, ", "))
	}
	return &im.doc, im.warnings, nil
}

func (im *importer) warnf(format string, args ...any) {
	im.warnings = append(im.warnings, fmt.Sprintf(format, args...))
}

func (im *importer) leaveOut(what string) {
	if what = fmt.Sprintf("%.64s", what); im.leftOut[what] == 0 && len(im.leftOut) >= maxLeftOut {
		what = "others"
	}
	im.leftOut[what]++
}

func (im *importer) open(e, parent *element) error {
	if limit, imported := limits[e.name]; imported && parent != nil {
		e.index = im.counts[e.name]
		// A child named vehicle is its parent's value.
		if e.name == "vehicle" && isValue(e, parent) {
			return nil
		}
		if im.counts[e.name]++; e.index == limit {
			e.fail("", fmt.Sprintf("a map must have at most %d of these", limit))
		}
	}
	if parent != nil {
		return e.err
	}
	switch {
	case e.name == "meta":
		return &maps.Error{Line: e.line, Problem: "this is a meta.xml; give the .map file that it names"}
	case e.name != "map" || im.rooted:
		return &maps.Error{Line: e.line, Problem: fmt.Sprintf("an MTA map is one <map> element, and this is <%.64s>", e.name)}
	}
	mod, definitions := e.take("mod"), e.take("definitions")
	im.rooted, im.old, im.ownIDs, im.sizeScale = true, mod == "race", mod != "" && definitions == "", 1
	if im.old || !strings.Contains(definitions, "race") && !strings.Contains(definitions, "editor_main") {
		im.sizeScale = 4
	}
	return e.err
}

// isValue reports whether e is a value of an imported element, as in <position>1 2 3</position>.
func isValue(e, parent *element) bool {
	return parent != nil && limits[parent.name] > 0 && len(e.values) == 0 && (limits[e.name] == 0 || e.name == "vehicle")
}

func (im *importer) done(e, parent *element) error {
	switch {
	case parent == nil:
	case isValue(e, parent):
		parent.set(e.name, string(e.text))
		return parent.err
	case limits[e.name] > 0:
		im.add(e)
		for _, key := range slices.Sorted(stdmaps.Keys(e.values)) {
			im.leaveOut(e.name + "." + key)
		}
	case parent.name == "meta" && e.name == "name" && im.doc.Name == "":
		im.doc.Name = im.label("name", string(e.text))
	case parent.name == "meta" && e.name == "author" && im.doc.Author == "":
		im.doc.Author = im.label("author", string(e.text))
	case e.name != "meta":
		im.leaveOut("<" + e.name + ">")
	}
	return e.err
}

func (im *importer) add(e *element) {
	id, d := im.id(e), &im.doc
	switch e.name {
	case "object":
		d.Objects = append(d.Objects, maps.Object{
			ID: id, Position: e.position(), Rotation: e.rotation(im.old), Model: e.word("model"),
			Shape: maps.ShapeBox, Size: [3]float64{placeholderSize, placeholderSize, placeholderSize},
			Color: maps.Color{0xb8, 0xa9, 0x8c}, Material: maps.MaterialPlain,
		})
	case "spawnpoint":
		d.SpawnPoints = append(d.SpawnPoints, maps.SpawnPoint{ID: id, Position: e.position(), Yaw: im.yaw(e), Vehicle: e.word("vehicle")})
	case "vehicle":
		d.Vehicles = append(d.Vehicles, maps.Vehicle{ID: id, Model: vehicleModel, Position: e.position(), Yaw: im.yaw(e)})
	case "checkpoint":
		im.addCheckpoint(e, id)
	default:
		respawn := e.number("respawn", maps.MaxRespawn*1000) / 1000
		if respawn < 0 {
			e.fail("respawn", "must not be below 0")
		}
		d.Pickups = append(d.Pickups, maps.Pickup{ID: id, Kind: cmp.Or(e.word("type"), "pickup"), Position: e.position(), Respawn: respawn})
	}
}

func (im *importer) yaw(e *element) float64 {
	r := e.rotation(false)
	if r[0] != 0 || r[1] != 0 {
		im.leaveOut(e.name + " tilt")
	}
	return r[2]
}

// id returns "" for an element that has none.
func (im *importer) id(e *element) string {
	written := e.word("id")
	id := im.scoped(e.name, written)
	if first, taken := im.idLines[id]; taken {
		e.fail("id", fmt.Sprintf("the id %q is already used on line %d", written, first))
	} else if id != "" {
		im.idLines[id] = e.line
	}
	return id
}

// scoped sets apart a bare number, which several kinds of element may use in the older formats.
func (im *importer) scoped(kind, id string) string {
	if im.ownIDs && id != "" && len(id) < 20 && strings.Trim(id, "0123456789") == "" {
		return kind + id
	}
	return id
}

// nameTheRest gives an id to all that have none. It comes last, so that it takes none that the file uses.
func (im *importer) nameTheRest() {
	next := map[string]int{}
	name := func(id *string, kind string) {
		for ; *id == ""; next[kind]++ {
			if free := fmt.Sprint(kind, next[kind]); im.idLines[free] == 0 {
				*id = free
			}
		}
	}
	for i := range im.doc.Objects {
		name(&im.doc.Objects[i].ID, "object")
	}
	for i := range im.doc.SpawnPoints {
		name(&im.doc.SpawnPoints[i].ID, "spawnpoint")
	}
	for i := range im.doc.Pickups {
		name(&im.doc.Pickups[i].ID, "pickup")
	}
	for i := range im.doc.Vehicles {
		name(&im.doc.Vehicles[i].ID, "vehicle")
	}
}
