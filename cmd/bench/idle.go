//go:build linux

package main

import (
	"context"
	"errors"

	"dlmp/cmd/bench/relay"
	"dlmp/cmd/bench/rig"
)

// forerunners connect first and stay, so that what the first connection loads does not count.
const forerunners = 16

// memory is in bytes.
type memory struct {
	// resident is as the kernel counts it. settled leaves out the free pages that Go has not yet given back,
	// so garbage from before does not hide growth, and garbage from since does not add to it.
	resident, settled float64
	live              float64 // heap and stacks
}

// memory collects garbage first.
func (t target) memory(ctx context.Context) (memory, error) {
	const (
		free, returned = "go_memstats_heap_idle_bytes", "go_memstats_heap_released_bytes"
		heap, stacks   = "go_memstats_heap_alloc_bytes", "go_memstats_stack_inuse_bytes"
	)
	raw, err := rig.Resident(t.PID)
	_, collectErr := t.monitor.Collect(ctx)
	m, scrapeErr := t.scrape(ctx, free, returned, heap, stacks)
	collected, readErr := rig.Resident(t.PID)
	return memory{float64(raw), float64(collected) - m[free] + m[returned], m[heap] + m[stacks]}, errors.Join(err, collectErr, scrapeErr, readErr)
}

// weigh adds the growth of a program's memory for each connection that connect makes.
func (t *trial) weigh(ctx context.Context, program target, prefix string, connect func(first, count int) error) error {
	if err := connect(t.players, forerunners); err != nil {
		return err
	}
	if _, err := program.memory(ctx); err != nil { // the first reading has costs of its own
		return err
	}
	before, err := program.memory(ctx)
	if err == nil {
		err = connect(0, t.players)
	}
	if err == nil {
		err = rig.Sleep(ctx, t.warmUp)
	}
	if err != nil {
		return err
	}
	used, err := program.during(func() error { return rig.Sleep(ctx, t.span) })
	if err != nil {
		return err
	}
	after, err := program.memory(ctx)
	each := float64(t.players) * 1024
	t.add(prefix+"settled_rss_kib", (after.settled-before.settled)/each)
	t.add(prefix+"raw_rss_kib", (after.resident-before.resident)/each)
	t.add(prefix+"heap_and_stacks_kib", (after.live-before.live)/each)
	t.add(prefix+"cpu_percent", used.percent(used.cpu))
	return err
}

func (t *trial) idle(ctx context.Context) error {
	err := t.withServer(ctx, func(server target) error {
		var all party
		defer func() { all.leave() }()
		err := t.weigh(ctx, server, "", func(first, count int) error {
			p, err := newWire().admit(ctx, server, first, count, nil)
			all = append(all, p...)
			return err
		})
		if err != nil {
			return err
		}
		t.require(all.dropped() == 0, "%d players lost their connection", all.dropped())
		return t.saveProfiles(ctx, server, "", t.span)()
	})
	if err != nil {
		return err
	}
	return t.withRelay(ctx, relay.Plan{}, func(floor target) error {
		return t.weigh(ctx, floor, "relay_", func(_, count int) error {
			_, err := dialSockets(ctx, floor, count)
			return err
		})
	})
}
