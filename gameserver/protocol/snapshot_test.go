package protocol

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// rounded is what the wire should make of a snapshot.
func rounded(m *Snapshot) *Snapshot {
	point := func(p *Point) {
		for i, v := range p {
			p[i] = float32(math.Floor(float64(v)*64+0.5) / 64)
		}
	}
	angles := func(step float64, all ...*Angle) {
		for _, a := range all {
			*a = Angle(int(math.Round(float64(*a)/step) * step))
		}
	}
	out := &Snapshot{Step: m.Step, Time: m.Time}
	for _, p := range m.Players {
		point(&p.Pose.Position)
		angles(64, &p.Pose.Yaw, &p.Pose.Pitch)
		out.Players = append(out.Players, p)
	}
	for _, v := range m.Vehicles {
		point(&v.Pose.Position)
		angles(16, &v.Pose.Yaw, &v.Pose.Pitch, &v.Pose.Roll, &v.Pose.Steer)
		out.Vehicles = append(out.Vehicles, v)
	}
	return out
}

// throng is players and vehicles strewn over a square, looking every way.
func throng(seed uint64, players, vehicles int, side float32) *Snapshot {
	random := rand.New(rand.NewPCG(seed, 0))
	place := func() Point { return Point{random.Float32() * side, -random.Float32() * side, random.Float32() * 2} }
	angle := func() Angle { return Angle(random.Uint32()) }
	m, id := &Snapshot{Step: 7, Time: 350}, uint32(0)
	for range players {
		id += 1 + random.Uint32N(4)
		m.Players = append(m.Players, PlayerPose{id, uint8(random.IntN(4)), uint8(random.IntN(100)), Pose{place(), angle(), angle(), uint8(random.IntN(8))}})
	}
	for range vehicles {
		id += 1 + random.Uint32N(400)
		m.Vehicles = append(m.Vehicles, DrivenPose{id, 1, uint8(random.IntN(100)), VehiclePose{place(), angle(), angle(), angle(), angle(), 0}})
	}
	return m
}

func TestASnapshotsPartsFitTheirLimitAndAddUpToTheWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sent := throng(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(0, 600).Draw(t, "players"), rapid.IntRange(0, 200).Draw(t, "vehicles"),
			rapid.Float32Range(0, MaxCoordinate).Draw(t, "side"))
		limit := rapid.IntRange(1100, 1200).Draw(t, "limit")
		rest, err := AppendParts(nil, sent, Server, limit)
		got := &Snapshot{Step: sent.Step, Time: sent.Time}
		for err == nil && len(rest) > 0 {
			if size := len(FirstMessage(rest)); size > limit {
				t.Fatalf("a part has %d bytes", size)
			}
			var m Message
			if m, rest, err = ReadMessage(rest, Server); err == nil {
				part := m.(*Snapshot)
				got.Step, got.Time = part.Step, part.Time
				got.Players, got.Vehicles = append(got.Players, part.Players...), append(got.Vehicles, part.Vehicles...)
			}
		}
		if err != nil || !reflect.DeepEqual(got, rounded(sent)) {
			t.Fatalf("got %+v, error %v", got, err)
		}
	})
}

func TestACrowdOf200TakesUnder2000BytesAndIsGoodTo2Centimetres(t *testing.T) {
	sent := throng(1, 199, 0, 120)
	data, err := AppendMessage(nil, sent, Server)
	if err != nil || len(data) > 1850 { // which leaves room for two datagrams' envelopes and seals
		t.Fatalf("%d bytes, error %v", len(data), err)
	}
	m, _, err := ReadMessage(data, Server)
	if err != nil {
		t.Fatal(err)
	}
	for i, p := range m.(*Snapshot).Players {
		got, want := p.Pose.Position, sent.Players[i].Pose.Position
		if off := math.Hypot(math.Hypot(float64(got[0]-want[0]), float64(got[1]-want[1])), float64(got[2]-want[2])); off > 0.014 {
			t.Errorf("%v came as %v", want, got)
		}
	}
}

func TestASnapshotOutsideTheWorldIsNotWritten(t *testing.T) {
	for _, z := range []float32{MaxCoordinate + 1, -MaxCoordinate - 1, float32(math.NaN())} {
		m := throng(1, 3, 0, 10)
		m.Players[1].Pose.Position[2] = z
		if _, err := AppendMessage(nil, m, Server); err == nil || !strings.Contains(err.Error(), "outside the world") {
			t.Errorf("%v: %v", z, err)
		}
	}
}

func TestATableIsReadOnlyInItsTightestForm(t *testing.T) {
	// Players 5 and 6, whose epochs are given, and whose other columns are all zero.
	withEpochs := func(column ...byte) []byte {
		return framed(append(append([]byte{9, 0, 0, 0, 0, 0, 0, 0, 0, 2, 5, 1, 0}, column...), make([]byte, 7*2+1)...)...)
	}
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"a bit too wide": {withEpochs(3, 2, 0b0100), "tightest"},
		"too low a base": {withEpochs(3, 1, 0b11), "tightest"},
		"a spare bit":    {withEpochs(3, 1, 0b110), "tightest"},
		"past a byte":    {withEpochs(0xff, 1, 1, 0b10), "value 256"},
		"33 bits":        {withEpochs(3, 33), "value 33"},
		"too many rows":  {framed(9, 0, 0, 0, 0, 0, 0, 0, 0, 0x81, 0x40), "8193 rows"},
	} {
		if _, _, err := ReadMessage(c.data, Server); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
	m, _, err := ReadMessage(withEpochs(3, 1, 0b10), Server)
	if err != nil {
		t.Fatal(err)
	}
	if p := m.(*Snapshot).Players; p[0].Player != 5 || p[0].Epoch != 3 || p[1].Player != 6 || p[1].Epoch != 4 {
		t.Errorf("the well-formed twin gave %+v", p)
	}
}

func BenchmarkSnapshot(b *testing.B) {
	m := throng(1, 200, 0, 60)
	data, _ := AppendMessage(nil, m, Server)
	var buf []byte
	for name, run := range map[string]func(){
		"write": func() { buf, _ = AppendMessage(buf[:0], m, Server) },
		"parts": func() { buf, _ = AppendParts(buf[:0], m, Server, 1134) },
		"read":  func() { _, _, _ = ReadMessage(data, Server) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(m.Players)), "ns/pose")
		})
	}
}
