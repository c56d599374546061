package voice

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/coder/websocket"

	"dlmp/gameserver/protocol"
)

func TestAWebSocketIsCheckedForItsOriginAndAddressAndSurvivesBadMessages(t *testing.T) {
	relay := NewRelay(Options{Origins: []*url.URL{{Scheme: "https", Host: "play.example.com"}}, SocketsPerAddress: 2})
	server := httptest.NewServer(relay)
	defer server.Close()
	defer relay.Close()
	dial := func(origin string, status int) *websocket.Conn {
		t.Helper()
		ws, response, _ := websocket.Dial(t.Context(), server.URL, &websocket.DialOptions{HTTPClient: server.Client(), HTTPHeader: http.Header{"Origin": {origin}}})
		if response == nil || response.StatusCode != status {
			t.Fatalf("the origin %q got %v, want %d", origin, response, status)
		}
		return ws
	}
	for _, origin := range []string{"https://other.example.com", "https://play.example.com:8443", "null", "%"} {
		dial(origin, http.StatusForbidden)
	}
	raw := dial("https://play.example.com", http.StatusSwitchingProtocols)
	speaker, listener := WebSocket(raw), WebSocket(dial("", http.StatusSwitchingProtocols))
	defer speaker.Close()
	defer listener.Close()
	dial("", http.StatusTooManyRequests)

	next := func(s Socket) protocol.VoicePacket {
		for {
			data, err := s.Read()
			if err != nil {
				t.Fatal(err)
			}
			if p, _ := protocol.DecodeVoice(data, protocol.Server); len(data) != 1 || data[0] != 4 {
				return p
			}
		}
	}
	table := &Table{Near: true}
	for _, s := range []Socket{speaker, listener} {
		line := NewLine(1, "Ada")
		table.Routes = append(table.Routes, Route{Line: line, Spawned: true, Range: 5})
		_ = s.Write(encode(&protocol.VoiceOpen{Ticket: relay.Ticket(line)}))
		want(t, "the answer", next(s), ready[0])
	}
	relay.Publish(table)
	frame := &protocol.VoiceSpoken{Sequence: 9, Opus: make([]byte, protocol.MaxVoiceFrame)}
	_ = raw.Write(t.Context(), websocket.MessageText, encode(&protocol.VoiceSpoken{Opus: []byte{1}}))
	for _, size := range []int{0, protocol.MaxVoicePacket + 1, 100_000} {
		_ = speaker.Write(append(encode(frame), make([]byte, size)...)[:size])
	}
	_ = speaker.Write(encode(frame))
	want[protocol.VoicePacket](t, "the first frame heard", next(listener), &protocol.VoiceHeard{Speaker: 1, Sequence: 9, Range: 5, Opus: frame.Opus})
	want(t, "dropped as malformed", relay.Stats().Dropped["malformed"], 4)
}
