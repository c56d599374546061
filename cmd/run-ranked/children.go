//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// stopPatience is how long a program has to stop before it is killed.
const stopPatience = 20 * time.Second

// stack is the running programs, which stop in reverse.
type stack struct {
	folder, dlmp string
	// fail hears of a program that ends by itself.
	fail     context.CancelCauseFunc
	stoppers []func()
}

type endedError struct {
	name  string
	state *os.ProcessState
	said  string
}

func (e *endedError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s ended (%s)\n%s", e.name, e.state, e.said))
}

// launch starts a program that the signal stops. Unless it has a place for its errors, they are shown only if it ends by itself.
func (s *stack) launch(name string, signal os.Signal, cmd *exec.Cmd) error {
	var said tail
	if cmd.Stderr == nil {
		cmd.Stdout, cmd.Stderr = &said, &said
	}
	cmd.WaitDelay = time.Second // its children may hold its output open
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start %s: %w", name, err)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // The state says it.
		s.fail(&endedError{name, cmd.ProcessState, string(said)})
	}()
	s.stoppers = append(s.stoppers, func() {
		_ = cmd.Process.Signal(signal)
		overdue := time.AfterFunc(stopPatience, func() { _ = cmd.Process.Kill() })
		defer overdue.Stop()
		<-ended
	})
	return nil
}

func (s *stack) stop() {
	for _, stop := range slices.Backward(s.stoppers) {
		stop()
	}
}

// tail keeps the last 2,000 bytes.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-2000):]
	return len(p), nil
}

// await tries until ready succeeds, for at most a minute.
func await(ctx context.Context, name string, ready func() error) error {
	giveUp := time.After(time.Minute)
	for {
		err := ready()
		if err == nil {
			return nil
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-giveUp:
			return fmt.Errorf("%s did not start: %w", name, err)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
