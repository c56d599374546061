package app_test

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"

	"dlmp/authsite/link"
	"dlmp/authsite/matchmaking/localcluster"
	"dlmp/authsite/matchmaking/localcluster/clustertest"
	"dlmp/cmd/app"
	"dlmp/gameserver/agones/agonestest"
	"dlmp/gameserver/client"
	"dlmp/gameserver/protocol"
)

// hostedMatch is dlmp game --agones, allocated by the local cluster to a stand-in API's match.
type hostedMatch struct {
	*agonestest.API
	pod       localcluster.Pod
	key, dir  string
	terminate context.CancelFunc
	exited    chan int
}

func hostDuel(t *testing.T, content files, environ ...string) *hostedMatch {
	t.Helper()
	h := &hostedMatch{API: agonestest.Start(t, "duel"), dir: content.writeTo(t, t.TempDir()), exited: make(chan int, 1)}
	var first sync.Once
	var log lockedBuffer
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(log.String())
		}
	})
	launched := make(chan struct{})
	cluster := clustertest.Start(t, localcluster.Options{Buffer: 1, MaxServers: 1, Launch: func(ctx context.Context, pod localcluster.Pod) error {
		ctx, terminate := context.WithCancel(ctx)
		defer terminate()
		first.Do(func() {
			h.pod, h.terminate = pod, terminate
			close(launched)
			h.exited <- app.Run(ctx, app.Options{}, app.Process{Args: []string{"game", "--agones", "--dir", h.dir}, Stdout: &log, Stderr: &log, Environ: append([]string{
				"AGONES_SDK_HTTP_PORT=" + strconv.Itoa(pod.SidecarPort), "DLMP_WEB_LISTEN=127.0.0.1:" + strconv.Itoa(pod.Port),
				"DLMP_SITE_URL=" + agonestest.Issuer, "DLMP_MATCHMAKING_API_URL=" + h.URL,
			}, environ...)})
		})
		<-ctx.Done()
		return nil
	}})
	<-launched
	cluster.UntilExactly(1, localcluster.Ready)
	h.key = must(cluster.Client(clustertest.Fleet).Allocate(t.Context(), agonestest.Match, false)).Key
	return h
}

func (h *hostedMatch) route() link.Route {
	return *h.Until("a route", func(s agonestest.State) bool { return s.Route != nil }).Route
}

// assignment goes through JSON, as the API's does.
func (h *hostedMatch) assignment(slot, generation int) (a client.Assignment) {
	route := h.route()
	must(0, json.Unmarshal(must(json.Marshal(map[string]any{"route": route, "token": h.Authorise(slot, generation), "server_key": h.key})), &a))
	return a
}

func (h *hostedMatch) wantExit(t *testing.T) {
	t.Helper()
	select {
	case code := <-h.exited:
		if code != 0 {
			t.Errorf("the server exited with %d", code)
		}
	case <-patience(t).Done():
		t.Fatal("the server did not end itself")
	}
}

func enterMatch(t *testing.T, a client.Assignment, o client.Options) *client.Client {
	t.Helper()
	c, err := client.Join(patience(t), a, o)
	if err == nil {
		t.Cleanup(c.Close)
		err = c.Spawn(patience(t))
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func endOf(t *testing.T, c *client.Client) error {
	select {
	case <-c.Done():
	case <-patience(t).Done():
	}
	return c.Err()
}

const briefDuel = `[settings.duel]
kills = 1
countdown_seconds = 0
results_seconds = 1
loadout = [{ weapon = "sniper", rounds = 30 }]
`

func TestAMatchServerAnswersToItsRoutesAndADuelIsPlayedOverBothCarriers(t *testing.T) {
	h := hostDuel(t, files{"server.toml": briefDuel, "relay.txt": "\uFEFFsdr:opaque\r\n"},
		"DLMP_MATCH_WEBSOCKET_URL=wss://{name}.{dashed_address}.example.test:{port}", "DLMP_MATCH_RELAY_FILE=relay.txt")
	host, direct := fmt.Sprintf("%s.127-0-0-1.example.test:%d", h.pod.Name, h.pod.Port), fmt.Sprint("127.0.0.1:", h.pod.Port)
	want := link.Route{Direct: &link.DirectRoute{UDP: direct, Origin: "https://" + direct}, WebSocket: "wss://" + host, Relay: "sdr:opaque"}
	if got := h.route(); !reflect.DeepEqual(got, want) {
		t.Fatalf("the route is %+v, %+v", got, got.Direct)
	}
	web := viaLoopback(t, nil)
	web.Transport.(*http.Transport).TLSClientConfig = &tls.Config{InsecureSkipVerify: true} // the certificate is made as it starts
	overWS, overUDP := client.Options{HTTPClient: web}, client.Options{HTTPClient: web, Transport: client.UDP}

	response := must(web.Get("https://" + host + protocol.ServerInfoPath))
	var info protocol.ServerInfo
	must(0, errors.Join(json.NewDecoder(response.Body).Decode(&info), response.Body.Close(), response.TLS.PeerCertificates[0].VerifyHostname(strings.Split(host, ":")[0])))
	if info.Match != agonestest.Match || info.Queue != agonestest.Issuer+"/ranked" || info.Key != h.key || info.MaxPlayers != 2 || !info.Ready {
		t.Errorf("the server describes itself as %+v", info)
	}
	for origin, allowed := range map[string]bool{"https://" + host: true, agonestest.Issuer: false} {
		socket, _, err := websocket.Dial(patience(t), want.WebSocket+"/ws", &websocket.DialOptions{HTTPClient: web, HTTPHeader: http.Header{"Origin": {origin}}})
		if err == nil {
			_ = socket.CloseNow()
		}
		if (err == nil) != allowed {
			t.Errorf("a page of %s: %v", origin, err)
		}
	}
	astray := h.assignment(1, 1)
	astray.Route.WebSocket = fmt.Sprint("wss://other.example.test:", h.pod.Port)
	_, err := client.Join(patience(t), astray, overWS)
	wantDisconnect(t, err, "refused", "does not answer to the address")
	astray.Route, astray.ServerKey = h.assignment(1, 1).Route, clustertest.FreshKey()
	if _, err := client.Join(patience(t), astray, overUDP); !errors.As(err, new(*client.ServerKeyError)) {
		t.Errorf("a server with another key: %v", err)
	}

	first := enterMatch(t, h.assignment(1, 1), overUDP)
	ada := enterMatch(t, h.assignment(1, 2), overWS)
	wantDisconnect(t, endOf(t, first), "replaced", "somewhere else")
	_, err = client.Join(patience(t), h.assignment(1, 2), overUDP)
	wantDisconnect(t, err, "refused", "A newer invitation")
	bo := enterMatch(t, h.assignment(2, 1), overUDP)

	h.Change(func(s *agonestest.State) { s.Faults[link.CallResult] = agonestest.Fault{Status: http.StatusBadGateway} })
	victim := bo.State().Self
	playUntil(t, ada, "Bo is dead", func(g *client.Game) {
		_ = bo.Move(func(p client.Pose) client.Pose { return p })
		head := victim.Pose.Position
		if head[2] += 1.65; g.Trace(g.Muzzle(), head).Player == victim.Player {
			g.Fire(head)
		}
	}, func() bool { return bo.State().Health == 0 })
	awaitView(t, ada, "duel.result", "Victory")
	wantDisconnect(t, endOf(t, ada), "finished", "You won.")
	wantDisconnect(t, endOf(t, bo), "finished", "You lost.")
	h.Change(func(s *agonestest.State) { clear(s.Faults) })
	if got := h.Result(); !reflect.DeepEqual(got, link.MatchResult{Winner: 1, Slots: []link.SlotResult{{Slot: 1, Score: 1}, {Slot: 2}}}) {
		t.Errorf("the result is %+v", got)
	}
	h.wantExit(t)
	if left := must(filepath.Glob(filepath.Join(h.dir, "*"))); len(left) != 2 {
		t.Errorf("the server has written to its directory: %q", left)
	}
}

func TestAStoppedMatchServerTellsItsPlayersAndLeavesNothingBehind(t *testing.T) {
	t.TempDir() // fixes where the test's own folders go
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	h := hostDuel(t, nil, "DLMP_TLS_MODE=off")
	ada := enterMatch(t, h.assignment(1, 1), client.Options{}) // over a WebSocket, at the direct origin
	during := len(must(os.ReadDir(scratch)))
	h.terminate()
	wantDisconnect(t, endOf(t, ada), "finished", "counts for nobody: The server was stopped.")
	if h.wantExit(t); h.Result().Unsound == "" || during != 1 || len(must(os.ReadDir(scratch))) != 0 {
		t.Errorf("the result is %+v, and TMPDIR went from %d entries to %v", h.Result(), during, must(os.ReadDir(scratch)))
	}
}

func TestARelayRouteIsPassedOnUnreadAndAMissingRouteIsAProvidersFault(t *testing.T) {
	h := hostDuel(t, nil, "DLMP_TLS_MODE=off", "DLMP_MATCH_DIRECT_HOST=", "DLMP_MATCH_RELAY_ROUTE=sdr:opaque")
	if _, err := client.Join(patience(t), h.assignment(1, 1), client.Options{}); h.route() != (link.Route{Relay: "sdr:opaque"}) || !errors.Is(err, client.ErrNoRoute) {
		t.Errorf("the route is %+v, and joining gives %v", h.route(), err)
	}
	for variable, want := range map[string]string{
		"DLMP_MATCH_RELAY_FILE=absent":         "no such file",
		"DLMP_MATCH_PORT_NAME=other":           `no port named "other"`,
		"DLMP_MATCH_DIRECT_HOST={name}.remote": "no port that serves HTTPS",
	} {
		h := hostDuel(t, nil, "DLMP_TLS_MODE=off", variable)
		if got := h.Result().Unsound; !strings.Contains(got, want) {
			t.Errorf("%s gives the fault %q", variable, got)
		}
		h.wantExit(t)
	}
}

func TestAMatchServerThatCouldHostNothingSaysSoBeforeItIsReady(t *testing.T) {
	for variable, want := range map[string]string{
		"DLMP_SITE_URL=":                           "public URL of the site",
		"DLMP_MATCHMAKING_API_URL=":                "URL of the matchmaking API",
		"DLMP_MATCH_DIRECT_HOST=":                  "players would have no route",
		"DLMP_MATCH_DIRECT_HOST=host:1":            "with no port",
		"DLMP_MATCH_RESOURCES=caht":                "did you mean chat",
		"DLMP_MATCH_WEBSOCKET_URL=ws://a.example":  "unencrypted",
		"DLMP_MATCH_WEBSOCKET_URL=https://example": "expected an origin",
		"DLMP_MATCH_WEBSOCKET_URL=wss://{host}":    "no other braces",
		"AGONES_SDK_HTTP_PORT=x":                   "expected a port",
		"DLMP_WEB_LISTEN=" + takenPort(t):          "the port is in use",
	} {
		environ := []string{"AGONES_SDK_HTTP_PORT=" + freePort(t), "DLMP_SITE_URL=" + agonestest.Issuer, "DLMP_MATCHMAKING_API_URL=https://api.invalid", variable}
		if _, stderr, code := dlmp(t, environ, "game", "--agones", "--dir", t.TempDir()); code != 1 || !strings.Contains(stderr, want) {
			t.Errorf("%s: exit %d: %s", variable, code, stderr)
		}
	}
}
