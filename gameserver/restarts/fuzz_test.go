package restarts_test

import (
	"reflect"
	"testing"
	"time"

	"dlmp/gameserver/restarts"
)

func FuzzALoadedScheduleOwesNoRestartFromThePastAndADamagedOneIsEmpty(f *testing.F) {
	f.Add([]byte(`{"once":"2030-01-01T00:10:00Z","daily":{"times":["04:30"],"zone":"Europe/Berlin"},"skip_until":"2030-01-02T00:00:00Z"}`))
	f.Add([]byte(`{"once":"2001-01-01T00:00:00Z","daily":{"times":["25:00"]}}`))
	f.Add([]byte(`{"once":"2001-01-01T00:00:00Z"}`))
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, data []byte) {
		s := restarts.New(now, func([]byte) error { return nil })
		empty := s.Plan(now)
		if err := s.Load(data); err != nil && !reflect.DeepEqual(s.Plan(now), empty) {
			t.Fatalf("after %v the plan is %+v", err, s.Plan(now))
		}
		if _, due := s.Tick(now); due != nil {
			t.Fatalf("%+v is due at once", due)
		}
	})
}
