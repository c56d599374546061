package config

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/redis/go-redis/v9"
)

// maxTables is how many playlists there may be, and how many regions.
const maxTables = 16

// inCluster is the value of [Region.KubernetesURL] for the cluster that the process runs in.
const inCluster = "in-cluster"

// Matchmaking sets up ranked play.
type Matchmaking struct {
	APIURL        string   `toml:"api_url" doc:"The origin at which players and match servers reach dlmp match api. Empty turns ranked play off. It needs site.postgres_url."`
	RedisURL      string   `toml:"redis_url" doc:"For dlmp match: a Redis URL, such as \"redis://:PASSWORD@localhost:6379/0\". All that is kept there can be rebuilt."`
	AcceptTimeout Duration `toml:"accept_timeout" range:"1s to 5m" doc:"How long players have to accept a match."`
	JoinTimeout   Duration `toml:"join_timeout" range:"1s to 10m" doc:"How long a match server waits for its players."`

	Playlists map[string]*Playlist `toml:"playlists"`
	Regions   map[string]*Region   `toml:"regions"`
}

// Playlist is one ranked queue.
type Playlist struct {
	Name         string   `toml:"name" range:"1 to 40" doc:"The name that players see. It defaults to the id."`
	Mode         string   `toml:"mode" doc:"The resource that runs its matches."`
	TeamSize     int      `toml:"team_size" range:"1 to 8" doc:"Players in each of the two teams."`
	RequireSteam bool     `toml:"require_steam" doc:"Whether only accounts with a verified Steam id may queue."`
	Window       float64  `toml:"window" range:"0 to 10000" doc:"How many rating points from its own a new ticket looks for opponents."`
	Widen        float64  `toml:"widen" range:"0 to 10000" doc:"The points that the window grows by in each second of waiting."`
	MaxWindow    float64  `toml:"max_window" range:"0 to 10000" doc:"Where the window stops growing."`
	MaxLatency   Duration `toml:"max_latency" range:"1ms to 10s" doc:"A player is not matched in a slower region, unless they have no faster one."`
	MaxDuration  Duration `toml:"max_duration" range:"5s to 4h" doc:"The longest that a match may last."`
}

// Region is one cluster of match servers. [Load] joins relative paths to the server's directory.
type Region struct {
	Name          string `toml:"name" range:"1 to 40" doc:"The name that players see. It defaults to the id."`
	ProbeURL      string `toml:"probe_url" doc:"A URL in the region, to which clients time a request. Empty means that they time the API."`
	RequireRelay  bool   `toml:"require_relay" doc:"Whether players get a relay route and no other. A server without one fails its match."`
	KubernetesURL string `toml:"kubernetes_url" doc:"For the allocator and maintenance: the API server of the region's cluster. \"in-cluster\" means the Pod's own, with its service account. Only --local does without it."`
	Namespace     string `toml:"namespace" doc:"The namespace of the Agones fleet."`
	Fleet         string `toml:"fleet" doc:"The Agones fleet that match servers are taken from."`
	TokenFile     string `toml:"token_file" doc:"A file with the bearer token for kubernetes_url, which is read for each request. Only \"in-cluster\" does without it."`
	CAFile        string `toml:"ca_file" doc:"PEM certificates to trust for kubernetes_url in place of the system's."`
}

var defaultIDs = map[string][]string{"playlists": {"duel", "doubles"}, "regions": {"eu", "na"}}

func defaultMatchmaking() Matchmaking {
	return Matchmaking{
		AcceptTimeout: Duration(20 * time.Second), JoinTimeout: Duration(time.Minute),
		Playlists: tables(defaultIDs["playlists"], defaultPlaylist), Regions: tables(defaultIDs["regions"], defaultRegion),
	}
}

func defaultPlaylist(id string) *Playlist {
	return &Playlist{
		Name: cmp.Or(map[string]string{"duel": "Duel", "doubles": "Doubles"}[id], id), Mode: "duel", TeamSize: cmp.Or(map[string]int{"doubles": 2}[id], 1),
		Window: 100, Widen: 10, MaxWindow: 600, MaxLatency: Duration(120 * time.Millisecond), MaxDuration: Duration(10 * time.Minute),
	}
}

func defaultRegion(id string) *Region {
	return &Region{Name: cmp.Or(map[string]string{"eu": "Europe", "na": "North America"}[id], id), Namespace: "dlmp", Fleet: "dlmp-match"}
}

func tables[T any](ids []string, fill func(id string) *T) map[string]*T {
	all := map[string]*T{}
	for _, id := range ids {
		all[id] = fill(id)
	}
	return all
}

// PlaylistIDs lists the playlists in the order in which players see them, which is the file's.
func (c Config) PlaylistIDs() []string { return c.ids("playlists") }

// RegionIDs is [Config.PlaylistIDs] for regions.
func (c Config) RegionIDs() []string { return c.ids("regions") }

func (c Config) ids(kind string) []string {
	if c.file != nil {
		if named := c.file.Names([]string{"matchmaking", kind}); len(named) > 0 {
			return named
		}
	}
	return slices.Clone(defaultIDs[kind])
}

var tableID = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

// startTables replaces the default playlists and regions by those that the file names, each with its defaults.
func (c *Config) startTables() error {
	for _, kind := range []string{"playlists", "regions"} {
		for n, id := range c.ids(kind) {
			if !tableID.MatchString(id) || len(id) > 32 {
				return c.Errorf([]string{"matchmaking", kind, id}, "expected an id of at most 32 lower-case letters, digits and single inner hyphens, got %q", id)
			}
			if n == maxTables {
				return c.Errorf([]string{"matchmaking", kind, id}, "there may be at most %d %s", maxTables, kind)
			}
		}
	}
	c.Matchmaking.Playlists, c.Matchmaking.Regions = tables(c.PlaylistIDs(), defaultPlaylist), tables(c.RegionIDs(), defaultRegion)
	seen := map[string]key{}
	for _, k := range c.keys() {
		variable := variableOf(k.path())
		if other, taken := seen[variable]; taken {
			return c.Errorf(k.path(), "%s would override both this and %s; choose another id", variable, other)
		}
		seen[variable] = k
	}
	return nil
}

// AsAPI returns the configuration with which dlmp match api listens: its one origin is matchmaking.api_url.
func (c Config) AsAPI() (Config, error) {
	c.Web.PublicURL, c.Game.Addresses = c.Matchmaking.APIURL, nil
	err := c.checkWeb()
	if err == nil && c.TLS.Mode == TLSACME {
		err = c.checkACMENames()
	}
	if err != nil {
		return c, c.Errorf([]string{"matchmaking", "api_url"}, "%w", Reason(err))
	}
	return c, nil
}

func (c *Config) checkMatchmaking() (err error) {
	m := &c.Matchmaking
	if m.APIURL != "" {
		if m.APIURL, err = secureOrigin(m.APIURL); err != nil {
			return c.Errorf([]string{"matchmaking", "api_url"}, "%w", err)
		}
	}
	// Neither the URL nor what its parser says of it is repeated, since either may hold the password.
	if m.RedisURL != "" && !isRedisURL(m.RedisURL) {
		return c.Errorf([]string{"matchmaking", "redis_url"},
			"the Redis URL is not valid: write redis://:PASSWORD@HOST:PORT/NUMBER, or rediss:// for TLS, and percent-encode signs in the password")
	}
	for _, id := range c.PlaylistIDs() {
		if name, err := m.Playlists[id].check(); err != nil {
			return c.Errorf([]string{"matchmaking", "playlists", id, name}, "%w", err)
		}
	}
	for _, id := range c.RegionIDs() {
		if name, err := m.Regions[id].check(); err != nil {
			return c.Errorf([]string{"matchmaking", "regions", id, name}, "%w", err)
		}
	}
	return nil
}

func isRedisURL(raw string) bool {
	parsed, err := url.Parse(raw)
	if err != nil || parsed.Fragment != "" || parsed.Host == "" && parsed.Scheme != "unix" {
		return false
	}
	_, err = redis.ParseURL(raw)
	return err == nil
}

// check returns the key that is wrong, and why.
func (p *Playlist) check() (string, error) {
	if err := checkLine(p.Name); err != nil {
		return "name", err
	}
	if p.Window > p.MaxWindow {
		return "window", fmt.Errorf("%v is more than max_window, which is %v", p.Window, p.MaxWindow)
	}
	return "mode", checkResourceName(p.Mode)
}

var kubernetesName = regexp.MustCompile(`^[a-z0-9]([a-z0-9.-]{0,61}[a-z0-9])?$`)

// check is as [Playlist.check].
func (r *Region) check() (string, error) {
	names := map[string]string{"namespace": r.Namespace, "fleet": r.Fleet}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if !kubernetesName.MatchString(names[name]) {
			return name, fmt.Errorf("expected a Kubernetes name, of lower-case letters, digits and hyphens, got %q", names[name])
		}
	}
	if err := checkSecureURL(r.ProbeURL, "https://eu.example.com/healthz"); err != nil {
		return "probe_url", err
	}
	if err := checkSecureURL(r.KubernetesURL, "https://kubernetes.example.com:6443"); err != nil && r.KubernetesURL != inCluster {
		return "kubernetes_url", fmt.Errorf("%w, or %q", err, inCluster)
	}
	r.KubernetesURL = strings.TrimRight(r.KubernetesURL, "/")
	return "name", checkLine(r.Name)
}

// checkSecureURL checks one that may be empty, and may have a path. It never repeats it, since a mistaken one may hold a secret.
func checkSecureURL(raw, example string) error {
	if raw == "" {
		return nil
	}
	u, err := url.Parse(raw)
	if err != nil || u.User != nil || u.RawQuery != "" || u.Fragment != "" || strings.ContainsFunc(raw, unicode.IsSpace) {
		return fmt.Errorf("expected a URL such as %q, with no password, query or space", example)
	}
	if _, err := secureOrigin(u.Scheme + "://" + u.Host); err != nil {
		return fmt.Errorf("expected a URL such as %q (http is only for localhost)", example)
	}
	return nil
}
