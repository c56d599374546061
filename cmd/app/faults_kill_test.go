package app_test

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"dlmp/gameserver/storage/pgtest"
)

type writeKind int

const (
	registration writeKind = iota
	purchase
	ban
	mapSave
	writeKinds
)

//ci:norace
func TestFiftyKillsLoseNothingThatWasConfirmed(t *testing.T) {
	t.Parallel()
	wantSound(t, killRepeatedly(t, 50, ""))
}

//ci:norace
func TestKillsLoseNothingThatWasConfirmedOnPostgreSQL(t *testing.T) {
	t.Parallel()
	killRepeatedly(t, 8, pgtest.URL(t))
}

func killRepeatedly(t *testing.T, kills int, postgresURL string) (dir string) {
	dir = market.writeTo(t, t.TempDir())
	environ, moments := append(onPostgres(postgresURL), anyPort), rand.New(rand.NewPCG(1, 2))
	s := spawn(t, "serve", dir, environ...)
	b := &books{postgresURL: postgresURL, owner: s.visitAsNewOwner()}
	for range kills {
		b.killAmidWrites(s.testServer, writeKind(moments.IntN(int(writeKinds))), time.Duration(moments.Int64N(int64(20*time.Millisecond))))
		s = spawn(t, "serve", dir, environ...)
		b.audit(s.testServer)
	}

	var bought, banned, unanswered int
	held := b.table(s.testServer, "shop", `SELECT account, count FROM holdings`)
	for _, c := range b.customers {
		bought, unanswered = bought+c.bought, unanswered+held[c.account]-c.bought
		if c.banned {
			banned++
		}
	}
	t.Logf("%d kills among %d registrations, %d purchases, %d bans and %d saves of the map; %d more purchases were cut off and then finished",
		kills, len(b.customers), bought, banned, b.stoneSent, unanswered)
	return dir
}

// killAmidWrites keeps all kinds of write going. Once each has been confirmed, it kills the server a delay after the next of one kind.
func (b *books) killAmidWrites(s *testServer, last writeKind, delay time.Duration) {
	t := s.t
	editor := s.logIn(ownersPassword)
	defer editor.Close()
	ctx, stop := context.WithCancel(patience(t))
	var (
		writers   sync.WaitGroup
		killed    atomic.Bool
		confirmed = make(chan writeKind)
	)
	defer writers.Wait()
	defer stop()
	tell := func(kind writeKind, err error) bool {
		if err == nil {
			select {
			case confirmed <- kind:
			case <-ctx.Done():
			}
		} else if !killed.Load() {
			t.Errorf("a write of kind %d failed before the kill: %v", kind, err)
			stop()
		}
		return err == nil
	}
	customers := func(act func(*customer) bool) {
		for more := true; more; {
			c, err := b.register(ctx, s)
			if more = tell(registration, err); more {
				more = act(c)
				c.Close()
			}
		}
	}
	for range 3 {
		writers.Go(func() {
			customers(func(c *customer) bool {
				for range 4 {
					if !tell(purchase, b.buy(ctx, c)) {
						return false
					}
				}
				return true
			})
		})
	}
	writers.Go(func() { customers(func(c *customer) bool { return tell(ban, b.ban(ctx, s, c)) }) })
	writers.Go(func() {
		edits := time.Tick(50 * time.Millisecond) // within the view's rate; uploads fill the time between
		for by := editor; tell(mapSave, b.saveMap(ctx, s, by)); {
			select {
			case <-edits:
				by = editor
			default:
				by = nil
			}
		}
	})

	var due <-chan time.Time
	for seen := map[writeKind]bool{}; ; {
		select {
		case kind := <-confirmed:
			if seen[kind] = true; len(seen) == int(writeKinds) && kind == last && due == nil {
				due = time.After(delay)
			}
		case <-due:
			killed.Store(true)
			s.Stop()
			return
		case <-ctx.Done():
			t.Fatalf("only these kinds of write were confirmed: %v", seen)
		}
	}
}
