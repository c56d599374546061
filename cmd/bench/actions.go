//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"dlmp/cmd/bench/relay"
	"dlmp/cmd/bench/rig"
	"dlmp/gameserver/client"
)

// answerTimeout is how long an action may wait for its result and its state.
const answerTimeout = 2 * time.Second

// shownCount finds an order's count in the content of either view.
var shownCount = regexp.MustCompile(`count"?: ?(\d+)`)

// order is the form of an action. Its count tells it from every other.
func order(count int) map[string]any {
	return map[string]any{"item": "sword", "count": count, "x": 1.5, "y": 2, "z": 3, "ok": true}
}

// orders is a measured span of actions.
type orders struct {
	reading
	// An action is answered when it has succeeded and its view shows it or a later one, and shown if the view shows that very one.
	offered, answered, shown int64
}

// microsEach is the CPU time of one of some actions, beyond what the program uses without them.
func microsEach(busy, idle reading, actions float64) float64 {
	return 1e6 * (busy.cpu.Seconds() - idle.cpu.Seconds()*busy.span.Seconds()/idle.span.Seconds()) / actions
}

func (r *result) judgeOrders(view string, o orders, idle reading, rate int) {
	r.add(view+"_cpu_us", microsEach(o.reading, idle, float64(o.offered)))
	r.add(view+"_actions_per_second", float64(o.offered)/o.span.Seconds())
	r.add(view+"_own_reply_percent", 100*float64(o.shown)/float64(o.offered))
	r.require(100*float64(o.offered)/o.span.Seconds()/float64(rate) >= leastKept-atEdges(o.span), "the clients did not keep their rate")
	r.require(o.answered == o.offered, "%d actions of the view %s were refused or not answered", o.offered-o.answered, view)
}

// turn is the time between two actions of one client.
func (t *trial) turn() time.Duration {
	return time.Second * time.Duration(t.players) / time.Duration(t.rate)
}

func (t *trial) actions(ctx context.Context) error {
	if err := t.withServer(ctx, func(server target) error { return t.actOn(ctx, server) }); err != nil {
		return err
	}
	return t.withRelay(ctx, relay.Plan{}, func(floor target) error {
		s, err := dialSockets(ctx, floor, t.players)
		if err != nil {
			return err
		}
		message, _ := json.Marshal(order(1000)) // numbers and text always encode
		used, err := t.measureFloor(ctx, floor, t.turn(), func(i int) { s.send(i, message) }, &s.received, float64(t.rate*len(message)))
		each := 1e6 * used.cpu.Seconds() / used.span.Seconds() / float64(t.rate) // an echo that is idle uses nothing
		t.add("echo_cpu_us", each)
		t.add("ratio_to_echo", t.figures[0].value/each)
		return err
	})
}

// actOn has clients that have not spawned, so that no reply rides in a packet that would have been sent anyway.
func (t *trial) actOn(ctx context.Context, server target) error {
	p, err := newWire().admit(ctx, server, 0, t.players, nil)
	if err != nil {
		return err
	}
	defer p.leave()
	err = rig.Each(p, len(p), func(c *client.Client) error {
		return errors.Join(c.Command("bench"), c.Wait(ctx, func(s *client.State) bool {
			return s.Views["bench.state"].Content != "" && s.Views["bench.rendered"].Content != ""
		}))
	})
	if err != nil {
		return fmt.Errorf("opening the views: %w", err)
	}
	state, err := t.offer(ctx, server, p, "state")
	if err != nil {
		return err
	}
	idle, err := server.during(func() error { return rig.Sleep(ctx, t.span) })
	if err != nil {
		return err
	}
	rendered, err := t.offer(ctx, server, p, "rendered")
	t.judgeOrders("state", state, idle, t.rate)
	t.judgeOrders("rendered", rendered, idle, t.rate)
	t.add("idle_cpu_percent", idle.percent(idle.cpu))
	return err
}

// offer sends actions at a steady rate. None waits for the one before.
func (t *trial) offer(ctx context.Context, server target, p party, view string) (o orders, err error) {
	var (
		waiting                  sync.WaitGroup
		measuring                atomic.Bool
		offered, answered, shown atomic.Int64
		count                    int
	)
	halt := pace(ctx, len(p), t.turn(), func(i int) {
		count++
		own, measured := count, measuring.Load()
		waiting.Go(func() {
			if reply := submit(ctx, p[i], "bench."+view, own); measured {
				offered.Add(1)
				answered.Add(oneIf(reply >= own))
				shown.Add(oneIf(reply == own))
			}
		})
	})
	if err = rig.Sleep(ctx, t.warmUp/2); err == nil {
		profiled := t.saveProfiles(ctx, server, "-"+view, t.span)
		o.reading, err = server.during(func() error {
			measuring.Store(true)
			defer measuring.Store(false)
			return rig.Sleep(ctx, t.span)
		})
		err = errors.Join(err, profiled())
	}
	halt()
	waiting.Wait()
	o.offered, o.answered, o.shown = offered.Load(), answered.Load(), shown.Load()
	return o, err
}

// submit returns the first count that the view shows which is not below the order's, or 0 if the action failed.
func submit(ctx context.Context, c *client.Client, view string, count int) (reply int) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	problems, err := c.Submit(ctx, view, "order", order(count))
	if err == nil && len(problems) == 0 {
		_ = c.Wait(ctx, func(s *client.State) bool { // a failure leaves the reply too low
			if found := shownCount.FindStringSubmatch(s.Views[view].Content); found != nil {
				reply, _ = strconv.Atoi(found[1])
			}
			return reply >= count
		})
	}
	return reply
}

func oneIf(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}
