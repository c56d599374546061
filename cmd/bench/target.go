//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/pprof"
	"time"

	"dlmp/cmd/bench/rig"
)

// target is a program that is measured: the server or a relay.
type target struct {
	*rig.Program
	address string // of the server, its origin
	monitor rig.Monitor
}

// reading is what a program has used, in all or between two readings.
type reading struct {
	at                time.Time
	span              time.Duration
	cpu, user, system time.Duration
	clients           time.Duration // the CPU time of this process
}

func (t target) read() (reading, error) {
	process, err := rig.ReadProcess(t.PID)
	if err != nil || process.Ended {
		return reading{}, fmt.Errorf("the %s has ended", t.Name)
	}
	cpu, err := rig.CPU(t.PID)
	clients, ownErr := rig.CPU(os.Getpid())
	return reading{at: time.Now(), cpu: cpu, user: process.User, system: process.System, clients: clients}, errors.Join(err, ownErr)
}

func (r reading) since(before reading) reading {
	return reading{r.at, r.at.Sub(before.at), r.cpu - before.cpu, r.user - before.user, r.system - before.system, r.clients - before.clients}
}

// percent is some CPU time as a share of one core.
func (r reading) percent(cpu time.Duration) float64 { return 100 * cpu.Seconds() / r.span.Seconds() }

// inKernel splits the exact time as the kernel's coarse counts do.
func (r reading) inKernel() time.Duration {
	return time.Duration(float64(r.cpu) * float64(r.system) / float64(max(r.user+r.system, 1)))
}

// during returns what the program uses while work runs.
func (t target) during(work func() error) (reading, error) {
	before, err := t.read()
	if err == nil {
		err = work()
	}
	if err != nil {
		return reading{}, err
	}
	after, err := t.read()
	return after.since(before), err
}

// metrics has the values of some series, by their names with any labels.
type metrics map[string]float64

// scrape fails unless it finds every one of the series.
func (t target) scrape(ctx context.Context, series ...string) (metrics, error) {
	return t.monitor.Scrape(ctx, series...)
}

func (m metrics) since(before metrics) metrics {
	grown := metrics{}
	for name, value := range m {
		grown[name] = value - before[name]
	}
	return grown
}

// saveProfiles profiles the server and the clients for the span that now begins, if the user has asked for that. wait returns when the files are written.
func (t *trial) saveProfiles(ctx context.Context, server target, part string, span time.Duration) (wait func() error) {
	if t.profile == "" {
		return func() error { return nil }
	}
	write := func(kind string, data []byte) error {
		return os.WriteFile(filepath.Join(t.profile, fmt.Sprintf("%s%s-%d.%s", t.name, part, t.number, kind)), data, 0o600)
	}
	save := func(kind, path string) error {
		data, err := server.monitor.Fetch(ctx, "/debug/pprof/"+path)
		if err != nil {
			return err
		}
		return write(kind, data)
	}
	done := make(chan error, 1)
	go func() {
		var own bytes.Buffer
		err := errors.Join(os.MkdirAll(t.profile, 0o750), pprof.StartCPUProfile(&own), save("cpu", fmt.Sprintf("profile?seconds=%.0f", max(span.Seconds(), 1))))
		pprof.StopCPUProfile()
		done <- errors.Join(err, write("clients", own.Bytes()))
	}()
	return func() error { return errors.Join(<-done, save("heap", "heap?gc=1")) }
}
