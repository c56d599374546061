//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"dlmp/authsite/matchmaking/api"
	"dlmp/cmd/bench/rig"
)

const (
	window = 100
	// quiet is how long after the last request and the last proposal the measured span ends.
	quiet = time.Second
	// crowdAge is when maintenance begins to check that a ticket's player is present.
	crowdAge = 30 * time.Second
)

// workload is tickets for a duel, rated 1500 with a deviation of 300.
type workload struct {
	name    string
	tickets int
	// over is the time that the tickets are spread over. With none, they all queue before the matcher starts.
	over time.Duration
	// crowd is how many others wait throughout, in the same playlist and regions, rated too far apart to be matched.
	crowd int
}

type figures struct {
	Tickets int                `json:"tickets"`
	Matched int                `json:"matched"`
	CPU     float64            `json:"cpu_ms_per_ticket"`
	CPUOf   map[string]float64 `json:"cpu_ms_per_ticket_by_process"`
	WaitP50 float64            `json:"wait_p50_ms"`
	WaitP95 float64            `json:"wait_p95_ms"`
	Seconds float64            `json:"seconds"`
	Load    float64            `json:"load"`
}

func (w workload) run(ctx context.Context, dlmp string) (_ *figures, err error) {
	s := &stack{}
	defer func() {
		if err != nil && !errors.Is(err, context.Canceled) {
			err = fmt.Errorf("%w%s", err, s.logs())
		}
		s.stop()
	}()
	ctx, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()
	if s.dlmp, err = filepath.Abs(dlmp); err == nil {
		err = s.start(ctx)
	}
	if err == nil && w.over > 0 {
		err = s.startRole(ctx, "matcher")
	}
	if err != nil {
		return nil, err
	}
	players, crowd, err := w.prepare(ctx, s)
	if err != nil {
		return nil, err
	}

	before, err := s.cpu()
	if err != nil {
		return nil, err
	}
	began := time.Now()
	if err := w.play(ctx, s, players); err != nil {
		return nil, err
	}
	span := time.Since(began)
	after, err := s.cpu()
	if err == nil {
		err = check(ctx, players, crowd)
	}
	if err != nil {
		return nil, err
	}

	f := &figures{Tickets: w.tickets, CPUOf: map[string]float64{}, Seconds: hundredths(span.Seconds()), Load: rig.Load()}
	var total time.Duration
	for name, used := range after {
		total += used - before[name]
		f.CPUOf[name] = milliseconds((used - before[name]) / time.Duration(w.tickets))
	}
	var waits []time.Duration
	for _, p := range players {
		if waits = append(waits, cmp.Or(p.wait, span)); p.match != "" { // Whoever is not matched counts as the slowest.
			f.Matched++
		}
	}
	slices.Sort(waits)
	f.CPU, f.WaitP50, f.WaitP95 = milliseconds(total/time.Duration(w.tickets)), milliseconds(waits[len(waits)/2]), milliseconds(waits[len(waits)*95/100])
	return f, nil
}

// prepare connects everybody, and queues the crowd.
func (w workload) prepare(ctx context.Context, s *stack) (players, crowd []*player, err error) {
	var ratings []float64
	for i := range w.crowd {
		ratings = append(ratings, float64(5000+2*window*i))
	}
	if crowd, err = s.enrol(ctx, ratings); err == nil {
		err = rig.Each(crowd, queueing, func(p *player) error { return p.queue(ctx) })
	}
	if err != nil {
		return nil, nil, err
	}
	settled := time.Now()
	if w.crowd > 0 {
		settled = settled.Add(crowdAge)
	}
	random := rand.New(rand.NewSource(1)) // which gives the very ratings that the peer was measured with
	ratings = nil
	for range w.tickets {
		ratings = append(ratings, math.Trunc(1500+300*random.NormFloat64()))
	}
	if players, err = s.enrol(ctx, ratings); err == nil {
		err = rig.Sleep(ctx, max(quiet, time.Until(settled)))
	}
	return players, crowd, err
}

// play queues the players, and returns when proposals have stopped coming.
func (w workload) play(ctx context.Context, s *stack, players []*player) error {
	var (
		requests, watchers sync.WaitGroup
		proposals          atomic.Int64
	)
	defer watchers.Wait()
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	queue := func(p *player, since time.Time) error {
		watchers.Go(func() {
			if state, err := p.socket.Await(ctx, api.Proposed); err != nil {
				end(err)
			} else {
				p.match, p.wait = state.Match.ID, time.Since(since)
				proposals.Add(1)
			}
		})
		return p.queue(ctx)
	}
	if w.over == 0 {
		if err := rig.Each(players, queueing, func(p *player) error { return queue(p, time.Now()) }); err != nil {
			return err
		}
		if err := s.startRole(ctx, "matcher"); err != nil {
			return err
		}
	}
	// A request neither waits for the one before, nor is forgiven for being sent late.
	for i, began := 0, time.Now(); w.over > 0 && i < len(players); i++ {
		due := began.Add(w.over * time.Duration(i) / time.Duration(len(players)))
		if rig.Sleep(ctx, time.Until(due)) != nil {
			break
		}
		requests.Go(func() {
			if err := queue(players[i], due); err != nil {
				end(err)
			}
		})
	}
	requests.Wait()
	for seen := int64(-1); seen != proposals.Load() && ctx.Err() == nil; _ = rig.Sleep(ctx, quiet) {
		seen = proposals.Load()
	}
	return context.Cause(ctx)
}

// check refuses the figures of a run in which a match was wrong or missed, or the crowd did not stay.
func check(ctx context.Context, players, crowd []*player) error {
	matches := map[string][]float64{}
	for _, p := range players {
		matches[p.match] = append(matches[p.match], p.rating)
	}
	left := slices.Sorted(slices.Values(matches[""]))
	delete(matches, "")
	for id, ratings := range matches {
		if len(ratings) != 2 || math.Abs(ratings[0]-ratings[1]) > window {
			return fmt.Errorf("match %s was proposed to players rated %v", id, ratings)
		}
	}
	for i := 1; i < len(left); i++ {
		if left[i]-left[i-1] <= window {
			return fmt.Errorf("%d players were left, among them two rated %v and %v", len(left), left[i-1], left[i])
		}
	}
	over, cancel := context.WithCancel(ctx)
	cancel()
	for _, p := range crowd {
		// Of a socket that is open, this gives the state and the context's error.
		if state, _ := p.socket.Until(over, func(api.State) bool { return false }); state.Phase != api.Queued {
			return fmt.Errorf("a player of the crowd has lost their socket or their ticket: %+v", state)
		}
	}
	return nil
}

func milliseconds(d time.Duration) float64 { return hundredths(d.Seconds() * 1000) }

func hundredths(x float64) float64 { return math.Round(100*x) / 100 }
