// Package clustertest runs a local cluster for a test, with servers that do no more than become Ready. Only tests import it.
package clustertest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/matchmaking/allocator/kube"
	"dlmp/authsite/matchmaking/localcluster"
	"dlmp/authsite/token"
)

// Fleet is the default one.
const Fleet = "arena"

// Cluster stops with its test. Its helpers end the test on an error.
type Cluster struct {
	*localcluster.Cluster
	t testing.TB
}

// Start runs a cluster. By default it has [Fleet], of [Stub] servers with fresh keys, and is patient with their health.
func Start(t testing.TB, o localcluster.Options) *Cluster {
	t.Helper()
	if o.Fleets == nil {
		o.Fleets = []string{Fleet}
	}
	if o.Launch == nil {
		o.Launch = Stub(FreshKey)
	}
	o.Dir, o.Health = cmp.Or(o.Dir, t.TempDir()), cmp.Or(o.Health, localcluster.Health{InitialDelay: time.Hour})
	cluster, err := localcluster.New(o)
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	stopped := make(chan error)
	go func() { stopped <- cluster.Run(ctx) }()
	t.Cleanup(func() {
		stop()
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
	return &Cluster{cluster, t}
}

// Client returns one for a fleet.
func (c *Cluster) Client(fleet string) *kube.Client {
	c.t.Helper()
	config := c.Kube(fleet)
	config.Timeout = time.Minute
	client, err := kube.New(config)
	if err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(client.Close)
	return client
}

// Until waits for the servers to be as wanted.
func (c *Cluster) Until(what string, wanted func([]localcluster.Server) bool) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), time.Minute)
	defer cancel()
	if c.Await(ctx, wanted) != nil {
		c.t.Fatalf("the cluster never had %s: %+v", what, c.Servers())
	}
}

// UntilExactly waits until n servers have a state, be they deleted or not, and returns them.
func (c *Cluster) UntilExactly(n int, state localcluster.State) (found []localcluster.Server) {
	c.t.Helper()
	c.Until(fmt.Sprint(n, " ", state), func(servers []localcluster.Server) bool {
		found = nil
		for _, s := range servers {
			if s.State == state {
				found = append(found, s)
			}
		}
		return len(found) == n
	})
	return found
}

// FreshKey is what a match server publishes.
func FreshKey() string {
	public, _, _ := ed25519.GenerateKey(nil)
	return token.ServerID(public)
}

// Stub launches goroutines that publish a key, unless it is empty, become Ready, and wait for their end. They send no health pings.
func Stub(key func() string) localcluster.Launcher {
	return func(ctx context.Context, pod localcluster.Pod) error {
		if key := key(); key != "" {
			if err := Tell(ctx, pod, http.MethodPut, "/metadata/annotation", map[string]string{"key": link.KeyAnnotation, "value": key}); err != nil {
				return err
			}
		}
		if err := Tell(ctx, pod, http.MethodPost, "/ready", struct{}{}); err != nil {
			return err
		}
		<-ctx.Done()
		return nil
	}
}

// Tell makes one write to a server's sidecar.
func Tell(ctx context.Context, pod localcluster.Pod, method, path string, body any) error {
	text, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, method, fmt.Sprintf("http://127.0.0.1:%d%s", pod.SidecarPort, path), bytes.NewReader(text))
	if err != nil {
		return err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the sidecar answered %s with %s", path, response.Status)
	}
	return nil
}
