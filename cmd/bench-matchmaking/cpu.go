//go:build linux

package main

import (
	"fmt"
	"os"
	"strconv"
	"time"

	"dlmp/cmd/bench/rig"
)

// cpu is what each program has used so far. PostgreSQL's includes all its processes.
func (s *stack) cpu() (map[string]time.Duration, error) {
	used, postmaster := map[string]time.Duration{}, 0
	for _, program := range s.programs {
		p, err := rig.ReadProcess(program.PID)
		if err != nil || p.Ended {
			return nil, fmt.Errorf("%s has ended", program.Name)
		}
		if used[program.Name] = p.User + p.System; program.Name == "postgres" {
			postmaster = program.PID
		}
	}
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, err := rig.ReadProcess(pid); err == nil && p.Parent == postmaster {
				used["postgres"] += p.User + p.System
			}
		}
	}
	return used, err
}
