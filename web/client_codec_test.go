package web_test

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"dlmp/gameserver/protocol"
)

// mutate changes a message's kind and fields in one to three places, and gives it a length that fits.
func mutate(random *rand.Rand, body []byte) []byte {
	edges := [][]byte{
		{0}, {1}, {2}, {0x7f}, {0x80}, {0xff}, {0x80, 0}, {0xff, 0xff, 0xff, 0xff, 0x0f}, {0xff, 0xff, 0xff, 0xff, 0x10}, // varints
		{0, 0, 0, 0x48}, {1, 0, 0, 0x48}, {0, 0, 0xc0, 0x7f}, {0, 0, 0x80, 0xff}, {0, 0, 0, 0x80}, // floats
		{0xef, 0xbb, 0xbf}, {0xed, 0xa0, 0x80}, {0xc0, 0x80}, {0xef, 0xbf, 0xbd}, {0xf4, 0x90, 0x80, 0x80}, // UTF-8
	}
	body = slices.Clone(body)
	for range 1 + random.IntN(3) {
		at, edge := random.IntN(len(body)), edges[random.IntN(len(edges))]
		switch random.IntN(8) {
		case 0:
			body = slices.Insert(body, at+1, edge...)
		case 1:
			body = slices.Delete(body, at+1, min(at+2, len(body)))
		case 2, 3:
			body[at] ^= 1 << random.IntN(8)
		default:
			copy(body[at:], edge)
		}
	}
	return append(binary.AppendUvarint(nil, uint64(len(body))), body...)
}

func TestTheBrowserCodecJudgesChangedMessagesAsTheGoOneDoes(t *testing.T) {
	t.Parallel()
	var vectors []struct{ Hex string }
	if data, err := os.ReadFile("../gameserver/protocol/testdata/revision1.json"); err != nil || json.Unmarshal(data, &vectors) != nil {
		t.Fatal("the vectors cannot be read: ", err)
	}
	// Each case is its sender, its bytes, and whether Go accepts it.
	var cases [][3]any
	random, accepted := rand.New(rand.NewPCG(1, 2)), 0
	for _, v := range vectors {
		data, _ := hex.DecodeString(v.Hex)
		_, prefix := binary.Uvarint(data)
		sender, side := "server", protocol.Server
		if _, _, err := protocol.ReadMessage(data, side); err != nil {
			sender, side = "client", protocol.Client
		}
		for range 100 {
			changed := mutate(random, data[prefix:])
			_, _, err := protocol.ReadMessage(changed, side)
			if cases = append(cases, [3]any{sender, hex.EncodeToString(changed), err == nil}); err == nil {
				accepted++
			}
		}
	}
	if accepted < len(cases)/10 || accepted > len(cases)*9/10 {
		t.Fatalf("Go accepts %d of %d, which tries too little of one verdict", accepted, len(cases))
	}
	listed, _ := json.Marshal(cases)
	var differences []any
	modules(t, "wire", "codec").Eval(string(listed)+`.filter(([sender, hex, accepted]) => {
		const bytes = Uint8Array.from(hex.match(/../g), pair => parseInt(pair, 16));
		let message;
		try {
			message = readMessage(new Reader(bytes), sender);
		} catch (error) {
			return accepted || !(error instanceof WireError);
		}
		return !accepted || encodeMessage(message, sender).join() !== bytes.join();
	}).slice(0, 10)`, &differences)
	if len(differences) > 0 {
		t.Errorf("JavaScript judges these otherwise, or writes them back changed: %v", differences)
	}
}
