//go:build linux

package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	maxPlayers = 4096
	maxRuns    = 100
	maxSpan    = 10 * time.Minute
)

const usage = `Usage: make bench BENCHFLAGS='FLAGS', or bin/bench FLAGS bin/dlmp from the top of the tree.

One row, once and briefly:
  bin/bench -rows crowd-udp -runs 1 -duration 5s bin/dlmp
The same without the relay, and with the server's CPU and heap profiles:
  bin/bench -rows crowd-udp -runs 1 -duration 5s -relays=false -profile /tmp/profiles bin/dlmp
  go tool pprof -top /tmp/profiles/crowd-udp-1.cpu

`

var errHelp = flag.ErrHelp

type options struct {
	dlmp    string
	chosen  []row
	runs    int
	rate    int // of view actions
	relays  bool
	profile string
	between string
	peer    map[string]float64 // by row
	// warmUp is how long a load runs before it is measured.
	warmUp time.Duration
}

func parseOptions(args []string, help io.Writer) (o options, err error) {
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	chosen := flags.String("rows", strings.Join(names, ","), "the rows to run")
	span := flags.Duration("duration", 0, "the measured span, in place of each row's own")
	players := flags.Int("players", 0, "how many clients, in place of each row's own number; not for step")
	peer := flags.String("peer", "", "a peer's figures, to print ratios: a `list` of each row's first figure, such as crowd-ws=30,crowd-udp=30,action=95,idle=36")
	flags.IntVar(&o.runs, "runs", 5, "the runs of each row")
	flags.IntVar(&o.rate, "rate", 640, "view actions offered a second, by all clients together")
	flags.BoolVar(&o.relays, "relays", true, "run the bare relay after each run of the server")
	flags.StringVar(&o.profile, "profile", "", "a `folder` for the server's profiles, ROW-RUN.cpu and ROW-RUN.heap, and the clients', ROW-RUN.clients; they add to the CPU time")
	flags.StringVar(&o.between, "between", "", "a shell `command` to run after each round, with BENCH_ROW and BENCH_RUN set")
	flags.DurationVar(&o.warmUp, "warm-up", 1500*time.Millisecond, "how long a load runs before it is measured")
	switch err := flags.Parse(args); {
	case errors.Is(err, errHelp):
		printUsage(help, flags)
		return o, err
	case err != nil:
		return o, fmt.Errorf("%w; see -h", err)
	case flags.NArg() != 1:
		return o, errors.New("name the dlmp to measure, after the flags; see -h")
	}
	for name := range strings.SplitSeq(*chosen, ",") {
		i := slices.Index(names, name)
		if i < 0 {
			return o, fmt.Errorf("there is no row %q, only %s", name, strings.Join(names, ", "))
		}
		r := rows[i]
		if r.span = cmp.Or(*span, r.span); name != "step" {
			r.players = cmp.Or(*players, r.players)
		}
		o.chosen = append(o.chosen, r)
	}
	if o.peer, err = parsePeer(*peer); err == nil {
		o.dlmp, err = filepath.Abs(flags.Arg(0))
	}
	return o, errors.Join(err, within("runs", o.runs, 1, maxRuns), within("rate", o.rate, 1, 100_000), within("warm-up", o.warmUp, 0, time.Minute),
		within("players", cmp.Or(*players, 2), 2, maxPlayers/2), within("duration", cmp.Or(*span, time.Second), 100*time.Millisecond, maxSpan))
}

func within[N cmp.Ordered](name string, value, least, most N) error {
	if value < least || value > most {
		return fmt.Errorf("-%s must be from %v to %v", name, least, most)
	}
	return nil
}

func parsePeer(text string) (map[string]float64, error) {
	figures := map[string]float64{}
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		name, number, _ := strings.Cut(item, "=")
		value, err := strconv.ParseFloat(number, 64)
		if err != nil || !(value > 0) || !slices.ContainsFunc(rows, func(r row) bool { return r.name == name }) {
			return nil, fmt.Errorf("-peer takes ROW=NUMBER with a number above 0, not %q", item)
		}
		figures[name] = value
	}
	return figures, nil
}

func printUsage(out io.Writer, flags *flag.FlagSet) {
	fmt.Fprint(out, usage, "Rows:\n")
	for _, r := range rows {
		fmt.Fprintf(out, "  %-10s %s\n", r.name, r.title())
	}
	fmt.Fprint(out, "\nFlags:\n")
	flags.SetOutput(out)
	flags.PrintDefaults()
}

func (r row) title() string { return fmt.Sprintf("%d %s", r.players, r.about) }
