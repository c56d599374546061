package app

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

const (
	diskCheck = 5 * time.Second
	megabyte  = 1_000_000
)

// room is how much of a disk is left.
type room int

const (
	roomAmple room = iota
	roomLow
	roomNone // less than a megabyte
)

// diskWatch warns before the disk of data/ is full. One goroutine measures, so that no page or scrape waits for a disk that hangs.
type diskWatch struct {
	measure func() (free uint64, err error)
	lowMB   uint64
	owner   string // such as "site"
	log     *slog.Logger

	latest atomic.Pointer[diskReading] // nil while the system has never said
}

type diskReading struct {
	free uint64
	room room
}

func (s *server) openDiskWatch() {
	s.disk = &diskWatch{measure: s.dir.FreeBytes, lowMB: uint64(s.cfg.Limits.LowDiskMB), owner: "server", log: s.log}
	if !s.hasGame {
		s.disk.owner = "site"
	} else if !s.hasSite {
		s.disk.owner = "game server"
	}
	s.disk.check()
}

func (w *diskWatch) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(diskCheck):
			w.check()
		}
	}
}

// check logs each change of room. A warning ends only a tenth above where it began, so a disk at the mark does not fill the log.
func (w *diskWatch) check() {
	free, err := w.measure()
	if err != nil {
		w.log.Debug("the disk's free space is not known", "error", err.Error())
		return
	}
	was, now := roomAmple, roomAmple
	if before := w.latest.Load(); before != nil {
		was = before.room
	}
	for i, mark := range []uint64{w.lowMB * megabyte, min(w.lowMB, 1) * megabyte} {
		if level := roomLow + room(i); free < mark || was >= level && free < mark+mark/10 {
			now = level
		}
	}
	w.latest.Store(&diskReading{free, now})
	switch now {
	case was:
	case roomAmple:
		w.log.Info("the disk has room again", "free_mb", free/megabyte)
	case roomLow:
		w.log.Warn("the disk of the data directory is nearly full", "free_mb", free/megabyte, "low_disk_mb", w.lowMB)
	default:
		w.log.Error("the disk of the data directory has no room left")
	}
}

// warnings names no figure that changes, since a screen reader reads out each change.
func (w *diskWatch) warnings() []string {
	switch r := w.latest.Load(); {
	case r == nil || r.room == roomAmple:
		return nil
	case r.room == roomLow:
		return []string{fmt.Sprintf("The %s's disk is down to %d MB or less. Make room: once it is full, nothing can be saved there, and logins may fail.", w.owner, w.lowMB)}
	}
	return []string{fmt.Sprintf("The %s's disk is full. Until you make room, nothing can be saved there, and logins may fail.", w.owner)}
}

var (
	diskFree = prometheus.NewDesc("dlmp_disk_free_bytes", "What this user may still write to the disk of data/.", nil, nil)
	diskLow  = prometheus.NewDesc("dlmp_disk_low", "1 while that is warned of, by limits.low_disk_mb.", nil, nil)
)

func (w *diskWatch) Describe(out chan<- *prometheus.Desc) {
	out <- diskFree
	out <- diskLow
}

func (w *diskWatch) Collect(out chan<- prometheus.Metric) {
	if r := w.latest.Load(); r != nil {
		out <- prometheus.MustNewConstMetric(diskFree, prometheus.GaugeValue, float64(r.free))
		out <- prometheus.MustNewConstMetric(diskLow, prometheus.GaugeValue, float64(min(r.room, roomLow)))
	}
}
