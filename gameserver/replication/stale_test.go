package replication_test

import (
	"testing"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/replication"
	"dlmp/gameserver/world"
)

// absentee reads nothing, so the newest snapshot that it was sent waits for it.
type absentee struct{ snapshots, vehicles int }

func (a *absentee) Send(m protocol.Message) {
	if snapshot, is := m.(*protocol.Snapshot); is {
		a.snapshots, a.vehicles = a.snapshots+1, len(snapshot.Vehicles)
	}
}

func TestNoWaitingSnapshotMovesAVehicleThatHasComeToRest(t *testing.T) {
	w, r, away := world.New(plain{}), replication.New(10, 0), &absentee{}
	car, err := w.AddVehicle("test", &world.Model{Seats: make([]world.Vec, 1), Health: 1}, world.Placing{})
	if err != nil {
		t.Fatal(err)
	}
	watcher, driver := w.Add(1, "watcher"), w.Add(2, "driver")
	w.Spawn(watcher, world.Pose{})
	w.Spawn(driver, world.Pose{})
	w.Seat(driver, car, 0)
	r.Add(watcher.ID, away)
	r.Add(driver.ID, &absentee{})
	for step, want := range []absentee{{1, 1}, {2, 0}, {2, 0}} {
		if r.Step(w, uint32(step), 0); *away != want {
			t.Errorf("after step %d it has %+v, want %+v", step, *away, want)
		}
		w.Remove(driver.ID)
	}
}
