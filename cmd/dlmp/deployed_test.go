//go:build unix

package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/allocator/kube"
	"dlmp/authsite/matchmaking/localcluster"
	"dlmp/authsite/matchmaking/localcluster/clustertest"
	"dlmp/authsite/matchmaking/matchtest"
	"dlmp/authsite/matchmaking/redistest"
)

const asProgram = "TEST_AS_DLMP=1"

func TestMain(m *testing.M) {
	if slices.Contains(os.Environ(), asProgram) {
		main()
	}
	m.Run()
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for giveUp := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(giveUp) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// command runs the container with further variables.
func (p pod) command(environ ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], p.Args...)
	cmd.Path, _ = os.Executable()
	cmd.Dir, cmd.Env = p.root+workDir, slices.Concat(p.environ, []string{asProgram, "TMPDIR=" + p.root + "/tmp"}, environ)
	return cmd
}

// watchFiles fails the test if by its end anything has been made outside the writable volumes.
func (p pod) watchFiles(t *testing.T) {
	list := func() (paths []string) {
		must(t, filepath.WalkDir(p.root, func(path string, _ fs.DirEntry, err error) error {
			if paths = append(paths, strings.TrimPrefix(path, p.root)); slices.Contains(p.writable, path) {
				return fs.SkipDir
			}
			return err
		}))
		return paths
	}
	before := list()
	t.Cleanup(func() {
		if after := list(); !slices.Equal(after, before) {
			t.Errorf("dlmp %v wrote to its read-only root: it had %v, and has %v", p.Args, before, after)
		}
	})
}

// region is a local cluster with an overlay's fleet, behind an API server that enforces the overlay's RBAC.
// A token is the name of its service account.
type region struct {
	manifests
	*clustertest.Cluster
	fleet  object
	server *httptest.Server

	mu   sync.Mutex
	used map[string]bool // "account: right"
}

// startRegion's first two servers are stubs with no key, which gives the roles something to delete.
func startRegion(t *testing.T, m manifests, origins []string) *region {
	r := &region{manifests: m, fleet: m.all("Fleet")[0], used: map[string]bool{}}
	r.server = httptest.NewTLSServer(r)
	t.Cleanup(r.server.Close)
	p := m.pod(r.fleet, func(string) map[string]string { return keyPair(t, r.server.TLS.Certificates[0]) })
	p.watchFiles(t)
	var launched atomic.Int32
	game := localcluster.Processes(func(place localcluster.Pod) *exec.Cmd {
		return p.command(append(slices.Clip(origins), "DLMP_WEB_LISTEN=127.0.0.1:"+strconv.Itoa(place.Port),
			"DLMP_TLS_CERT_FILE="+p.root+p.config.TLS.CertFile, "DLMP_TLS_KEY_FILE="+p.root+p.config.TLS.KeyFile)...)
	})
	r.Cluster = clustertest.Start(t, localcluster.Options{
		Fleets: []string{r.fleet.Metadata.Name}, Buffer: 1, Grace: time.Millisecond, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
		Launch: func(ctx context.Context, place localcluster.Pod) error {
			switch launched.Add(1) {
			case 1, 2:
				return clustertest.Stub(func() string { return "" })(ctx, place)
			case 3:
				return game(ctx, place)
			}
			<-ctx.Done()
			return nil
		},
	})
	return r
}

func keyPair(t *testing.T, certificate tls.Certificate) map[string]string {
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	must(t, err)
	return map[string]string{"tls.crt": inPEM("CERTIFICATE", certificate.Certificate[0]), "tls.key": inPEM("PRIVATE KEY", key)}
}

func inPEM(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

// credentials are the files of a service account's token.
func (r *region) credentials(account string) map[string]string {
	return map[string]string{"token": account, "ca.crt": inPEM("CERTIFICATE", r.server.Certificate().Raw)}
}

func (r *region) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	account := strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ")
	path := strings.Split(request.URL.Path, "/") // /apis/GROUP/v1/namespaces/NAMESPACE/RESOURCE/NAME
	verb := map[string]string{"GET 7": "list", "GET 8": "get", "POST 7": "create", "DELETE 8": "delete"}[fmt.Sprint(request.Method, " ", len(path))]
	right := strings.Join([]string{path[5], path[2], path[6], verb}, " ")
	if !slices.Contains(r.rights(controlNamespace, account), right) || path[5] != r.fleet.Metadata.Namespace {
		r.t.Errorf("%s may not %s %s", account, request.Method, request.URL)
		w.WriteHeader(http.StatusForbidden)
		return
	}
	r.mu.Lock()
	r.used[account+": "+right] = true
	r.mu.Unlock()
	local := r.Kube(r.fleet.Metadata.Name)
	target, _ := url.Parse(local.URL)
	token, _ := os.ReadFile(local.TokenFile)
	path[5] = local.Namespace
	request.URL.Path = strings.Join(path, "/")
	request.Header.Set("Authorization", "Bearer "+string(token))
	httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, request)
}

// unused lists the rights that the overlay grants and no request has needed.
func (r *region) unused() (rights []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, account := range r.all("ServiceAccount") {
		for _, right := range r.rights(controlNamespace, account.Metadata.Name) {
			if right = account.Metadata.Name + ": " + right; !r.used[right] {
				rights = append(rights, right)
			}
		}
	}
	return rights
}

// Only addresses differ from what is rendered: every one is moved to loopback.
func TestTheOverlaysContainersTakeAMatchToAServerInEachRegionWithExactlyTheirRights(t *testing.T) {
	t.Parallel()
	eu, f, redis, apiAddress := render(t, "overlays/eu"), matchtest.New(t), redistest.New(t), freeAddress(t)
	origins := []string{"DLMP_SITE_URL=http://" + apiAddress, "DLMP_MATCHMAKING_API_URL=http://" + apiAddress}
	regions := map[string]*region{"eu": startRegion(t, eu, origins), "na": startRegion(t, render(t, "overlays/na"), origins)}
	secret := func(name string) map[string]string {
		if role, copied := strings.CutPrefix(name, "dlmp-na-"); copied { // as the README has it
			return regions["na"].credentials(regions["na"].get("Secret", controlNamespace, "dlmp-"+role+"-token").Metadata.Annotations["kubernetes.io/service-account.name"])
		}
		return map[string]string{"postgres_url": f.URL, "redis_url": redis.URL}
	}
	matches := map[string]*matchmaking.Match{}
	for id, r := range regions {
		// Maintenance finds an orphan. The allocator gets no answer, looks for what it took, and finds that unfit.
		orphaned := f.Duel(f.Account("A"), f.Account("B"), id)
		must(t, f.Repair(t.Context(), orphaned.ID, nil, orphaned.Deadline))
		r.UntilExactly(1, localcluster.Ready)
		_, err := r.Client(r.fleet.Metadata.Name).Allocate(t.Context(), orphaned.ID, false)
		must(t, err)
		r.UntilExactly(1, localcluster.Ready)
		r.Inject(localcluster.Fault{Outcome: localcluster.Broken})
	}

	var probes []string
	for _, workload := range eu.all("Deployment") {
		p := eu.pod(workload, secret)
		listeners := map[string]string{"DLMP_WEB_LISTEN": freeAddress(t), "DLMP_METRICS_LISTEN": freeAddress(t)}
		environ := slices.Clone(origins)
		switch p.Args[len(p.Args)-1] {
		case "api":
			listeners["DLMP_WEB_LISTEN"] = apiAddress
		case "site":
			environ = environ[1:] // it is the site, and names no other
		}
		for variable, address := range listeners {
			environ = append(environ, variable+"="+address)
		}
		if !off(p.Spec.AutomountServiceAccountToken) {
			p.mount(t, serviceAccount, "", regions["eu"].credentials(p.Spec.ServiceAccountName))
		}
		for id, c := range p.config.Matchmaking.Regions {
			if c.KubernetesURL == kube.InCluster {
				c.TokenFile, c.CAFile = serviceAccount+"/token", serviceAccount+"/ca.crt"
			}
			prefix := "DLMP_MATCHMAKING_REGIONS_" + strings.ToUpper(id)
			environ = append(environ, prefix+"_KUBERNETES_URL="+regions[id].server.URL, prefix+"_TOKEN_FILE="+p.root+c.TokenFile, prefix+"_CA_FILE="+p.root+c.CAFile)
		}
		p.watchFiles(t)
		run(t, p.command(environ...))
		for _, probe := range []struct{ Path, Port string }{p.StartupProbe.HTTPGet, p.LivenessProbe.HTTPGet, p.ReadinessProbe.HTTPGet} {
			if p.listener(probe.Port) == "" {
				t.Fatalf("%s has a probe of %+v, where it does not listen", workload.Metadata.Name, probe)
			}
			probes = append(probes, "http://"+listeners[p.listener(probe.Port)]+probe.Path)
		}
	}
	for _, probe := range probes {
		await(t, probe+" answers", func() bool {
			response, err := http.Get(probe)
			return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
		})
	}

	f.Now = time.Now()
	for id := range regions {
		players := []string{f.Queue(f.Account("C"), "duel", id).Account, f.Queue(f.Account("D"), "duel", id).Account}
		await(t, "there is a proposal in "+id, func() bool { matches[id] = f.State(players[0]).Match; return matches[id] != nil })
		for _, player := range players {
			must(t, f.Answer(t.Context(), f.As(player), matches[id].ID, matchmaking.Accepted))
		}
	}
	for id, r := range regions {
		var m *matchmaking.Match
		await(t, "the match in "+id+" runs", func() bool { m = f.Read(matches[id].ID); return m.State == matchmaking.Running })
		host := "127-0-0-1." + id + ".example.net:"
		if port, ok := strings.CutPrefix(m.Route.WebSocket, "wss://"+host); !ok || m.Route.Direct.UDP != host+port || m.Route.Direct.Origin != "https://"+host+port {
			t.Errorf("the route in %s is %s and %+v", id, m.Route.WebSocket, m.Route.Direct)
		}
		r.Until("the orphan and the unfit server deleted", func(servers []localcluster.Server) bool { return servers[0].Name == m.ServerName })
		if rights := r.unused(); rights != nil {
			t.Errorf("%s grants what nothing used: %q", id, rights)
		}
	}
}

// run starts a container, which must last until the test's end and then obey SIGTERM.
func run(t *testing.T, cmd *exec.Cmd) {
	cmd.Stdout, cmd.Stderr = t.Output(), t.Output()
	must(t, cmd.Start())
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	context.AfterFunc(t.Context(), func() { _ = cmd.Process.Signal(syscall.SIGTERM) })
	t.Cleanup(func() {
		if err := <-exited; err != nil {
			t.Errorf("dlmp %v: %v", cmd.Args[1:], err)
		}
	})
}
