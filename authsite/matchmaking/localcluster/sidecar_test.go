package localcluster_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	lc "dlmp/authsite/matchmaking/localcluster"
	"dlmp/authsite/matchmaking/localcluster/clustertest"
)

// pod is a cluster's only server, played by the test.
type pod struct {
	*clustertest.Cluster
	t         *testing.T
	name, url string
}

func startPod(t *testing.T) pod {
	c := clustertest.Start(t, lc.Options{Buffer: 1, MaxServers: 1, Grace: time.Hour, Launch: stubborn(t)})
	s := c.UntilExactly(1, lc.Scheduled)[0]
	return pod{c, t, s.Name, fmt.Sprint("http://127.0.0.1:", s.SidecarPort)}
}

func (p pod) sdk(method, path, body string) reply {
	return send(p.t, method, p.url+path, body, http.Header{})
}

func (p pod) write(method, path, body string) {
	p.t.Helper()
	p.sdk(method, path, body).expect(p.t, 200, "application/json", "{}")
}

// watch returns a function that reads the next line, or says why there is none.
func (p pod) watch() func() string {
	response := must((&http.Client{Timeout: time.Minute}).Get(p.url + "/watch/gameserver"))
	p.t.Cleanup(func() { _ = response.Body.Close() })
	lines := bufio.NewReader(response.Body)
	return func() string {
		line, err := lines.ReadString('\n')
		if err != nil {
			return err.Error()
		}
		return line
	}
}

// summary gives an event's state, the keys of its labels but for the fleet's, and whether it is deleted.
func summary(line string) string {
	var event struct {
		Result struct {
			Meta struct {
				Labels  map[string]string
				Deleted string `json:"deletion_timestamp"`
			} `json:"object_meta"`
			Status struct{ State string }
		}
	}
	if json.Unmarshal([]byte(line), &event) != nil {
		return line
	}
	meta := event.Result.Meta
	delete(meta.Labels, "agones.dev/fleet")
	words := append([]string{event.Result.Status.State}, slices.Sorted(maps.Keys(meta.Labels))...)
	if meta.Deleted != "0" {
		words = append(words, "deleted")
	}
	return strings.Join(words, " ")
}

func TestAWatchRepeatsTheWholeObjectThroughAServersLife(t *testing.T) {
	t.Parallel()
	p := startPod(t)
	next := p.watch()
	sees := func(events ...string) {
		t.Helper()
		for _, want := range events {
			expect(t, "event", summary(next()), want)
		}
	}
	p.write("POST", "/ready", "")
	sees("Scheduled", "RequestReady", "Ready")
	client := p.Client(arena)
	must(client.Allocate(t.Context(), "m1", false))
	p.write("PUT", "/metadata/annotation", `{"key":"big","value":"`+strings.Repeat("x", 200<<10)+`"}`)
	sees("Allocated dlmp/match", "Allocated dlmp/match")
	p.write("POST", "/ready", "{}")
	sees("RequestReady dlmp/match", "Ready dlmp/match")
	expect(t, "usable when Ready again", must(client.List(t.Context()))[0].Usable(), false)

	p.SetWatchesMuted(true)
	must(client.Allocate(t.Context(), "m2", false))
	p.SetWatchesMuted(false)
	p.CutWatches(p.name)
	sees(io.ErrUnexpectedEOF.Error())
	next = p.watch()
	sees("Allocated dlmp/match")

	expect(t, "deleting", client.Delete(t.Context(), p.name), nil)
	sees("Allocated dlmp/match deleted")
	expect(t, "listed", fmt.Sprint(must(client.List(t.Context()))), "[{"+p.name+" m2  Allocated true}]")
	p.write("POST", "/shutdown", "{}")
	p.write("PUT", "/metadata/label", `{"key":"late","value":""}`)
	sees("Allocated agones.dev/sdk-late dlmp/match deleted")
	p.SetWritesHeld(false)
	expect(t, "after a state write to a deleted server", p.Servers()[0].State, lc.Allocated)
	p.Crash(p.name)
	sees(io.ErrUnexpectedEOF.Error())
	gone(p.Cluster, p.name)
}

func TestASidecarAcknowledgesWritesThatItHasNotApplied(t *testing.T) {
	t.Parallel()
	p := startPod(t)
	p.sdk("POST", "/health", "").expect(t, 400, "application/json", `"code":3`)
	p.sdk("PUT", "/metadata/label", `{"key":"k","value":"not valid"}`).expect(t, 400, "application/json", `"code":3`)
	p.sdk("GET", "/ready", "").expect(t, 501, "application/json", `"code":12`)
	p.sdk("GET", "/nothing", "").expect(t, 404, "application/json", `"code":5`)

	next := p.watch()
	p.SetWritesHeld(true)
	p.write("PUT", "/metadata/label", `{"key":"a/b","value":"v"}`)
	p.write("POST", "/shutdown", "{}")
	p.write("POST", "/ready", "{}")
	p.sdk("GET", "/gameserver", "").expect(t, 200, "application/json", `"Scheduled"`)
	p.SetWritesHeld(false)
	p.write("PUT", "/metadata/label", `{"key":"blocked","value":"v"}`)
	p.write("POST", "/shutdown", "{}")
	for _, want := range []string{"Scheduled", "RequestReady", "Ready", "Shutdown", "Shutdown deleted"} {
		expect(t, "event", summary(next()), want)
	}
}
