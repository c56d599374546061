package protocol

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"
)

func readVoiceVectors(t testing.TB) (vectors []vector) {
	t.Helper()
	data, err := os.ReadFile("testdata/voice1.json")
	if err == nil {
		err = json.Unmarshal(data, &vectors)
	}
	if err != nil {
		t.Fatal(err)
	}
	return vectors
}

func TestEveryVoicePacketKeepsItsRecordedBytes(t *testing.T) {
	recorded := map[uint8]bool{}
	for _, v := range readVoiceVectors(t) {
		recorded[uint8(v.Kind)] = true
		p := newVoicePacket(uint8(v.Kind))
		if err := json.Unmarshal(v.Message, p); err != nil {
			t.Fatal(err)
		}
		data, err := AppendVoice(nil, p)
		if err != nil || hex.EncodeToString(data) != v.Hex || reflect.TypeOf(p).Elem().Name() != v.Name {
			t.Errorf("%s encodes to %x (%v), recorded %s", v.Name, data, err, v.Hex)
		}
		_, sender := p.voice()
		decoded, err := DecodeVoice(data, sender)
		if err != nil {
			t.Fatalf("%s: %v", v.Name, err)
		}
		if again, _ := AppendVoice(nil, decoded); !bytes.Equal(again, data) {
			t.Errorf("%s decodes to %+v", v.Name, decoded)
		}
		for cut := range data {
			if _, err := DecodeVoice(data[:cut], sender); err == nil {
				t.Errorf("the first %d bytes of %s were accepted", cut, v.Name)
			}
		}
	}
	for kind := range 256 {
		if newVoicePacket(uint8(kind)) != nil && !recorded[uint8(kind)] {
			t.Errorf("no vector for voice packet %d", kind)
		}
	}
}

func TestDecodingVoiceIsStrict(t *testing.T) {
	for want, data := range map[string][]byte{
		"no voice packet 9":     {9},
		"this side may send":    {2},
		"trailing":              {4, 0},
		"value 2":               {5, 1, 0, 2, 0, 1, 7},
		"no sound":              {5, 1, 0, 0, 0, 0},
		"over the limit of 400": append([]byte{5, 1, 0, 0, 0, 0x91, 3}, make([]byte, 401)...),
		"outside 1 to 600":      make([]byte, 601),
	} {
		if _, err := DecodeVoice(data, Client); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	largest := &VoiceHeard{Speaker: 1<<32 - 1, Channel: 1<<32 - 1, Name: strings.Repeat("x", MaxName), Opus: make([]byte, MaxVoiceFrame)}
	if data, err := AppendVoice(nil, largest); err != nil || len(data) > MaxVoicePacket {
		t.Errorf("the largest packet has %d bytes (%v)", len(data), err)
	}
}

// FuzzDecodeVoice holds that decoding never panics, and that whatever it accepts has exactly one encoding.
func FuzzDecodeVoice(f *testing.F) {
	for _, v := range readVoiceVectors(f) {
		data, _ := hex.DecodeString(v.Hex)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, side := range []Side{Client, Server} {
			if p, err := DecodeVoice(data, side); err == nil {
				if again, err := AppendVoice(nil, p); !bytes.Equal(again, data) {
					t.Fatalf("%x encodes back to %x (%v)", data, again, err)
				}
			}
		}
	})
}
