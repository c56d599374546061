// Package road lays a plain road, with rails, along the races of a map that has no ground.
// It does no I/O, and of ours imports only maps and games.
package road

import (
	"fmt"
	"math"
	"slices"

	"dlmp/gameserver/games"
	"dlmp/gameserver/maps"
)

// Lengths in metres.
const (
	// runOff is the road behind a start, where a grid may be laid, and past a finish.
	runOff = 60
	// lift keeps what stands on the surface clear of every slab.
	lift = 2 * maxGap
)

// Lay adds a road through the start, checkpoints and finish of each game of the race's form, whose payloads must fit it,
// and joins every spawn point and ring to it. The course keeps its plan. Its heights are smoothed until a car can drive
// them, and what belongs on the road is moved up or down onto it. The notes say by how much.
func Lay(doc *maps.Document, race games.Form) (notes []string, err error) {
	if slices.ContainsFunc(doc.Objects, func(o maps.Object) bool { return o.Solid }) {
		return nil, &maps.Error{Path: "objects", Problem: "the map has solid objects of its own, which a road would run through; import it without one"}
	}
	p := &plan{laid: map[[2]point]bool{}, near: map[cell][]slab{}}
	layouts := map[int]games.Layout{}
	var hub *point // where the ways from the spawn points meet
	for i, game := range doc.Games {
		if game.Type != race.Type {
			continue
		}
		if layouts[i], err = race.Read(game.Payload); err != nil {
			return nil, err
		}
		if meeting := p.pave(game.Marker.Center, race, layouts[i]); hub == nil {
			hub = &meeting
		} else {
			p.join(*hub, game.Marker.Center)
		}
	}
	turned := p.joinSpawnPoints(doc.SpawnPoints, hub)
	switch {
	case len(p.slabs) == 0:
		return []string{"no road was laid: the map has neither a race nor a spawn point"}, nil
	case p.full():
		return nil, &maps.Error{Problem: fmt.Sprintf("the road would be longer than %d km", MaxSlabs*slabLength/1000)}
	}
	b := builder{doc: doc, plan: p, surface: fit(p.slabs)}
	count := b.build()
	notes = []string{fmt.Sprintf("a road of %d objects was laid; gates, spawn points and pickups on it moved up or down by at most %.1f m",
		count, b.settle(race, layouts))}
	if turned > 0 {
		notes = append(notes, fmt.Sprintf("spawn points were turned to face along the road (%d)", turned))
	}
	return notes, nil
}

// pave plans one race, and returns a point a little way past its start.
func (p *plan) pave(marker point, race games.Form, layout games.Layout) point {
	var course []point
	for _, slot := range race.Slots {
		for _, place := range layout.Places[slot.Key] {
			course = append(course, place.Center)
		}
	}
	start, first, last := course[0], course[1], len(course)-1
	for i := range last {
		p.join(course[i], course[i+1])
	}
	if laps, _ := layout.Options["laps"].(float64); laps > 1 {
		p.join(course[last], first)
	}
	p.join(marker, start)
	p.join(onward(start, headingOf(start, first), -runOff), start)
	p.join(course[last], onward(course[last], headingOf(course[last-1], course[last]), runOff))
	return between(start, first, min(1, runOff/distance(start, first)))
}

// joinSpawnPoints paves from each to the hub, or with no hub to their middle. It turns those that would drive
// into a rail, and counts them.
func (p *plan) joinSpawnPoints(spawns []maps.SpawnPoint, hub *point) (turned int) {
	if hub == nil {
		hub = &point{}
		for i, spawn := range spawns {
			*hub = between(*hub, spawn.Position, 1/float64(i+1))
		}
	}
	for i, spawn := range spawns {
		p.join(spawn.Position, *hub)
		yaw := yawOf(headingOf(spawn.Position, *hub))
		if distance(spawn.Position, *hub) > bendRadius && math.Abs(math.Remainder(yaw-spawn.Yaw, 360)) > 30 {
			spawns[i].Yaw = math.Round(yaw)
			turned++
		}
	}
	return turned
}

func yawOf(heading [2]float64) float64 { return math.Atan2(-heading[0], heading[1]) * 180 / math.Pi }

type builder struct {
	doc     *maps.Document
	plan    *plan
	surface *surface
}

// settle moves onto the road what belongs there, and returns the longest move.
func (b *builder) settle(race games.Form, layouts map[int]games.Layout) (longest float64) {
	move := func(p *point) {
		if b.plan.covers(p[0], p[1]) {
			z, _, _ := b.surface.at(p[0], p[1])
			longest, p[2] = max(longest, math.Abs(z+lift-p[2])), rounded(z+lift)
		}
	}
	for i := range b.doc.SpawnPoints {
		move(&b.doc.SpawnPoints[i].Position)
	}
	for i := range b.doc.Pickups {
		move(&b.doc.Pickups[i].Position)
	}
	for i := range b.doc.Vehicles {
		move(&b.doc.Vehicles[i].Position)
	}
	for i, layout := range layouts {
		for _, places := range layout.Places {
			for j := range places {
				move(&places[j].Center)
			}
		}
		move(&b.doc.Games[i].Marker.Center)
		b.doc.Games[i].Payload = race.Payload(layout)
	}
	return longest
}

// build adds the slabs and rails to the map, and counts them.
func (b *builder) build() (count int) {
	const thickness, overlap, railHeight, railWidth = 1, 0.6, 1.6, 0.4
	taken, serial := map[string]bool{}, 0
	for id := range b.doc.IDs {
		taken[id] = true
	}
	add := func(o maps.Object) {
		for o.ID == "" || taken[o.ID] {
			serial++
			o.ID = fmt.Sprint("road", serial)
		}
		o.Solid = true
		b.doc.Objects = append(b.doc.Objects, o)
		count++
	}
	for _, s := range b.plan.slabs {
		o := maps.Object{Shape: maps.ShapeBox, Material: maps.MaterialRoad, Color: maps.Color{0x55, 0x58, 0x5e}}
		if o.Size = (point{2 * halfWidth, s.length, thickness}); s.length == 0 {
			o.Shape, o.Size = maps.ShapeCylinder, point{2 * bendRadius, 2 * bendRadius, thickness}
		}
		add(b.lay(o, s.at, s.heading, -thickness/2.0, overlap))
		for _, rail := range b.plan.rails(s) {
			o := maps.Object{Shape: maps.ShapeBox, Material: maps.MaterialStripes, Color: maps.Color{0xd8, 0x49, 0x3c}}
			o.Size = point{railWidth, distance(rail[0], rail[1]), railHeight}
			add(b.lay(o, between(rail[0], rail[1], 0.5), headingOf(rail[0], rail[1]), 0.3, 0.1))
		}
	}
	return count
}

// lay tilts an object to lie along the surface with its middle some metres above, and stretches it to cover the same plan.
func (b *builder) lay(o maps.Object, at point, heading [2]float64, above, overlap float64) maps.Object {
	z, dx, dy := b.surface.at(at[0], at[1])
	steepness := math.Sqrt(1 + dx*dx + dy*dy)
	up := point{-dx / steepness, -dy / steepness, 1 / steepness}
	pitch, roll := math.Atan(dx*heading[0]+dy*heading[1]), math.Asin(up[0]*heading[1]-up[1]*heading[0])
	o.Position = point{at[0] + up[0]*above, at[1] + up[1]*above, z + up[2]*above}
	o.Rotation = point{pitch * 180 / math.Pi, roll * 180 / math.Pi, yawOf(heading)}
	o.Size[0], o.Size[1] = o.Size[0]/math.Cos(roll), o.Size[1]/math.Cos(pitch)+overlap
	for i := range 3 {
		o.Position[i], o.Rotation[i], o.Size[i] = rounded(o.Position[i]), rounded(o.Rotation[i]), rounded(o.Size[i])
	}
	return o
}

func rounded(n float64) float64 { return math.Round(n*1000) / 1000 }
