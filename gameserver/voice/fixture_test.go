package voice

import (
	"net"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var home = netip.MustParseAddr("192.0.2.1")

// pipe is a socket in memory, with the client's end of it.
type pipe struct {
	up      chan []byte
	closed  chan struct{}
	closing sync.Once

	mu    sync.Mutex
	stall chan struct{} // writes wait until it is closed
	down  []protocol.VoicePacket
	line  *Line
}

func (p *pipe) Read() ([]byte, error) {
	select {
	case data := <-p.up:
		return data, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipe) Write(data []byte) error {
	p.mu.Lock()
	stall := p.stall
	p.mu.Unlock()
	if stall != nil {
		select {
		case <-stall:
		case <-p.closed:
			return net.ErrClosed
		}
	}
	packet, err := protocol.DecodeVoice(data, protocol.Server)
	if err != nil {
		panic(err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = append(p.down, packet)
	return nil
}

func (p *pipe) Close() { p.closing.Do(func() { close(p.closed) }) }

func (p *pipe) isClosed() bool {
	synctest.Wait()
	select {
	case <-p.closed:
		return true
	default:
		return false
	}
}

// stopReading has the client take nothing until resume is called.
func (p *pipe) stopReading() (resume func()) {
	stall := make(chan struct{})
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stall = stall
	return func() { close(stall) }
}

func encode(packet protocol.VoicePacket) []byte {
	data, err := protocol.AppendVoice(nil, packet)
	if err != nil {
		panic(err)
	}
	return data
}

// sendBytes returns when the relay has done all that it will about the packet.
func (p *pipe) sendBytes(data []byte) {
	select {
	case p.up <- data:
	case <-p.closed:
	}
	synctest.Wait()
}

func (p *pipe) send(packet protocol.VoicePacket) { p.sendBytes(encode(packet)) }

func (p *pipe) say(sequence int) {
	p.send(&protocol.VoiceSpoken{Sequence: uint16(sequence), Opus: []byte{1}})
}

// take returns and forgets what has come, but for signs of life.
func (p *pipe) take() []protocol.VoicePacket {
	synctest.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	down := p.down
	p.down = nil
	return slices.DeleteFunc(down, func(packet protocol.VoicePacket) bool {
		_, alive := packet.(*protocol.VoiceAlive)
		return alive
	})
}

func (p *pipe) heard() (speakers, sequences []int) {
	for _, packet := range p.take() {
		if f, is := packet.(*protocol.VoiceHeard); is {
			speakers, sequences = append(speakers, int(f.Speaker)), append(sequences, int(f.Sequence))
		}
	}
	return speakers, sequences
}

// room is a relay on a clock that moves only while everything waits.
type room struct {
	*Relay
	t      *testing.T
	routes []Route
}

func inRoom(t *testing.T, test func(*testing.T, *room)) {
	synctest.Test(t, func(t *testing.T) {
		r := &room{Relay: NewRelay(Options{SocketsPerAddress: 16, Exempt: netip.Addr.IsLoopback}), t: t}
		defer func() {
			if r.Close(); r.unopened != 0 || len(r.byNetwork) != 0 || r.Stats().Connections != 0 {
				t.Errorf("after closing, the relay counts %d unopened sockets, %v and %+v", r.unopened, r.byNetwork, r.Stats())
			}
		}()
		test(t, r)
	})
}

func (r *room) dial(from netip.Addr) *pipe {
	p := &pipe{up: make(chan []byte), closed: make(chan struct{})}
	r.Serve(p, from)
	return p
}

func (r *room) open(ticket protocol.Token) *pipe {
	p := r.dial(home)
	p.send(&protocol.VoiceOpen{Ticket: ticket})
	return p
}

// join connects a player who stands so far east. Players are numbered from 1.
func (r *room) join(x float64) *pipe {
	r.t.Helper()
	line := NewLine(world.PlayerID(len(r.routes)+1), "name")
	r.routes = append(r.routes, Route{Line: line, Spawned: true, Position: world.Vec{x, 0, 0}, Range: 30})
	r.Publish(&Table{Routes: slices.Clone(r.routes), Near: true})
	p := r.open(r.Ticket(line))
	p.line = line
	want(r.t, "the answer", p.take(), ready)
	return p
}
