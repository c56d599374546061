package gameserver

import (
	"crypto/ed25519"
	"errors"
	"log/slog"
	"testing"

	"dlmp/authsite/token"
)

func TestAMatchServerReportsItsRosterAsItsLimitOfPlayers(t *testing.T) {
	_, key, _ := ed25519.GenerateKey(nil)
	match := &MatchRules{Site: surroundings{}}
	match.Manifest.Roster = make([]token.Slot, 2)
	s := New(Options{Rules: Rules{MaxPlayers: 64, Match: match, Log: slog.New(slog.DiscardHandler)}, StepRate: 20, Key: key})
	if got := s.Stats().MaxPlayers; got != 2 {
		t.Errorf("the limit is %d", got)
	}
}

func TestRequestsPastTheInboxAreRefusedAndOutcomesNever(t *testing.T) {
	b := newInbox()
	for range maxRequests {
		if err := b.request(func() {}); err != nil {
			t.Fatal(err)
		}
	}
	if err := b.request(func() {}); !errors.Is(err, errBusy) {
		t.Errorf("one request too many: %v", err)
	}
	b.Expect()(func() {})
	if waiting := len(b.drain(nil)); waiting != maxRequests+1 {
		t.Errorf("the step got %d inputs", waiting)
	}
	if err := b.request(func() {}); err != nil {
		t.Errorf("after a step: %v", err)
	}
	b.close()
	if err := b.request(func() {}); !errors.Is(err, errStopped) || len(b.drain(nil)) != 1 {
		t.Errorf("after closing: %v", err)
	}
}
