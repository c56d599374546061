//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/coder/websocket"

	"dlmp/cmd/bench/relay"
	"dlmp/cmd/bench/rig"
)

const (
	stateSize = 40
	// relaySpan is the longest that a relay is measured. Its work is the same in every tick.
	relaySpan = 5 * time.Second
	// relayNap is how long the cheaper UDP relay lets datagrams wait.
	relayNap = 5 * time.Millisecond
)

// withRelay lends work a new relay process, which is this program again. It does nothing if the user wants no relays.
func (b *bench) withRelay(ctx context.Context, plan relay.Plan, work func(target) error) error {
	self, err := os.Executable()
	if err != nil || !b.relays {
		return err
	}
	text, err := json.Marshal(plan)
	if err != nil {
		return err
	}
	cmd := b.folder.Command(self)
	cmd.Env = append(cmd.Env, relay.Variable+"="+string(text))
	program, err := b.folder.Launch(ctx, "relay", syscall.SIGTERM, cmd, relay.Ready)
	if err != nil {
		return err
	}
	defer program.Stop()
	if err := work(target{program, program.Ready[1], rig.Monitor("http://" + program.Ready[1])}); err != nil {
		return fmt.Errorf("%w%s", err, program.Log())
	}
	return nil
}

// sockets are a relay's WebSocket clients. They end with the relay.
type sockets struct {
	conns    []*websocket.Conn
	received atomic.Int64 // bytes of messages
}

func dialSockets(ctx context.Context, floor target, count int) (*sockets, error) {
	s := &sockets{conns: make([]*websocket.Conn, count)}
	return s, rig.Each(numbers(count), joinsAtOnce, func(i int) error {
		conn, _, err := websocket.Dial(ctx, "ws://"+floor.address, nil) //nolint:bodyclose // the library closes it
		if err != nil {
			return err
		}
		conn.SetReadLimit(-1)
		s.conns[i] = conn
		go func() {
			defer conn.CloseNow() //nolint:errcheck // it has failed already
			for message := new(bytes.Buffer); relay.Read(conn, message) == nil; {
				s.received.Add(int64(message.Len()))
			}
		}()
		return nil
	})
}

// send needs no error, since what is not sent does not come back.
func (s *sockets) send(i int, message []byte) {
	_ = s.conns[i].Write(context.Background(), websocket.MessageBinary, message)
}

// measureFloor has clients take turns to send, and voids the run unless the counter grows by so much a second.
func (t *trial) measureFloor(ctx context.Context, floor target, interval time.Duration, send func(int), counter *atomic.Int64, perSecond float64) (reading, error) {
	defer pace(ctx, t.players, interval, send)()
	if err := rig.Sleep(ctx, t.warmUp/3); err != nil {
		return reading{}, err
	}
	var count int64
	used, err := floor.during(func() error {
		counter.Store(0)
		defer func() { count = counter.Load() }()
		return rig.Sleep(ctx, min(t.span, relaySpan))
	})
	kept := 100 * float64(count) / used.span.Seconds() / perSecond
	t.require(kept >= leastKept-atEdges(used.span), "the relay moved only %.1f%% of its traffic", kept)
	return used, err
}

func (t *trial) addFloor(name string, server, floor reading) {
	t.add(name+"_cpu_percent", floor.percent(floor.cpu))
	t.add("ratio_to_"+name, server.percent(server.cpu)/floor.percent(floor.cpu))
}

func (t *trial) compareWithWebSocketRelay(ctx context.Context, p play) error {
	return t.withRelay(ctx, relay.Plan{Broadcast: true}, func(floor target) error {
		s, err := dialSockets(ctx, floor, t.players)
		if err != nil {
			return err
		}
		state := make([]byte, stateSize)
		used, err := t.measureFloor(ctx, floor, relay.Tick, func(i int) { s.send(i, state) }, &s.received, stepRate*float64(t.players*t.players*stateSize))
		t.addFloor("relay", p.reading, used)
		return err
	})
}

// compareWithUDPRelay moves as many datagrams as the server did, at their mean sizes: through a relay that wakes for each, and through one that naps.
func (t *trial) compareWithUDPRelay(ctx context.Context, p play) error {
	in, out := p.flow(bytesIn, packetsIn), p.flow(bytesOut, packetsOut)
	if err := t.relayDatagrams(ctx, "relay", 0, p.reading, in, out); err != nil {
		return err
	}
	return t.relayDatagrams(ctx, "napping_relay", relayNap, p.reading, in, out)
}

func (t *trial) relayDatagrams(ctx context.Context, name string, nap time.Duration, server reading, in, out flow) error {
	plan := relay.Plan{UDP: &relay.Datagrams{Clients: t.players, PerTick: out.perTick, Size: out.size, Nap: nap}}
	return t.withRelay(ctx, plan, func(floor target) error {
		var received atomic.Int64
		conns := make([]net.Conn, t.players)
		for i := range conns {
			conn, err := new(net.Dialer).DialContext(ctx, "udp", floor.address)
			if err != nil {
				return err
			}
			defer conn.Close()
			conns[i] = conn
			go countBytes(conn, &received)
		}
		datagram, ticks := make([]byte, in.size), make([]int, t.players)
		send := func(i int) {
			binary.LittleEndian.PutUint16(datagram, uint16(i))
			for range relay.Share(in.perTick, i, ticks[i]) {
				_, _ = conns[i].Write(datagram) // it fails only once the relay has ended
			}
			ticks[i]++
		}
		used, err := t.measureFloor(ctx, floor, relay.Tick, send, &received, stepRate*out.perTick*float64(t.players*out.size))
		t.addFloor(name, server, used)
		return err
	})
}

func countBytes(conn net.Conn, total *atomic.Int64) {
	for buffer := make([]byte, 2048); ; {
		n, err := conn.Read(buffer)
		if err != nil {
			return
		}
		total.Add(int64(n))
	}
}
