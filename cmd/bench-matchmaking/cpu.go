//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// clockTick is the unit of /proc, whatever the kernel's own.
const clockTick = 10 * time.Millisecond

type process struct {
	parent int
	ended  bool
	// cpu is user and system time, with that of the children that have ended.
	cpu time.Duration
}

func readProcess(pid int) (p process, err error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return p, err
	}
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])) // from the third, which follows the name
	if len(fields) < 15 {
		return p, fmt.Errorf("process %d has no times", pid)
	}
	p.ended = fields[0] == "Z"
	var ticks [4]int64
	_, err = fmt.Sscan(fields[1]+" "+strings.Join(fields[11:15], " "), &p.parent, &ticks[0], &ticks[1], &ticks[2], &ticks[3])
	p.cpu = time.Duration(ticks[0]+ticks[1]+ticks[2]+ticks[3]) * clockTick
	return p, err
}

// cpu is what each program has used so far. PostgreSQL's includes all its processes.
func (s *stack) cpu() (map[string]time.Duration, error) {
	used, postmaster := map[string]time.Duration{}, 0
	for _, program := range s.programs {
		p, err := readProcess(program.cmd.Process.Pid)
		if err != nil || p.ended {
			return nil, fmt.Errorf("%s has ended", program.name)
		}
		if used[program.name] = p.cpu; program.name == "postgres" {
			postmaster = program.cmd.Process.Pid
		}
	}
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, err := readProcess(pid); err == nil && p.parent == postmaster {
				used["postgres"] += p.cpu
			}
		}
	}
	return used, err
}

// load is the machine's average over the last minute.
func load() (average float64) {
	text, _ := os.ReadFile("/proc/loadavg")
	_, _ = fmt.Sscan(string(text), &average)
	return average
}
