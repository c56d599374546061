package voice

import (
	"bytes"
	"net/netip"
	"reflect"
	"slices"
	"testing"
	"time"

	"dlmp/gameserver/protocol"
)

var ready = []protocol.VoicePacket{&protocol.VoiceReady{}}

func closed(cause protocol.VoiceCause) []protocol.VoicePacket {
	return []protocol.VoicePacket{&protocol.VoiceClosed{Cause: cause}}
}

func want[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestATicketOpensOneConnectionAndOnlyInTime(t *testing.T) {
	inRoom(t, func(t *testing.T, r *room) {
		line, refused := NewLine(1, "Ada"), closed(protocol.VoiceBadTicket)
		voided, ticket := r.Ticket(line), r.Ticket(line)
		want(t, "a voided ticket", r.open(voided).take(), refused)
		want(t, "no ticket", r.open(protocol.Token{}).take(), refused)
		first := r.open(ticket)
		first.send(&protocol.VoiceOpen{Ticket: ticket})
		want(t, "a good ticket, repeated as after a loss", first.take(), slices.Repeat(ready, 2))
		again := r.open(ticket)
		want(t, "a spent ticket", again.take(), refused)
		again.send(&protocol.VoiceOpen{Ticket: r.Ticket(line)})
		want(t, "a second try on one socket", again.take(), refused)

		second := r.open(r.Ticket(line))
		want(t, "the newer connection", second.take(), ready)
		want(t, "the older connection", first.take(), closed(protocol.VoiceReplaced))
		time.Sleep(linger)
		want(t, "older closed, refused closed, line connected", []bool{first.isClosed(), again.isClosed(), line.Connected()}, []bool{true, true, true})

		late := r.Ticket(line)
		time.Sleep(TicketLife)
		want(t, "an expired ticket", r.open(late).take(), refused)
		last := r.Ticket(line)
		line.End()
		want(t, "a ticket that crosses its player's removal", r.open(last).take(), closed(protocol.VoiceLeft))
		r.Ticket(line)
		r.Forget(line)
		want(t, "tickets held", len(r.tickets.byToken)+len(r.tickets.byLine), 0)
	})
}

func TestASocketWithNoTicketIsHeardByNobodyAndIsBounded(t *testing.T) {
	inRoom(t, func(t *testing.T, r *room) {
		listener, stranger := r.join(0), r.dial(home)
		stranger.say(1)
		want(t, "a frame before a ticket", stranger.take(), closed(protocol.VoiceMalformed))
		want(t, "heard", len(listener.take()), 0)

		var idle *pipe
		for range 14 {
			idle = r.dial(home)
		}
		want(t, "the 16th and 17th of an address are closed", []bool{idle.isClosed(), r.dial(home).isClosed()}, []bool{false, true})
		loopback := netip.MustParseAddr("127.0.0.1")
		for range maxUnopened - 15 {
			idle = r.dial(loopback)
		}
		want(t, "the last unopened socket and the next are closed", []bool{idle.isClosed(), r.dial(loopback).isClosed()}, []bool{false, true})
		time.Sleep(openTimeout + linger)
		want(t, "an idle socket", idle.take(), closed(protocol.VoiceTimeout))
		want(t, "the idle one and a new one are closed", []bool{idle.isClosed(), r.dial(home).isClosed()}, []bool{true, false})
	})
}

func TestOversizeAndTooFrequentFramesAreDroppedAndAFloodEndsTheConnection(t *testing.T) {
	inRoom(t, func(t *testing.T, r *room) {
		speaker, listener := r.join(0), r.join(1)
		speaker.sendBytes(append([]byte{5, 1, 0, 0, 0, 0x91, 3}, make([]byte, protocol.MaxVoiceFrame+1)...))
		speaker.sendBytes(make([]byte, 1000))
		speaker.send(&protocol.VoiceHeard{Speaker: 7, Opus: []byte{1}})
		for i := range 250 {
			speaker.say(i)
			time.Sleep(20 * time.Millisecond)
		}
		speakers, _ := listener.heard()
		want(t, "five seconds of speech", speakers, slices.Repeat([]int{1}, 250))

		for i := range packetBurst {
			speaker.say(i)
		}
		speakers, _ = listener.heard()
		want(t, "frames of a burst", len(speakers), frameBurst)
		want(t, "dropped", r.Stats().Dropped, map[string]uint64{"malformed": 3, "rate": packetBurst - frameBurst, "silenced": 0, "crowded": 0, "slow": 0})
		want(t, "so far", len(speaker.take()), 0)
		speaker.say(0)
		want(t, "a flood", speaker.take(), closed(protocol.VoiceFlooding))
		time.Sleep(linger / 2)
		speaker.say(1)
		want(t, "heard afterwards", len(listener.take()), 0)
	})
}

func TestAMuteOrARemovalStopsEvenTheFramesThatWait(t *testing.T) {
	for name, silence := range map[string]func(*Line){"mute": func(l *Line) { l.SetMuted(true) }, "removal": (*Line).End} {
		t.Run(name, func(t *testing.T) {
			inRoom(t, func(t *testing.T, r *room) {
				speaker, other, slow, quick := r.join(0), r.join(1), r.join(2), r.join(3)
				resume := slow.stopReading()
				other.say(1)
				speaker.say(2)
				silence(speaker.line) // and no new table
				speaker.say(3)
				other.say(4)
				resume()
				_, sequences := slow.heard()
				want(t, "the slow listener", sequences, []int{1, 4})
				_, sequences = quick.heard()
				want(t, "the quick listener", sequences, []int{1, 2, 4})
				if want(t, "frames that count as speech", speaker.line.Frames(), 1); name == "removal" {
					want(t, "the speaker", speaker.take()[1:], closed(protocol.VoiceLeft))
				} else {
					_, sequences = speaker.heard()
					want(t, "the speaker", sequences, []int{1, 4})
				}
			})
		})
	}
}

func TestASlowListenerLosesItsOldestFramesAndHoldsUpNobody(t *testing.T) {
	inRoom(t, func(t *testing.T, r *room) {
		speaker, slow, stuck, quick := r.join(0), r.join(1), r.join(2), r.join(3)
		resume := slow.stopReading()
		stuck.stopReading()
		var all []int
		for i := range 200 {
			speaker.say(i)
			all = append(all, i)
			time.Sleep(20 * time.Millisecond)
		}
		resume()
		_, sequences := quick.heard()
		want(t, "the quick listener", sequences, all)
		_, sequences = slow.heard()
		want(t, "the slow listener", sequences, append([]int{0}, all[200-maxQueued:]...))

		for range 8 {
			stuck.send(&protocol.VoiceAlive{})
			slow.send(&protocol.VoiceAlive{})
			time.Sleep(time.Second)
		}
		want(t, "closed: reads nothing, sends nothing, does both", []bool{stuck.isClosed(), quick.isClosed(), slow.isClosed()}, []bool{true, true, false})
		want(t, "the silent one", quick.take(), closed(protocol.VoiceTimeout))
		want(t, "its line is connected", quick.line.Connected(), false)
		want(t, "signs of life", len(slow.down) >= 8, true)
	})
}

func TestAListenerGetsTheEightNearestSpeakers(t *testing.T) {
	inRoom(t, func(t *testing.T, r *room) {
		listener := r.join(0)
		var crowd []*pipe
		for _, x := range []float64{10, 10, 10, 10, 10, 10, 10, 20, 19, 2} {
			crowd = append(crowd, r.join(x))
		}
		round := func(speakers ...*pipe) []int {
			for _, p := range speakers {
				p.say(1)
			}
			heard, _ := listener.heard()
			return heard
		}
		want(t, "a ninth who is hardly nearer", round(crowd[:9]...), []int{2, 3, 4, 5, 6, 7, 8, 9})
		want(t, "a near one takes the farthest's place", round(crowd[9], crowd[7]), []int{11})
		crowd[0].send(&protocol.VoiceSpoken{Last: true})
		time.Sleep(frameTime)
		want(t, "a burst's end frees a place", round(crowd[8], crowd[7]), []int{2, 10})
		time.Sleep(BurstGap)
		want(t, "so does silence", round(crowd[7]), []int{9})
	})
}

func TestCallingEveryFrameTheLastGetsNoNinthSpeakerThrough(t *testing.T) {
	inRoom(t, func(t *testing.T, r *room) {
		listener := r.join(0)
		var crowd []*pipe
		for range maxSpeakers + 4 {
			crowd = append(crowd, r.join(10))
		}
		for _, p := range crowd {
			p.send(&protocol.VoiceSpoken{Last: true, Opus: []byte{1}})
		}
		heard, _ := listener.heard()
		want(t, "frames at one moment", len(heard), maxSpeakers)
	})
}

// The step calls only these. Here every lock that a frame or a socket takes is held, and no listener reads.
func TestNothingThatTheStepCallsWaitsForAFrameOrASocket(t *testing.T) {
	inRoom(t, func(t *testing.T, r *room) {
		speaker, listener := r.join(0), r.join(1)
		listener.stopReading()
		for i := range frameBurst {
			speaker.say(i)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, line := range []*Line{speaker.line, listener.line} {
			queue := &line.mouth.Load().ear.(*conn).queue
			queue.mu.Lock()
			defer queue.mu.Unlock()
		}
		began := time.Now()
		r.Publish(&Table{})
		for _, line := range []*Line{speaker.line, listener.line} {
			want(t, "connected", line.Connected(), true)
			r.Ticket(line)
			line.SetMuted(true)
			line.End()
			r.Forget(line)
		}
		want(t, "frames", []uint64{speaker.line.Frames(), r.Stats().FramesIn}, []uint64{frameBurst, frameBurst})
		want(t, "the stopped clock moved by", time.Since(began), 0)
	})
}

// FuzzConnection feeds an open connection anything, cut into packets at each 0xff. A listener gets only well-formed frames of that speaker.
func FuzzConnection(f *testing.F) {
	f.Add(encode(&protocol.VoiceSpoken{Opus: []byte{1, 2}}))
	f.Add(slices.Concat(encode(&protocol.VoiceOpen{}), []byte{0xff, 4, 0xff}, encode(&protocol.VoiceSpoken{Last: true, OnChannel: true})))
	f.Fuzz(func(t *testing.T, data []byte) {
		inRoom(t, func(t *testing.T, r *room) {
			speaker, listener := r.join(0), r.join(1)
			for packet := range bytes.SplitSeq(data, []byte{0xff}) {
				speaker.sendBytes(packet)
			}
			speakers, _ := listener.heard()
			if len(speakers) > frameBurst || slices.ContainsFunc(speakers, func(id int) bool { return id != 1 }) {
				t.Fatalf("the listener heard %v", speakers)
			}
		})
	})
}
