//go:build linux

package main

import (
	"fmt"
	"strings"
)

// sample has the server's metrics at one moment, by their names with any labels, and the heap that is live.
type sample map[string]float64

const (
	heap       = "live_heap_bytes"
	goroutines = "go_goroutines"
	openFiles  = "process_open_fds"
	resident   = "process_resident_memory_bytes"
	players    = "dlmp_players"
	preAuth    = "dlmp_preauth_sessions"
	voices     = "dlmp_voice_connections"

	// These have a series for each resource.
	luaMemory = "dlmp_resource_memory_bytes"
	luaErrors = "dlmp_resource_errors_total"
	running   = "dlmp_resource_running"

	kibibyte, mebibyte = 1 << 10, 1 << 20
)

// total sums a metric over its labels.
func (s sample) total(metric string) (sum float64) {
	for series, value := range s {
		if series == metric || strings.HasPrefix(series, metric+"{") {
			sum += value
		}
	}
	return sum
}

func (s sample) String() string {
	return fmt.Sprintf("players %3.0f  heap %6.2f MiB  Lua %4.0f KiB  goroutines %4.0f  open files %3.0f  resident %3.0f MiB",
		s[players], s[heap]/mebibyte, s.total(luaMemory)/kibibyte, s[goroutines], s[openFiles], s[resident]/mebibyte)
}
