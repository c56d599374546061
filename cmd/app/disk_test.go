package app

import (
	"log/slog"
	"strings"
	"testing"
)

func TestADiskThatFillsAndEmptiesIsLoggedOnceAtEachMark(t *testing.T) {
	var (
		log  strings.Builder
		free uint64
	)
	w := &diskWatch{measure: func() (uint64, error) { return free, nil }, lowMB: 500, owner: "site", log: slog.New(slog.NewTextHandler(&log, nil))}
	const low, full = "The site's disk is down to 500 MB", "The site's disk is full"
	for _, step := range []struct {
		freeKB         uint64
		logged, warned string
	}{
		{500_000, "", ""},
		{499_999, "nearly full\" free_mb=499", low},
		{549_000, "", low},
		{20_000, "", low},
		{999, "no room left", full},
		{1050, "", full},
		{20_000, "nearly full", low},
		{550_000, "room again", ""},
		{510_000, "", ""},
	} {
		log.Reset()
		free = step.freeKB * 1000
		w.check()
		for want, got := range map[*string]string{&step.logged: log.String(), &step.warned: strings.Join(w.warnings(), "")} {
			if !strings.Contains(got, *want) || *want == "" && got != "" {
				t.Errorf("at %d kB: got %q, want %q", step.freeKB, got, *want)
			}
		}
	}
	free, w.lowMB = 0, 0
	if w.check(); w.warnings() != nil {
		t.Errorf("with the warning off: %q", w.warnings())
	}
}
