package transport

import (
	"fmt"
	"slices"
	"testing"

	"dlmp/gameserver/protocol"
)

func TestASlowClientLosesPosesAndNeverReliableEvents(t *testing.T) {
	onBoth(t, func(t *testing.T, carrier string) {
		f := listen(t, carrier, 0)
		client, conn := f.connect()
		// Either way it is more than the sockets' buffers hold: 16 MB, or 800 datagrams.
		const steps = 200
		crowd := &protocol.Snapshot{Players: scattered(map[string]int{"ws": 6000, "udp": 300}[carrier])}
		healthy, other := f.connect()
		var sent, got []string
		for crowd.Step = 1; crowd.Step <= steps; crowd.Step++ {
			sent = append(sent, fmt.Sprint("event ", crowd.Step))
			conn.Send(&protocol.Notice{Text: sent[len(sent)-1]})
			conn.Send(crowd)
			other.Send(&protocol.Ping{})
			f.listener.Flush(slices.Values([]*Conn{conn, other}))
			receive(t, healthy, 1) // the slow one holds up nobody
		}

		// Now it reads, until it has every event and a pose of the present.
		seen, caughtUp := map[uint32]bool{}, make(chan error, 1)
		go func() {
			for current := false; !current || len(got) < steps; {
				messages, err := client.receive(nil)
				if err != nil {
					caughtUp <- err
					return
				}
				for _, m := range messages {
					if notice, ok := m.(*protocol.Notice); ok {
						got = append(got, notice.Text)
					} else if step := m.(*protocol.Snapshot).Step; step <= steps {
						seen[step] = true
					} else {
						current = true
					}
				}
				_ = client.Send()
			}
			caughtUp <- nil
		}()
		eventually(t, "the client caught up", func() bool {
			conn.Send(&protocol.Snapshot{Step: steps + 1})
			conn.Flush()
			return len(caughtUp) > 0
		})
		if err := <-caughtUp; err != nil || !slices.Equal(got, sent) || len(seen) == steps {
			t.Errorf("of %d steps it got %d events and %d poses: %v", steps, len(got), len(seen), err)
		}
	})
}

func TestALentPoseStaysAsItIsUntilTheNextDrain(t *testing.T) {
	onBoth(t, func(t *testing.T, carrier string) {
		f := listen(t, carrier, 0)
		client, conn := f.connect()
		for round := range uint32(4) {
			for seen := range uint32(3) {
				_ = client.Send(&protocol.Move{Time: round, Seen: seen})
			}
			var lent *protocol.Move
			eventually(t, "the newest pose came", func() bool {
				if arrivals, _ := conn.Drain(nil); len(arrivals) > 0 {
					lent = arrivals[0].Message.(*protocol.Move)
				}
				return lent != nil && lent.Time == round && lent.Seen == 2
			})
			before := f.listener.Traffic().In.Packets.Load()
			for range 8 {
				_ = client.Send(&protocol.Move{Time: 99})
			}
			eventually(t, "further poses came", func() bool { return f.listener.Traffic().In.Packets.Load() >= before+8 })
			if lent.Time != round {
				t.Fatalf("the pose has become %+v", lent)
			}
		}
	})
}
