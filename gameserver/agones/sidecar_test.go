package agones_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"dlmp/authsite/link"
	"dlmp/gameserver/agones"
	"dlmp/gameserver/agones/agonestest"
)

func (p *pod) awaitRegistration() {
	p.t.Helper()
	p.api.Until("a route", func(s agonestest.State) bool { return s.Route != nil })
}

func TestReadyWaitsForTheKeyAndIsNeverSentTwice(t *testing.T) {
	p := newPod(t, "")
	var requests, readies atomic.Int32
	var annotated atomic.Bool
	pings := make(chan struct{})
	p.intercept = func(w http.ResponseWriter, r *http.Request, sidecar http.Handler) {
		switch {
		case requests.Add(1) <= 10: // the sidecar has yet to start
			panic(http.ErrAbortHandler)
		case r.URL.Path == "/ready":
			readies.Add(1)
			sidecar.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		case r.URL.Path == "/metadata/annotation":
			annotated.Store(true)
		case r.URL.Path == "/health" && annotated.Load():
			select {
			case pings <- struct{}{}:
			default:
			}
		}
		sidecar.ServeHTTP(w, r)
	}
	p.start(func() { p.cluster.SetWritesHeld(true) })
	for range 3 {
		<-pings
	}
	if readies.Load() != 0 {
		t.Error("the server asked to be ready before its key was on the GameServer")
	}
	p.cluster.SetWritesHeld(false)
	if _, key := p.allocate(); key == "" {
		t.Error("the server was allocated without a key")
	}
	p.awaitMore(link.CallHeartbeat)
	<-pings // they go on during the match
	if readies.Load() != 1 {
		t.Errorf("/ready was sent %d times, though the first arrived", readies.Load())
	}
}

func TestAnAllocationThatTheWatchMissesIsFoundByPolling(t *testing.T) {
	p := newPod(t, "")
	p.start(func() { p.cluster.SetWatchesMuted(true) })
	p.allocate()
	p.awaitRegistration()
}

func TestAWatchIsOpenedAgainAndBearsLongAndForeignLines(t *testing.T) {
	p := newPod(t, "")
	p.options.Pace.Health = time.Hour // so that no poll helps
	var watches atomic.Int32
	p.intercept = func(w http.ResponseWriter, r *http.Request, sidecar http.Handler) {
		if r.URL.Path != "/watch/gameserver" {
			sidecar.ServeHTTP(w, r)
			return
		}
		watches.Add(1)
		now := httptest.NewRecorder()
		r.URL.Path = "/gameserver"
		sidecar.ServeHTTP(now, r)
		fmt.Fprintf(w, "{\"error\":{\"code\":14}}\n\n{\"padding\":%q,\"result\":%s}\n{\"result\":{\"sta", strings.Repeat("x", 300<<10), strings.ReplaceAll(now.Body.String(), "\n", ""))
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
	p.start()
	p.allocate()
	if p.awaitRegistration(); watches.Load() < 2 {
		t.Error("one watch cannot have seen it all")
	}
}

func TestAnIdleServerEndsOnSIGTERM(t *testing.T) {
	p := newPod(t, "")
	p.start()
	p.cluster.UntilExactly(1, "Ready")
	p.terminate()
	if p.wantShutdown(); p.calls(link.CallResult) != 0 {
		t.Error("it reported a match")
	}
}

func TestAnIdleServerGivesUpOnASidecarThatIsAway(t *testing.T) {
	p := newPod(t, "")
	p.options.Pace.Sidecar = 30 * time.Millisecond
	p.intercept = func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }
	p.start()
	if err := p.exit(); err == nil || !strings.Contains(err.Error(), "no Agones sidecar has answered at http://localhost:") {
		t.Error(err)
	}
}

func TestAPortIsFoundByItsNameAlsoWhenAgonesHasSplitIt(t *testing.T) {
	for ports, want := range map[string][2]int{
		`{"name":"other","port":1},{"name":"game","port":7007}`:           {7007, 7007},
		`{"name":"game-udp","port":7001},{"name":"game-tcp","port":7002}`: {7002, 7001},
		`{"name":"gamer","port":1}`:                                       {},
	} {
		var g agones.GameServer
		err := json.Unmarshal([]byte(`{"object_meta":{"generation":"2","deletion_timestamp":"0"},"status":{"players":null,"ports":[`+ports+`]}}`), &g)
		if got := [2]int{g.Port("game", "tcp"), g.Port("game", "udp")}; err != nil || got != want {
			t.Errorf("%s gives %v, %v", ports, got, err)
		}
	}
}
