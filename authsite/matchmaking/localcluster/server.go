package localcluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// State is a GameServer's.
type State string

// The states that a local server goes through. Shutdown and Unhealthy are final.
const (
	Scheduled    State = "Scheduled"
	RequestReady State = "RequestReady"
	Ready        State = "Ready"
	Allocated    State = "Allocated"
	Shutdown     State = "Shutdown"
	Unhealthy    State = "Unhealthy"
)

const (
	fleetLabel = "agones.dev/fleet"
	sdkPrefix  = "agones.dev/sdk-"
)

// Server is a GameServer at one moment. It is there until its process has ended.
type Server struct {
	Pod
	State State
	// Deleting leaves the state as it was.
	Deleting            bool
	Labels, Annotations map[string]string

	uid                 string
	version, generation int
	created, deleted    time.Time
}

// server is a live one. Its methods are called with the cluster's lock held, but for run.
type server struct {
	Server
	cluster *Cluster
	queued  writes
	watches map[chan Server]bool
	used    bool // it has been allocated, or crashed on purpose

	pinged, written chan struct{} // each holds one signal
	terminate, kill func()        // either may be called again
}

// writes are those that the sidecar has acknowledged and not yet applied.
type writes struct {
	state               State
	labels, annotations map[string]string
}

func (s *server) snapshot() Server {
	copied := s.Server
	copied.Labels, copied.Annotations = maps.Clone(s.Labels), maps.Clone(s.Annotations)
	return copied
}

// start adds a server to a fleet. The caller holds the lock.
func (c *Cluster) start(fleet string) error {
	listener, err := listen(loopback + ":0")
	if err != nil {
		return err
	}
	name := fleet + "-" + strings.ToLower(rand.Text()[:10])
	killed := make(chan struct{})
	pod := Pod{Name: name, Fleet: fleet, Dir: c.path("servers", name), SidecarPort: portOf(listener), Killed: killed, Log: c.options.Log.With("server", name)}
	if pod.Port, err = c.freePort(); err == nil {
		err = os.Mkdir(pod.Dir, 0o700)
	}
	if err != nil {
		_ = listener.Close()
		return err
	}
	s := &server{
		Server: Server{
			Pod: pod, Labels: map[string]string{fleetLabel: fleet}, Annotations: map[string]string{sdkPrefix + "version": "local"},
			uid: newUID(), created: time.Now(),
		},
		cluster: c, queued: writes{labels: map[string]string{}, annotations: map[string]string{}}, watches: map[chan Server]bool{},
		pinged: make(chan struct{}, 1), written: make(chan struct{}, 1),
	}
	sidecar := c.httpServer(s.sidecar())
	ctx, terminate := context.WithCancel(context.Background())
	s.terminate, s.kill = terminate, sync.OnceFunc(func() {
		_ = sidecar.Close()
		close(killed)
		terminate()
	})
	c.servers = append(c.servers, s)
	s.become(Scheduled)
	c.pods.Go(func() { _ = sidecar.Serve(listener) })
	c.pods.Go(func() { s.run(ctx) })
	return nil
}

func newUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:])
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

func portOf(l net.Listener) int { return l.Addr().(*net.TCPAddr).Port }

// freePort finds a number that is free for TCP and UDP, and promised to no other server.
func (c *Cluster) freePort() (int, error) {
	for range 20 {
		tcp, err := listen(loopback + ":0")
		if err != nil {
			return 0, err
		}
		port := portOf(tcp)
		udp, err := new(net.ListenConfig).ListenPacket(context.Background(), "udp", net.JoinHostPort(loopback, strconv.Itoa(port)))
		if _ = tcp.Close(); err == nil && udp.Close() == nil && !slices.ContainsFunc(c.servers, func(s *server) bool { return s.Port == port }) {
			return port, nil
		}
	}
	return 0, errors.New("no port is free for both TCP and UDP")
}

// run is the server's kubelet and controller.
func (s *server) run(ctx context.Context) {
	c, health := s.cluster, s.cluster.options.Health
	exited := make(chan error, 1)
	go func() { exited <- c.options.Launch(ctx, s.Pod) }()
	locked := func(do func()) {
		c.mu.Lock()
		defer c.mu.Unlock()
		do()
	}
	patience, checksBegin := health.Period*time.Duration(health.FailureThreshold), time.Now().Add(health.InitialDelay)
	silence := time.NewTimer(health.InitialDelay + patience)
	defer silence.Stop()
	var graceOver <-chan time.Time
	for terminated := ctx.Done(); ; {
		select {
		case <-s.pinged:
			silence.Reset(max(time.Until(checksBegin), 0) + patience)
		case <-silence.C:
			locked(func() { s.fail("it sent no health pings") })
		case <-s.written:
			locked(s.apply)
		case <-terminated:
			terminated, graceOver = nil, time.After(c.options.Grace)
		case <-graceOver:
			s.kill()
		case err := <-exited:
			locked(func() {
				if err != nil {
					s.fail(err.Error())
				}
				s.end(Shutdown)
			})
			s.kill()
			if err := os.RemoveAll(s.Dir); err != nil {
				s.Log.Warn("a local match server's directory is left behind", "error", err)
			}
			locked(func() {
				c.servers = slices.DeleteFunc(c.servers, func(other *server) bool { return other == s })
				c.announce()
			})
			return
		}
	}
}

// apply makes the queued writes, each as a change of its own. The last state that was queued wins.
func (s *server) apply() {
	if s.cluster.faults.writesHeld {
		return
	}
	// Kubernetes refuses a patch with one bad key as a whole, and the sidecar keeps that key in every later patch.
	if next := merged(s.Annotations, s.queued.annotations); len(s.queued.annotations) > 0 && len(annotationFaults("", next)) == 0 {
		s.Annotations, s.queued.annotations = next, map[string]string{}
		s.publish()
	}
	if next := merged(s.Labels, s.queued.labels); len(s.queued.labels) > 0 && len(labelFaults("", next)) == 0 {
		s.Labels, s.queued.labels = next, map[string]string{}
		s.publish()
	}
	state := s.queued.state
	switch s.queued.state = ""; {
	case s.Deleting:
	case state == Shutdown:
		s.end(Shutdown)
	case state == RequestReady: // also from Allocated
		s.become(RequestReady)
		s.become(Ready)
	}
}

func merged(base, over map[string]string) map[string]string {
	all := maps.Clone(base)
	maps.Copy(all, over)
	return all
}

func (s *server) become(state State) {
	s.State = state
	s.generation++
	s.publish()
}

func (s *server) fail(why string) {
	if !s.Deleting {
		s.Log.Warn("a local match server is unhealthy, and is replaced", "reason", why)
		s.end(Unhealthy)
	}
}

// end gives the server a final state, upon which its fleet deletes it.
func (s *server) end(state State) {
	if s.Deleting {
		return
	}
	if !s.used {
		s.cluster.fleets[s.Fleet].backOff()
	}
	s.become(state)
	s.remove()
}

func (s *server) remove() {
	if !s.Deleting {
		s.Deleting, s.deleted = true, time.Now()
		s.become(s.State)
		s.terminate()
	}
}

// publish sends the whole object to each watch. One that has fallen too far behind is cut.
func (s *server) publish() {
	s.cluster.version++
	s.version = s.cluster.version
	s.cluster.announce()
	if s.cluster.faults.watchesMuted {
		return
	}
	for watch := range s.watches {
		select {
		case watch <- s.snapshot():
		default:
			s.cut(watch)
		}
	}
}

func (s *server) cut(watch chan Server) {
	delete(s.watches, watch)
	close(watch)
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
