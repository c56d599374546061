package app

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"dlmp/authsite/database"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/allocator/kube"
	"dlmp/authsite/matchmaking/cache"
	"dlmp/cmd/app/config"
)

// The roles of matchmaking.
const (
	apiRole         = "api"
	matcherRole     = "matcher"
	allocatorRole   = "allocator"
	maintenanceRole = "maintenance"
)

// probeTimeout is for one question to PostgreSQL or Redis about its health.
const probeTimeout = 2 * time.Second

type localFlag struct {
	Local bool `help:"For development: run each match as a child process on loopback, in place of Kubernetes."`
}

type (
	matchCommand struct {
		API         matchAPICommand         `cmd:"" name:"api" help:"Serve the REST API and its WebSocket to players and match servers."`
		Matcher     matchMatcherCommand     `cmd:"" help:"Turn waiting tickets into proposed matches."`
		Allocator   matchAllocatorCommand   `cmd:"" help:"Get a server from Agones for each accepted match."`
		Maintenance matchMaintenanceCommand `cmd:"" help:"Apply results to ratings, end what is overdue, and repair."`
		All         matchAllCommand         `cmd:"" help:"Run the four roles of ranked matchmaking in one process."`
	}
	matchAPICommand         struct{}
	matchMatcherCommand     struct{}
	matchAllocatorCommand   struct{ localFlag }
	matchMaintenanceCommand struct{}
	matchAllCommand         struct{ localFlag }
)

func (matchAPICommand) Run(ctx context.Context, in *invocation) error {
	return runRoles(ctx, in, false, apiRole)
}

func (matchMatcherCommand) Run(ctx context.Context, in *invocation) error {
	return runRoles(ctx, in, false, matcherRole)
}

func (c matchAllocatorCommand) Run(ctx context.Context, in *invocation) error {
	return runRoles(ctx, in, c.Local, allocatorRole)
}

func (matchMaintenanceCommand) Run(ctx context.Context, in *invocation) error {
	return runRoles(ctx, in, false, maintenanceRole)
}

func (c matchAllCommand) Run(ctx context.Context, in *invocation) error {
	return runRoles(ctx, in, c.Local, apiRole, matcherRole, allocatorRole, maintenanceRole)
}

// roles is a process of dlmp match. Of a server it uses the log, the listeners and the closers.
type roles struct {
	server

	in    *invocation
	names []string
	local bool

	siteDB   *database.DB
	record   *matchmaking.Store
	cache    *cache.Cache            // nil for an allocator alone
	clusters map[string]*kube.Client // by region
	registry *prometheus.Registry
	runs     map[string]func(context.Context) error

	links map[string]any // for --json
	notes []string       // warnings
}

func (r *roles) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(r.names, name) })
}

// runRoles runs until ctx ends or a role fails. The roles stop first, and then what they use.
func runRoles(ctx context.Context, in *invocation, local bool, names ...string) error {
	r := &roles{in: in, names: names, local: local, registry: newRegistry(), runs: map[string]func(context.Context) error{}, links: map[string]any{"roles": names}}
	if err := r.configure(); err != nil {
		return err
	}
	log, flush := newLog(r.cfg.Log, in.Stderr)
	r.log, r.closers = log, []func(){flush}
	defer r.close()
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()

	failed := make(chan error, 1)
	if err := r.open(ctx, failed); err != nil {
		return err
	}
	for name, run := range r.runs {
		running.Go(func() {
			if err := run(ctx); ctx.Err() == nil {
				select {
				case failed <- fmt.Errorf("the %s role stopped: %w", name, err):
				default:
				}
			}
		})
	}
	r.announce()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		r.log.Info("shutting down")
		return nil
	}
}

// configure finds every mistake of the operator's that it can without opening anything.
func (r *roles) configure() (err error) {
	if r.cfg, err = config.Load(r.in.dir, r.in.Environ); err != nil {
		return err
	}
	cfg := &r.cfg
	for _, need := range []struct {
		lacks     bool
		key, what string
	}{
		{cfg.Matchmaking.APIURL == "", "matchmaking.api_url", "the origin at which players reach the API"},
		{cfg.Site.PostgresURL == "", "site.postgres_url", "the URL of the site's PostgreSQL"},
		{cfg.Matchmaking.RedisURL == "" && r.has(apiRole, matcherRole, maintenanceRole), "matchmaking.redis_url", "the URL of a Redis"},
		{cfg.Site.URL == "" && (r.has(apiRole) || r.local), "site.url", "the site's public URL, which its tokens name"},
	} {
		if need.lacks {
			return cfg.Errorf(strings.Split(need.key, "."), "dlmp match needs %s; set this, or %s", need.what, config.Variable(need.key))
		}
	}
	if r.has(apiRole) {
		if r.cfg, err = cfg.AsAPI(); err != nil {
			return err
		}
	}
	if r.local {
		catalog := r.in.catalog(r.cfg)
		if err := cmp.Or(append(checkModes(r.cfg, catalog), checkNames(r.cfg, catalog))...); err != nil {
			return err
		}
	}
	return r.findClusters()
}

func (r *roles) open(ctx context.Context, failed chan<- error) (err error) {
	opening := context.WithoutCancel(ctx) // an interrupt that cut it short would look like a fault
	if r.siteDB, r.record, err = openRecord(opening, r.cfg, !r.has(apiRole)); err != nil {
		return err
	}
	r.closers = append(r.closers, func() { _ = r.siteDB.Close() }, r.record.Close)
	if err := r.openCache(opening); err != nil {
		return err
	}
	if r.has(apiRole) {
		if err := r.openAPI(ctx, failed); err != nil {
			return err
		}
	}
	if err := r.openWorkers(); err != nil {
		return err
	}
	if r.cfg.Metrics.Listen == "" {
		return nil
	}
	err = r.serveMetrics(r.registry, r.withHealth(http.NewServeMux()), failed)
	r.links["metrics_url"] = "http://" + r.metricsAddress + "/metrics"
	return err
}

// openCache only warns of a Redis that is away, so that a role can be replaced during an outage.
func (r *roles) openCache(ctx context.Context) (err error) {
	if !r.has(apiRole, matcherRole, maintenanceRole) {
		return nil
	}
	if r.cache, err = cache.Open(r.cfg.Matchmaking.RedisURL); err != nil {
		return r.cfg.Errorf([]string{"matchmaking", "redis_url"}, "%w", err)
	}
	r.closers = append(r.closers, func() { _ = r.cache.Close() })
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	if err := r.cache.Ping(ctx); err != nil {
		r.notes = append(r.notes, fmt.Sprintf("The Redis of matchmaking.redis_url does not answer (%v). Nobody is matched until it does.", err))
	}
	return nil
}

// withHealth adds /healthz, which says that the process is up, and /readyz, which says that it can reach PostgreSQL.
// Redis has no say in either: tickets are taken without it.
func (r *roles) withHealth(mux *http.ServeMux) *http.ServeMux {
	mux.HandleFunc("GET /healthz", healthy)
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, request *http.Request) {
		ctx, cancel := context.WithTimeout(request.Context(), probeTimeout)
		defer cancel()
		if r.record.Pool.Ping(ctx) != nil {
			http.Error(w, "PostgreSQL does not answer", http.StatusServiceUnavailable)
			return
		}
		healthy(w, request)
	})
	return mux
}

func healthy(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }

func (r *roles) announce() {
	var links []string
	for _, line := range [][2]string{{"API", "url"}, {"Metrics", "metrics_url"}, {"Trust", "certificate"}} {
		if link, ok := r.links[line[1]]; ok {
			links = append(links, fmt.Sprintf("  %-8s%s\n", line[0], link))
		}
	}
	text := fmt.Sprintf("\nMatchmaking is running: %s.\n\n%s", strings.Join(r.names, ", "), strings.Join(links, ""))
	if _, generated := r.links["certificate"]; generated {
		text += "\nThe certificate is self-signed. A browser cannot queue until it has opened " + r.cfg.Matchmaking.APIURL + "/healthz and chosen to go on.\n"
	}
	if r.local {
		text += "\nMatches run as child processes on loopback, so only players on this machine can join.\n"
	}
	if len(r.notes) > 0 {
		text += "\nWarning: " + strings.Join(r.notes, "\nWarning: ") + "\n"
		r.links["warnings"] = r.notes
	}
	r.in.print(text, r.links)
}
