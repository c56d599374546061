//go:build linux

// Command bench-matchmaking is behind "make bench-matchmaking". It measures what a ticket costs from queueing to proposal,
// on real processes that it starts on this machine. docs/matchmaking-speed.md has the method.
// Of ours it imports the API's client, what it needs to make accounts, pgprograms and the rig.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// runTimeout bounds one run, with its preparation.
const runTimeout = 10 * time.Minute

// workloads each get a PostgreSQL, a Redis and roles of their own. The runs beside a crowd
// last 30 s, the longest period of the work that is done for all waiting players at once.
var workloads = []workload{
	{name: "peer", tickets: 1000, over: 15 * time.Second},
	{name: "waiting_1000", tickets: 2000, over: 30 * time.Second, crowd: 1000},
	{name: "waiting_10000", tickets: 2000, over: 30 * time.Second, crowd: 10_000},
	{name: "backlog_1000", tickets: 1000},
	{name: "backlog_10000", tickets: 10_000},
}

// report is the last line. At its top are the figures of the peer's workload.
type report struct {
	*figures
	// The ratios are of the CPU for a ticket with 10,000 to that with 1,000.
	WaitingRatio float64             `json:"waiting_ratio,omitempty"`
	BacklogRatio float64             `json:"backlog_ratio,omitempty"`
	Cores        int                 `json:"cores"`
	Runs         map[string]*figures `json:"runs"`
}

func main() {
	runtime.LockOSThread() // The kernel ends the programs when the thread that started them does.
	if err := bench(); err != nil {
		fmt.Fprintln(os.Stderr, "bench-matchmaking:", err)
		os.Exit(1)
	}
}

func bench() error {
	var names []string
	for _, w := range workloads {
		names = append(names, w.name)
	}
	runs := flag.String("runs", strings.Join(names, ","), "the runs to make")
	flag.Parse()
	chosen := strings.Split(*runs, ",")
	if flag.NArg() != 1 || slices.ContainsFunc(chosen, func(name string) bool { return !slices.Contains(names, name) }) {
		return errors.New("usage: bench-matchmaking [-runs " + strings.Join(names, ",") + "] PATH-OF-DLMP")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	r := report{Cores: runtime.NumCPU(), Runs: map[string]*figures{}}
	for _, w := range workloads {
		if !slices.Contains(chosen, w.name) {
			continue
		}
		f, err := w.run(ctx, flag.Arg(0))
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		r.Runs[w.name] = f
		fmt.Printf("%-14s %d of %d matched in %.1f s; wait p50 %.1f ms, p95 %.0f ms; CPU %.2f ms a ticket %s; load %.2f\n",
			w.name, f.Matched, f.Tickets, f.Seconds, f.WaitP50, f.WaitP95, f.CPU, strings.TrimPrefix(fmt.Sprint(f.CPUOf), "map"), f.Load)
	}
	ratio := func(kind string) float64 {
		if few, many := r.Runs[kind+"_1000"], r.Runs[kind+"_10000"]; few != nil && many != nil {
			return hundredths(many.CPU / few.CPU)
		}
		return 0
	}
	r.figures, r.WaitingRatio, r.BacklogRatio = r.Runs["peer"], ratio("waiting"), ratio("backlog")
	return json.NewEncoder(os.Stdout).Encode(r)
}
