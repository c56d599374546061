//go:build linux

package main

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"dlmp/cmd/bench/relay"
	"dlmp/cmd/bench/rig"
	"dlmp/gameserver/client"
	"dlmp/gameserver/client/bots"
)

const (
	stepRate = float64(time.Second / relay.Tick)
	// One walker in so many is a witness, who compares every pose that it gets with those that were sent.
	witnessEvery = 10
	// trailLength is how many of a walker's poses are kept for that. An older one shows as an error of metres.
	trailLength = 40
	// Those before the recent ones are looked at only if none of these is within a stride.
	recent = 6
	// stride is the least distance between two poses, in metres, that counts as moving.
	stride = 0.05
	// A walker counts who is in its view once in so many steps.
	lookEvery = 40
)

// tally is what walkers have done and seen.
type tally struct {
	sent, moved, received int64
	// Of the poses that witnesses have compared, fresh ones differ from the last of the same player, and delay sums their ages.
	compared, fresh int64
	delay           time.Duration
	worstError      float64 // metres
	// inView sums the players seen in all looks, and arrivals those who were not there at the look before.
	looks, inView, arrivals int64
	corrections             int
}

func (t *tally) add(u tally) {
	*t = tally{
		t.sent + u.sent, t.moved + u.moved, t.received + u.received, t.compared + u.compared, t.fresh + u.fresh, t.delay + u.delay,
		max(t.worstError, u.worstError), t.looks + u.looks, t.inView + u.inView, t.arrivals + u.arrivals, t.corrections + u.corrections,
	}
}

// trail is the poses that a walker has sent last.
type trail struct {
	mu    sync.Mutex
	count int
	marks [trailLength]mark
}

type mark struct {
	position [3]float64
	at       time.Time
}

// add returns the distance from the pose before.
func (t *trail) add(m mark) float64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	last := t.marks[t.count%trailLength]
	t.count++
	t.marks[t.count%trailLength] = m
	return math.Sqrt(squaredDistance(last.position, m.position))
}

// nearest finds the pose that a received one stands for. The wire does not number them, but they lie 20 cm apart.
func (t *trail) nearest(position [3]float64) (found mark, distance float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	least := math.Inf(1)
	for i := t.count; i > max(t.count-trailLength, 0); i-- {
		if i == t.count-recent && least < stride*stride {
			break
		}
		m := &t.marks[i%trailLength]
		if squared := squaredDistance(m.position, position); squared < least {
			found, least = *m, squared
		}
	}
	return found, math.Sqrt(least)
}

func squaredDistance(a, b [3]float64) float64 {
	x, y, z := a[0]-b[0], a[1]-b[1], a[2]-b[2]
	return x*x + y*y + z*z
}

// walker is a bot with what it has measured.
type walker struct {
	client   *client.Client
	mind     *bots.Bot
	trail    trail
	received atomic.Int64

	// These belong to the goroutine that steps it.
	steps, corrections int
	inView             map[uint32]client.Other

	mu       sync.Mutex
	tally    tally
	lastSeen map[uint32][3]float64 // of a witness
}

// walkers are bots in play.
type walkers struct {
	party
	wire *wire
	all  []walker
	// trails is by player, and nil until all have spawned.
	trails atomic.Pointer[map[uint32]*trail]
	halt   func()
}

// startWalkers returns when all have spawned and set off.
func startWalkers(ctx context.Context, server target, count int, scenario bots.Scenario, transport client.Transport) (_ *walkers, err error) {
	ws := &walkers{wire: newWire(), all: make([]walker, count)}
	ws.party, err = ws.wire.admit(ctx, server, 0, count, func(i int) client.Options {
		w := &ws.all[i]
		if i%witnessEvery != 0 {
			return client.Options{Transport: transport, OnPose: func(uint32, client.Pose) { w.received.Add(1) }}
		}
		w.lastSeen = map[uint32][3]float64{}
		return client.Options{Transport: transport, OnPose: func(player uint32, pose client.Pose) {
			if trails := ws.trails.Load(); trails != nil {
				w.witness(player, pose.Position, (*trails)[player])
			}
		}}
	})
	if err != nil {
		return nil, err
	}
	if err := rig.Each(ws.party, joinsAtOnce, func(c *client.Client) error { return c.Spawn(ctx) }); err != nil {
		ws.leave()
		return nil, err
	}
	trails := map[uint32]*trail{}
	for i, mind := range bots.New(scenario, count, 1) {
		w, self := &ws.all[i], ws.party[i].State().Self
		w.client, w.mind, w.steps, trails[self.Player] = ws.party[i], mind, i, &w.trail
		w.trail.add(mark{self.Pose.Position, time.Now()})
	}
	ws.trails.Store(&trails)
	ws.halt = pace(ctx, count, relay.Tick, func(i int) { ws.all[i].step() })
	return ws, nil
}

// pace runs [bots.Pace] until halt is called.
func pace(ctx context.Context, count int, interval time.Duration, step func(int)) (halt func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { bots.Pace(ctx, count, interval, step) })
	return func() {
		cancel()
		running.Wait()
	}
}

func (ws *walkers) stop() {
	ws.halt()
	ws.leave()
}

func (w *walker) step() {
	var done tally
	err := w.client.Play(func(g *client.Game) {
		before := g.Tally()
		w.mind.Step(g)
		after := g.Tally()
		done.corrections, w.corrections = after.Corrections-w.corrections, after.Corrections
		done.sent = int64(after.Poses - before.Poses)
		if done.sent > 0 && w.trail.add(mark{g.Self().Pose.Position, time.Now()}) >= stride {
			done.moved++
		}
	})
	if err != nil {
		return // it shows as a pose that was not sent
	}
	if w.steps++; w.steps%lookEvery == 0 || w.inView == nil {
		w.look(&done)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tally.add(done)
}

func (w *walker) look(seen *tally) {
	others := w.client.State().Others
	seen.looks, seen.inView = 1, int64(len(others))
	for player := range others {
		if _, known := w.inView[player]; !known && w.inView != nil {
			seen.arrivals++
		}
	}
	w.inView = others
}

func (w *walker) witness(player uint32, position [3]float64, sent *trail) {
	w.received.Add(1)
	if sent == nil {
		return
	}
	found, distance := sent.nearest(position)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tally.compared++
	w.tally.worstError = max(w.tally.worstError, distance)
	if w.lastSeen[player] != position {
		w.lastSeen[player] = position
		w.tally.fresh++
		w.tally.delay += time.Since(found.at)
	}
}

// collect returns the tally since the last call.
func (ws *walkers) collect() (sum tally) {
	for i := range ws.all {
		w := &ws.all[i]
		w.mu.Lock()
		w.tally.received = w.received.Swap(0)
		sum.add(w.tally)
		w.tally = tally{}
		w.mu.Unlock()
	}
	return sum
}
