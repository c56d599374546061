package allocator_test

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	mm "dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/allocator"
	"dlmp/authsite/matchmaking/allocator/kube"
	lc "dlmp/authsite/matchmaking/localcluster"
	"dlmp/authsite/matchmaking/localcluster/clustertest"
	"dlmp/authsite/matchmaking/matchtest"
)

// world is one region with a cluster of its own. Worlds that share a database have their own queues, so they run side by side.
type world struct {
	*matchtest.Fixture
	t       *testing.T
	region  string
	cluster *clustertest.Cluster
	// These are for the next allocator that starts.
	config kube.Config
	pace   allocator.Pace

	metrics *prometheus.Registry // of the latest
	logged  lockedText
}

type lockedText struct {
	sync.Mutex
	text strings.Builder
}

func (l *lockedText) Write(p []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.text.Write(p)
}

func (l *lockedText) count(part string) int {
	l.Lock()
	defer l.Unlock()
	return strings.Count(l.text.String(), part)
}

// newWorld has two Ready servers. They publish the given keys first, and then fresh ones.
func newWorld(t *testing.T, shared *matchtest.Fixture, keys ...string) *world {
	w := &world{Fixture: new(*shared), t: t, region: "r" + strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(clustertest.FreshKey())[:16])}
	w.T, w.Store = t, new(*shared.Store)
	w.Rules.Regions = []mm.Region{{ID: w.region}}
	next := make(chan string, len(keys))
	for _, key := range keys {
		next <- key
	}
	close(next)
	w.cluster = clustertest.Start(t, lc.Options{Launch: clustertest.Stub(func() string {
		if key, ok := <-next; ok {
			return key
		}
		return clustertest.FreshKey()
	})})
	w.cluster.UntilExactly(2, lc.Ready)
	w.config, w.pace = w.cluster.Kube(clustertest.Fleet), allocator.Pace{Patience: time.Minute, Pause: 5 * time.Millisecond, Doubt: 20 * time.Millisecond}
	w.config.Timeout = time.Minute
	return w
}

// start runs an allocator for this region and those of the others, and returns what stops it.
func (w *world) start(others ...*world) (stop func()) {
	clusters := map[string]*kube.Client{}
	for _, each := range append(others, w) {
		client, err := kube.New(each.config)
		w.Must(err)
		w.t.Cleanup(client.Close)
		clusters[each.region] = client
	}
	now := w.Now
	a, err := allocator.New(allocator.Options{Store: w.Store, Clusters: clusters, Pace: w.pace, Now: func() time.Time { return now }, Log: slog.New(slog.NewTextHandler(&w.logged, nil))})
	w.Must(err)
	w.metrics = prometheus.NewRegistry()
	w.metrics.MustRegister(a.Collectors()...)
	ctx, cancel := context.WithCancel(w.t.Context())
	stopped := make(chan error)
	go func() { stopped <- a.Run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-stopped; err != nil {
			w.t.Error(err)
		}
	})
	w.t.Cleanup(stop)
	return stop
}

// accepted returns a new duel that waits for a server.
func (w *world) accepted() *mm.Match {
	w.t.Helper()
	m := w.Duel(w.Account("Ada"), w.Account("Bo"), w.region)
	for _, p := range m.Participants {
		w.Must(w.Answer(w.t.Context(), w.As(p.Account), m.ID, mm.Accepted))
	}
	return m
}

// overdue does what maintenance does an hour later.
func (w *world) overdue(m *mm.Match) {
	w.t.Helper()
	w.Must(w.Repair(w.t.Context(), m.ID, nil, w.Now.Add(time.Hour)))
}

func (w *world) until(what string, holds func() bool) {
	w.t.Helper()
	for tick, giveUp := time.Tick(10*time.Millisecond), time.After(time.Minute); !holds(); {
		select {
		case <-tick:
		case <-giveUp:
			w.t.Fatalf("never: %s\n%s", what, w.logged.text.String())
		}
	}
}

// counted reads a counter of the allocator's, by the end of its name and its outcome or reason.
func (w *world) counted(name, label string) (n int) {
	families, _ := w.metrics.Gather()
	for _, family := range families {
		for _, m := range family.GetMetric() {
			if family.GetName() == "dlmp_allocator_"+name+"_total" && m.GetLabel()[0].GetValue() == label {
				n += int(m.GetCounter().GetValue())
			}
		}
	}
	return n
}

func (w *world) awaitCount(name, label string, n int) {
	w.t.Helper()
	w.until(fmt.Sprint(n, " ", label, " ", name), func() bool { return w.counted(name, label) == n })
}

// ends waits for a match to leave Allocating, and holds it to a state and an attempt.
// Nobody may be penalised or have lost their place, and no server but the match's own may stay allocated to it.
func (w *world) ends(m *mm.Match, state mm.MatchState, attempt int) *mm.Match {
	w.t.Helper()
	w.until("an end of allocating", func() bool { m = w.Read(m.ID); return m.State != mm.Allocating })
	if m.State != state || m.Attempt != attempt {
		w.t.Fatalf("the match is %s in attempt %d (%s), not %s in %d", m.State, m.Attempt, m.Reason, state, attempt)
	}
	ticket := cmp.Or(map[mm.MatchState]mm.TicketState{mm.Failed: mm.Waiting, mm.Undelivered: mm.Ended}[state], mm.Matched)
	for _, p := range m.Participants {
		if s := w.State(p.Account); s.Penalty != nil || s.Ticket.ID != p.Ticket || s.Ticket.State != ticket || !s.Ticket.QueuedAt.Equal(w.Now) {
			w.t.Errorf("slot %d has the penalty %v and the ticket %+v", p.Slot, s.Penalty, s.Ticket)
		}
	}
	var want []string
	if state == mm.Starting {
		want = []string{m.ServerName + m.ServerKey}
	}
	w.cluster.Until(fmt.Sprintf("just %v for the match", want), func(all []lc.Server) bool {
		var got []string
		for _, s := range all {
			if s.Labels["dlmp/match"] == m.ID {
				got = append(got, s.Name+s.Annotations["agones.dev/sdk-dlmp-key"])
			}
		}
		return slices.Equal(got, want)
	})
	return m
}

func (w *world) expect(what string, got, want any) {
	w.t.Helper()
	if got != want {
		w.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (w *world) blames(m *mm.Match, part string) {
	w.t.Helper()
	if !strings.Contains(m.Reason, part) {
		w.t.Errorf("the reason is %q, without %q", m.Reason, part)
	}
}
