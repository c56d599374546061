package accounts

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestAHashIsASaltedPHCString(t *testing.T) {
	h := newHasher()
	first, _ := h.hash(t.Context(), "password")
	second, _ := h.hash(t.Context(), "password")
	if !strings.HasPrefix(first, "$argon2id$v=19$m=19456,t=2,p=1$") || first == second {
		t.Errorf("got %q and %q", first, second)
	}
}

func TestAHashIsCheckedByItsOwnParameters(t *testing.T) {
	// A test vector of the reference implementation of Argon2.
	const phc = "$argon2id$v=19$m=256,t=2,p=1$c29tZXNhbHQ$nf65EOgLrQMR/uIPnA4rEsF5h7TKyQwu9U1bMCHGi/4"
	if ok, err := newHasher().matches(t.Context(), "password", phc); !ok || err != nil {
		t.Errorf("got %v, %v", ok, err)
	}
	for _, damaged := range []string{"password", phc[:len(phc)-43], strings.Replace(phc, "p=1", "p=0", 1), strings.Replace(phc, "256", "4000000000", 1)} {
		if ok, err := newHasher().matches(t.Context(), "password", damaged); ok || err == nil {
			t.Errorf("%q: got %v, %v", damaged, ok, err)
		}
	}
}

func TestTheWaitForAHashIsBoundedInLengthAndTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHasher()
		for range cap(h.running) {
			h.admitted <- struct{}{}
			h.running <- struct{}{}
		}
		start, waits := time.Now(), make(chan time.Duration)
		for range maxWaitingHashes + 1 {
			go func() {
				// An unknown name queues like any other.
				if _, err := h.matches(t.Context(), "password", ""); !errors.Is(err, ErrBusy) {
					t.Errorf("got %v", err)
				}
				waits <- time.Since(start)
			}()
		}
		counts := map[time.Duration]int{}
		for range maxWaitingHashes + 1 {
			counts[<-waits]++
		}
		if counts[0] != 1 || counts[maxHashWait] != maxWaitingHashes {
			t.Errorf("waits: %v", counts)
		}
	})
}

func BenchmarkHash(b *testing.B) {
	h := newHasher()
	for b.Loop() {
		if _, err := h.hash(b.Context(), "password"); err != nil {
			b.Fatal(err)
		}
	}
}
