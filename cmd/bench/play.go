//go:build linux

package main

import (
	"context"
	"errors"
	"math"
	"os"
	"time"

	"dlmp/cmd/bench/rig"
	"dlmp/gameserver/client"
	"dlmp/gameserver/client/bots"
	"dlmp/gameserver/transport/udp"
)

const (
	// leastKept is the share of a full rate, in percent, below which a run is void.
	leastKept = 99.0
	// leastMoving is the same for the poses that are a stride from the last: bots turn round, and walk into things.
	leastMoving = 90.0
	// leastFresh is the same for received poses that are new. One that is sent near a step may just miss it.
	leastFresh = 80.0
	// The mean number in a roaming player's view.
	leastInView, mostInView = 45.0, 60.0

	// sealing is what the UDP carrier adds to a packet.
	sealing = udp.MaxDatagram - udp.MaxPayload
)

// play is a measured span with walkers in the game.
type play struct {
	players, dropped int
	tally
	reading
	server   metrics
	tcpBytes int64
}

// observe measures the walkers and their server while work runs.
func (ws *walkers) observe(ctx context.Context, server target, work func() error) (p play, err error) {
	before, err := server.scrape(ctx, counters...)
	if err != nil {
		return p, err
	}
	p.reading, err = server.during(func() error {
		ws.collect()
		ws.wire.received.Store(0)
		err := work()
		p.tally, p.tcpBytes = ws.collect(), ws.wire.received.Load()
		return err
	})
	if err != nil {
		return p, err
	}
	after, err := server.scrape(ctx, counters...)
	p.players, p.dropped, p.server = len(ws.all), ws.dropped(), after.since(before)
	return p, err
}

func (p play) perClientSecond(total float64) float64 {
	return total / float64(p.players) / p.span.Seconds()
}

// percentOfRate compares a total with what there would be if each player had so many in each step.
func (p play) percentOfRate(total int64, eachStep float64) float64 {
	return 100 * p.perClientSecond(float64(total)) / stepRate / eachStep
}

// atEdges is the percentage that a count of steps can be out by, since a span begins and ends between two.
func atEdges(span time.Duration) float64 { return 100 / (stepRate * span.Seconds()) }

// judgeBots voids a run in which the bots offered less than the full load.
func (r *result) judgeBots(p play) {
	sent, moving := p.percentOfRate(p.sent, 1), 100*float64(p.moved)/float64(p.sent)
	r.add("poses_sent_percent", sent)
	r.add("moving_percent", moving)
	r.addWorst("dropped", float64(p.dropped))
	r.require(sent >= leastKept-atEdges(p.span), "the bots did not keep their rate")
	r.require(moving >= leastMoving, "players stood still")
	r.require(p.corrections == 0, "players were corrected %d times", p.corrections)
	r.require(p.dropped == 0, "%d players lost their connection", p.dropped)
}

// judgeDelivery voids a run in which players did not get, in each step, a new pose of each of so many in view.
func (r *result) judgeDelivery(p play, inView float64) {
	delivered, fresh := p.percentOfRate(p.received, inView), 100*float64(p.fresh)/float64(p.compared)
	r.add("poses_delivered_percent", delivered)
	r.add("poses_fresh_percent", fresh)
	r.add("pose_delay_ms", 1000*p.delay.Seconds()/float64(p.fresh))
	r.addWorst("position_error_cm", 100*p.worstError)
	r.require(delivered >= leastKept-atEdges(p.span), "poses were left out")
	r.require(fresh >= leastFresh, "old poses were repeated")
}

// judgeRoaming voids a run at the wrong density, or in which nobody came into view.
func (r *result) judgeRoaming(p play) {
	inView := float64(p.inView) / float64(p.looks)
	r.add("mean_in_view", inView)
	r.add("arrivals_in_view_per_player_minute", 60*p.perClientSecond(float64(p.arrivals)))
	r.require(inView >= leastInView && inView <= mostInView, "the mean in view is not from %v to %v", leastInView, mostInView)
	r.require(p.arrivals > 0, "nobody walked into view")
	r.judgeDelivery(p, inView)
}

func (t *trial) crowdOverWebSocket(ctx context.Context) error { return t.crowd(ctx, client.WebSocket) }

func (t *trial) crowdOverUDP(ctx context.Context) error { return t.crowd(ctx, client.UDP) }

func (t *trial) crowd(ctx context.Context, transport client.Transport) error {
	p, err := t.walk(ctx, bots.Crowd, transport)
	if err != nil {
		return err
	}
	t.judgeDelivery(p, float64(t.players-1))
	if transport == client.UDP {
		return t.compareWithUDPRelay(ctx, p)
	}
	return t.compareWithWebSocketRelay(ctx, p)
}

func (t *trial) roam(ctx context.Context) error {
	saved := t.data("maps/freeroam.json")
	defer os.Remove(saved)
	if err := writeWideMap(saved, t.players); err != nil {
		return err
	}
	p, err := t.walk(ctx, bots.Roam, client.UDP)
	if err != nil {
		return err
	}
	t.judgeRoaming(p)
	return t.compareWithUDPRelay(ctx, p)
}

// withWalkers lends work a new server, with bots that have warmed up.
func (t *trial) withWalkers(ctx context.Context, count int, scenario bots.Scenario, transport client.Transport, work func(target, *walkers) error) error {
	return t.withServer(ctx, func(server target) error {
		ws, err := startWalkers(ctx, server, count, scenario, transport)
		if err != nil {
			return err
		}
		defer ws.stop()
		if err := rig.Sleep(ctx, t.warmUp); err != nil {
			return err
		}
		return work(server, ws)
	})
}

func (t *trial) walk(ctx context.Context, scenario bots.Scenario, transport client.Transport) (p play, err error) {
	err = t.withWalkers(ctx, t.players, scenario, transport, func(server target, ws *walkers) (err error) {
		profiled := t.saveProfiles(ctx, server, "", t.span)
		p, err = ws.observe(ctx, server, func() error { return rig.Sleep(ctx, t.span) })
		return errors.Join(err, profiled())
	})
	if err != nil {
		return p, err
	}
	bytes := float64(p.tcpBytes)
	if transport == client.UDP {
		bytes = p.server[bytesOut] + float64(sealing)*p.server[packetsOut]
	}
	t.add("cpu_percent", p.percent(p.cpu))
	t.add("user_percent", p.percent(p.cpu-p.inKernel()))
	t.add("system_percent", p.percent(p.inKernel()))
	t.add("clients_cpu_percent", p.percent(p.clients))
	t.add("steps_on_time_percent", p.server.percentOnTime())
	t.add("kb_per_client_second", p.perClientSecond(bytes)/1000)
	t.add("packets_out_per_client_second", p.perClientSecond(p.server[packetsOut]))
	t.add("packets_in_per_client_second", p.perClientSecond(p.server[packetsIn]))
	t.judgeBots(p)
	return p, nil
}

// flow is the datagrams of one client in one direction.
type flow struct {
	perTick float64
	size    int
}

func (p play) flow(bytes, packets string) flow {
	return flow{p.perClientSecond(p.server[packets]) / stepRate, int(math.Round(p.server[bytes]/max(p.server[packets], 1))) + sealing}
}
