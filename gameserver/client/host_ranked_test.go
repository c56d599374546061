package client

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"dlmp/authsite/token"
	"dlmp/gameserver/protocol"
)

func TestThePageIsShownTheTrustedSitesQueueOnceForEachRequest(t *testing.T) {
	p := loosePage("https://game.example")
	o := &p.client.hidden.overlay
	expect := func(want string) (last map[string]any) {
		t.Helper()
		messages, err := due(t, p, 10)
		var got []string
		for _, last = range messages {
			got = append(got, strings.TrimSuffix(fmt.Sprint(last["type"], " ", last["open"]), " <nil>"))
		}
		if err != nil || strings.Join(got, ", ") != want {
			t.Fatalf("the page got %q (%v), want %q", got, err, want)
		}
		return last
	}
	reload := func() {
		if err := p.hear(`"type": "Ready", "version": 1`); err != nil {
			t.Fatal(err)
		}
	}
	o.observe(&protocol.LoginRequest{URL: "https://site.example/ranked"}) // a match server's, which no form answers
	p.ShowRanked()
	reload()
	expect("Reset")
	o.observe(&protocol.Ranked{URL: "https://game.example/ranked/game", Visit: "7-1-ada"})
	told := expect("Ranked true")
	signature, _ := base64.RawURLEncoding.DecodeString(told["signature"].(string))
	if !ed25519.Verify(p.client.device.Public().(ed25519.PublicKey), token.RankedStatement(p.client.ServerKey(), "7-1-ada"), signature) {
		t.Error("the signature is not of the visit")
	}
	p.client.carrier = UDP
	p.ShowRanked()
	if overUDP := expect("Ranked true"); fmt.Sprint(told["routes"], overUDP["routes"]) != "[direct websocket] [direct]" {
		t.Errorf("the page is told of the routes %v, and over UDP %v", told["routes"], overUDP["routes"])
	}
	reload()
	expect("Reset, Ranked false")
	p.ShowRanked()
	expect("Ranked true")

	o.observe(&protocol.Ranked{URL: "https://elsewhere.example/ranked/game", Visit: "7-1-ada"})
	if messages, err := due(t, p, 1); err == nil || !strings.Contains(err.Error(), "elsewhere.example") {
		t.Errorf("another site's queue gave %v, %v", messages, err)
	}
}

func TestOnlyTheNewestWholeAssignmentWaitsForTheGame(t *testing.T) {
	p := loosePage("https://game.example")
	assign := func(generation int, route string) error {
		return p.hear(fmt.Sprintf(`"type": "Assignment", "server_key": "k", "token": "t%d", "route": %s`, generation, route))
	}
	for generation := 1; generation <= 2; generation++ {
		if err := assign(generation, `{"relay": "opaque"}`); err != nil {
			t.Fatal(err)
		}
	}
	if assign(3, `{}`) == nil || assign(3, `"udp"`) == nil {
		t.Error("an assignment without a route was taken")
	}
	if got := <-p.Assignments(); got.Token != "t2" || got.Route.Relay != "opaque" || got.ServerKey != "k" || len(p.Assignments()) > 0 {
		t.Errorf("the game got %+v", got)
	}
}
