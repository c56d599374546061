package client_test

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"testing"
	"time"

	"dlmp/gameserver/client"
	"dlmp/gameserver/protocol"
)

// FuzzNoServerMakesTheGamePanicOrSendWhatTheWireRefuses plays against any run of messages that the decoder accepts.
func FuzzNoServerMakesTheGamePanicOrSendWhatTheWireRefuses(f *testing.F) {
	var vectors []struct{ Hex string }
	if data, err := os.ReadFile("../protocol/testdata/revision1.json"); err != nil || json.Unmarshal(data, &vectors) != nil {
		f.Fatal("the vectors cannot be read: ", err)
	}
	var all []byte
	for _, v := range vectors {
		data, _ := hex.DecodeString(v.Hex)
		if _, _, err := protocol.ReadMessage(data, protocol.Server); err == nil {
			f.Add(data)
			all = append(all, data...)
		}
	}
	f.Add(all)
	f.Fuzz(func(t *testing.T, data []byte) {
		g := newScripted(t)
		for now := time.Duration(0); ; now += step {
			m, rest, err := protocol.ReadMessage(data, protocol.Server)
			if data = rest; err != nil {
				return
			}
			g.at(now, m)
			g.Move(g.Self().Pose)
			for other := range g.Others() {
				g.Fire(other.Pose.Position)
			}
			for v := range g.Vehicles() {
				g.Board(v.ID, client.AnySeat)
				g.Drive(v.Pose)
			}
			g.Reload()
			g.Missions()
			g.Sky()
			sent, _ := g.Drain()
			for _, m := range sent {
				if _, err := protocol.AppendMessage(nil, m, protocol.Client); err != nil {
					t.Fatalf("%+v: %v", m, err)
				}
			}
		}
	})
}
