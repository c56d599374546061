//go:build linux

// Command soak is behind "make soak". It keeps a real server busy with players who come and go, and fails if
// anything grows or the work did not happen. docs/soak.md has the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"dlmp/cmd/bench/rig"
)

const (
	// The fewest bots have every role, both resident and not.
	fewestBots, mostBots = 2 * len(roles), 1000
	shortest, longest    = 2 * time.Minute, 24 * time.Hour
	// slack bounds what a run takes beside its warm-up and its duration.
	slack = 10 * time.Minute
)

type options struct {
	dlmp             string
	bots             int
	duration, warmUp time.Duration
	keep             bool
}

func main() {
	runtime.LockOSThread() // The kernel ends the server when the thread that started it does.
	if err := start(); err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

func parseOptions() (o options, err error) {
	flag.IntVar(&o.bots, "bots", 200, "how many play at once")
	flag.DurationVar(&o.duration, "duration", 10*time.Minute, "how long they play")
	flag.DurationVar(&o.warmUp, "warm-up", time.Minute, "how long they play before that, to fill what is filled once")
	flag.BoolVar(&o.keep, "keep", false, "keep the server's folder, with its log and profiles, also after a pass")
	flag.Parse()
	switch {
	case flag.NArg() != 1:
		return o, errors.New("give the flags, and then the path of dlmp")
	case o.bots < fewestBots || o.bots > mostBots:
		return o, fmt.Errorf("-bots must be from %d to %d", fewestBots, mostBots)
	case o.duration < shortest || o.duration > longest:
		return o, fmt.Errorf("-duration must be from %v, which a race needs, to %v", shortest, longest)
	case o.warmUp < time.Second || o.warmUp > o.duration:
		return o, errors.New("-warm-up must be from 1s to the duration")
	}
	o.dlmp, err = filepath.Abs(flag.Arg(0))
	return o, err
}

func start() error {
	o, err := parseOptions()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, o.warmUp+o.duration+slack)
	defer cancel()
	folder, err := rig.NewFolder()
	if err != nil {
		return err
	}
	r, err := o.soak(ctx, folder, os.Stdout)
	if err == nil {
		err = report(os.Stdout, r.judge())
	}
	if err != nil || o.keep {
		fmt.Println("The server's log and profiles are in", folder)
	} else {
		folder.Remove()
	}
	return err
}

// soak weighs an empty server before and after a stretch of play, and a full one during it.
func (o options) soak(ctx context.Context, folder rig.Folder, out io.Writer) (r record, err error) {
	s, err := startServer(ctx, folder, o)
	if err != nil {
		return r, err
	}
	defer s.Stop()
	r.bots, r.duration = o.bots, o.duration
	c, began := newCrowd(s, o.bots), time.Now()
	say := func(stage string, m sample) {
		fmt.Fprintf(out, "%6v  %-7s  %v\n", time.Since(began).Round(time.Second), stage, m)
	}

	fmt.Fprintf(out, "%d bots warm up for %v and then play for %v.\n", o.bots, o.warmUp, o.duration)
	if err := c.play(ctx, o.warmUp, func(ctx context.Context) error { return rig.Sleep(ctx, o.warmUp) }); err != nil {
		return r, err
	}
	if r.before, err = s.rest(ctx, "before"); err != nil {
		return r, err
	}
	say("empty", r.before)

	c.tally.restart()
	// A reload empties a resource's Lua, and so would hide what that has kept. There is none in the second half.
	err = c.play(ctx, o.duration/2, func(ctx context.Context) error {
		for i, from := 1, time.Now(); i <= samples; i++ {
			if err := rig.Sleep(ctx, time.Until(from.Add(o.duration*time.Duration(i)/samples))); err != nil {
				return err
			}
			m, err := c.sample(ctx)
			if err != nil {
				return err
			}
			r.playing = append(r.playing, m)
			say("playing", m)
		}
		return nil
	})
	if err != nil {
		return r, err
	}
	if r.after, err = s.rest(ctx, "after"); err != nil {
		return r, err
	}
	say("empty", r.after)
	r.done, r.faults = c.tally.done, c.tally.faults
	r.logged, err = s.loggedErrors()
	return r, err
}

// report prints the checks, and fails if any has.
func report(out io.Writer, checks []check) error {
	failed := 0
	fmt.Fprintln(out)
	for _, c := range checks {
		word := "ok"
		if !c.holds {
			word = "FAIL"
			failed++
		}
		fmt.Fprintf(out, "%-4s  %-28s  %s\n", word, c.name, c.figures)
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d checks failed", failed, len(checks))
	}
	return nil
}
