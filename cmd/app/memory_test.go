package app

import (
	"slices"
	"testing"
)

func TestMemoryIsGivenBackOnceAfterABurstAndNotTooOften(t *testing.T) {
	var (
		trim      trimmer
		allocated uint64
		trims     []int
	)
	for check := range 60 {
		if allocated += burstBytes / 2; slices.Contains([]int{3, 4, 5, 8, 50}, check) {
			allocated += burstBytes
		}
		if trim.due(allocated) {
			trims = append(trims, check)
		}
	}
	if want := []int{6, 6 + trimPause, 51}; !slices.Equal(trims, want) {
		t.Errorf("trimmed at checks %v, want %v", trims, want)
	}
}
