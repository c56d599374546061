package agones_test

import (
	"context"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver/agones"
	"dlmp/gameserver/agones/agonestest"
)

// untilEjection is a mode that is won by whoever is not banned.
const untilEjection = `dlmp.events.on("slot_abandoned", function(slot) dlmp.match.finish({ winner = 3 - slot.team, scores = { 4, 5 } }) end)`

func (p *pod) ejectBo() {
	p.api.Change(func(s *agonestest.State) { s.Ejections = []link.Ejection{{Slot: 9}, {Slot: 2, Reason: "Banned."}} })
}

func TestEachCallIsRepeatedThroughAnOutageAndTheResultUntilItIsAcknowledged(t *testing.T) {
	p := newPod(t, untilEjection)
	p.options.Pace.Drain = time.Millisecond // which holds only for a server that must stop
	p.fail(link.CallManifest, http.StatusConflict, "not_bound")
	p.fail(link.CallRegistration, http.StatusServiceUnavailable, "unavailable")
	p.fail(link.CallHeartbeat, http.StatusNotFound, "")
	p.fail(link.CallResult, http.StatusTooManyRequests, "slow_down")
	p.start()
	name, key := p.allocate()
	p.ejectBoAfter(link.CallManifest, link.CallRegistration, link.CallHeartbeat)
	for _, status := range []int{http.StatusInternalServerError, http.StatusBadGateway, http.StatusForbidden} {
		p.awaitMore(link.CallResult)
		p.fail(link.CallResult, status, "")
	}
	p.awaitMore(link.CallResult)
	p.awaitMore(link.CallHeartbeat)
	if p.shutdowns.Load() != 0 {
		t.Error("the server shut down with its result undelivered")
	}
	p.mend(link.CallResult)
	want := link.MatchResult{Winner: 1, Slots: []link.SlotResult{{Slot: 1, Score: 4}, {Slot: 2, Score: 5, Abandoned: true}}}
	if got := p.api.Result(); !reflect.DeepEqual(got, want) {
		t.Errorf("the result is %+v", got)
	}
	p.wantShutdown()
	p.api.Change(func(s *agonestest.State) {
		if s.Server != key || s.Route.Relay != name {
			t.Errorf("%s published the key %s, and %s registered %+v", name, key, s.Server, s.Route)
		}
	})
}

// ejectBoAfter lets each call fail a few times first.
func (p *pod) ejectBoAfter(calls ...link.MatchCall) {
	for _, call := range calls {
		p.awaitMore(call)
		p.mend(call)
	}
	p.ejectBo()
}

// stuck is a game whose mode is still starting.
type stuck struct{ agones.Game }

func (stuck) Ready() <-chan struct{} { return nil }

func (p *pod) neverStart() {
	host := p.options.Host
	p.options.BindTimeout = time.Second
	p.options.Host = func(ctx context.Context, m token.Manifest, g agones.GameServer) (agones.Game, link.Route, error) {
		game, route, err := host(ctx, m, g)
		return stuck{game}, route, err
	}
}

func TestAMatchThatCannotBePlayedIsReportedUnsoundAndItsServerEnds(t *testing.T) {
	manifest := func(change func(*agonestest.State)) func(*pod) { return func(p *pod) { p.api.Change(change) } }
	for name, c := range map[string]struct {
		mode       string
		before     func(*pod)
		registered func(p *pod, server string) // nil if it must never register
		want       string
	}{
		"nobody joins": {before: manifest(func(s *agonestest.State) { s.Manifest.JoinSeconds = 1 }), registered: func(*pod, string) {}, want: "Nobody joined."},
		"no such mode": {before: manifest(func(s *agonestest.State) { s.Manifest.Mode = "absent" }), want: "absent did not start"},
		"a bad mode":   {mode: `error("no")`, want: "mode did not start"},
		"a slow mode":  {before: (*pod).neverStart, want: "could not register"},
		"a crash":      {mode: `dlmp.events.on("slot_abandoned", error)`, registered: func(p *pod, _ string) { p.ejectBo() }, want: "mode failed"},
		"SIGTERM":      {registered: func(p *pod, _ string) { p.terminate() }, want: "was stopped"},
		"deletion": {want: "was stopped", registered: func(p *pod, server string) {
			if err := p.cluster.Client("arena").Delete(p.t.Context(), server); err != nil {
				p.t.Error(err)
			}
		}},
		"voided by staff": {registered: func(p *pod, _ string) { p.fail(link.CallHeartbeat, http.StatusConflict, "too_late") }, want: "site has ended"},
		"route refused":   {before: func(p *pod) { p.fail(link.CallRegistration, http.StatusUnprocessableEntity, "no_relay") }, want: "could not register"},
		"another's match": {before: func(p *pod) { p.fail(link.CallManifest, http.StatusForbidden, "wrong_server") }, want: "no manifest"},
		"another site":    {before: manifest(func(s *agonestest.State) { s.Issuer = "https://other.invalid" }), want: "no manifest"},
		"other manifest":  {before: manifest(func(s *agonestest.State) { s.Manifest.Match = "m2" }), want: "no manifest"},
		"one team":        {before: manifest(func(s *agonestest.State) { s.Manifest.Roster[1].Team = 1 }), want: "no manifest"},
		"never bound": {want: "no manifest", before: func(p *pod) {
			p.options.BindTimeout = 50 * time.Millisecond
			p.fail(link.CallManifest, http.StatusConflict, "not_bound")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPod(t, c.mode)
			if c.before != nil {
				c.before(p)
			}
			p.start()
			if server, _ := p.allocate(); c.registered != nil {
				p.api.Until("a heartbeat", func(s agonestest.State) bool { return s.Calls[link.CallHeartbeat] > 0 })
				c.registered(p, server)
			}
			if got := p.api.Result(); !strings.Contains(got.Unsound, c.want) || got.Slots != nil {
				t.Errorf("the result is %+v, want it unsound with %q", got, c.want)
			}
			p.wantShutdown()
			p.api.Change(func(s *agonestest.State) {
				if c.registered == nil && s.Route != nil {
					t.Error("the server registered")
				}
			})
		})
	}
}

func TestAServerThatMustStopKeepsItsResultAndTriesOnlyWhileItDrains(t *testing.T) {
	for name, drain := range map[string]time.Duration{"the API returns": time.Minute, "it stays away": 20 * time.Millisecond} {
		t.Run(name, func(t *testing.T) {
			p := newPod(t, untilEjection)
			p.options.Pace.Drain = drain
			p.fail(link.CallResult, http.StatusServiceUnavailable, "")
			p.start()
			p.allocate()
			p.ejectBoAfter(link.CallHeartbeat)
			p.awaitMore(link.CallResult)
			if p.terminate(); drain == time.Minute {
				p.awaitMore(link.CallResult)
				p.mend(link.CallResult)
				if got := p.api.Result(); got.Winner != 1 || got.Unsound != "" {
					t.Errorf("the result is %+v", got)
				}
			}
			p.wantShutdown()
		})
	}
}

func TestARefusedResultIsNotRepeated(t *testing.T) {
	p := newPod(t, untilEjection)
	p.fail(link.CallResult, http.StatusConflict, "conflicting_result")
	p.start()
	p.allocate()
	p.ejectBoAfter(link.CallHeartbeat)
	if p.wantShutdown(); p.calls(link.CallResult) != 1 {
		t.Errorf("it was sent %d times", p.calls(link.CallResult))
	}
}
