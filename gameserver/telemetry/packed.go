package telemetry

import (
	"maps"
	"slices"

	"dlmp/authsite/link"
)

// packed is a sample as the history keeps it, with no map of its own. It never changes.
type packed struct {
	totals link.Sample // without Resources
	names  []string    // sorted, and shared among the samples of the same resources
	costs  []link.Cost // by names
}

// appendPacked adds a sample to a list of them.
func appendPacked(list []packed, s link.Sample) []packed {
	p := packed{totals: s, names: slices.Sorted(maps.Keys(s.Resources)), costs: make([]link.Cost, len(s.Resources))}
	p.totals.Resources = nil
	if last := len(list) - 1; last >= 0 && slices.Equal(list[last].names, p.names) {
		p.names = list[last].names
	}
	for i, name := range p.names {
		p.costs[i] = s.Resources[name]
	}
	return append(list, p)
}

func (p packed) unpack() link.Sample {
	s := p.totals
	if len(p.names) > 0 {
		s.Resources = make(map[string]link.Cost, len(p.names))
	}
	for i, name := range p.names {
		s.Resources[name] = p.costs[i]
	}
	return s
}

func unpackAll(list []packed) []link.Sample {
	samples := slices.Grow([]link.Sample(nil), len(list))
	for _, p := range list {
		samples = append(samples, p.unpack())
	}
	return samples
}
