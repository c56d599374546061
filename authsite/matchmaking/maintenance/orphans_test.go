package maintenance

import (
	"slices"
	"testing"
	"time"

	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/allocator/kube"
	"dlmp/authsite/matchmaking/localcluster"
	"dlmp/authsite/matchmaking/localcluster/clustertest"
	"dlmp/authsite/matchmaking/matchtest"
)

func TestOnlyServersThatAKnownMatchHasNoUseForAreDeleted(t *testing.T) {
	f := newFixture(t)
	cluster := clustertest.Start(t, localcluster.Options{Fleets: []string{"ours", "theirs"}, Buffer: 10})
	spare := cluster.UntilExactly(20, localcluster.Ready)
	f.m.clusters = map[string]*kube.Client{"eu": cluster.Client("ours")}
	names := map[string]string{}
	allocate := func(what, fleet, match string) kube.Server {
		s, err := cluster.Client(fleet).Allocate(f.ctx, match, false)
		f.Must(err)
		names[s.Name] = what
		return s
	}
	host := func(what string, state matchmaking.MatchState) *matchmaking.Match {
		m := f.duel(matchmaking.Allocating)
		s := allocate(what, "ours", m.ID)
		f.Must(f.Bind(f.ctx, matchmaking.AllocateJob{Match: m.ID, Attempt: 1}, s.Name, s.Key, f.Now))
		return f.Advance(m, state)
	}
	sweeps := &sweeper{Maintenance: f.m, region: "eu"}
	want := func(when string, left ...string) {
		t.Helper()
		var got []string
		for _, s := range cluster.Servers() {
			if what, ok := names[s.Name]; ok && !s.Deleting {
				got = append(got, what)
			}
		}
		if slices.Sort(got); !slices.Equal(got, left) {
			t.Errorf("%s: %v are left, want %v", when, got, left)
		}
	}
	silent, done, voided := host("silent", matchmaking.Running), host("done", matchmaking.Running), host("voided", matchmaking.Running)
	f.Must(f.Report(f.ctx, done.ID, done.ServerKey, matchtest.Win(done, 1), f.Now))
	f.Must(f.Void(f.ctx, voided.ID, "staff", f.Now))
	allocate("duplicate", "ours", silent.ID)
	allocate("foreign", "theirs", voided.ID)
	allocate("stranger", "ours", "unknown")
	allocate("unbound", "ours", f.duel(matchmaking.Allocating).ID)

	letIn := f.shutOut()
	if sweeps.round(f.ctx) == nil {
		t.Error("a sweep without PostgreSQL succeeded")
	}
	want("without PostgreSQL", "done", "duplicate", "foreign", "silent", "stranger", "unbound", "voided")
	letIn()
	f.Must(sweeps.round(f.ctx))
	want("at once", "done", "foreign", "silent", "stranger", "unbound")

	f.pass(matchmaking.HeartbeatTimeout)
	f.Must(f.Repair(f.ctx, silent.ID, Rate, f.Now))
	f.Must(sweeps.round(f.ctx))
	want("while a result may still come", "foreign", "silent", "stranger", "unbound")
	if n := f.logged("is left alone"); n != 1 {
		t.Errorf("the stranger was logged %d times", n)
	}

	f.pass(time.Hour)
	f.exec(`UPDATE matches SET deadline = NULL`) // so that no repair changes what is wanted
	f.run(f.m)
	f.await("a running process has swept", func() bool { return f.metric("orphans_total") == 4 })
	want("in the end", "foreign", "stranger", "unbound")
	for _, s := range spare {
		if _, allocated := names[s.Name]; !allocated && !slices.ContainsFunc(cluster.Servers(), func(now localcluster.Server) bool { return now.Name == s.Name && !now.Deleting }) {
			t.Errorf("%s was deleted, and had no match's label", s.Name)
		}
	}
}
