package telemetry_test

import (
	"testing"

	"dlmp/authsite/link"
	"dlmp/gameserver/telemetry"
)

func FuzzAnyHistoryThatLoadsTakesNewSamplesAndCanBeSaved(f *testing.F) {
	second := link.Sample{At: 1_800_000_000, Players: 3, StepMS: 1, Resources: map[string]link.Cost{"chat": {CPU: 1}}}
	var seed telemetry.History
	seed.Add(second)
	data, _ := seed.Encode()
	f.Add(data)
	f.Add([]byte(`{"` + link.Periods[0].Name + `":null,"x":{"merged":-1}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var h telemetry.History
		_ = h.Decode(data)
		h.Add(second)
		for _, period := range link.Periods {
			if samples := h.Since(period.Name, 0); len(samples) == 0 || samples[len(samples)-1].At > second.At {
				t.Fatalf("%s has %+v", period.Name, samples)
			}
		}
		if saved, err := h.Encode(); err != nil || h.Decode(saved) != nil {
			t.Fatalf("it is saved as %s, %v", saved, err)
		}
	})
}
