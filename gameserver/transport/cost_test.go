//go:build !race

package transport

import (
	"slices"
	"testing"
	"time"

	"dlmp/gameserver/protocol"
)

// The race detector makes pools forget, so this file is left out under it.
//
//ci:norace
func TestPosesAllocateNothingOnEitherEnd(t *testing.T) {
	onBoth(t, func(t *testing.T, carrier string) {
		const players = 64
		f := listen(t, carrier, longGrace)
		f.exempt.Store(true)
		clients, conns := make([]*ClientConn, players), make([]*Conn, players)
		for i := range players {
			clients[i], conns[i] = f.connect()
		}
		move, snapshot := &protocol.Move{}, &protocol.Snapshot{Players: make([]protocol.PlayerPose, 20)}
		var arrivals []Arrival
		step := func() {
			for range 2 { // the second replaces the first
				move.Seen++
				for _, client := range clients {
					_ = client.Send(move)
				}
			}
			snapshot.Step++
			f.listener.Drain()
			for _, conn := range conns {
				for began, seen := time.Now(), uint32(0); seen != move.Seen; {
					if arrivals, _ = conn.Drain(arrivals[:0]); len(arrivals) > 0 {
						seen = arrivals[0].Message.(*protocol.Move).Seen
					} else if time.Sleep(time.Millisecond); time.Since(began) > time.Minute {
						t.Fatal("a move never came")
					}
				}
				conn.Send(snapshot)
			}
			f.listener.Flush(slices.Values(conns))
			for _, client := range clients {
				if messages, err := client.Receive(); err != nil || messages[0].(*protocol.Snapshot).Step != snapshot.Step {
					t.Fatal(messages, err)
				}
			}
		}
		for range 5 {
			step()
		}
		// A step allocates a few times whatever its size, to start a sender and to wait for readers.
		if allocations := testing.AllocsPerRun(20, step); allocations > players/2 {
			t.Errorf("a step of %d players allocates %v times", players, allocations)
		}
	})
}
