package protocol

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

// fill draws a valid value for every field, so that a field which a codec forgets fails the round trip.
func fill(t *rapid.T, v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(t, field)
		}
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice {
			if n := rapid.IntRange(0, 4).Draw(t, "count"); n > 0 {
				v.Set(reflect.MakeSlice(v.Type(), n, n))
			}
		}
		for i := range v.Len() {
			fill(t, v.Index(i))
		}
	case reflect.String:
		v.SetString(rapid.StringN(-1, -1, MaxActionID).Draw(t, "text"))
	case reflect.Bool:
		v.SetBool(rapid.Bool().Draw(t, "flag"))
	case reflect.Float32:
		v.SetFloat(float64(rapid.Float32Range(-MaxCoordinate, MaxCoordinate).Draw(t, "coordinate")))
	default:
		v.SetUint(rapid.Uint64Max(1<<v.Type().Bits()-1).Draw(t, "number"))
	}
}

func senderOf(kind Kind) Side {
	if kinds[kind].sentBy == Client {
		return Client
	}
	return Server
}

func TestEveryMessageSurvivesARoundTrip(t *testing.T) {
	for kind, d := range kinds {
		t.Run(kind.String(), rapid.MakeCheck(func(t *rapid.T) {
			v := reflect.New(d.typ)
			fill(t, v.Elem())
			sent := v.Interface().(Message)
			data, err := AppendMessage(nil, sent, senderOf(kind))
			if err != nil {
				t.Fatal(err)
			}
			if snapshot, is := sent.(*Snapshot); is {
				sent = rounded(snapshot)
			}
			got, rest, err := ReadMessage(append(data, 7), senderOf(kind))
			if err != nil || !bytes.Equal(rest, []byte{7}) || !reflect.DeepEqual(got, sent) {
				t.Fatalf("sent %+v, got %+v, rest %v, error %v", sent, got, rest, err)
			}
			cut := rapid.IntRange(0, len(data)-1).Draw(t, "cut")
			if _, _, err := ReadMessage(data[:cut], senderOf(kind)); !errors.Is(err, ErrIncomplete) {
				t.Fatalf("the first %d bytes gave %v", cut, err)
			}
		}))
	}
}

type vector struct {
	Kind    Kind
	Name    string
	Message json.RawMessage
	Hex     string
}

func readVectors(t testing.TB) []vector {
	t.Helper()
	data, err := os.ReadFile("testdata/revision1.json")
	if err != nil {
		t.Fatal(err)
	}
	var vectors []vector
	if err := json.Unmarshal(data, &vectors); err != nil {
		t.Fatal(err)
	}
	return vectors
}

func TestEveryMessageKeepsItsRecordedBytes(t *testing.T) {
	missing := maps.Clone(kinds)
	for _, v := range readVectors(t) {
		delete(missing, v.Kind)
		m := reflect.New(kinds[v.Kind].typ).Interface().(Message)
		if err := json.Unmarshal(v.Message, m); err != nil {
			t.Fatal(err)
		}
		data, err := AppendMessage(nil, m, senderOf(v.Kind))
		if err != nil || hex.EncodeToString(data) != v.Hex || v.Kind.String() != v.Name {
			t.Errorf("%s encodes to %x (%v), recorded %s", v.Name, data, err, v.Hex)
		}
		if snapshot, is := m.(*Snapshot); is {
			m = rounded(snapshot)
		}
		recorded, _ := hex.DecodeString(v.Hex)
		if got, rest, err := ReadMessage(recorded, senderOf(v.Kind)); err != nil || len(rest) > 0 || fmt.Sprintf("%+v", got) != fmt.Sprintf("%+v", m) {
			t.Errorf("%s decodes to %+v (%v), recorded %+v", v.Name, got, err, m)
		}
	}
	if len(missing) > 0 {
		t.Errorf("no vector for %v", slices.Collect(maps.Keys(missing)))
	}
}

func framed(body ...byte) []byte {
	return append(binary.AppendUvarint(nil, uint64(len(body))), body...)
}

func moveTo(x float32) []byte {
	body := binary.LittleEndian.AppendUint32([]byte{8, 1, 1}, math.Float32bits(x))
	return framed(append(body, make([]byte, 21)...)...)
}

func TestDecodingIsStrict(t *testing.T) {
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"unknown kind":     {framed(200), "kind 200"},
		"server's kind":    {framed(71), "Despawn is not a message"},
		"empty":            {framed(), "0 bytes"},
		"trailing bytes":   {framed(17, 0), "trailing"},
		"short body":       {framed(6, 1, 2), "cut short"},
		"NaN":              {moveTo(float32(math.NaN())), "NaN"},
		"infinity":         {moveTo(float32(math.Inf(1))), "+Inf"},
		"far away":         {moveTo(2 * MaxCoordinate), "outside"},
		"bad UTF-8":        {framed(18, 2, 0xc3, 0x28), "UTF-8"},
		"oversize field":   {framed(append([]byte{18, 0x81, 0x08}, make([]byte, 1025)...)...), "over the limit of 1024"},
		"oversize message": {binary.AppendUvarint(nil, MaxClientMessage+1), "outside 1 to"},
		"padded varint":    {framed(22, 0x81, 0), "varint"},
		"wide varint":      {framed(22, 0xff, 0xff, 0xff, 0xff, 0x7f), "varint"},
		"endless length":   {bytes.Repeat([]byte{0x80}, 5), "varint"},
		"flag of 2":        {framed(20, 0, 2), "value 2"},
	} {
		if _, _, err := ReadMessage(c.data, Client); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
	if _, _, err := ReadMessage(moveTo(1), Client); err != nil {
		t.Errorf("the well-formed twin of the bad moves: %v", err)
	}
}

func TestEncodingRefusesWhatDecodingWould(t *testing.T) {
	for _, m := range []Message{&Chat{Text: strings.Repeat("x", MaxText+1)}, &Chat{Text: "\xff"}, &Despawn{}} {
		if buf, err := AppendMessage([]byte{1}, m, Client); err == nil || len(buf) != 1 {
			t.Errorf("%T: %d bytes, error %v", m, len(buf), err)
		}
	}
}

func TestAPacketHoldsOnlyDirectMessagesAndOneOfAKind(t *testing.T) {
	envelope := AppendEnvelope(nil, Header{Sequence: 1}, nil)
	for want, tail := range map[string][]byte{
		"reliable lane":  framed(17),
		"twice":          slices.Concat(moveTo(1), moveTo(2)),
		"cut short":      {5},
		"over the limit": make([]byte, MaxClientPacket),
	} {
		if _, err := DecodePacket(slices.Concat(envelope, tail), Client); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAWrongRevisionIsToldBothNumbers(t *testing.T) {
	_, err := DecodePacket([]byte{99, 0, 1, 2, 3}, Client)
	refusal, ok := errors.AsType[*RevisionError](err)
	if !ok {
		t.Fatal(err)
	}
	_, err = DecodePacket(refusal.Packet(), Server)
	if want := "the client speaks protocol revision 99 and the server revision 1"; err == nil || err.Error() != want {
		t.Fatalf("got %v, want %s", err, want)
	}
}

func TestLineGivesOneShortValidLine(t *testing.T) {
	if got := Line(" a\nb\x1b[2J\u202ec\xff ", 100); got != "a b [2Jc\ufffd" {
		t.Errorf("got %q", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		got := Line(string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))+rapid.String().Draw(t, "text"), 10)
		if len(got) > 10 || !utf8.ValidString(got) || strings.ContainsAny(got, "\r\n\x00") {
			t.Fatalf("got %q", got)
		}
	})
}

func TestAnglesWrapAndKeepTheirDirection(t *testing.T) {
	for _, radians := range []float64{0, 1, -1, 3.14, math.Pi, -7, 1e9} {
		if off := math.Remainder(AngleOf(radians).Radians()-radians, 2*math.Pi); math.Abs(off) > 1e-4 {
			t.Errorf("%v came back %v off", radians, off)
		}
	}
}

// FuzzDecode holds that decoding never panics, and that whatever it accepts has exactly one encoding.
func FuzzDecode(f *testing.F) {
	for _, v := range readVectors(f) {
		data, _ := hex.DecodeString(v.Hex)
		if v.Kind.Reliable() {
			f.Add(AppendEnvelope(nil, Header{Sequence: 1}, data), senderOf(v.Kind) == Client)
		} else {
			f.Add(append(AppendEnvelope(nil, Header{Sequence: 1}, nil), data...), senderOf(v.Kind) == Client)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, fromClient bool) {
		side := Server
		if fromClient {
			side = Client
		}
		p, err := DecodePacket(data, side)
		if err != nil {
			return
		}
		again := AppendEnvelope(nil, p.Header, p.Chunk)
		for _, m := range p.Direct {
			again, _ = AppendMessage(again, m, side)
		}
		if !bytes.Equal(again, data) {
			t.Fatalf("the packet %x encodes back to %x", data, again)
		}
		if m, rest, err := ReadMessage(p.Chunk, side); err == nil {
			if again, _ := AppendMessage(nil, m, side); !bytes.Equal(append(again, rest...), p.Chunk) {
				t.Fatalf("the chunk %x encodes back to %x", p.Chunk, again)
			}
		}
	})
}
