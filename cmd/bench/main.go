//go:build linux

// Command bench is behind "make bench". It measures the game server as a child process, under real clients and beside
// bare relays. docs/performance.md has the method. Of ours it imports the client and its bots, and what it needs to
// furnish a server's directory.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"dlmp/cmd/bench/relay"
	"dlmp/cmd/bench/rig"
)

// slack bounds what one run takes beside its measured spans, of which it has at most maxSpans.
const slack, maxSpans = 5 * time.Minute, 6

// row is a line of the table of targets. Its run measures the server, and then the relay.
type row struct {
	name, about string
	players     int
	span        time.Duration
	run         func(*trial, context.Context) error
}

var rows = []row{
	{"crowd-ws", "moving players, all in view, over plain WebSocket", 200, 8 * time.Second, (*trial).crowdOverWebSocket},
	{"crowd-udp", "moving players, all in view, over encrypted UDP", 200, 8 * time.Second, (*trial).crowdOverUDP},
	{"roam", "moving players, about 50 in view each, over encrypted UDP", 1000, time.Minute, (*trial).roam},
	{"step", "players and a tenth of that: the step alone, in memory", 4000, time.Second, (*trial).step},
	{"action", "clients send view actions to Lua, which answers with state", 32, 3 * time.Second, (*trial).actions},
	{"idle", "admitted WebSocket connections that do nothing", 1000, 3 * time.Second, (*trial).idle},
	{"logins", "password logins at once, beside two fifths as many in play", 500, 0, (*trial).logins},
}

// bench is what the runs share.
type bench struct {
	options
	folder rig.Folder
	out    io.Writer
	// registered says that the accounts with passwords exist.
	registered bool
}

// trial is one run of a row.
type trial struct {
	*bench
	row
	result
	number int
}

func main() {
	runtime.LockOSThread() // The kernel ends the programs when the thread that started them does.
	if err := start(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func start() error {
	if plan := os.Getenv(relay.Variable); plan != "" {
		return relay.Run(plan)
	}
	o, err := parseOptions(os.Args[1:], os.Stderr)
	if errors.Is(err, errHelp) {
		return nil
	} else if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	return (&bench{options: o, out: os.Stdout}).measure(ctx)
}

// measure runs the chosen rows and prints the report. A row that fails does not keep the others from running.
func (b *bench) measure(ctx context.Context) (err error) {
	if b.folder, err = rig.NewFolder(); err != nil {
		return err
	}
	defer b.folder.Remove()
	if err := b.furnish(ctx); err != nil {
		return err
	}
	r := report{Cores: runtime.NumCPU(), Go: runtime.Version()}
	var failures []error
	for _, chosen := range b.chosen {
		began := time.Now()
		results, err := b.repeat(ctx, chosen)
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		s := summarise(chosen, results, err)
		s.Seconds, s.Load = time.Since(began).Round(time.Second).Seconds(), rig.Load()
		r.Rows, failures = append(r.Rows, s), append(failures, s.failure())
	}
	r.print(b.out)
	return errors.Join(append(failures, json.NewEncoder(b.out).Encode(r))...)
}

func (b *bench) repeat(ctx context.Context, r row) (results []result, err error) {
	for number := 1; number <= b.runs; number++ {
		t := &trial{bench: b, row: r, number: number}
		limited, cancel := context.WithTimeout(ctx, slack+maxSpans*r.span)
		err := r.run(t, limited)
		if cancel(); err != nil {
			return results, err
		}
		t.compareWithPeer(b.peer[r.name])
		results = append(results, t.result)
		fmt.Fprintf(b.out, "%s %d/%d: %s\n", r.name, number, b.runs, t.result)
		if err := t.runBetween(ctx); err != nil {
			return results, err
		}
	}
	return results, nil
}

func (t *trial) runBetween(ctx context.Context) error {
	if t.between == "" {
		return nil
	}
	cmd := exec.CommandContext(ctx, "sh", "-c", t.between) //nolint:gosec // It is the user's own command.
	cmd.Env = append(os.Environ(), "BENCH_ROW="+t.name, "BENCH_RUN="+strconv.Itoa(t.number))
	cmd.Stdout, cmd.Stderr = t.out, t.out
	if err := endWithChildren(cmd).Run(); err != nil {
		return fmt.Errorf("-between: %w", err)
	}
	return nil
}

// endWithChildren has the end of a command's context also end what the command has started.
func endWithChildren(cmd *exec.Cmd) *exec.Cmd {
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, 5*time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	return cmd
}
