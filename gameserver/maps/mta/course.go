package mta

import (
	"fmt"
	"math"
	"slices"

	"dlmp/gameserver/games"
	"dlmp/gameserver/maps"
)

const (
	defaultSize = 4
	// hitMargin is what MTA adds to a checkpoint's size to get the radius that counts.
	hitMargin = 4
	// AnyHeight is the half height of a plain checkpoint, which in MTA counts at any height.
	AnyHeight = 10_000
	// vehicleModel stands for every GTA vehicle.
	vehicleModel = "car"
	// A course that takes longer than a race's usual limit at slowPace, in m/s, gets a limit of its own.
	slowPace, usualSeconds, mostSeconds = 8, 1800, 6 * 3600
)

type checkpoint struct {
	id, next    string
	line, index int
	place       games.Cylinder
}

func (c checkpoint) errorf(format string, args ...any) error {
	return &maps.Error{Line: c.line, Path: fmt.Sprintf("checkpoint[%d]", c.index), Problem: fmt.Sprintf(format, args...)}
}

func (im *importer) addCheckpoint(e *element, id string) {
	size := float64(defaultSize)
	if e.has("size") {
		if size = e.number("size", 10_000) * im.sizeScale; size < 0 {
			e.fail("size", "must not be below 0")
		}
	}
	place := games.Cylinder{Center: e.position(), Radius: size + hitMargin, HalfZ: size + hitMargin}
	if kind := e.take("type"); kind == "" || kind == "checkpoint" {
		place.HalfZ = AnyHeight
	}
	im.checkpoints = append(im.checkpoints, checkpoint{id, im.scoped(e.name, e.word("nextid")), e.line, e.index, place})
}

// inOrder follows the chain of nextid.
func (im *importer) inOrder() ([]checkpoint, error) {
	all := im.checkpoints
	if im.old {
		return all, nil
	}
	if len(all) > 1 && !slices.ContainsFunc(all, func(c checkpoint) bool { return c.next != "" }) {
		im.warnf("no checkpoint has a nextid, so they are in the file's order")
		return all, nil
	}
	byID, led := map[string]int{}, map[string]bool{}
	for i, c := range all {
		if c.id != "" {
			byID[c.id] = i
		}
		led[c.next] = c.next != ""
	}
	// With no head, every checkpoint is in a cycle, and the walk from the first finds one.
	at := max(0, slices.IndexFunc(all, func(c checkpoint) bool { return !led[c.id] }))
	var chain []checkpoint
	passed := make([]bool, len(all))
	for found := true; found; {
		c := all[at]
		chain, passed[at] = append(chain, c), true
		if at, found = byID[c.next]; found && passed[at] {
			return nil, c.errorf("the checkpoints form a cycle: %q leads back to %q; the finish must have no nextid", c.id, c.next)
		} else if !found && c.next != "" {
			im.warnf("line %d: the nextid %q names no checkpoint, so %q is the finish", c.line, c.next, c.id)
		}
	}
	if len(chain) == len(all) {
		return chain, nil
	}
	stray := all[slices.Index(passed, false)]
	if head := slices.IndexFunc(all, func(c checkpoint) bool { return !passed[c.index] && !led[c.id] }); head >= 0 {
		stray = all[head]
	}
	return nil, stray.errorf("%q starts a second chain of checkpoints, beside the one from %q to %q; join them with a nextid, or delete one",
		stray.id, chain[0].id, chain[len(chain)-1].id)
}

func (im *importer) addRace() error {
	if len(im.checkpoints) == 0 {
		im.warnf("the map has no checkpoint, so it has no race")
		return nil
	}
	chain, err := im.inOrder()
	if err != nil {
		return err
	}
	if len(im.doc.SpawnPoints) == 0 {
		return &maps.Error{Line: chain[0].line, Problem: "the map has checkpoints but no spawnpoint, so its race has no start"}
	}
	start := games.Cylinder{Center: im.doc.SpawnPoints[0].Position, Radius: 4, HalfZ: 3}
	gates, length, from := make([]any, len(chain)), 0.0, start.Center
	for i, c := range chain {
		to := c.place.Center
		gates[i], length, from = c.place.Value(), length+math.Hypot(to[0]-from[0], to[1]-from[1]), to
	}
	last := len(gates) - 1
	payload := map[string]any{"start": start.Value(), "checkpoints": gates[:last], "finish": gates[last], "vehicle": vehicleModel}
	if seconds := math.Ceil(length / slowPace); seconds > usualSeconds {
		payload["time_limit"] = min(seconds, mostSeconds)
	}
	if len(im.doc.Pickups) > 0 {
		payload["pickups"] = true
	}
	id := "race_001"
	for n := 2; im.idLines[id] > 0; n++ {
		id = fmt.Sprintf("race_%03d", n)
	}
	im.doc.Games = []games.Definition{{ID: id, Type: "race", Name: im.doc.Name, Marker: start, Payload: payload}}
	return nil
}
