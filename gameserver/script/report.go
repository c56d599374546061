package script

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/sandbox"
)

const (
	// A resource with maxOverruns within overrunWindow is stopped.
	maxOverruns   = 3
	overrunWindow = time.Minute

	logLinesPerSecond, logBurst = 100, 1000
	maxLogLine                  = 4096
)

// report logs an error, and stops a resource that keeps overrunning.
func (r *instance) report(err error) {
	if errors.Is(err, sandbox.ErrCancelled) {
		return
	}
	r.profile.errors++
	r.spoilMatch("The game mode failed.")
	if r.log(r.host.options.Log, slog.LevelError, err.Error(), traceback(err)...) {
		r.host.show(r.name, err)
	} else if hear := r.host.options.OnError; hear != nil {
		hear(r.name, err) // it still counts
	}
	if !isOverrun(err) {
		return
	}
	now := r.host.core.Now()
	r.overruns = append(slices.DeleteFunc(r.overruns, func(at time.Duration) bool { return now-at > overrunWindow }), now)
	if len(r.overruns) >= maxOverruns && r.phase == running {
		r.phase = stopping
		r.host.later(func() {
			r.host.expel(r)
			r.host.fail(r.name, fmt.Errorf("stopped after %d overruns within a minute; the last was %w", maxOverruns, err))
		})
	}
}

// reportOverrun is for a call whose ordinary errors are its caller's to handle.
func (r *instance) reportOverrun(err error) {
	if isOverrun(err) {
		r.report(err)
	}
}

func isOverrun(err error) bool {
	fault, ok := errors.AsType[*sandbox.Error](err)
	return ok && fault.Limit != sandbox.NoLimit
}

// traceback returns the log's attribute for an error that has one.
func traceback(err error) []any {
	if text := Traceback(err); text != "" {
		return []any{"traceback", text}
	}
	return nil
}

// show tells those who develop a resource about its error.
func (h *Host) show(name string, err error) {
	if h.options.Dev {
		h.core.TellAll(protocol.ToneError, err.Error())
	}
	if h.options.OnError != nil {
		h.options.OnError(name, err)
	}
}

// log writes a line, unless the resource is over its rate.
func (r *instance) log(to *slog.Logger, level slog.Level, line string, details ...any) (written bool) {
	if !r.logRate.AllowN(time.Unix(0, int64(r.host.core.Now())), 1) {
		r.unlogged++
		return false
	}
	details = append([]any{"resource", r.name}, details...)
	if r.unlogged > 0 {
		details, r.unlogged = append(details, "lines_dropped_before", r.unlogged), 0
	}
	to.Log(context.Background(), level, protocol.Line(line, maxLogLine), details...)
	return true
}
