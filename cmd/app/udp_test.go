package app_test

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"dlmp/cmd/app"
	"dlmp/gameserver/client"
	"dlmp/gameserver/transport/udp/udptest"
)

func (s *testServer) awaitMetrics(lines ...string) {
	s.t.Helper()
	for _, line := range lines {
		poll(s.t, line, func() bool { return regexp.MustCompile("(?m)^" + line).MatchString(s.scrape()) })
	}
}

func (s *testServer) steps() int64 {
	return must(strconv.ParseInt(regexp.MustCompile(`dlmp_step_duration_seconds_count (\d+)`).FindStringSubmatch(s.scrape())[1], 10, 64))
}

func TestUDPBotsMakeACrowdWhoseSnapshotsSpanDatagramsAndCountOnce(t *testing.T) {
	const count = 64 // a datagram holds some 55 poses
	s := startServer(t, nil, "DLMP_METRICS_LISTEN=127.0.0.1:0")
	relay := udptest.Relay(t, s.UDP, 1, udptest.Faults{})
	ada := s.Join("Ada", overUDP(relay.Address()))

	var (
		printed, failure lockedBuffer
		running          sync.WaitGroup
	)
	ctx, stop := context.WithCancel(patience(t))
	defer running.Wait()
	defer stop()
	running.Go(func() {
		app.Run(ctx, app.Options{}, app.Process{Stdout: &printed, Stderr: &failure, Args: []string{
			"bots", "--dir", s.Dir, "--transport", "udp", "--count", strconv.Itoa(count), "--duration", "1h", "--scenario", "crowd", "--json",
		}})
	})
	first, moved := map[uint32]client.Pose{}, map[uint32]bool{}
	await(t, ada, "every bot's walk", func(s *client.State) bool {
		for id, other := range s.Others {
			if first[id] == (client.Pose{}) {
				first[id] = other.Pose
			} else if other.Pose != first[id] {
				moved[id] = true
			}
		}
		return len(moved) == count
	})

	// What arrives after the answer to a command was sent after the command.
	steps := s.steps()
	_ = ada.Command("where")
	awaitLine(t, ada, "You are at")
	before := ada.State().Snapshots
	await(t, ada, "snapshots", func(s *client.State) bool { return s.Snapshots >= before+16 })
	if steps = s.steps() - steps; steps < 15 || relay.Largest() > 1200 {
		t.Errorf("16 snapshots came in %d steps, and the largest datagram had %d bytes", steps, relay.Largest())
	}
	s.awaitMetrics(`dlmp_carrier_players{carrier="udp"} 65$`)
	stop()
	running.Wait()
	if !containsAll(printed.String(), `"spawned":64,`, `"dropped":0,`, `"resumes":`) {
		t.Errorf("the bots reported %s%s", &printed, &failure)
	}
}

// heldTransport makes no request while it is locked.
type heldTransport struct {
	sync.RWMutex
	http.RoundTripper
}

func (h *heldTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	h.RLock()
	defer h.RUnlock()
	return h.RoundTripper.RoundTrip(r)
}

func TestAGoClientResumesOnEitherCarrierAndStaffSeeItReconnect(t *testing.T) {
	t.Parallel()
	s := startServer(t, yard)
	network := &heldTransport{RoundTripper: s.HTTP.Transport}
	ada, bo := s.Join("Ada", func(o *client.Options) { o.HTTPClient = &http.Client{Transport: network} }), s.Join("Bo", overUDP(""))
	s.useOwnerLink()

	func() {
		network.Lock()
		defer network.Unlock()
		ada.Interrupt()
		poll(t, "the drop", func() bool {
			return ada.Reconnecting() && containsAll(s.Console("--json", "players"), `"carrier":"reconnecting"`, `"carrier":"udp"`)
		})
		poll(t, "the panel", func() bool { return containsAll(s.get("/admin/players"), ">Reconnecting<", "UDP") })
		_ = ada.Chat("said offline")
		_ = bo.Chat("missed")
	}()
	bo.Interrupt()
	_ = bo.Chat("and back")
	for _, c := range []*client.Client{ada, bo} {
		awaitLine(t, c, "said offline")
		awaitLine(t, c, "missed")
		awaitLine(t, c, "and back")
		if c.Resumes() != 1 || c.Reconnecting() {
			t.Errorf("%s has resumed %d times", c.State().Name, c.Resumes())
		}
	}
	s.awaitMetrics(`dlmp_resumes_total 2$`)
}

func TestTheOperatorChoosesWhereUDPListensAndWhatIsOffered(t *testing.T) {
	t.Parallel()
	const bare = "DLMP_GAME_RESOURCES=login"
	offered := func(s *testServer) string {
		var info struct{ UDP string }
		if err := json.Unmarshal([]byte(s.get("/server.json")), &info); err != nil || info.UDP != s.UDP {
			t.Errorf("/server.json offers %q and the start printed %q: %v", info.UDP, s.UDP, err)
		}
		return info.UDP
	}
	s := startServer(t, nil, bare, "DLMP_GAME_UDP_LISTEN=off")
	_, err := client.Dial(patience(t), s.URL, client.Options{HTTPClient: s.HTTP, Transport: client.UDP})
	if _, stderr, _ := dlmp(t, nil, "bots", "--dir", s.Dir, "--transport", "udp"); offered(s) != "" || !errors.Is(err, client.ErrNoUDP) || !strings.Contains(stderr, "game.udp_listen") {
		t.Errorf("with UDP off, a client got %v and the bots %q", err, stderr)
	}
	s.Stop()

	// Something else has the web port's number for UDP.
	port := "127.0.0.1:" + s.URL[strings.LastIndexByte(s.URL, ':')+1:]
	if taken, err := net.ListenPacket("udp", port); err == nil {
		defer taken.Close()
	}
	if _, stderr, code := dlmp(t, []string{"DLMP_WEB_LISTEN=127.0.0.1:0", "DLMP_GAME_UDP_LISTEN=" + port}, "serve", "--dir", s.Dir); code != 1 ||
		!containsAll(stderr, "DLMP_GAME_UDP_LISTEN", "the port is in use") {
		t.Errorf("exit %d: %s", code, stderr)
	}
	s = serveDir(t, s.Dir, bare, "DLMP_WEB_LISTEN="+port)
	if offered(s) != "" || !strings.Contains(strings.Join(s.Warnings, ""), "UDP is off") {
		t.Errorf("without its default port the server warns of %q", s.Warnings)
	}
	files{"server.toml": "game.udp_listen = '" + port + "'"}.writeTo(t, s.Dir)
	if _, stderr, _ := dlmp(t, nil, "console", "--dir", s.Dir, "restart-server", "now"); !containsAll(stderr, "game.udp_listen", "the port is in use") {
		t.Errorf("a restart onto a taken port gave %q", stderr)
	}
	files{"server.toml": ""}.writeTo(t, s.Dir)
	s.Stop()

	if s = serveDir(t, s.Dir, bare, "DLMP_GAME_UDP_ADDRESS=localhost:9"); offered(s) != "localhost:9" {
		t.Errorf("behind NAT it offers %q", s.UDP)
	}
	s.Stop()

	proxied := []string{bare, "DLMP_WEB_PUBLIC_URL=https://play.example.test"}
	if printed, _, _ := dlmp(t, proxied, "check", "--dir", s.Dir); !strings.Contains(printed, "offered no UDP") || serveDir(t, s.Dir, proxied...).UDP != "" {
		t.Errorf("a socket on loopback is offered to the world, or check is silent: %s", printed)
	}
}
