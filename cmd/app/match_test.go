package app_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"dlmp/authsite/matchmaking/api"
	"dlmp/authsite/matchmaking/api/apiclient"
	"dlmp/gameserver/client"
	"dlmp/gameserver/storage/pgtest"
)

func (r *ranked) fetch(url string) (int, string) {
	response := must(r.HTTP.Get(url))
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func TestADuelIsFoughtOverBothCarriersWhileTheControlPlaneIsDownAndIsRatedOnItsReturn(t *testing.T) {
	t.Parallel()
	r := startRanked(t, rankedSetup{TLS: true, Apart: true, Config: `
[matchmaking.regions.far-side]
[settings.duel]
kills = 1
countdown_seconds = 0
results_seconds = 0
`})
	all, ctx := r.Start("all"), patience(t)
	players := []*apiclient.Client{r.Player("Ada"), r.Player("Bo")}
	var sockets []*apiclient.Socket
	for _, p := range players {
		sockets = append(sockets, must(p.Watch(ctx)))
		defer sockets[len(sockets)-1].Close()
		must(p.Queue(ctx, "duel", map[string]int{"far-side": 30}))
	}
	for i, p := range players {
		must(p.Accept(ctx, must(sockets[i].Await(ctx, api.Proposed)).Match.ID))
	}
	var fighters []*client.Client
	for i, carrier := range []client.Transport{client.UDP, client.WebSocket} {
		var a client.Assignment
		match := must(sockets[i].Await(ctx, api.Assigned)).Match.ID
		must(0, players[i].Do(ctx, http.MethodPost, "/matches/"+match+"/join", "first", api.JoinRequest{ProtocolRevision: client.Revision}, &a))
		if route := a.Route.WebSocket; !strings.HasPrefix(route, "wss://127.0.0.1:") {
			t.Errorf("browsers are sent to %q", route)
		}
		c := must(client.Join(ctx, a, client.Options{HTTPClient: r.HTTP, Transport: carrier}))
		defer c.Close()
		must(0, c.Spawn(ctx))
		fighters = append(fighters, c)
	}
	if _, metrics := r.fetch(all.Metrics); !containsAll(metrics, `dlmp_matcher_proposals_total{playlist="duel",region="far-side"} 1`, "go_goroutines") {
		t.Error(metrics)
	}

	all.Kill()
	r.Site.Stop()
	r.Redis.Stop()
	ada, bo := fighters[0], fighters[1]
	playUntil(t, ada, "the kill", func(g *client.Game) {
		_ = bo.Move(func(p client.Pose) client.Pose { return p })
		g.Move(g.Self().Pose)
		for other := range g.Others() {
			chest := other.Pose.Position
			chest[2]++
			g.Fire(chest)
		}
	}, func() bool { return bo.State().Health == 0 })

	if warnings := r.Start("all").Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], "matchmaking.redis_url does not answer") {
		t.Errorf("without Redis it warns of %q", warnings)
	}
	for i, p := range players {
		<-fighters[i].Done()
		wantDisconnect(t, fighters[i].Err(), "finished", "")
		socket := must(p.Watch(ctx))
		defer socket.Close()
		must(socket.Await(ctx, api.Idle))
		if got, won := must(p.Ratings(ctx))[0], i == 0; got.Wins+got.Losses != 1 || (got.Wins == 1) != won || (got.Rating > 1500) != won || got.Rating == 1500 {
			t.Errorf("%+v", got)
		}
	}
}

func TestRolesShareADirectoryThatTheyLeaveAloneAndEachReportsItsHealthAndBlocksARestore(t *testing.T) {
	t.Parallel()
	r := startRanked(t, rankedSetup{Apart: true, Config: "[matchmaking.regions.eu]"})
	backup := filepath.Join(t.TempDir(), "backup.tar.gz")
	if said := succeed(t, "backup", backup, "--dir", r.Site.Dir); !strings.Contains(said, "with ratings and matches") || !strings.Contains(r.Site.get("/ranked/leaderboard"), "Duel") {
		t.Error(said)
	}
	r.Site.Stop()
	for _, name := range []string{"api", "matcher", "allocator", "maintenance"} {
		p := r.Start(name, "DLMP_SITE_POSTGRES_URL="+r.PostgresURL+"&pool_max_conns=6")
		base := strings.TrimSuffix(p.Metrics, "/metrics")
		for _, url := range []string{base + "/healthz", base + "/readyz", p.Metrics} {
			if status, _ := r.fetch(url); status != http.StatusOK || !slices.Equal(p.Roles, []string{name}) || len(p.Warnings) > 0 {
				t.Errorf("%s of %v is %d; warnings: %q", url, p.Roles, status, p.Warnings)
			}
		}
		_, said, _ := dlmp(t, []string{"DLMP_SITE_POSTGRES_URL=" + r.PostgresURL}, "restore", backup, "--replace", "--dir", t.TempDir())
		if !strings.Contains(said, "a dlmp match role is using this database") {
			t.Errorf("beside the %s, a restore says: %s", name, said)
		}
		p.Stop()
	}

	p := r.Start("api")
	if status, _ := r.fetch(r.API + "/metrics"); status != http.StatusNotFound {
		t.Errorf("the public port answers /metrics with %d", status)
	}
	admin := must(pgx.Connect(t.Context(), pgtest.AsSuperuser(t, r.PostgresURL)))
	defer admin.Close(t.Context())
	user := must(pgx.ParseConfig(r.PostgresURL)).User
	for _, step := range []struct {
		sql  string
		want int
	}{
		{"ALTER ROLE " + user + " NOLOGIN; SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '" + user + "'", http.StatusServiceUnavailable},
		{"ALTER ROLE " + user + " LOGIN", http.StatusOK},
	} {
		must(admin.Exec(t.Context(), step.sql))
		poll(t, step.sql, func() bool {
			ready, _ := r.fetch(strings.Replace(p.Metrics, "/metrics", "/readyz", 1))
			alive, _ := r.fetch(r.API + "/healthz")
			return ready == step.want && alive == http.StatusOK
		})
	}
	if entries := must(os.ReadDir(r.Dir)); len(entries) != 1 {
		t.Errorf("the directory holds %v", entries)
	}
}

func TestAMistakeAboutRankedPlayGetsOneClearMessage(t *testing.T) {
	t.Parallel()
	const (
		on     = "matchmaking.api_url = 'https://localhost:8444'\n"
		whole  = on + "matchmaking.redis_url = 'unix:///nowhere'\nsite.url = 'https://localhost:8443'\nsite.postgres_url = 'postgres://u:hunter2@/db?host=/nowhere'\n"
		eu     = whole + "[matchmaking.regions.eu]\nkubernetes_url = 'https://localhost:1'\n"
		misfit = whole + "[matchmaking.playlists.solo]\nmode = 'dual'"
	)
	for _, c := range [][3]string{
		{"match matcher", "", "set this, or DLMP_MATCHMAKING_API_URL"},
		{"match matcher", on, "set this, or DLMP_SITE_POSTGRES_URL"},
		{"match matcher", on + "site.postgres_url = 'postgres:///db?host=/nowhere'", "set this, or DLMP_MATCHMAKING_REDIS_URL"},
		{"match api", strings.Replace(whole, "site.url", "#", 1), "set this, or DLMP_SITE_URL"},
		{"match api", strings.Replace(whole, "https", "http", 1), "server.toml:1: matchmaking.api_url: the server speaks https"},
		{"match matcher", whole, "server.toml:4: site.postgres_url: "},
		{"match allocator", whole, "matchmaking.regions.eu.kubernetes_url: the allocator needs the cluster of at least one region"},
		{"match maintenance", eu + "token_file = 'absent'", "server.toml:5: matchmaking.regions.eu: "},
		{"match all --local", misfit, `server.toml:6: matchmaking.playlists.solo.mode: there is no resource "dual" (did you mean duel?)`},
		{"check", misfit, `there is no resource "dual"`},
		{"check", on, "server.toml:1: matchmaking.api_url: ranked play needs the site's data on PostgreSQL"},
		{"serve", on, "server.toml:1: matchmaking.api_url: ranked play needs the site's data on PostgreSQL"},
	} {
		args := append(strings.Fields(c[0]), "--json", "--dir", files{"server.toml": c[1]}.writeTo(t, t.TempDir()))
		stdout, stderr, code := dlmp(t, []string{"DLMP_WEB_LISTEN=127.0.0.1:0"}, args...)
		if code != 1 || !strings.Contains(stderr, c[2]) || strings.Count(stderr, "\n") != 1 || strings.Count(stdout, "\n") != 1 || strings.Contains(stdout+stderr, "hunter2") {
			t.Errorf("%s, want %q: exit %d: %s%s", c[0], c[2], code, stdout, stderr)
		}
	}
	if said := succeed(t, "check", "--dir", files{"server.toml": whole}.writeTo(t, t.TempDir())); !containsAll(said, "duel", "The region na has no kubernetes_url") {
		t.Error(said)
	}
}
