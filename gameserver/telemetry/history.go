// Package telemetry keeps what a game server remembers about itself for the admin panel and for Prometheus:
// step times, a day of history, resources' errors and the log. All of it is bounded, and none of it reaches the simulation.
//
// Of ours it imports only link.
package telemetry

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"sync"

	"dlmp/authsite/link"
)

// maxCosts is how many resources one sample holds. Of more, it keeps those that use most time or memory.
const maxCosts = 64

// History holds the samples of each of [link.Periods]. The zero value is empty, and safe for concurrent use.
type History struct {
	mu      sync.Mutex
	periods map[string]series
}

// series is one period.
type series struct {
	samples []packed
	merged  int // how many seconds the last sample sums up
}

// savedSeries is a series in the file.
type savedSeries struct {
	Samples []link.Sample `json:"samples"`
	Merged  int           `json:"merged"`
}

// Add takes one second's sample.
func (h *History) Add(second link.Sample) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.periods == nil {
		h.periods = map[string]series{}
	}
	for _, period := range link.Periods {
		h.periods[period.Name] = h.periods[period.Name].with(period, second)
	}
}

func (s series) with(period link.Period, second link.Sample) series {
	second.At -= second.At % int64(period.Interval.Seconds())
	oldest := second.At - int64(period.Length.Seconds())
	// What lies ahead is left from before the clock was set back.
	kept := slices.DeleteFunc(s.samples, func(old packed) bool { return old.totals.At < oldest || old.totals.At > second.At })
	if last := len(kept) - 1; last >= 0 && kept[last].totals.At == second.At {
		n := max(s.merged, 1) + 1
		return series{appendPacked(kept[:last], merge(kept[last].unpack(), second, n)), n}
	}
	second.Resources = costliest(second.Resources)
	return series{appendPacked(kept, second), 1}
}

// merge adds the nth second to a sample.
func merge(sum, second link.Sample, n int) link.Sample {
	mean := func(before, now float32) float32 { return before + (now-before)/float32(n) }
	costs := map[string]link.Cost{}
	for _, names := range []map[string]link.Cost{sum.Resources, second.Resources} {
		for name := range names {
			before, now := sum.Resources[name], second.Resources[name]
			costs[name] = link.Cost{CPU: mean(before.CPU, now.CPU), Memory: max(before.Memory, now.Memory)}
		}
	}
	return link.Sample{
		At: sum.At, Players: max(sum.Players, second.Players),
		StepMS: mean(sum.StepMS, second.StepMS), WorstMS: max(sum.WorstMS, second.WorstMS),
		In: mean(sum.In, second.In), Out: mean(sum.Out, second.Out), Resources: costliest(costs),
	}
}

func costliest(all map[string]link.Cost) map[string]link.Cost {
	if len(all) <= maxCosts {
		return all
	}
	names := slices.Sorted(maps.Keys(all))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(all[b].CPU, all[a].CPU) })
	slices.SortStableFunc(names[maxCosts/2:], func(a, b string) int { return cmp.Compare(all[b].Memory, all[a].Memory) })
	kept := make(map[string]link.Cost, maxCosts)
	for _, name := range names[:maxCosts] {
		kept[name] = all[name]
	}
	return kept
}

// Since returns a period's samples from a Unix time on. If that time lies ahead of them all, it returns the last,
// from which the caller can tell that the clock was set back.
func (h *History) Since(period string, from int64) []link.Sample {
	h.mu.Lock()
	defer h.mu.Unlock()
	samples := h.periods[period].samples
	i, _ := slices.BinarySearchFunc(samples, from, func(p packed, at int64) int { return cmp.Compare(p.totals.At, at) })
	return unpackAll(samples[max(0, min(i, len(samples)-1)):])
}

// Encode returns what [History.Decode] reads.
func (h *History) Encode() ([]byte, error) {
	h.mu.Lock()
	periods := map[string]savedSeries{}
	for name, s := range h.periods {
		periods[name] = savedSeries{unpackAll(s.samples), s.merged}
	}
	h.mu.Unlock()
	return json.Marshal(periods)
}

// Decode replaces the history. After an error it is as it was.
func (h *History) Decode(data []byte) error {
	var saved map[string]savedSeries
	if err := json.Unmarshal(data, &saved); err != nil {
		return err
	}
	periods := map[string]series{}
	for name, s := range saved {
		var samples []packed
		for _, sample := range s.Samples {
			samples = appendPacked(samples, sample)
		}
		periods[name] = series{samples, s.Merged}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.periods = periods
	return nil
}

// Round keeps a number of decimals, so that a figure is short as JSON.
func Round(value float64, decimals int) float32 {
	scale := math.Pow10(decimals)
	return float32(math.Round(value*scale) / scale)
}
