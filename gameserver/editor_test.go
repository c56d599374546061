package gameserver_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/link"
	"dlmp/gameserver"
	"dlmp/gameserver/maps"
	"dlmp/gameserver/protocol"
)

// studio is a yard in which Ann and Bob may edit, and Ann is in the editor.
func studio(t *testing.T) *yard {
	t.Helper()
	y := newYard(t)
	for _, a := range []*gameserver.Actor{y.ann, y.bob} {
		y.rule(a, link.Ruling{Standing: link.Standing{Permissions: []string{link.MapsEdit}}})
	}
	y.lua(`E = dlmp.editor dlmp.events.on("map_edit_proposed", function() return not locked end)`)
	y.is(`E.open(ann)`, "true")
	return y
}

// edit runs some Lua, and lets what it proposed be saved.
func (y *yard) edit(code string) {
	y.t.Helper()
	y.lua(code)
	y.Advance(4 * tick)
}

// fly has an actor cover a straight line in a second.
func (y *yard) fly(a *gameserver.Actor, from, to protocol.Point) {
	const steps = int(time.Second / tick)
	for i := 1; i <= steps; i++ {
		var at protocol.Point
		for axis := range at {
			at[axis] = from[axis] + (to[axis]-from[axis])*float32(i)/float32(steps)
		}
		a.Do(y.pose(a, at))
		y.Advance(tick)
	}
}

func (y *yard) told(a *gameserver.Actor, part string) {
	y.t.Helper()
	if notices := received[*protocol.Notice](a); len(notices) == 0 || !strings.Contains(notices[len(notices)-1].Text, part) {
		y.t.Errorf("the last of %d notices lacks %q: %+v", len(notices), part, lastReceived[protocol.Notice](a))
	}
}

func (y *yard) document() *maps.Document {
	doc, _ := y.Core.Map()
	return doc
}

func TestOnlyAnAuthorFliesAndAFlyerIsOutOfPlay(t *testing.T) {
	y := studio(t)
	y.lua(`dlmp.pickups.create({ position = at(-2), look = "health" }) car = V.create("car", at(0, 3))`)
	y.fire("pistol", 2)
	y.fly(y.ann, protocol.Point{}, protocol.Point{-4, 0, 0})
	y.is(`V.seat(ann, car)`, "false")
	y.lua(`P.damage(ann, 50)`)
	y.fly(y.ann, protocol.Point{-4, 0, 0}, protocol.Point{-4, 0, -60}) // below the abyss
	y.fly(y.ann, protocol.Point{-4, 0, -60}, protocol.Point{-4, 0, 0})
	y.fly(y.ann, protocol.Point{-4, 0, 0}, protocol.Point{-30, 0, 50})
	y.edit(`E.close(ann)`)
	y.stand(time.Second, y.ann)
	y.is(`where(ann), P.health(ann), P.health(bob)`, "-30.0,0.0,4.0 100 100")
	y.heard()

	y.ann.Do(y.pose(y.ann, protocol.Point{-30, 0, 16}))
	y.heard("suspicion ann speed")
	y.lua(`E.open(bob)`)
	y.stand(time.Second, y.bob)
	y.bob.Do(y.pose(y.bob, protocol.Point{90, 0, 0}))
	y.heard("suspicion bob speed")
}

func TestEveryWayOutOfTheEditorLandsTheAuthorAndKeepsTheDraft(t *testing.T) {
	for name, out := range map[string]func(*yard){
		"permission": func(y *yard) {
			y.rule(y.ann, link.Ruling{})
			y.edit(`E.act(ann, "publish")`)
			y.told(y.ann, "maps.edit")
			y.is(`E.open(ann)`, "false")
			y.rule(y.ann, link.Ruling{Standing: link.Standing{Owner: true}})
		},
		"resource": func(y *yard) {
			_, err := y.Core.OpenEditor(y.ann.ID, "gear")
			y.must(err)
			y.console("stop gear")
		},
		"new life": func(y *yard) { y.lua(`P.spawn(ann, at(0))`) },
	} {
		t.Run(name, func(t *testing.T) {
			y := studio(t)
			y.edit(`E.begin(ann, "hill") E.mark(ann, 1)`)
			y.fly(y.ann, protocol.Point{}, protocol.Point{0, 0, -20}) // nothing is below her
			out(y)
			y.stand(time.Second, y.ann)
			y.is(`where(ann), P.health(ann), E.state(ann)`, "0.0,0.0,0.0 100 nil")
			same(y, "open", lastReceived[protocol.Editor](y.ann).Open, false)
			same(y, "games", len(y.document().Games), 0)
			y.edit(`E.open(ann) E.close(ann)`)
			same(y, "games", len(y.document().Games), 1)
		})
	}
}

func TestACourseIsPublishedWhereItsTypeWasChosen(t *testing.T) {
	y := studio(t)
	at := protocol.Point{}
	for i, act := range []string{`begin(ann, "race")`, "mark(ann, 1)", "mark(ann, 2)", "mark(ann, 2)", "mark(ann, 3)"} {
		next := protocol.Point{5, float32(20 * i), 12}
		y.fly(y.ann, at, next)
		y.edit("E." + act)
		at = next
	}
	y.ann.Do(&protocol.Aim{Target: lastReceived[protocol.Draft](y.ann).Rings[2].ID})
	y.edit(`E.act(ann, "use") E.mark(ann, 2)`)
	var drawn []string
	for _, ring := range lastReceived[protocol.Draft](y.ann).Rings {
		drawn = append(drawn, fmt.Sprintf("%s %.0f", ring.Label, ring.Center[1]))
	}
	same(y, "rings", strings.Join(drawn, ", "), "Mission ring 0, Start 20, Checkpoint 1 40, Checkpoint 2 80, Checkpoint 3 60, Finish 80")
	same(y, "Bob's drafts", len(received[*protocol.Draft](y.bob)), 0)

	y.edit(`locked = true E.act(ann, "undo") E.close(ann)`)
	y.told(y.ann, "Your draft is kept")
	y.edit(`locked = false E.open(ann) E.close(ann)`)
	course := y.document().Games[0]
	same(y, "course", fmt.Sprintf("%s %.0f %d", course.Type, course.Marker.Center, len(course.Payload["checkpoints"].([]any))), "race [5 0 0] 2")

	y.edit(`for _, p in ipairs({ ann, bob }) do E.open(p) E.reopen(p, E.catalog().games[1].id) E.configure(p, names[p], { laps = 2 }) end E.close(ann) E.close(bob)`)
	y.told(y.bob, "publishing it again replaces that change")
	same(y, "name", y.document().Games[0].Name, "ann")
	y.edit(`E.open(bob) E.close(bob)`)
	same(y, "name", y.document().Games[0].Name, "bob")
}

func TestEditsMadeFasterThanTheyAreSavedKeepTheirOrderAndAreAllUndone(t *testing.T) {
	y := studio(t)
	before := y.document()
	y.ann.Do(&protocol.Aim{Point: protocol.Point{3.3, 4.1, 0}, Normal: protocol.Point{0, 0, 1}})
	y.edit(`E.hold(ann, "object", { look = "ramp" }) for act in ("use cancel turn_left grow push raise"):gmatch("%S+") do E.act(ann, act) end`)
	ramp := y.document().Objects[3]
	same(y, "ramp", fmt.Sprint(ramp.Position, ramp.Size, ramp.Rotation), "[3.5 4.5 1.75] [4.5 8.5 2.5] [0 0 15]")
	y.ann.Do(&protocol.Aim{Point: protocol.Point{19.925, 1.2, 2.1}, Normal: protocol.Point{-1, 0, 0}})
	y.edit(`for act in ("copy turn_right use cancel delete"):gmatch("%S+") do E.act(ann, act) end E.act(ann, "undo")`)
	same(y, "the copy against the wall", y.document().Objects[4].Position, [3]float64{17.675, 1, 2})
	y.edit(`E.hold(ann, "object", { size = at(0, 1, 1) }) E.act(ann, "use")`)
	y.told(y.ann, "size[0]")
	y.edit(`for _, kind in ipairs({ "pickup", "vehicle", "spawn_point" }) do E.hold(ann, kind) E.act(ann, "use") end`)
	after := y.document()
	same(y, "counts", fmt.Sprint(len(after.Pickups), len(after.Vehicles), len(after.SpawnPoints)), "1 1 3")

	y.edit(`for i = 1, 9 do E.act(ann, "undo") end`)
	same(y, "undone", string(y.document().Encode()), string(before.Encode()))
	y.edit(`for i = 1, 9 do E.act(ann, "redo") end`)
	same(y, "redone", reflect.DeepEqual(y.document(), after), true)
}

func TestOfTwoAuthorsWhoChangeOneThingTheLaterIsTold(t *testing.T) {
	y := studio(t)
	y.lua(`E.open(bob)`)
	y.ann.Do(&protocol.Aim{Target: "block"})
	y.bob.Do(&protocol.Aim{Target: "block"})
	y.edit(`E.act(ann, "use") E.act(bob, "use") E.act(ann, "raise") E.act(bob, "delete")`)
	y.told(y.bob, "ann")
	y.edit(`E.act(bob, "raise")`)
	y.edit(`E.act(ann, "undo")`)
	y.told(y.ann, "bob")
	same(y, "height", y.document().Objects[2].Position[2], 3.0)

	y.edit(`for _, p in ipairs({ ann, bob }) do E.hold(p, "object") E.act(p, "use") end`)
	same(y, "objects", len(y.document().Objects), 5)
}

func TestUndoPutsWhatWasDeletedBackInItsPlace(t *testing.T) {
	y := studio(t)
	before := y.document()
	y.ann.Do(&protocol.Aim{Target: before.SpawnPoints[0].ID}) // an imported race's grid depends on which is first
	y.edit(`E.act(ann, "use") E.act(ann, "delete")`)
	same(y, "spawn points", len(y.document().SpawnPoints), len(before.SpawnPoints)-1)
	y.edit(`E.act(ann, "undo")`)
	same(y, "undone", string(y.document().Encode()), string(before.Encode()))
}
