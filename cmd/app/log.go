package app

import (
	"bytes"
	"io"
	"log/slog"
	"sync/atomic"
	"time"

	"dlmp/cmd/app/config"
)

const (
	// logBacklog is how many lines may wait for a slow terminal or pipe. Past it lines are dropped and counted,
	// because the step must never wait for the log.
	logBacklog = 4096

	logFlushTimeout = 2 * time.Second
)

// newLog returns a logger that never blocks, and a function that writes out what is left.
func newLog(cfg config.Log, out io.Writer) (log *slog.Logger, flush func()) {
	level := levelOf(cfg)
	handler := func(w io.Writer) slog.Handler {
		if cfg.Format == "json" {
			return slog.NewJSONHandler(w, &slog.HandlerOptions{Level: level})
		}
		return slog.NewTextHandler(w, &slog.HandlerOptions{Level: level})
	}
	queue := &logQueue{lines: make(chan []byte, logBacklog)}
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		for line := <-queue.lines; line != nil; line = <-queue.lines {
			_, _ = out.Write(line)
			if dropped := queue.dropped.Swap(0); dropped > 0 {
				slog.New(handler(out)).Warn("the log's reader did not keep up", "lines_dropped", dropped)
			}
		}
	}()
	return slog.New(handler(queue)), func() {
		deadline := time.After(logFlushTimeout)
		select {
		case queue.lines <- nil:
		case <-deadline:
			return
		}
		select {
		case <-finished:
		case <-deadline:
		}
	}
}

func levelOf(cfg config.Log) (level slog.Level) {
	_ = level.UnmarshalText([]byte(cfg.Level)) // the configuration has checked it
	return level
}

type logQueue struct {
	lines   chan []byte // nil ends it
	dropped atomic.Int64
}

func (q *logQueue) Write(line []byte) (int, error) {
	select {
	case q.lines <- bytes.Clone(line):
	default:
		q.dropped.Add(1)
	}
	return len(line), nil
}
