package voice_test

import (
	"context"
	"crypto/ed25519"
	"log/slog"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"dlmp/authsite/token"
	"dlmp/gameserver/facade"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/voice"
	"dlmp/gameserver/world"
)

// anyone is a gate and a game mode that refuse nothing.
type anyone struct{ facade.Gate }

func (anyone) Enter(world.PlayerID, ed25519.PublicKey, time.Duration) error { return nil }
func (anyone) Leave(world.PlayerID)                                         {}
func (anyone) Expired(time.Duration) []world.PlayerID                       { return nil }
func (anyone) Handle(facade.Event)                                          {}
func (anyone) Allow(facade.Proposal) bool                                   { return true }
func (anyone) Verify(_ world.PlayerID, name string) (token.Login, error) {
	return token.Login{Account: name, Name: name}, nil
}

// peer keeps only its ticket.
type peer struct{ ticket protocol.Token }

func (*peer) Backlog() int                        { return 0 }
func (*peer) Close(protocol.Disconnect)           {}
func (*peer) Capabilities() protocol.Capabilities { return protocol.Supported }
func (p *peer) Send(m protocol.Message) {
	if m, is := m.(*protocol.VoiceTicket); is {
		p.ticket = m.Ticket
	}
}

// BenchmarkStep times the step of 1,000 players who stand in groups of 20, while some have voice connected over loopback.
// A flooder sends the largest frames at three times the rate of speech. Run it with -benchtime 200x.
func BenchmarkStep(b *testing.B) {
	b.Run("nobody connected", func(b *testing.B) { benchmarkStep(b, 0, 0) })
	b.Run("all connected", func(b *testing.B) { benchmarkStep(b, 1000, 0) })
	b.Run("all connected and 20 flood", func(b *testing.B) { benchmarkStep(b, 1000, 20) })
}

func benchmarkStep(b *testing.B, connected, flooders int) {
	relay := voice.NewRelay(voice.Options{SocketsPerAddress: 1000})
	server := httptest.NewServer(relay)
	defer server.Close()
	defer relay.Close()
	core := facade.New(facade.Options{MaxPlayers: 1000, ViewDistance: 100, VoiceRange: 30, Switchboard: relay, Gate: anyone{}, Log: slog.New(slog.DiscardHandler)})
	core.Listen(anyone{})
	_ = core.DeclareActions([]facade.Action{{Talks: facade.TalksNear}})
	core.BeginStep(0) // and the game's clock stays there, so that no peer need answer a ping
	peers := make([]peer, 1000)
	for i := range peers {
		id := core.Accept(&peers[i], nil, "")
		core.Receive(id, 0, &protocol.Login{Token: strconv.Itoa(i)})
		core.Admit(id)
		core.Settle()
		if err := core.Spawn(id, &world.Pose{Position: world.Vec{float64(i/20*500 + i%20), 0, 0}}); err != nil {
			b.Fatal(err)
		}
		if i < connected {
			core.Receive(id, 0, &protocol.VoiceRequest{})
		}
	}
	core.EndStep()

	ctx, stop := context.WithCancel(b.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	for i := range connected {
		ws, _, err := websocket.Dial(ctx, server.URL, &websocket.DialOptions{HTTPClient: server.Client()})
		if err != nil {
			b.Fatal(err)
		}
		clients.Go(func() { play(ctx, voice.WebSocket(ws), peers[i].ticket, i < flooders) })
	}

	var steps []time.Duration
	for tick := time.Tick(50 * time.Millisecond); b.Loop(); <-tick {
		began := time.Now()
		core.BeginStep(0)
		core.EndStep()
		steps = append(steps, time.Since(began))
	}
	stats := relay.Stats()
	if stats.Connections != connected {
		b.Fatalf("%+v", stats)
	}
	slices.Sort(steps)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(steps[len(steps)/2].Seconds()*1000, "median-ms/step")
	b.ReportMetric(steps[len(steps)*95/100].Seconds()*1000, "p95-ms/step")
	b.ReportMetric(float64(stats.FramesOut)/b.Elapsed().Seconds(), "frames-out/s")
}

func play(ctx context.Context, socket voice.Socket, ticket protocol.Token, floods bool) {
	defer socket.Close()
	go func() {
		for err := error(nil); err == nil; {
			_, err = socket.Read()
		}
	}()
	packet, _ := protocol.AppendVoice(nil, &protocol.VoiceOpen{Ticket: ticket})
	_ = socket.Write(packet)
	packet, _ = protocol.AppendVoice(nil, &protocol.VoiceAlive{})
	interval := time.Second
	if floods {
		packet, _ = protocol.AppendVoice(nil, &protocol.VoiceSpoken{Opus: make([]byte, protocol.MaxVoiceFrame)})
		interval /= 150
	}
	for tick := time.Tick(interval); ctx.Err() == nil; <-tick {
		_ = socket.Write(packet)
	}
}
