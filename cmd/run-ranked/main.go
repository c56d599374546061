//go:build unix

// Command run-ranked is behind "make run-ranked". It runs ranked play on this machine, with a throwaway PostgreSQL and Redis,
// and takes the path of dlmp as its argument. Of ours it imports only pgprograms.
//
// It is two processes, so that either can clean up however the other ends. The first makes a folder and waits.
// The second starts everything in a session of its own, and stops it in order when the first closes its input.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// folderVariable tells the second process that it is that, and where to work.
const folderVariable = "RUN_RANKED_FOLDER"

func main() { os.Exit(run()) }

func run() int {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: run-ranked PATH-OF-DLMP")
		return 2
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	var err error
	if folder := os.Getenv(folderVariable); folder == "" {
		err = guard(ctx)
	} else {
		err = work(ctx, folder, os.Args[1])
	}
	if err != nil && !errors.Is(err, errTold) {
		fmt.Fprintln(os.Stderr, "run-ranked:", err)
	}
	if err != nil {
		return 1
	}
	return 0
}

var errTold = errors.New("the second process has said why")

func guard(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// Not TMPDIR, which may be too long for a socket's path, or closed to PostgreSQL's user.
	folder, err := os.MkdirTemp("/tmp", "dlmp-ranked-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	worker := exec.CommandContext(ctx, self, os.Args[1:]...) //nolint:gosec // It is this program.
	worker.Env, worker.Stdout, worker.Stderr = append(os.Environ(), folderVariable+"="+folder), os.Stdout, os.Stderr
	worker.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := worker.StdinPipe()
	if err != nil {
		return err
	}
	worker.Cancel = lifeline.Close
	if err := worker.Start(); err != nil {
		return err
	}
	err = worker.Wait()
	switch worker.ProcessState.ExitCode() {
	case 0:
		return nil
	case 1:
		return errTold
	}
	endGroup(worker.Process.Pid)
	return fmt.Errorf("its second process ended: %w", err)
}

// endGroup stops what the second process had started, and waits, so that nothing writes to the folder as it goes.
func endGroup(leader int) {
	_ = syscall.Kill(-leader, syscall.SIGTERM)
	for giveUp := time.Now().Add(stopPatience); syscall.Kill(-leader, 0) == nil && time.Now().Before(giveUp); {
		time.Sleep(20 * time.Millisecond)
	}
}

func work(ctx context.Context, folder, dlmp string) error {
	defer os.RemoveAll(folder)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop(nil)
	}()
	s := &stack{folder: folder, dlmp: dlmp, fail: stop}
	defer s.stop()
	err := s.start(ctx)
	if err == nil {
		<-ctx.Done()
	}
	if ended, ok := errors.AsType[*endedError](context.Cause(ctx)); ok {
		return ended
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}
