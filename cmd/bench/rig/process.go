//go:build linux

package rig

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// clockTick is the unit of /proc, whatever the kernel's own.
const clockTick = 10 * time.Millisecond

// Process is what the kernel says of a process.
type Process struct {
	Parent int
	Ended  bool
	// User and System come in steps of 10 ms, and include the children that have ended.
	User, System time.Duration
}

// ReadProcess reads /proc.
func ReadProcess(pid int) (p Process, err error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return p, err
	}
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])) // from the third, which follows the name
	if len(fields) < 15 {
		return p, fmt.Errorf("process %d has no times", pid)
	}
	p.Ended = fields[0] == "Z"
	var ticks [4]int64
	_, err = fmt.Sscan(fields[1]+" "+strings.Join(fields[11:15], " "), &p.Parent, &ticks[0], &ticks[1], &ticks[2], &ticks[3])
	p.User, p.System = time.Duration(ticks[0]+ticks[2])*clockTick, time.Duration(ticks[1]+ticks[3])*clockTick
	return p, err
}

// CPU is the user and system time of all of a process's threads, in nanoseconds as the scheduler counts them.
func CPU(pid int) (time.Duration, error) {
	const schedulerClock = 2 // with the process, as clock_getcpuclockid(3) names it
	var used unix.Timespec
	if err := unix.ClockGettime(int32(^pid<<3|schedulerClock), &used); err != nil {
		return 0, fmt.Errorf("the CPU time of process %d: %w", pid, err)
	}
	return time.Duration(used.Nano()), nil
}

// Resident is a process's resident memory in bytes. It is counted page by page, since the kernel's running total lags.
func Resident(pid int) (int64, error) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	if err != nil {
		return 0, err
	}
	_, figure, _ := strings.Cut(string(text), "\nRss:")
	var kibibytes int64
	_, err = fmt.Sscan(figure, &kibibytes)
	return kibibytes << 10, err
}

// Load is the machine's average over the last minute.
func Load() (average float64) {
	text, _ := os.ReadFile("/proc/loadavg")
	_, _ = fmt.Sscan(string(text), &average)
	return average
}
