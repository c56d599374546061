// Package restarts decides when a game server restarts, and what its players are told beforehand.
// It reads no clock: each call is given the time. Of ours it imports only link.
package restarts

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"dlmp/authsite/link"
)

// Moment is how far off a restart "now" is. It lets the players read why, and the answer reach whoever asked.
const Moment = 3 * time.Second

// warnings are how long before a restart the players are told of it.
var warnings = []time.Duration{
	10 * time.Second, 30 * time.Second, time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 15 * time.Minute, 30 * time.Minute,
}

// ErrNothingPlanned is the error of cancelling when no restart is to come.
var ErrNothingPlanned = errors.New("no restart is planned")

// stored is what outlasts the process.
type stored struct {
	Once       time.Time          `json:"once,omitzero"`
	OnceReason string             `json:"once_reason,omitempty"`
	Daily      link.DailyRestarts `json:"daily,omitzero"`
	// SkipUntil is the last daily restart that is not to happen.
	SkipUntil time.Time `json:"skip_until,omitzero"`

	zone *time.Location // the one that Daily names
}

// Schedule is safe for concurrent use. A change is saved before it counts, so methods may wait for the disk.
type Schedule struct {
	save func([]byte) error

	mu      sync.Mutex
	state   stored
	since   time.Time // restarts up to then are over
	told    time.Time // the restart of which the players know
	toldAt  time.Duration
	problem string
}

// New returns an empty schedule.
func New(now time.Time, save func([]byte) error) *Schedule { return &Schedule{save: save, since: now} }

// Load takes in what was saved. Restarts whose time passed while the server was down are not made up for.
func (s *Schedule) Load(data []byte) error {
	var state stored
	if err := json.Unmarshal(data, &state); err != nil {
		return err
	}
	zone, err := checkDaily(&state.Daily)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	state.zone = zone
	s.state = state
	return nil
}

// Once plans one restart, in place of any planned that way before.
func (s *Schedule) Once(at time.Time, reason string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := s.state
	next.Once, next.OnceReason = at.Round(0), reason
	return s.change(next)
}

// SetDaily replaces the daily restarts, and forgets any skip.
func (s *Schedule) SetDaily(now time.Time, daily link.DailyRestarts) error {
	zone, err := checkDaily(&daily)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	next := s.state
	next.Daily, next.zone, next.SkipUntil = daily, zone, now // today's earlier times are not overdue
	return s.change(next)
}

// Cancel drops the next restart and returns it. For a daily one, that skips one day's.
func (s *Schedule) Cancel(now time.Time) (link.Restart, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	coming, next := s.next(now), s.state
	switch {
	case coming == nil:
		return link.Restart{}, ErrNothingPlanned
	case coming.Daily:
		next.SkipUntil = coming.At
	default:
		next.Once, next.OnceReason = time.Time{}, ""
	}
	return *coming, s.change(next)
}

func (s *Schedule) change(next stored) error {
	data, err := json.MarshalIndent(next, "", "  ")
	if err == nil {
		err = s.save(append(data, '\n'))
	}
	if err == nil {
		s.state, s.problem = next, ""
	}
	return err
}

// Report notes what went wrong with a restart, for [Schedule.Plan].
func (s *Schedule) Report(problem string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.problem = problem
}

// Plan describes what is to come.
func (s *Schedule) Plan(now time.Time) link.RestartPlan {
	s.mu.Lock()
	defer s.mu.Unlock()
	plan := link.RestartPlan{Next: s.next(now), Daily: s.state.Daily, Problem: s.problem}
	if s.state.SkipUntil.After(now) {
		plan.Skipped = s.state.SkipUntil
	}
	return plan
}

func (s *Schedule) next(now time.Time) *link.Restart {
	var next *link.Restart
	if at := nextDaily(s.state.Daily, s.state.zone, slices.MaxFunc([]time.Time{s.since, s.state.SkipUntil}, time.Time.Compare)); !at.IsZero() {
		next = &link.Restart{At: at, Reason: s.state.Daily.Reason, Daily: true}
	}
	if at := s.state.Once; at.After(s.since) && (next == nil || !at.After(next.At)) {
		next = &link.Restart{At: at, Reason: s.state.OnceReason}
	}
	if next != nil {
		next.Seconds = int(math.Ceil(max(0, next.At.Sub(now).Seconds())))
	}
	return next
}

// Tick returns what to tell the players now, if anything, and the restart that is due, if one is. Each comes once.
func (s *Schedule) Tick(now time.Time) (notice string, due *link.Restart) {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := s.next(now)
	if next != nil && !next.At.After(now) {
		s.since, s.told = now, time.Time{}
		return "", next
	}
	var warning time.Duration // the shortest that has been reached
	if next != nil {
		if i, _ := slices.BinarySearch(warnings, next.At.Sub(now)); i < len(warnings) {
			warning = warnings[i]
		}
	}
	switch {
	case warning == 0 && !s.told.IsZero():
		s.told = time.Time{}
		return CalledOff, nil
	case warning == 0 || (s.told.Equal(next.At) && s.toldAt <= warning):
		return "", nil
	}
	s.told, s.toldAt = next.At, warning
	return WithReason("The server restarts in "+InWords(next.Seconds)+".", next.Reason), nil
}

// CalledOff tells players that the restart of which they were warned will not happen.
const CalledOff = "The restart has been called off."

// WithReason adds a restart's reason, if it has one, to a sentence for players.
func WithReason(sentence, reason string) string {
	if reason == "" {
		return sentence
	}
	return sentence + " Reason: " + reason
}

// InWords rounds a wait to whole seconds or minutes.
func InWords(seconds int) string {
	n, unit := seconds, "second"
	if seconds >= 55 {
		n, unit = (seconds+30)/60, "minute"
	}
	if n != 1 {
		unit += "s"
	}
	return fmt.Sprintf("%d %s", n, unit)
}
