package gameserver_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/token"
	"dlmp/cmd/app/datadir"
	"dlmp/cmd/app/savedmaps"
	"dlmp/gameserver"
	"dlmp/gameserver/facade"
	"dlmp/gameserver/maps"
	"dlmp/gameserver/protocol"
)

const lotMap = `{"version":1,"name":"Lot","spawn_points":[{"id":"s","position":[0,0,0]}],
	"pickups":[{"id":"kit","kind":"health","position":[50,0,0]}],
	"vehicles":[{"id":"one","model":"car","position":[9,0,0]},{"id":"two","model":"car","position":[19,0,0]},{"id":"ufo","model":"saucer","position":[29,0,0]}]}`

// fillingDisk is the real store, on a disk that can be full.
type fillingDisk struct {
	savedmaps.Store

	full bool
}

// errNoRoom is no error of Unix, as none of Windows is.
var errNoRoom = errors.New("no room")

func (*fillingDisk) IsFull(err error) bool { return errors.Is(err, errNoRoom) }

func (d *fillingDisk) Save(owner string, data []byte, base string) error {
	if d.full {
		return errNoRoom
	}
	return d.Store.Save(owner, data, base)
}

type lot struct {
	*game

	disk *fillingDisk
}

func newLot(t *testing.T, script string) lot {
	dir := t.TempDir()
	if err := os.Mkdir(datadir.Path(dir, ""), 0o700); err != nil {
		t.Fatal(err)
	}
	disk := &fillingDisk{Store: savedmaps.In(dir)}
	g := newGame(t, files{"lot/resource.toml": "depends = ['arsenal']\nmap = 'lot.json'", "lot/lot.json": lotMap, "lot/server.lua": script},
		func(r *gameserver.Rules) { r.Maps = disk })
	if err := g.Start("login", "lot"); err != nil {
		t.Fatal(err)
	}
	return lot{g, disk}
}

const acceptsEdits = `dlmp.events.on("map_edit_proposed", function(author, changes)
	if changes[1].delete == "s" then return false elseif changes[1].delete == "kit" then error("broken") end
end)`

func (l lot) author(name string) *gameserver.Actor {
	return l.Join(token.Login{Name: name, Permissions: []string{"maps.edit"}})
}

// edit proposes against a revision, and wants an error that holds a text, or none.
func (l lot) edit(a *gameserver.Actor, revision uint32, want string, edit ...maps.Change) {
	l.t.Helper()
	before, _ := l.Core.Map()
	err := l.Await(func(done func(error)) {
		l.Core.ProposeEdit(a.ID, revision, edit, func(_ uint32, _ maps.Edit, err error) { done(err) })
	})
	after, _ := l.Core.Map()
	if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) || (after == before) != (err != nil) {
		l.t.Fatalf("the edit gave %v, want %q; the map changed: %v", err, want, after != before)
	}
}

func (l lot) revision() uint32 {
	_, revision := l.Core.Map()
	return revision
}

func (l lot) wantMap(parts ...string) {
	l.t.Helper()
	if text := l.console("map"); !containsAll(text, parts...) {
		l.t.Errorf("the map is %s\nwant %q", text, parts)
	}
}

func spawnAt(id string, x float64) maps.Change {
	return maps.Put(maps.SpawnPoint{ID: id, Position: [3]float64{x}})
}

func TestAnEditNeedsPermissionTheLatestRevisionTheOwnersSayAndRoomOnDisk(t *testing.T) {
	l := newLot(t, acceptsEdits)
	ada, bob, eve := l.author("Ada"), l.author("Bob"), l.join("Eve")
	first := l.Core.MapEdition().World.Hash
	l.edit(eve, 1, "maps.edit", spawnAt("a", 1))
	l.edit(ada, 1, "", spawnAt("a", 1))
	l.edit(bob, 1, `Ada has changed "a"`, spawnAt("a", 2))
	l.edit(bob, 1, "", spawnAt("b", 2))
	l.edit(bob, 9, "no revision 9", spawnAt("b", 3))
	l.edit(bob, 3, `"b".position[0]`, spawnAt("b", 1e9))
	l.edit(bob, 3, "refused", maps.Delete("s"))
	l.edit(bob, 3, "refused", maps.Delete("kit"))
	l.wantError("broken")
	l.disk.full = true
	l.edit(bob, 3, "disk is full", spawnAt("c", 3))
	l.disk.full = false

	hash := l.Core.MapEdition().World.Hash
	told := slices.ContainsFunc(eve.Received, func(m protocol.Message) bool { w, ok := m.(*protocol.World); return ok && w.Map == hash })
	if saved, _, err := l.disk.Load("lot"); err != nil || len(saved.SpawnPoints) != 3 || !told || l.Host.Shelf().Map(first) == nil {
		t.Errorf("saved %v, %v; Eve was told: %v; the first map is served: %v", saved, err, told, l.Host.Shelf().Map(first) != nil)
	}

	var busy, made int
	l.Queue(func() {
		for i := range 20 {
			l.Core.ProposeEdit(ada.ID, 3, maps.Edit{spawnAt(strings.Repeat("x", i+1), 0)}, func(_ uint32, _ maps.Edit, err error) {
				if errors.Is(err, facade.ErrMapBusy) {
					busy++
				} else if err == nil {
					made++
				}
			})
		}
	})
	if l.Settle(); busy != 4 || made != 16 {
		t.Errorf("of 20 edits at once, %d were made and %d told to wait", made, busy)
	}

	l.write(files{"lot/server.lua": ""})
	l.console("restart lot")
	l.edit(ada, l.revision(), "refused", spawnAt("c", 3))
}

func TestASavedMapWinsUntilItIsRevertedAndADamagedOneIsLeftAlone(t *testing.T) {
	l := newLot(t, acceptsEdits)
	ada := l.author("Ada")
	l.edit(ada, 1, "", spawnAt("a", 1))
	l.write(files{"lot/lot.json": strings.Replace(lotMap, "Lot", "Yard", 1)})
	l.console("restart lot")
	l.wantMap(`"Lot", revision 2`, "spawn points: 2", "own map file has changed")
	if !strings.Contains(l.log.String(), "own map file has changed") {
		t.Error("the author was not told")
	}
	l.console("revert-map")
	l.wantMap(`"Yard", revision 3`, "spawn points: 1")
	l.edit(ada, 2, "whole map has changed", spawnAt("a", 1))

	const damaged = `{"version":1,"objects":[{`
	if err := os.WriteFile(l.disk.Path("lot"), []byte(damaged), 0o600); err != nil {
		t.Fatal(err)
	}
	l.console("restart lot")
	l.wantMap(`"Yard"`, "cannot be read", "data/maps/lot.json")
	l.edit(ada, l.revision(), "cannot be read", spawnAt("a", 1))
	l.console("revert-map")
	l.edit(ada, l.revision(), "", spawnAt("a", 1))
	if kept, err := l.disk.ReadKept("lot", 2); string(kept) != damaged || len(l.disk.Kept("lot")) != 2 {
		t.Errorf("kept %q, %v", kept, err)
	}
}

func TestTheMapsVehiclesChangeOnlyWhereAnEditChangesThem(t *testing.T) {
	l := newLot(t, acceptsEdits)
	l.wantMap(`vehicles[2]: "ufo" is not in the world`, "saucer")
	before := l.Core.Vehicles()
	l.edit(l.author("Ada"), 1, "", maps.Put(maps.Vehicle{ID: "two", Model: "car", Position: [3]float64{0, 30, 0}}))
	after := l.Core.Vehicles()
	if moved, _ := l.Core.Vehicle(after[1]); len(after) != 2 || after[0] != before[0] || moved.Pose.Position[1] != 30 {
		t.Errorf("the vehicles were %v and are %v, the last at %v", before, after, moved.Pose)
	}
	for _, line := range []string{"restart arsenal", "restart lot"} {
		if l.console(line); len(l.Core.Vehicles()) != 2 {
			t.Errorf("after %s there are %v", line, l.Core.Vehicles())
		}
	}
	if l.console("stop lot"); len(l.Core.Vehicles()) != 0 {
		t.Errorf("without a map there are %v", l.Core.Vehicles())
	}
}

func TestAScriptReadsEditsAndUndoesTheMap(t *testing.T) {
	l := newLot(t, acceptsEdits+`
		dlmp.events.on("map_changed", function(revision, ids, author) if ids then print(revision .. ids[1] .. author.name) end end)
		dlmp.timers.after(1, function()
			local kit = dlmp.maps.get("kit")
			kit.position[1] = 7
			local revision, undo = dlmp.maps.propose(dlmp.maps.info().revision, { { pickup = kit } })
			print(dlmp.maps.list("pickup")[1].position[1] .. dlmp.maps.list("vehicle", 3)[1].id)
			dlmp.maps.propose(revision, undo)
			print(dlmp.maps.get("kit").position[1])
			print(select(2, dlmp.maps.propose(3, { { object = { id = "o", position = { 0, 0, 0 }, size = { 1, 0, 1 } } } })))
			local ring = { center = { 0, 0, 0 }, radius = 2, half_z = 2 }
			print((dlmp.maps.propose(3, { { game = { id = "g", type = "race", mission_marker = ring, payload = { start = ring, checkpoints = {}, finish = ring } } } })))
		end)`)
	l.printed()
	l.Advance(2 * time.Second)
	l.wantPrinted("2kitlot", "7ufo", "3kitlot", "50", "changes[1]: object.size[1]: must be above 0", "4glot", "4")
}

func TestAWalkerIsNeitherMovedNorCorrectedByAStreamOfEdits(t *testing.T) {
	l := newLot(t, acceptsEdits+`
		dlmp.events.on("spawn_requested", function(player) dlmp.players.spawn(player) end)
		dlmp.events.on("suspicion", function(_, kind) error(kind) end)
		dlmp.timers.every(0.1, function()
			local revision = dlmp.maps.info().revision
			assert(dlmp.maps.propose(revision, { { object = { id = "floor", position = { revision, 0, -1 }, size = { 500, 500, 2 } } } }))
		end)`)
	ada := l.join("Ada")
	ada.Received = nil
	for step := range 20 {
		ada.MoveTo(0, float32(step)/5, 0)
		l.Advance(50 * time.Millisecond)
	}
	corrected := slices.ContainsFunc(ada.Received, func(m protocol.Message) bool { _, ok := m.(*protocol.Teleport); return ok })
	if p, _ := l.Core.Player(ada.ID); corrected || p.Pose.Position[1] < 3.7 || l.revision() < 10 {
		t.Errorf("at revision %d Ada is at %v; corrected: %v", l.revision(), p.Pose, corrected)
	}
}
