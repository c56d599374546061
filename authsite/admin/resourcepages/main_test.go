package resourcepages_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"dlmp/authsite/database/dbtest"
	"dlmp/authsite/link"
	"dlmp/authsite/sitetest"
	"dlmp/authsite/token"
	"dlmp/gameserver"
	"dlmp/gameserver/console"
	"dlmp/gameserver/script"
	"dlmp/gameserver/script/resource"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// bigFile takes three parts, no two alike.
var bigFile = strings.Repeat("0123456", link.PageFilePart/3)

var desk = fstest.MapFS{
	"desk/resource.toml": {Data: []byte(`
		description = "` + sitetest.Markup + `"
		scripts = ["server.lua"]
		permissions."desk.shred" = "Shred <b>notes"
		views.hud.kit = "toast"
		views.other = { kit = "table", admin.permission = "desk.other" }
		[views.main]
		template = "main.html"
		files = ["big.json"]
		admin.label = "Front desk"
		actions.note = { text = { type = "string", max = 500 }, count = { type = "integer", min = 1 } }`)},
	"desk/main.html": {Data: []byte(`{{.who}} wrote {{.text}}`)},
	"desk/big.json":  {Data: []byte(bigFile)},
	"desk/server.lua": {Data: []byte(`
		dlmp.pages.on_open("main", function(admin) return { who = admin.name, text = "nothing" } end)
		dlmp.commands.add("ring", { help = "", permission = "desk.ring" }, print)
		dlmp.console.add("tidy", { help = "" }, print)
		dlmp.pages.on_close("main", function(admin) print("closed by " .. admin.name) end)
		dlmp.pages.on("main", "note", function(_, form) return { state = { text = form.text:sub(1, 20) } } end)
		dlmp.events.on("account_deleted", function(account) print("deleted " .. account) end)`)},
}

// game is a real game server that runs desk.
type game struct {
	*gameserver.Server
	t       *testing.T
	id      string
	printed chan string
}

func startGame(t *testing.T, s *sitetest.Site) game {
	public, key := sitetest.NewKey()
	g := game{t: t, id: token.ServerID(public), printed: make(chan string, 1000)}
	g.Server = gameserver.New(gameserver.Options{
		Rules: gameserver.Rules{
			Name: "North", MaxPlayers: 1, ViewDistance: 1, Log: slog.New(slog.DiscardHandler),
			Scripts: script.Options{Catalog: &resource.Catalog{Dir: t.TempDir(), Bundled: desk}, Print: func(line string) { g.printed <- line }},
		},
		StepRate: 100, Resources: []string{"desk"}, Key: key, Origins: []*url.URL{sitetest.Must(url.Parse(sitetest.GameOrigin))},
		SiteURL: s.Server.URL, SiteClient: s.Server.Client(), EnrolmentToken: sitetest.Must(s.EnrolmentToken(t.Context())),
	})
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { g.Run(ctx) })
	t.Cleanup(func() {
		stop()
		running.Wait()
	})
	<-g.Ready()
	return g
}

func (g game) console(line string) {
	sitetest.Must(g.Console(g.t.Context(), console.Caller{Owner: true}, line))
}

func (g game) wantPrinted(want string) {
	g.t.Helper()
	select {
	case line := <-g.printed:
		if line != want {
			g.t.Fatalf("the resource printed %q, want %q", line, want)
		}
	case <-time.After(time.Minute):
		g.t.Fatalf("the resource never printed %q", want)
	}
}

// tab is what the page's script would be in a browser.
type tab struct {
	sitetest.Client
	sitetest.Events
	viewer []string
	files  string
}

func viewerOf(serverID, key string) []string {
	return []string{"server", serverID, "page", "desk.main", "viewer", strings.Repeat(key, 16)}
}

func watchPath(viewer []string) string {
	return "/admin/pages/watch?" + sitetest.With(nil, viewer...).Encode()
}

func openTab(c sitetest.Client, viewer []string) tab {
	b := tab{Client: c, Events: c.Events(watchPath(viewer)), viewer: viewer}
	_ = json.Unmarshal([]byte(strings.TrimPrefix(b.Until("/page-files/"), "data: ")), &b.files)
	return b
}

func note(c sitetest.Client, viewer []string, fields string) sitetest.Reply {
	return c.Act("/admin/pages/act", slices.Concat(viewer, []string{"id", "1", "action", "note", "fields", fields})...)
}
