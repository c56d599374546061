package kernel

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"
	"golang.org/x/net/netutil"
	"golang.org/x/sys/unix"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// adopted returns both ends of a connection, of which a pump has the server's through a wrapper.
func adopted(t *testing.T) (client, server net.Conn, pump *Pump, arrivedAt func() time.Time) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	if client, err = net.Dial("tcp", l.Addr().String()); err != nil {
		t.Fatal(err)
	}
	if server, err = netutil.LimitListener(Tap(l), 1).Accept(); err != nil {
		t.Fatal(err)
	}
	pump = new(Pump)
	if arrivedAt = pump.Adopt(server); len(pump.streams) != 1 || server.LocalAddr().String() != l.Addr().String() {
		t.Fatalf("the pump has %d streams, and the address is %v", len(pump.streams), server.LocalAddr())
	}
	t.Cleanup(func() {
		_, _ = client.Close(), server.Close()
		if pump.Close(); len(pump.streams) > 0 {
			t.Error("the pump remembers a closed stream")
		}
	})
	return client, server, pump, arrivedAt
}

func TestAnAdoptedConnectionCarriesMoreThanItsBuffersHoldBothWays(t *testing.T) {
	client, server, _, _ := adopted(t)
	sent := bytes.Repeat([]byte("0123456789a"), 1<<20)
	go func() {
		_, _ = client.Write(sent)
		_ = client.(*net.TCPConn).CloseWrite()
	}()
	go func() {
		_, _ = io.Copy(server, server)
		_ = server.Close()
	}()
	if got, err := io.ReadAll(client); err != nil || !bytes.Equal(got, sent) {
		t.Errorf("%d of %d bytes came back: %v", len(got), len(sent), err)
	}
}

func TestAnEndThatCameWithTheLastBytesIsNotMissed(t *testing.T) {
	client, server, _, _ := adopted(t)
	_, _ = client.Write([]byte("bye"))
	_ = client.Close()
	if got, err := io.ReadAll(server); string(got) != "bye" || err != nil {
		t.Errorf("read %q, %v", got, err)
	}
}

func TestAWriteEndsAtItsDeadlineAndClosingEndsEveryWait(t *testing.T) {
	_, server, _, _ := adopted(t)
	tooMuch := make([]byte, 32<<20)
	_ = server.SetWriteDeadline(time.Now().Add(10 * time.Millisecond))
	if _, err := server.Write(tooMuch); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the write ended with %v", err)
	}
	_ = server.SetWriteDeadline(time.Time{})
	time.AfterFunc(10*time.Millisecond, func() { _ = server.Close() })
	ended := make(chan error, 2)
	for _, wait := range []func([]byte) (int, error){server.Read, server.Write} {
		go func() {
			_, err := wait(tooMuch)
			ended <- err
		}()
	}
	for range 2 {
		if err := <-ended; !errors.Is(err, net.ErrClosed) {
			t.Errorf("after closing: %v", err)
		}
	}
}

func TestBytesKeepTheTimeAtWhichTheyCame(t *testing.T) {
	client, server, _, arrivedAt := adopted(t)
	for range 200 { // the kernel begins to stamp a moment after it is asked
		before := time.Now()
		_, _ = client.Write([]byte("x"))
		time.Sleep(10 * time.Millisecond)
		read := time.Now()
		if _, _ = server.Read(make([]byte, 8)); arrivedAt().After(before.Add(-time.Millisecond)) && arrivedAt().Before(read) {
			return
		}
	}
	t.Errorf("the last byte is said to have come %v ago", time.Since(arrivedAt()))
}

func TestADrainReturnsWhenTheReadersHaveHadWhatWaited(t *testing.T) {
	client, server, pump, _ := adopted(t)
	// A pacer that never runs stands for one that is in a pause.
	paused, err := NewPacer(pump.epoll)
	if err != nil {
		t.Fatal(err)
	}
	pump.pacer.Swap(paused).Stop()
	var taken atomic.Int64
	go func() {
		for {
			n, err := server.Read(make([]byte, 8))
			if taken.Add(int64(n)); err != nil {
				return
			}
		}
	}()
	for sent := range int64(200) { // on a busy machine a drain may run out of time
		time.Sleep(time.Millisecond)
		_, _ = client.Write([]byte("x"))
		if pump.Drain(); sent > 0 && taken.Load() == sent+1 {
			return
		}
	}
	t.Error("no drain waited for the reader")
}

func TestAPacerPausesOnlyWhileMuchComes(t *testing.T) {
	fd, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(fd)
	p, err := NewPacer(fd)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Stop()
	var reads, packets atomic.Int64
	read := func() (int, bool) {
		reads.Add(1)
		return int(packets.Load()), false
	}
	go p.Run(read, time.Millisecond)
	idles := func() bool {
		before := reads.Load()
		time.Sleep(3 * busyWindow)
		return reads.Load() == before
	}
	for range 100 {
		if idles() {
			break
		}
	}
	packets.Store(1 << 30)
	_, _ = unix.Write(fd, []byte{1, 0, 0, 0, 0, 0, 0, 0})
	for reads.Store(0); reads.Load() == 0; {
		time.Sleep(time.Millisecond)
	}
	_, _ = unix.Read(fd, make([]byte, 8))
	for began, want := time.Now(), reads.Load()+10; reads.Load() < want; time.Sleep(time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatal("a busy descriptor is read only when it is readable")
		}
	}
	packets.Store(0)
	for range 100 {
		if idles() {
			return
		}
	}
	t.Error("an idle descriptor is polled")
}
