package localcluster_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/matchmaking/allocator/kube"
	lc "dlmp/authsite/matchmaking/localcluster"
	"dlmp/authsite/matchmaking/localcluster/clustertest"
)

const (
	arena       = clustertest.Fleet
	allocations = "/apis/allocation.agones.dev/v1/namespaces/default/gameserverallocations"
	gameServers = "/apis/agones.dev/v1/namespaces/default/gameservers"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

type reply struct {
	status     int
	kind, body string
}

func (r reply) expect(t *testing.T, status int, kind, part string) {
	t.Helper()
	if r.status != status || !strings.HasPrefix(r.kind, kind) || !strings.Contains(r.body, part) {
		t.Errorf("got %.500v, want %d %s with %q", r, status, kind, part)
	}
}

func send(t *testing.T, method, url, body string, header http.Header) reply {
	request := must(http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body)))
	request.Header, request.Close = header, true
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	return reply{response.StatusCode, response.Header.Get("Content-Type"), string(must(io.ReadAll(response.Body)))}
}

func api(t *testing.T, c *clustertest.Cluster, method, path, body string) reply {
	config := c.Kube(arena)
	return send(t, method, config.URL+path, body, http.Header{"Authorization": {"Bearer " + string(must(os.ReadFile(config.TokenFile)))}, "Content-Type": {"application/json"}})
}

// stubborn launches servers that say nothing by themselves, and that only a kill or the test's end ends.
func stubborn(t *testing.T) lc.Launcher {
	return func(_ context.Context, pod lc.Pod) error {
		select {
		case <-pod.Killed:
		case <-t.Context().Done():
		}
		return nil
	}
}

func gone(c *clustertest.Cluster, name string) {
	c.Until("lost "+name, func(all []lc.Server) bool {
		return !slices.ContainsFunc(all, func(s lc.Server) bool { return s.Name == name })
	})
}

func TestAFleetKeepsItsBufferUpToItsBound(t *testing.T) {
	t.Parallel()
	c := clustertest.Start(t, lc.Options{Fleets: []string{arena, "other"}, Buffer: 1, MaxServers: 2})
	client := c.Client(arena)
	c.UntilExactly(2, lc.Ready)
	first := must(client.Allocate(t.Context(), "m1", true))
	c.UntilExactly(2, lc.Ready)
	expect(t, "a repeat that reclaims", must(client.Allocate(t.Context(), "m1", true)), first)
	second := must(client.Allocate(t.Context(), "m1", false))
	if second.Name == first.Name || second.Key == first.Key || second.Key == "" {
		t.Errorf("a plain repeat gave %+v after %+v", second, first)
	}
	_, err := client.Allocate(t.Context(), "m2", true)
	expect(t, "a full fleet", err, kube.ErrNoCapacity)
	_, err = c.Client("misspelt").Allocate(t.Context(), "m2", true)
	expect(t, "an unknown fleet", err, kube.ErrNoCapacity)
	expect(t, "listed", len(must(client.List(t.Context()))), 2)
	expect(t, "listed in the other fleet", len(must(c.Client("other").List(t.Context()))), 0)

	servers, own := c.Servers(), map[any]bool{}
	for _, s := range servers {
		own[s.Port], own[s.SidecarPort], own[s.Dir] = true, true, must(os.Stat(s.Dir)).IsDir()
	}
	expect(t, "ports and directories", len(own), 9)

	page := api(t, c, "GET", gameServers+"?limit=2", "")
	expect(t, "a page", strings.Count(page.body, `"uid"`), 2)
	last := max(first.Name, second.Name)
	page.expect(t, 200, "application/json", `"continue":"`+last)
	expect(t, "the next page", strings.Count(api(t, c, "GET", gameServers+"?limit=2&continue="+last, "").body, `"uid"`), 1)

	expect(t, "deleting", client.Delete(t.Context(), first.Name), nil)
	gone(c, first.Name)
	expect(t, "deleting again", client.Delete(t.Context(), first.Name), nil)
	if _, err := os.Stat(servers[0].Dir); !os.IsNotExist(err) {
		t.Errorf("its directory: %v", err)
	}
	c.UntilExactly(2, lc.Ready)
}

func TestTheAPIRefusesAndOverlooksWhatTheRealOneDoes(t *testing.T) {
	t.Parallel()
	c := clustertest.Start(t, lc.Options{Buffer: 1, MaxServers: 1})
	c.UntilExactly(1, lc.Ready)
	for body, field := range map[string]string{
		`{"metadata":{"labels":{"a":"not valid"}}}`:                                "spec.metadata.labels",
		`{"metadata":{"labels":{"a/b/c":""}}}`:                                     "spec.metadata.labels",
		`{"metadata":{"annotations":{"a":"` + strings.Repeat("x", 262144) + `"}}}`: "spec.metadata.annotations",
		`{"scheduling":"Quick"}`:                                                   "spec.scheduling",
		`{"selectors":[{"gameServerState":"Shutdown"}]}`:                           "spec.selectors[0].gameServerState",
		`{"selectors":[{},{"matchExpressions":[{"key":"a","operator":"In"}]}]}`:    "spec.selectors[1]",
	} {
		api(t, c, "POST", allocations, `{"spec":`+body+`}`).expect(t, 422, "application/json", `"field":"`+field+`"`)
	}
	api(t, c, "POST", allocations, `{"spec":`).expect(t, 500, "text/plain", "")
	api(t, c, "POST", strings.Replace(allocations, "default", "other", 1), `{}`).expect(t, 403, "application/json", "Forbidden")
	api(t, c, "DELETE", gameServers, "").expect(t, 403, "application/json", "Forbidden")
	api(t, c, "GET", gameServers+"?labelSelector=a%3D%3F", "").expect(t, 400, "application/json", "BadRequest")
	config := c.Kube(arena)
	header := http.Header{"Authorization": {"Bearer " + string(must(os.ReadFile(config.TokenFile)))}}
	send(t, "POST", config.URL+allocations, `{}`, header).expect(t, 500, "text/plain", "")
	expect(t, "rotating", c.RotateToken(), nil)
	send(t, "GET", config.URL+gameServers, "", header).expect(t, 401, "application/json", "Unauthorized")
	send(t, "GET", config.URL+gameServers, "", http.Header{}).expect(t, 401, "application/json", "Unauthorized")

	c.Inject(lc.Fault{Outcome: lc.Unavailable}, lc.Fault{Outcome: lc.Contention})
	api(t, c, "POST", allocations, `{}`).expect(t, 503, "text/plain", "")
	api(t, c, "POST", allocations, `{}`).expect(t, 201, "application/json", `"Contention"`)
	api(t, c, "POST", allocations, `{"spec":{"selectors":[{"matchExpressions":[{"key":"agones.dev/fleet","operator":"NotIn","values":["arena"]}]}]}}`).expect(t, 201, "", `"UnAllocated"`)
	expect(t, "after all that", c.Servers()[0].State, lc.Ready)

	api(t, c, "POST", allocations+"?dryRun=All", `{"spec":{"selector":[{"matchLabels":{"no":"such"}}]}}`).expect(t, 201, "application/json", `"Allocated"`)
	expect(t, "after a misspelt dry run", c.Servers()[0].State, lc.Allocated)
}

func TestARequestGoesOnAfterItsCallerHangsUp(t *testing.T) {
	t.Parallel()
	c := clustertest.Start(t, lc.Options{})
	c.UntilExactly(2, lc.Ready)
	client, hold := c.Client(arena), make(chan struct{})
	ctx, hangUp := context.WithCancel(t.Context())
	c.Inject(lc.Fault{Before: hangUp, Hold: hold})
	_, err := client.Allocate(ctx, "m1", true)
	if failed, ok := errors.AsType[*kube.Error](err); !ok || !failed.InDoubt {
		t.Errorf("got %v", err)
	}
	expect(t, "at first", len(must(client.Find(t.Context(), "m1"))), 0)
	close(hold)
	c.UntilExactly(1, lc.Allocated)
	expect(t, "later", len(must(client.Find(t.Context(), "m1"))), 1)
}

func TestASilentServerIsKilledAndReplacedAndOneThatPingsIsNot(t *testing.T) {
	t.Parallel()
	silent := stubborn(t)
	c := clustertest.Start(t, lc.Options{
		Fleets: []string{arena, "silent"}, Buffer: 1, Grace: time.Millisecond, Health: lc.Health{InitialDelay: time.Millisecond, Period: 500 * time.Millisecond, FailureThreshold: 2},
		Launch: func(ctx context.Context, pod lc.Pod) error {
			if pod.Fleet != arena {
				return silent(ctx, pod)
			}
			for tick := time.Tick(20 * time.Millisecond); clustertest.Tell(ctx, pod, "POST", "/health", struct{}{}) == nil; {
				<-tick
			}
			return nil
		},
	})
	first := c.UntilExactly(2, lc.Scheduled)
	gone(c, first[1].Name)
	<-first[1].Killed
	expect(t, "the one that pings", c.UntilExactly(2, lc.Scheduled)[0].Name, first[0].Name)
}

func TestServersThatCannotStartAreTriedEverMoreSlowly(t *testing.T) {
	t.Parallel()
	starts := make(chan time.Time, 100)
	clustertest.Start(t, lc.Options{Buffer: 1, Launch: func(context.Context, lc.Pod) error {
		starts <- time.Now()
		return errors.New("no such program")
	}})
	if first, _, third := <-starts, <-starts, <-starts; third.Sub(first) < 300*time.Millisecond {
		t.Errorf("three starts in %v", third.Sub(first))
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	t.Parallel()
	for want, spoil := range map[string]func(*lc.Options){
		"needs a directory": func(o *lc.Options) { o.Dir = "" },
		"cannot keep 17":    func(o *lc.Options) { o.Buffer = 17 },
		"loopback alone":    func(o *lc.Options) { o.Listen = ":0" },
		"name of a fleet":   func(o *lc.Options) { o.Fleets = []string{"../x"} },
	} {
		o := lc.Options{Dir: t.TempDir(), Fleets: []string{arena}, Launch: stubborn(t)}
		spoil(&o)
		if _, err := lc.New(o); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
