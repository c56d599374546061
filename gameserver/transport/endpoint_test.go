package transport

import (
	"flag"
	"math"
	"reflect"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"dlmp/gameserver/protocol"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	goleak.VerifyTestMain(m)
}

func pair(start uint32) (server, client *endpoint) {
	at := func(side protocol.Side) *endpoint {
		return &endpoint{side: side, token: protocol.Token{1}, sent: start, received: start, out: sendLane{offset: start}, in: receiveLane{offset: start}}
	}
	return at(protocol.Server), at(protocol.Client)
}

func TestReliableMessagesArriveOnceAndInOrderWhateverThePacketSize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		server, client := pair(math.MaxUint32 - rapid.Uint32Max(500).Draw(t, "before wrapping"))
		var (
			sent, got []protocol.Message
			packets   [][]byte
		)
		deliver := func(to *endpoint, packet []byte) {
			messages, err := to.receive(packet)
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, messages...)
		}
		for _, size := range rapid.SliceOfN(rapid.IntRange(0, 300), 1, 20).Draw(t, "sizes") {
			m := &protocol.Notice{Text: strings.Repeat("x", size)}
			if sent = append(sent, m); server.queue(m) != nil {
				t.Fatal("the lane refused a message")
			}
		}
		for server.pending() {
			limit := rapid.IntRange(envelopeRoom+1, 400).Draw(t, "limit")
			packet := server.appendPacket(nil, limit)
			if len(packet) > limit {
				t.Fatalf("a packet of %d bytes, over %d", len(packet), limit)
			}
			deliver(client, packet)
			packets = append(packets, packet)
			deliver(client, rapid.SampledFrom(packets).Draw(t, "replayed"))
			if rapid.IntRange(0, 9).Draw(t, "resend") == 0 {
				server.out.sent = 0 // as a carrier does after a loss
			}
			if rapid.Bool().Draw(t, "acknowledge") {
				deliver(server, client.appendPacket(nil, protocol.MaxClientPacket))
			}
		}
		deliver(server, client.appendPacket(nil, protocol.MaxClientPacket))
		if !reflect.DeepEqual(got, sent) || len(server.out.buf) > 0 {
			t.Fatalf("sent %d messages and got %d; %d bytes are still held", len(sent), len(got), len(server.out.buf))
		}
	})
}

func TestOnlyTheLatestPoseLeavesAndAStaleOneIsDropped(t *testing.T) {
	server, client := pair(0)
	var packets [][]byte
	for _, steps := range [][]uint32{{1}, {2, 3}} {
		for _, step := range steps {
			_ = server.queue(&protocol.Snapshot{Step: step})
		}
		packets = append(packets, server.appendPacket(nil, protocol.MaxServerPacket))
	}
	newer, _ := client.receive(packets[1])
	if want := []protocol.Message{&protocol.Snapshot{Step: 3}}; !reflect.DeepEqual(newer, want) {
		t.Errorf("got %v", newer)
	}
	if older, err := client.receive(packets[0]); len(older) > 0 || err != nil {
		t.Errorf("the overtaken packet gave %v, %v", older, err)
	}
}
