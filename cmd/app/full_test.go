package app_test

import (
	"errors"
	"testing"

	"dlmp/gameserver/client"
)

func TestAFullServerSaysSoOnBothCarriersAlsoToThoseWhoAreLoggingIn(t *testing.T) {
	t.Parallel()
	s := startServer(t, nil, "DLMP_GAME_MAX_PLAYERS=1")
	wantFull := func(who string, err error) {
		t.Helper()
		if why, _ := errors.AsType[*client.DisconnectError](err); why == nil || why.Cause != "full" || why.Reason != "The server is full: it takes 1 player." {
			t.Errorf("%s got %v", who, err)
		}
	}
	early := map[string]*client.Client{"Wes": s.Dial(), "Ursula": s.Dial(overUDP(s.UDP))}
	s.Join("Ada")
	for name, c := range early {
		wantFull(name, c.Login(patience(t), client.Credentials{Name: name, Password: password, Register: true}))
	}
	for _, carrier := range []client.Transport{client.WebSocket, client.UDP} {
		c, err := client.Dial(patience(t), s.URL, client.Options{HTTPClient: s.HTTP, Transport: carrier})
		if err == nil { // the refusal can follow the handshake in the same packet or the next
			err = c.Wait(patience(t), func(*client.State) bool { return false })
			c.Close()
		}
		wantFull("a newcomer over "+string(carrier), err)
	}
}
