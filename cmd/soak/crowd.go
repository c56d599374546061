//go:build linux

package main

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"dlmp/cmd/bench/rig"
	"dlmp/gameserver/client"
	"dlmp/gameserver/client/bots"
)

const (
	stepInterval   = 50 * time.Millisecond
	reloadInterval = 4 * time.Second
	joinsAtOnce    = 16
	// One row of roles in so many is resident: it stays to the end, and so shows what a long session gathers.
	residentEvery = 4
)

var roles = [...]bots.Scenario{bots.Race, bots.Fight, bots.Fight, bots.Drive, bots.Drive, bots.Roam, bots.Roam, bots.Roam, bots.Roam, bots.Roam}

// mapOwners are the resources whose reload brings the map anew, which calls a race off.
var mapOwners = []string{"arsenal", "freeroam"}

// crowd keeps a number of places on the server taken.
type crowd struct {
	server   *server
	tally    *tally
	places   []place
	door     *semaphore.Weighted // each who is joining holds a part
	accounts atomic.Int64

	mu    sync.Mutex
	minds map[bots.Scenario][]*bots.Bot // not yet used
}

// place is taken by one visit after another.
type place struct {
	role            bots.Scenario
	carrier         client.Transport
	resident, talks bool
	account         int64 // 0 for a new one
	visit           atomic.Pointer[visit]
}

func newCrowd(s *server, count int) *crowd {
	c := &crowd{server: s, tally: newTally(), places: make([]place, count), door: semaphore.NewWeighted(joinsAtOnce), minds: map[bots.Scenario][]*bots.Bot{}}
	for i := range c.places {
		p, row := &c.places[i], i/len(roles)
		p.role, p.resident, p.talks = roles[i%len(roles)], row%residentEvery == 0, i%3 == 0
		p.carrier = []client.Transport{client.WebSocket, client.UDP}[(i+row+row/residentEvery)%2]
	}
	return c
}

// play fills the places, calls watch, and returns when that has and all have left. Resources are reloaded for a span from the start.
func (c *crowd) play(ctx context.Context, reloading time.Duration, watch func(context.Context) error) error {
	var running, arriving sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for i := range c.places {
		arriving.Add(1)
		running.Go(func() { c.occupy(ctx, &c.places[i], sync.OnceFunc(arriving.Done)) })
	}
	running.Go(func() {
		bots.Pace(ctx, len(c.places), stepInterval, func(i int) {
			if v := c.places[i].visit.Load(); v != nil {
				_ = v.client.Play(v.step) // the visit sees how its session has ended
			}
		})
	})
	arriving.Wait()
	running.Go(func() { c.reload(ctx, time.Now().Add(reloading)) })
	return watch(ctx)
}

// occupy has visits follow each other until ctx ends. It calls arrived once the first has got in or failed to.
// One leaves only when the next may come, so a slow machine has less churn and no fewer players.
func (c *crowd) occupy(ctx context.Context, p *place, arrived func()) {
	defer arrived()
	defer p.vacate(ctx)
	for c.door.Acquire(ctx, 1) == nil {
		p.vacate(ctx)
		v, err := c.join(ctx, p)
		c.door.Release(1)
		switch arrived(); {
		case err == nil:
			p.visit.Store(v)
			v.stay(ctx, p.resident)
		case ctx.Err() == nil:
			c.tally.fault("joining", err)
			_ = rig.Sleep(ctx, time.Second)
		}
	}
}

// vacate ends the place's visit, if it has one. Every other time, the next is by a new account.
func (p *place) vacate(ctx context.Context) {
	if v := p.visit.Swap(nil); v != nil {
		if v.leave(ctx); rand.N(2) == 0 && ctx.Err() == nil {
			p.account = 0
		}
	}
}

// mind returns a bot that has not played. They are made in batches, which share what they learn of the map.
func (c *crowd) mind(role bots.Scenario) *bots.Bot {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.minds[role]) == 0 {
		c.minds[role] = bots.New(role, len(c.places)/2, rand.Uint64())
	}
	next := c.minds[role][0]
	c.minds[role] = c.minds[role][1:]
	return next
}

// reload restarts one resource after another until a time. Those of the map wait for a race to have been finished, but for the first round.
func (c *crowd) reload(ctx context.Context, until time.Time) {
	racesAt := map[string]int{}
	for i := 0; rig.Sleep(ctx, reloadInterval) == nil && time.Now().Before(until); i++ {
		name, finished := resources[i%len(resources)], c.tally.count(races)
		if last, reloaded := racesAt[name]; reloaded && last == finished && slices.Contains(mapOwners, name) {
			continue
		}
		racesAt[name] = finished
		if err := c.restart(context.WithoutCancel(ctx), name); err != nil {
			c.tally.fault("reloading "+name, err)
		} else {
			c.tally.add(reloads, 1)
		}
	}
}

func (c *crowd) restart(ctx context.Context, resource string) error {
	if resource == authResource { // while that is stopped, the server rightly lets nobody in
		defer c.closeDoor()()
	}
	_, _, err := c.server.console.Run(ctx, "restart", resource)
	return err
}

// closeDoor waits for those who are joining, and keeps others out until open is called.
func (c *crowd) closeDoor() (open func()) {
	_ = c.door.Acquire(context.Background(), joinsAtOnce) // each join has a time limit
	return func() { c.door.Release(joinsAtOnce) }
}

// sample is taken between joins, since the hash of a password takes more memory than all else together.
func (c *crowd) sample(ctx context.Context) (sample, error) {
	defer c.closeDoor()()
	return c.server.sample(ctx)
}
