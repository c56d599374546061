package accounts

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"dlmp/authsite/database/dbtest"
)

func TestOneAccountHasOneHashInTheSharedQueue(t *testing.T) {
	dbtest.Once(t)
	s, ctx, now := NewStore(dbtest.Open(t, dbtest.Source(t))), t.Context(), time.Now()
	guest, err := s.RegisterGuest(ctx, Source{ServerID: "harbour", Device: []byte("key")}, "Ada", now)
	_, startErr := s.StartSession(ctx, guest, Source{}, false, now)
	sessions, listErr := s.Sessions(ctx, guest.ID, now)
	if err := errors.Join(err, startErr, listErr); err != nil {
		t.Fatal(err)
	}
	for range cap(s.hasher.running) {
		s.hasher.running <- struct{}{}
	}

	// No hash can run, so the first to return is the one too many.
	results := make(chan error, maxTurns+1)
	ctx, cancel := context.WithCancel(ctx)
	var waiting sync.WaitGroup
	defer waiting.Wait()
	defer cancel()
	for i := range cap(results) {
		waiting.Go(func() {
			if i < 5 {
				_, err := s.LogIn(ctx, Credentials{Name: "ADA", Password: "a guess"}, "", Source{}, now)
				results <- err
				return
			}
			results <- s.SetPassword(ctx, guest.ID, sessions[0].ID, "long enough", now)
		})
	}
	if err, queued := <-results, len(s.hasher.admitted); !errors.Is(err, ErrBusy) || queued > 1 {
		t.Errorf("got %v, with %d in the shared queue", err, queued)
	}
	if s.turns.join("ada") != nil || s.turns.join("bob") == nil {
		t.Error("the account's line has room, or another's has none")
	}
}
