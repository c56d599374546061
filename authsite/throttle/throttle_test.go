package throttle_test

import (
	"net/netip"
	"testing"
	"time"

	"dlmp/authsite/throttle"
)

var (
	start = time.Unix(1_800_000_000, 0)
	home  = netip.MustParseAddr("192.0.2.1")
)

func allowed(l *throttle.Limiter, address netip.Addr, now time.Time) bool {
	refund, _ := l.Take(address, now)
	return refund != nil
}

func TestAttemptsRunOutAndComeBackWhenPromised(t *testing.T) {
	l := throttle.New(3, time.Minute, nil)
	for range 3 {
		if !allowed(l, home, start) {
			t.Fatal("refused within the limit")
		}
	}
	refund, wait := l.Take(home, start)
	if refund != nil || wait != 20*time.Second {
		t.Fatalf("the fourth attempt must wait 20s, not %v", wait)
	}
	if allowed(l, home, start.Add(wait-1)) || !allowed(l, home, start.Add(wait)) || allowed(l, home, start.Add(wait)) {
		t.Error("exactly one attempt must come back after the wait")
	}
}

func TestARefundGivesBackOnlyItsOwnAttempt(t *testing.T) {
	l := throttle.New(2, time.Minute, nil)
	l.Take(home, start)
	refund, _ := l.Take(home, start)
	refund()
	if !allowed(l, home, start) || allowed(l, home, start) {
		t.Error("exactly one attempt must be left")
	}
}

func TestWhichAddressesShareALimit(t *testing.T) {
	for _, c := range []struct {
		first, second string
		shared        bool
	}{
		{"192.0.2.1", "192.0.2.2", false},
		{"192.0.2.1", "::ffff:192.0.2.1", true},
		{"2001:db8::1", "2001:db8::ffff:2", true},
		{"2001:db8::1", "2001:db8:0:1::1", false},
		{"fe80::1%eth0", "fe80::2%eth1", true},
	} {
		l := throttle.New(1, time.Minute, nil)
		l.Take(netip.MustParseAddr(c.first), start)
		if allowed(l, netip.MustParseAddr(c.second), start) == c.shared {
			t.Errorf("%+v", c)
		}
	}
}

func TestAFloodOfAddressesNeitherGrowsMemoryNorFreesAGuesser(t *testing.T) {
	l := throttle.New(2, time.Minute, nil)
	l.Take(home, start)
	l.Take(home, start)
	address := netip.MustParseAddr("10.0.0.0")
	for range 2 * throttle.Capacity {
		address = address.Next()
		if !allowed(l, address, start) {
			t.Fatal("refused a new address")
		}
	}
	if l.Len() > throttle.Capacity || allowed(l, home, start) {
		t.Errorf("tracks %d addresses, or forgot the guesser", l.Len())
	}
}
