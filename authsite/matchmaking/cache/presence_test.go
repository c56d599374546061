package cache_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"dlmp/authsite/matchmaking/cache"
	"dlmp/authsite/matchmaking/redistest"
)

func TestNobodyIsAbsentUntilRedisHasBeenWholeAndAWipeIsToldOnce(t *testing.T) {
	server := redistest.New(t)
	c, other := server.Cache(), server.Cache()
	for _, fault := range []struct {
		name   string
		happen func()
		wiped  bool
	}{
		{"a first start", func() {}, true},
		{"a flush", server.Flush, true},
		{"a restart", func() { server.Stop(); server.Start() }, true},
		{"a restart from a snapshot", func() { server.Do("SAVE"); server.Stop(); server.Start() }, true},
		{"a time out of reach", func() { server.Do("PEXPIRE", "dlmp:contact", 0) }, false},
	} {
		fault.happen()
		if absent, err := c.Absent(t.Context(), []string{"ann", "bob"}); absent != nil || err != nil {
			t.Errorf("right after %s, %v are absent (%v)", fault.name, absent, err)
		}
		if left := server.Do("PTTL", "dlmp:presence:settling").(int64); left <= 0 {
			t.Errorf("after %s, the wait never ends", fault.name)
		}
		first, err := other.Wiped(t.Context())
		second, _ := c.Wiped(t.Context())
		if first != fault.wiped || second || err != nil {
			t.Errorf("after %s, Wiped said %v and then %v (%v)", fault.name, first, second, err)
		}
		server.Lapse()
		if err := other.Present(t.Context(), "ann"); err != nil {
			t.Fatal(err)
		}
		if absent, err := c.Absent(t.Context(), []string{"ann", "bob"}); !slices.Equal(absent, []string{"bob"}) {
			t.Errorf("long after %s, %v are absent (%v)", fault.name, absent, err)
		}
	}
}

func TestPresenceExpiresAndIsKeptForAnyNumberOfPlayers(t *testing.T) {
	server := redistest.New(t)
	c := server.Cache()
	server.Lapse()
	var all, here, gone []string
	for i := range 1200 {
		account := fmt.Sprint("player", i)
		if all = append(all, account); i%7 == 0 {
			gone = append(gone, account)
		} else {
			here = append(here, account)
		}
	}
	if err := c.Present(t.Context(), here...); err != nil {
		t.Fatal(err)
	}
	if absent, err := c.Absent(t.Context(), all); !slices.Equal(absent, gone) {
		t.Errorf("%v are absent (%v)", absent, err)
	}
	if left := server.Do("PTTL", "dlmp:presence:of:player1").(int64); left <= 0 || left > cache.PresenceLifetime.Milliseconds() {
		t.Errorf("presence lasts %d ms", left)
	}

	server.Stop()
	absent, err := c.Absent(t.Context(), all)
	if absent != nil || err == nil || c.Present(t.Context(), "ann") == nil || c.Ping(t.Context()) == nil {
		t.Errorf("without Redis, %d are absent, or a call succeeded (%v)", len(absent), err)
	}
}

func TestAMalformedURLIsRefusedWithoutItsPassword(t *testing.T) {
	for _, url := range []string{"", "http://:secret@host", "redis://:secret@host:port/0", "redis://:secret@host/zero"} {
		if _, err := cache.Open(url); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gave %v", url, err)
		}
	}
}
