package udp

import (
	"net"
	"net/netip"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestRunsGoAsSingleDatagramsWhereTheKernelWillNotCutThem(t *testing.T) {
	for name, spoil := range map[string]func(*batchPort) error{
		"unknown": func(p *batchPort) error { p.segments.Store(false); return nil },
		"refused": func(p *batchPort) error { return unix.SetsockoptInt(p.fd, unix.SOL_SOCKET, unix.SO_NO_CHECK, 1) }, // cutting needs checksums
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, net.IPv4(127, 0, 0, 1), openPort)
			if err := spoil(s.port.(*batchPort)); err != nil {
				t.Fatal(err)
			}
			s.wantBatchesWhole()
		})
	}
}

func TestADrainTakesWhatWaitsWithTheTimeAtWhichItCame(t *testing.T) {
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	sender, err := net.Dial("udp", conn.LocalAddr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer sender.Close()
	var came time.Time
	p := openPort(conn, func(_ []byte, from netip.AddrPort, at time.Time) bool {
		if came = at; from.String() != sender.LocalAddr().String() {
			t.Errorf("it came from %v", from)
		}
		return false
	})
	defer p.close()
	defer p.stop()
	for range 200 { // the kernel begins to stamp a moment after it is asked
		before := time.Now()
		_, _ = sender.Write([]byte("x"))
		time.Sleep(10 * time.Millisecond)
		drained := time.Now()
		if p.drain(); came.After(before.Add(-time.Millisecond)) && came.Before(drained) {
			return
		}
	}
	t.Errorf("the last datagram is said to have come %v ago", time.Since(came))
}

func TestAnAddressSurvivesTheKernelsForm(t *testing.T) {
	for _, text := range []string{"192.0.2.1:4000", "[::ffff:192.0.2.1]:1", "[2001:db8::1]:65535", "[fe80::1%7]:4000"} {
		var p peer
		if p.setAddress(netip.MustParseAddrPort(text)); p.address().String() != text {
			t.Errorf("%s became %v", text, p.address())
		}
	}
}
