// Package localcluster stands in for Kubernetes and Agones on one machine. It keeps a few servers of each fleet Ready,
// gives each an SDK sidecar, and serves on loopback the part of the Kubernetes API that [kube] uses.
//
// It is both the development allocator and the test double, so it has the real one's awkward habits, and hooks that cause its faults.
// Of ours it imports only kube, to say how it is reached; the two share no type of the wire.
package localcluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"dlmp/authsite/matchmaking/allocator/kube"
)

// Namespace is the only one in which the token has rights.
const Namespace = "default"

const (
	loopback = "127.0.0.1"
	// After servers that end unasked, a fleet waits from firstBackoff to lastBackoff before it starts the next.
	firstBackoff, lastBackoff = 100 * time.Millisecond, 10 * time.Second
)

// Options are a cluster's. Dir, Fleets and Launch are required.
type Options struct {
	// Dir is the cluster's alone. It holds the file "token", and each server's directory beneath "servers", which is emptied.
	Dir string
	// Listen is the API's address, on loopback. The default is a free port.
	Listen string
	Fleets []string
	// Buffer is how many servers of each fleet are Ready or starting, 2 by default. MaxServers bounds all of a fleet's, at 16 by default.
	Buffer, MaxServers int
	Launch             Launcher
	Health             Health
	// Grace is how long a deleted server has before it is killed, 5 s by default.
	Grace time.Duration
	Log   *slog.Logger
}

// Health says when a silent server is Unhealthy. The defaults are Agones': 5 s, 5 s and 3.
type Health struct {
	InitialDelay, Period time.Duration
	FailureThreshold     int
}

// Launcher runs one server, and returns once it has ended: with nil for exit status 0. The end of ctx is its SIGTERM.
type Launcher func(ctx context.Context, pod Pod) error

// Pod is what one server is given.
type Pod struct {
	Name, Fleet string
	// Dir is empty at first, and is removed when the server has ended.
	Dir string
	// SidecarPort is for AGONES_SDK_HTTP_PORT. Port was free on loopback just now; the GameServer names it game-tcp and game-udp.
	SidecarPort, Port int
	// Killed is closed for a SIGKILL. By then ctx has ended and the sidecar is gone.
	Killed <-chan struct{}
	Log    *slog.Logger
}

// Cluster is safe for concurrent use.
type Cluster struct {
	options  Options
	listener net.Listener
	pods     sync.WaitGroup
	stopping chan struct{}

	mu      sync.Mutex
	token   string
	version int           // the latest resourceVersion
	changed chan struct{} // closed and replaced at each change
	servers []*server     // the oldest first
	fleets  map[string]*fleet
	faults  faults
}

type fleet struct {
	backoff   time.Duration
	notBefore time.Time
}

func (f *fleet) backOff() {
	f.backoff = min(max(2*f.backoff, firstBackoff), lastBackoff)
	f.notBefore = time.Now().Add(f.backoff)
}

// New opens the API's port and writes its token. Requests wait for [Cluster.Run], which must follow.
func New(o Options) (*Cluster, error) {
	o.Listen, o.Buffer, o.MaxServers, o.Grace = cmp.Or(o.Listen, loopback+":0"), cmp.Or(o.Buffer, 2), cmp.Or(o.MaxServers, 16), cmp.Or(o.Grace, 5*time.Second)
	o.Health = Health{cmp.Or(o.Health.InitialDelay, 5*time.Second), cmp.Or(o.Health.Period, 5*time.Second), cmp.Or(o.Health.FailureThreshold, 3)}
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	switch address, _ := netip.ParseAddrPort(o.Listen); {
	case o.Dir == "" || len(o.Fleets) == 0 || o.Launch == nil:
		return nil, errors.New("a local cluster needs a directory, a fleet and a launcher")
	case o.Buffer < 1 || o.Buffer > o.MaxServers:
		return nil, fmt.Errorf("a local fleet of at most %d servers cannot keep %d ready", o.MaxServers, o.Buffer)
	case !address.Addr().IsLoopback():
		return nil, fmt.Errorf("a local cluster listens on loopback alone, such as 127.0.0.1:6443, and not on %q", o.Listen)
	}
	c := &Cluster{options: o, stopping: make(chan struct{}), changed: make(chan struct{}), fleets: map[string]*fleet{}}
	for _, name := range o.Fleets {
		if !validName(name) || labelValueFault(name) != "" {
			return nil, fmt.Errorf("%q is not the name of a fleet", name)
		}
		c.fleets[name] = &fleet{}
	}
	var err error
	if c.options.Dir, err = filepath.Abs(o.Dir); err != nil {
		return nil, err
	}
	if c.listener, err = listen(o.Listen); err != nil {
		return nil, fmt.Errorf("the local cluster's API: %w", err)
	}
	if err := errors.Join(os.RemoveAll(c.path("servers")), os.MkdirAll(c.path("servers"), 0o700), c.RotateToken()); err != nil {
		_ = c.listener.Close()
		return nil, fmt.Errorf("the local cluster's directory: %w", err)
	}
	return c, nil
}

func listen(address string) (net.Listener, error) {
	return new(net.ListenConfig).Listen(context.Background(), "tcp", address)
}

func (c *Cluster) path(names ...string) string {
	return filepath.Join(c.options.Dir, filepath.Join(names...))
}

// Kube says how a fleet is reached.
func (c *Cluster) Kube(fleet string) kube.Config {
	return kube.Config{URL: "http://" + c.listener.Addr().String(), Namespace: Namespace, Fleet: fleet, TokenFile: c.path("token")}
}

// RotateToken replaces the token and its file, as a kubelet does. The old one is refused at once.
func (c *Cluster) RotateToken() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	token := rand.Text()
	if err := os.WriteFile(c.path("token.new"), []byte(token), 0o600); err != nil {
		return err
	}
	if err := os.Rename(c.path("token.new"), c.path("token")); err != nil {
		return err
	}
	c.token = token
	return nil
}

// Run serves the API and keeps the fleets filled until ctx ends. It then deletes every server, and waits for them to end.
func (c *Cluster) Run(ctx context.Context) error {
	api := c.httpServer(c.api())
	served := make(chan error, 1)
	go func() { served <- api.Serve(c.listener) }()
	var err error
	for ctx.Err() == nil && err == nil {
		changed, retry := c.fill()
		select {
		case <-changed:
		case <-retry:
		case <-ctx.Done():
		case err = <-served:
		}
	}
	close(c.stopping)
	_ = api.Close()
	c.mu.Lock()
	for _, s := range c.servers {
		s.remove()
	}
	c.mu.Unlock()
	c.pods.Wait()
	return err
}

func (c *Cluster) httpServer(handler http.Handler) *http.Server {
	return &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, ErrorLog: slog.NewLogLogger(c.options.Log.Handler(), slog.LevelDebug)}
}

// fill starts the servers that are missing, and says when to look again.
func (c *Cluster) fill() (changed <-chan struct{}, retry <-chan time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(c.fleets)) {
		f := c.fleets[name]
		for c.short(name) {
			if time.Now().Before(f.notBefore) {
				retry = time.After(firstBackoff)
				break
			}
			if err := c.start(name); err != nil {
				c.options.Log.Error("a local match server could not be started", "fleet", name, "error", err)
				f.backOff()
			}
		}
	}
	return c.changed, retry
}

func (c *Cluster) short(fleet string) bool {
	var all, spare int
	for _, s := range c.servers {
		if s.Fleet == fleet {
			if all++; s.State != Allocated && !s.Deleting {
				spare++
			}
		}
	}
	return spare < c.options.Buffer && all < c.options.MaxServers
}

// announce wakes whoever waits for a change. The caller holds the lock.
func (c *Cluster) announce() {
	close(c.changed)
	c.changed = make(chan struct{})
}

// Servers returns every GameServer, the oldest first.
func (c *Cluster) Servers() []Server {
	servers, _ := c.snapshot()
	return servers
}

func (c *Cluster) snapshot() (servers []Server, changed <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.servers {
		servers = append(servers, s.snapshot())
	}
	return servers, c.changed
}

// Await returns once the servers are as wanted, or with the error of ctx.
func (c *Cluster) Await(ctx context.Context, wanted func([]Server) bool) error {
	for {
		servers, changed := c.snapshot()
		if wanted(servers) {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
