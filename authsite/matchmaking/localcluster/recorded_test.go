package localcluster_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"dlmp/authsite/link"
	"dlmp/authsite/matchmaking/allocator/kube"
	lc "dlmp/authsite/matchmaking/localcluster"
)

// recordings reads replies of the real Agones, which are not bundled. DLMP_AGONES_REPLIES names a folder that has them.
func recordings(t *testing.T) func(name string) string {
	folder := cmp.Or(os.Getenv("DLMP_AGONES_REPLIES"), "../../../../shared/agones/replies")
	if _, err := os.Stat(folder); err != nil {
		t.Skip("set DLMP_AGONES_REPLIES to a folder with replies recorded from Agones")
	}
	return func(name string) string { return string(must(os.ReadFile(filepath.Join(folder, name)))) }
}

// shape returns each path in a JSON text, with its type. It does not look into maps of labels or annotations.
func shape(t *testing.T, text string) map[string]bool {
	paths := map[string]bool{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		paths[fmt.Sprintf("%s %T", path, value)] = true
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				walk(path, item)
			}
		case map[string]any:
			for key, item := range value {
				if lower := strings.ToLower(path); !strings.HasSuffix(lower, "labels") && !strings.HasSuffix(lower, "annotations") {
					walk(path+"."+key, item)
				}
			}
		}
	}
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	walk("", value)
	return paths
}

// within fails for each path of a that b lacks, unless it starts like an exception.
func within(t *testing.T, what string, a, b map[string]bool, exceptions ...string) {
	t.Helper()
	for _, path := range slices.Sorted(maps.Keys(a)) {
		if !b[path] && !slices.ContainsFunc(exceptions, func(prefix string) bool { return strings.HasPrefix(path, prefix) }) {
			t.Errorf("%s %s", what, path)
		}
	}
}

func TestTheLocalClusterAnswersLikeTheRecordedOne(t *testing.T) {
	t.Parallel()
	recorded, p := recordings(t), startPod(t)
	alike := func(name string, got reply, status int, omitted ...string) {
		t.Helper()
		got.expect(t, status, "application/json", "")
		ours, theirs := shape(t, got.body), shape(t, recorded(name))
		within(t, name+" has no", ours, theirs)
		within(t, name+" also has", theirs, ours, omitted...)
	}
	request, echoes := recorded("gsa-request.json"), []string{".spec.multiClusterSetting", ".spec.required"}
	alike("gsa-unallocated.json", api(t, p.Cluster, "POST", allocations, request), 201, echoes...)
	alike("gsa-invalid-label.json", api(t, p.Cluster, "POST", allocations, strings.Replace(request, `"m1"`, `"`+strings.Repeat("x", 64)+`"`, 1)), 422)
	alike("gsa-forbidden.json", api(t, p.Cluster, "POST", strings.Replace(allocations, "default", "other", 1), request), 403)
	alike("gsa-unauthorized.json", send(t, "POST", p.Kube(arena).URL+allocations, request, http.Header{}), 401)
	alike("gs-delete-missing.json", api(t, p.Cluster, "DELETE", gameServers+"/nope", ""), 404)
	alike("sdk-bad-json.json", p.sdk("PUT", "/metadata/label", "{"), 400)
	alike("sdk-cluster-label-invalid.json", p.sdk("PUT", "/metadata/label", `{"key":"bad","value":"not valid!"}`), 400)

	p.write("POST", "/ready", "{}")
	p.UntilExactly(1, lc.Ready)
	next := p.watch()
	events := []string{next()}
	alike("gsa-allocated.json", api(t, p.Cluster, "POST", allocations, request), 201, echoes...)
	alike("sdk-cluster-gameserver-allocated.json", p.sdk("GET", "/gameserver", ""), 200)
	alike("gs-list-by-label.json", api(t, p.Cluster, "GET", gameServers+"?labelSelector=example.com/match%3Dm1", ""), 200,
		".items.spec", ".items.metadata.managedFields", ".items.metadata.finalizers", ".items.status.eviction", ".items.status.immutableReplicas", ".items.status.players", ".items.status.reservedUntil")
	p.write("PUT", "/metadata/label", `{"key":"phase","value":"lobby"}`)
	events = append(events, next(), next())
	p.write("POST", "/ready", "{}")
	events = append(events, next())
	next() // Ready: no controller ran for the recording
	api(t, p.Cluster, "POST", allocations, request)
	api(t, p.Cluster, "DELETE", gameServers+"/"+p.name, "").expect(t, 200, "application/json", "deletionTimestamp")
	events = append(events, next(), next())
	lines := slices.Collect(strings.Lines(recorded("sdk-cluster-watch.ndjson")))
	expect(t, "events", len(events), len(lines))
	for i, line := range lines {
		expect(t, "event", summary(events[i]), summary(line))
		expect(t, "an event has the recorded shape", maps.Equal(shape(t, events[i]), shape(t, line)), true)
	}
}

func TestTheClientUnderstandsTheRecordedCluster(t *testing.T) {
	t.Parallel()
	recorded := recordings(t)
	tokenFile := filepath.Join(t.TempDir(), "token")
	expect(t, "writing a token", os.WriteFile(tokenFile, []byte("token"), 0o600), nil)
	requests := make(chan string, 20)
	replaying := func(status int, name string) *kube.Client {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests <- string(must(io.ReadAll(r.Body)))
			w.WriteHeader(status)
			_, _ = io.WriteString(w, strings.NewReplacer("example.com/match", link.MatchLabel, "example.com/touch", link.PublishedKeyAnnotation).Replace(recorded(name)))
		}))
		t.Cleanup(server.Close)
		return must(kube.New(kube.Config{URL: server.URL, Namespace: "default", Fleet: arena, TokenFile: tokenFile}))
	}
	taken := kube.Server{Name: "arena-1", Match: "m1", Key: "1", State: "Allocated"}
	expect(t, "allocated", must(replaying(201, "gsa-allocated.json").Allocate(t.Context(), "m1", true)), taken)
	// Agones ignores a field that it does not know, and echoes those that it does.
	within(t, "Agones does not echo", shape(t, <-requests), shape(t, recorded("gsa-allocated.json")))
	_, err := replaying(201, "gsa-unallocated.json").Allocate(t.Context(), "m1", true)
	expect(t, "unallocated", err, kube.ErrNoCapacity)
	for status, name := range map[int]string{401: "gsa-unauthorized.json", 403: "gsa-forbidden.json", 422: "gsa-invalid-label.json", 503: "gsa-extensions-down.txt"} {
		_, err := replaying(status, name).Allocate(t.Context(), "m1", true)
		if failed, ok := errors.AsType[*kube.Error](err); !ok || failed.Final != (status != 503) || failed.InDoubt || strings.Contains(err.Error(), "apiVersion") {
			t.Errorf("%s gave %#v", name, err)
		}
	}
	found := must(replaying(200, "gs-list-by-label.json").Find(t.Context(), "m1"))
	if len(found) != 2 || found[0] != taken || !found[1].Usable() {
		t.Errorf("found %+v", found)
	}
	expect(t, "deleting a missing server", replaying(404, "gs-delete-missing.json").Delete(t.Context(), "nope"), nil)
}
