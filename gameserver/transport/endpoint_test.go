package transport

import (
	"cmp"
	"flag"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/transport/udp"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	goleak.VerifyTestMain(m)
}

var epoch = time.Unix(1e9, 0)

// pair returns two ends whose counters all stand at start.
func pair(start uint32, lossy bool) (server, client *endpoint) {
	at := func(side protocol.Side) *endpoint {
		e := &endpoint{side: side, out: sendLane{offset: start}, in: receiveLane{offset: start}}
		reattach(e, start, lossy)
		e.owesAck = false
		return e
	}
	return at(protocol.Server), at(protocol.Client)
}

func reattach(e *endpoint, sequence uint32, lossy bool) {
	x := &exchange{socket: (*webSocket)(nil), token: protocol.Token{1}, sent: sequence, received: sequence}
	if lossy {
		x.socket = tunnel{}
	}
	e.attach(x)
}

// link is a network in stepped time between two ends, each of which sends what it can at every tick.
type link struct {
	t interface{ Fatalf(string, ...any) }

	random          *rand.Rand
	loss, duplicate float64
	delay, jitter   time.Duration
	forgetful       bool // the ends keep nothing beyond a gap

	now      time.Time
	ends     [2]*endpoint
	got      [2][]protocol.Message
	underway []parcel
	chunks   [3]int // by cargo
}

type parcel struct {
	to     int
	at     time.Time
	packet []byte
}

const tick = 25 * time.Millisecond

func newLink(t interface{ Fatalf(string, ...any) }, seed uint64, start uint32) *link {
	server, client := pair(start, true)
	return &link{t: t, random: rand.New(rand.NewPCG(seed, 0)), now: epoch, ends: [2]*endpoint{server, client}}
}

func (l *link) tick() {
	l.now = l.now.Add(tick)
	slices.SortStableFunc(l.underway, func(a, b parcel) int { return a.at.Compare(b.at) })
	for ; len(l.underway) > 0 && !l.underway[0].at.After(l.now); l.underway = l.underway[1:] {
		p := l.underway[0]
		messages, err := l.ends[p.to].receive(nil, p.packet, l.now)
		if err != nil {
			l.t.Fatalf("%v", err)
		}
		l.got[p.to] = append(l.got[p.to], messages...)
		if in := &l.ends[p.to].in; l.forgetful {
			in.ahead, in.spans = nil, nil
		}
	}
	for from, e := range l.ends {
		for e.pending(l.now) {
			packet, carried := e.appendPacket(nil, l.now)
			if l.chunks[carried]++; !e.lossy() {
				l.underway = append(l.underway, parcel{1 - from, l.now.Add(l.delay), packet})
				continue
			}
			if len(packet) > udp.MaxPayload || e.out.sent > protocol.Window || len(e.in.ahead) > protocol.Window {
				l.t.Fatalf("a packet of %d bytes, with %d on their way and %d kept", len(packet), e.out.sent, len(e.in.ahead))
			}
			for again := l.random.Float64() >= l.loss; again; again = l.random.Float64() < l.duplicate {
				l.underway = append(l.underway, parcel{1 - from, l.now.Add(l.delay + time.Duration(l.random.Float64()*float64(l.jitter))), packet})
			}
		}
	}
}

// drain ticks until both lanes are acknowledged, and returns how long that took.
func (l *link) drain() time.Duration {
	began := l.now
	for len(l.ends[0].out.buf)+len(l.ends[1].out.buf) > 0 {
		l.ends[0].owesAck, l.ends[1].owesAck = true, true // as poses would have it
		if l.tick(); l.now.Sub(began) > 10*time.Minute {
			l.t.Fatalf("the lanes are stuck with %d and %d bytes", len(l.ends[0].out.buf), len(l.ends[1].out.buf))
		}
	}
	return l.now.Sub(began)
}

func (l *link) queue(from int, m protocol.Message) {
	if err := l.ends[from].queue(m); err != nil {
		l.t.Fatalf("%v", err)
	}
}

// text is of the given size, and no two of its stretches are alike.
func (l *link) text(size int) string {
	letters := make([]byte, size)
	for i := range letters {
		letters[i] = 'a' + byte(l.random.Uint32N(26))
	}
	return string(letters)
}

//ci:norace
func TestReliableMessagesArriveOnceAndInOrderOverABadLinkAndAcrossDrops(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := newLink(t, rapid.Uint64().Draw(t, "seed"), math.MaxUint32-rapid.Uint32Max(40).Draw(t, "before wrapping"))
		l.loss, l.duplicate, l.jitter = 0.3, 0.2, 150*time.Millisecond
		l.delay = time.Duration(rapid.IntRange(0, 300).Draw(t, "delay")) * time.Millisecond
		var sent [2][]protocol.Message
		for step := range uint32(200) {
			for from, m := range []protocol.Message{&protocol.Notice{Text: l.text(l.random.IntN(1000))}, &protocol.Chat{Text: l.text(l.random.IntN(300))}} {
				if l.random.IntN(100) == 0 {
					m = []protocol.Message{&protocol.ViewState{Content: l.text(l.random.IntN(protocol.MaxViewContent))}, &protocol.ViewAction{Fields: l.text(protocol.MaxViewFields)}}[from]
				}
				if l.random.IntN(3) > 0 {
					l.queue(from, m)
					sent[1-from] = append(sent[1-from], m)
				}
			}
			l.queue(0, &protocol.Snapshot{Step: step, Players: scattered(l.random.IntN(120))})
			if l.tick(); step > 100 && l.random.IntN(60) == 0 { // a resume, on either carrier
				lossy := l.random.IntN(2) == 0
				reattach(l.ends[0], 2, lossy)
				reattach(l.ends[1], 2, lossy)
				l.underway = nil
			}
		}
		l.drain()
		if l.chunks[resentChunk] == 0 || l.ends[0].out.offset > math.MaxInt32 {
			t.Fatalf("nothing was sent twice, or the offsets did not wrap")
		}
		var steps []uint32
		l.got[1] = slices.DeleteFunc(l.got[1], func(m protocol.Message) bool {
			s, direct := m.(*protocol.Snapshot)
			if direct {
				steps = append(steps, s.Step)
			}
			return direct
		})
		if !reflect.DeepEqual(l.got, sent) || len(steps) == 0 || !slices.IsSorted(steps) {
			t.Fatalf("sent %d and %d messages and got %d and %d, with the snapshots %v", len(sent[0]), len(sent[1]), len(l.got[0]), len(l.got[1]), steps)
		}
	})
}

func TestOnlyWhatIsLostIsSentAgain(t *testing.T) {
	for _, c := range []struct {
		trip         time.Duration
		loss, resent float64 // the most that may be, as a share of the segments
	}{{50 * time.Millisecond, 0, 0}, {300 * time.Millisecond, 0, 0}, {time.Second, 0, 0.2}, {100 * time.Millisecond, 0.05, 0.12}, {100 * time.Millisecond, 0.3, 0.6}} {
		l := newLink(t, 1, 0)
		l.delay, l.loss = c.trip/2, c.loss
		l.queue(0, &protocol.ViewState{Content: l.text(protocol.MaxViewContent)})
		took := l.drain()
		resent := float64(l.chunks[resentChunk]) / float64(l.chunks[newChunk])
		t.Logf("round trip %v, loss %v: the largest view took %v, with %.0f%% sent again", c.trip, c.loss, took, 100*resent)
		if measured := l.ends[0].out.flight.trip; resent > c.resent || (resent == 0) != (c.resent == 0) || (measured-c.trip).Abs() > c.trip/2 {
			t.Errorf("that is not within %v, or the measured round trip of %v is wrong", c.resent, measured)
		}
	}
}

func TestAReceiverThatKeepsNothingBeyondAGapStillGetsEverything(t *testing.T) {
	l := newLink(t, 1, 0)
	l.delay, l.loss, l.forgetful = tick, 0.1, true
	view := &protocol.ViewState{Content: l.text(50_000)}
	l.queue(0, view)
	for range 4000 {
		l.tick()
	}
	if !reflect.DeepEqual(l.got[1], []protocol.Message{view}) {
		t.Errorf("got %d messages", len(l.got[1]))
	}
}

func TestASenderBacksOffFromAPeerThatNeverAcknowledgesAndHoldsABoundedLane(t *testing.T) {
	l := newLink(t, 1, 0)
	l.loss = 1
	view := &protocol.ViewState{Content: strings.Repeat("x", 100_000)}
	for l.ends[0].queue(view) == nil {
		l.tick()
	}
	var gaps []time.Duration
	for last := l.now; l.now.Sub(epoch) < 20*time.Second; {
		before := l.chunks[resentChunk]
		if l.tick(); l.chunks[resentChunk] > before {
			gaps, last = append(gaps, l.now.Sub(last)), l.now
		}
	}
	if !slices.IsSorted(gaps) || slices.Max(gaps) != maxTimeout || l.chunks[resentChunk] > (len(gaps)+1)*minWindow/segmentSize {
		t.Errorf("%d segments were sent again, at intervals of %v", l.chunks[resentChunk], gaps)
	}
	if held := len(l.ends[0].out.buf); held > MaxLaneBacklog || l.chunks[newChunk] != firstWindow/segmentSize {
		t.Errorf("%d bytes are held, and %d segments have left", held, l.chunks[newChunk])
	}
}

func TestOnlyTheLatestPoseLeavesAndAStaleOneIsDropped(t *testing.T) {
	server, client := pair(0, false)
	var packets [][]byte
	for _, steps := range [][]uint32{{1}, {2, 3}} {
		for _, step := range steps {
			_ = server.queue(&protocol.Snapshot{Step: step})
		}
		packet, _ := server.appendPacket(nil, epoch)
		packets = append(packets, packet)
	}
	newer, _ := client.receive(nil, packets[1], epoch)
	if want := []protocol.Message{&protocol.Snapshot{Step: 3}}; !reflect.DeepEqual(newer, want) {
		t.Errorf("got %v", newer)
	}
	if older, err := client.receive(nil, packets[0], epoch); len(older) > 0 || err != nil {
		t.Errorf("the overtaken packet gave %v, %v", older, err)
	}
}

func TestTheLargestDirectMessagesCrossInDatagrams(t *testing.T) {
	l := newLink(t, 1, 0)
	var crowd, got protocol.Snapshot
	var missions protocol.Missions
	for i := range uint32(protocol.MaxMissions) {
		crowd.Players = append(crowd.Players, protocol.PlayerPose{Player: i << (i % 25)})
		crowd.Vehicles = append(crowd.Vehicles, protocol.DrivenPose{Vehicle: i << (i % 25)})
		missions.Sessions = append(missions.Sessions, protocol.Mission{Session: i + 1, Game: l.text(protocol.MaxName)})
	}
	missions.Own.Session, missions.Ring = 200, missions.Sessions[99].Game
	gunfire := &protocol.Gunfire{Shots: slices.Repeat([]protocol.Tracer{{Ends: make([]protocol.Point, protocol.MaxPellets)}}, protocol.MaxTracers)}
	for _, m := range []protocol.Message{&crowd, &missions, gunfire, &protocol.Disconnect{Reason: l.text(protocol.MaxText)}} {
		l.queue(0, m)
	}
	l.tick()
	l.tick()
	shots, reason, sessions := 0, "", []protocol.Mission(nil)
	for _, m := range l.got[1] {
		switch m := m.(type) {
		case *protocol.Snapshot:
			got.Players, got.Vehicles = append(got.Players, m.Players...), append(got.Vehicles, m.Vehicles...)
		case *protocol.Gunfire:
			shots += len(m.Shots)
		case *protocol.Missions:
			sessions = m.Sessions
		case *protocol.Disconnect:
			reason = cmp.Or(reason, m.Reason)
		}
	}
	if !reflect.DeepEqual(got, crowd) || shots != protocol.MaxTracers || len(reason) != protocol.MaxText || sessions[0].Session != 200 || sessions[1].Session != 100 {
		t.Errorf("got %d players, %d vehicles, %d shots, a reason of %d bytes and the sessions %v", len(got.Players), len(got.Vehicles), shots, len(reason), sessions)
	}
}

func TestAFarewellWaitsForTheLaneButNotForEver(t *testing.T) {
	for _, acknowledged := range []bool{true, false} {
		l := newLink(t, 1, 0)
		l.loss = 1
		l.queue(0, &protocol.Notice{Text: "last words"})
		l.queue(0, &protocol.Disconnect{})
		l.tick()
		if l.loss = 0; !acknowledged {
			l.ends[1].in.offset = 1 << 31 // so that nothing it says settles anything
		}
		for range (farewellWait + 2*tick) / tick {
			l.tick()
		}
		_, noticeFirst := l.got[1][0].(*protocol.Notice)
		if _, ended := l.got[1][len(l.got[1])-1].(*protocol.Disconnect); !ended || noticeFirst != acknowledged {
			t.Errorf("acknowledged %v: got %v", acknowledged, l.got[1])
		}
	}
}

// FuzzEndpoint feeds an end that has segments on their way with packets of the right token.
func FuzzEndpoint(f *testing.F) {
	chat, _ := protocol.AppendMessage(nil, &protocol.Chat{Text: "hello"}, protocol.Client)
	ahead, _ := protocol.AppendMessage(nil, &protocol.Ahead{Spans: []protocol.Span{{Offset: segmentSize, Length: segmentSize}}}, protocol.Client)
	f.Add(uint32(0), uint32(3), chat[3:], ahead, uint32(500), uint32(0), chat[:3], []byte{})
	f.Add(uint32(1<<31), uint32(protocol.Window), chat, []byte{1}, uint32(9000), uint32(math.MaxUint32), chat, ahead)
	f.Fuzz(func(t *testing.T, ack1, offset1 uint32, chunk1, direct1 []byte, ack2, offset2 uint32, chunk2, direct2 []byte) {
		server, _ := pair(0, true)
		_ = server.queue(&protocol.ViewState{Content: strings.Repeat("x", 20_000)})
		first := protocol.Header{Token: server.token, Sequence: 1, Ack: ack1, Offset: offset1}
		second := protocol.Header{Token: server.token, Sequence: 2, Ack: ack2, Offset: offset2}
		third := protocol.Header{Token: server.token, Sequence: 3, Ack: ack1 + ack2}
		now := epoch
		for _, packet := range [][]byte{append(protocol.AppendEnvelope(nil, first, chunk1), direct1...), append(protocol.AppendEnvelope(nil, second, chunk2), direct2...), protocol.AppendEnvelope(nil, third, chunk1), nil} {
			for sent := 0; server.pending(now); sent++ {
				if out, _ := server.appendPacket(nil, now); len(out) > udp.MaxPayload || sent > maxSegments {
					t.Fatalf("packet %d has %d bytes", sent, len(out))
				}
			}
			now = now.Add(time.Second)
			if _, err := server.receive(nil, packet, now); err != nil {
				return
			}
			if in := server.in; len(in.ahead) > protocol.Window || len(in.partial) > protocol.MaxClientMessage+8 {
				t.Fatalf("%d and %d bytes are kept", len(in.ahead), len(in.partial))
			}
		}
	})
}
