package app_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"dlmp/authsite/database"
	"dlmp/authsite/sitetest"
	"dlmp/web/browsertest"
)

// watcher is the owner's browser on the pages about a running game server.
type watcher struct {
	*browsertest.Browser
	t *testing.T
	s *testServer
}

func TestTheOwnerWatchesAndSteersTheServerFromABrowser(t *testing.T) {
	t.Parallel() // beside the tests that wait for a restart
	const mallory = "<img src=x>"
	s := startServer(t, files{
		"resources/arena/resource.toml": "scripts = ['server.lua']\ndepends = ['chat']",
		"resources/arena/server.lua": `dlmp.events.on('player_spawned', function(player)
			if player == 2 then dlmp.players.set_scope(player, 7) end
			error('<b>no arena</b>')
		end)`,
	}, "DLMP_GAME_VIEW_DISTANCE=300")
	ada := s.Join("Ada")
	s.Join(mallory)
	w := watcher{browsertest.New(t), t, s}
	w.Resize(1200, 800)
	w.Goto(s.OwnerURL)
	w.Fill("[name=name]", "Owner")
	w.Fill("[name=password]", password+"\n")

	w.readCharts()
	w.WaitText("#online", mallory)
	w.Fill("[name=message]", "Race at <noon>\n")
	awaitLine(t, ada, "Race at <noon>")
	w.useMap(mallory)
	w.useResources()
	w.useConsole()
	if problems := w.Errors(); len(problems) > 0 {
		t.Errorf("a page reported %q", problems)
	}

	w.useConfiguration()
	w.Fill("[name=reason]", "Update\n")
	awaitLine(t, ada, "The server restarts in 5 minutes. Reason: Update")
	w.Click("#plan button")
	awaitLine(t, ada, "called off")
	w.WaitText("#plan", "No restart is planned")
	w.Click("#restart-once summary")
	w.Click("[name=when]")
	w.Click("dialog [value=yes]")
	s.awaitLogged("the server has restarted", 1)
	w.WaitText("#tile-players", "/ 12")
	s.Join("Bea")
	w.WaitText("#online", "Bea")
	w.WaitText("#stream", "Live")
	w.loseTheDatabase()

	db := must(database.Open(t.Context(), database.Source{Path: filepath.Join(s.Dir, "data", "site.db")}))
	defer db.Close()
	acts := must(database.All(t.Context(), db, database.One[string], `SELECT action || ' ' || outcome FROM audit_log ORDER BY id`))
	if !slices.Contains(acts, "resource.autostart done") || !slices.Contains(acts, "server.configure failed") {
		t.Errorf("audited %q", acts)
	}
	if want := []string{"server.restart done", "server.restart.cancel done", "server.restart done"}; !slices.Equal(acts[len(acts)-3:], want) {
		t.Errorf("audited %q", acts)
	}
}

// loseTheDatabase has a stream fail, and the page's questions answered as by a site without its database.
func (w watcher) loseTheDatabase() {
	w.Eval(`window.fetch = async () => Response.json({message: "No database."}, {status: 503});
		window.events = "/nothing";
		import("/assets/site/admin/stream.js").then(({listen}) => { window.dial = listen(() => events, {}); })`, nil)
	w.WaitText("#stream-trouble", "No database.")
	w.Eval(`events = "/admin/events"; dial()`, nil)
	w.Wait("document.querySelector('#stream-trouble').hidden")
}

func (w watcher) open(path string) {
	w.Click(".admin-menu a[href='" + path + "']")
	w.Wait("location.pathname === " + browsertest.Quote(path) + " && document.querySelector('#stream')?.textContent === 'Live'")
}

func (w watcher) readCharts() {
	w.WaitText("#tile-players", "2 / ")
	w.WaitText("#chart-players .legend b", "2")
	w.WaitText("#chart-memory .legend", "arena")
	w.Click("[name=period][value='1h']")
	w.Wait("document.querySelector('#charts').dataset.period === '1h'")
	w.Click("#chart-traffic .plot")
	w.Press("End")
	w.WaitText("#chart-traffic .tip:not([hidden])", "B/s")
	sitetest.Look(w.t, w.Browser, "dashboard")
}

func (w watcher) useMap(other string) {
	w.open("/admin/map")
	w.WaitText("#level-name", "Millbrook")
	w.WaitText("#people", other)
	w.Wait(`(c => c.getContext("2d").getImageData(c.width / 2, c.height / 2, 1, 1).data[3] > 0)(document.querySelector("#map canvas"))`)
	w.Eval(`window.left = () => document.querySelector(".marker").getBoundingClientRect().left;
		window.before = left(); document.querySelector("#map").focus()`, nil)
	w.Press("ArrowLeft")
	w.Wait("Math.abs(left() - before - 60) < 1")
	w.dragAndPinch()
	w.Click("#fit-players")
	w.s.Console("start", "arsenal")
	w.s.Console("vehicle-create", "truck", "-8", "-12", "0", "30")
	w.s.Console("vehicle-give", "Ada", "car")
	w.s.Console("kill", other)
	w.WaitText("#people", "Car, driving")
	w.Wait(fmt.Sprintf(`document.querySelector(".marker.dead")?.textContent.includes(%q)`, other)) // a near marker may hide its label
	w.Wait("document.querySelector('.vehicle[title^=Truck][style*=\"--yaw: 30\"]')")
	sitetest.Look(w.t, w.Browser, "map")

	w.Eval(`document.querySelector("#scope").focus()`, nil)
	w.Press("End")
	w.Wait("document.querySelectorAll('.marker').length === 1")
	w.WaitText("#people", "in scope 7")
	w.Click(".marker")
	w.WaitText("h1", other)
}

func (w watcher) dragAndPinch() {
	mouse := func(kind input.DispatchMouseEventType, x float64) {
		must(chromedp.Call(w.Context(), input.DispatchMouseEvent, input.DispatchMouseEventParams{
			Type: kind, X: x, Y: 300, Button: input.MouseButtonLeft, ClickCount: 1,
		}))
	}
	mouse(chromedp.MousePressed, 400)
	mouse(chromedp.MouseMoved, 340)
	mouse(chromedp.MouseReleased, 340)
	w.Wait("Math.abs(left() - before) < 1")

	touch := func(kind input.DispatchTouchEventType, xs ...float64) {
		points := []*input.TouchPoint{}
		for i, x := range xs {
			points = append(points, &input.TouchPoint{X: x, Y: 300, ID: new(float64(i))})
		}
		must(chromedp.Call(w.Context(), input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: points}))
	}
	w.Eval(`window.scale = () => document.querySelector("#markers").style.getPropertyValue("--scale"); window.before = scale()`, nil)
	touch(input.DispatchTouchEventTypeTouchStart, 400, 500)
	touch(input.DispatchTouchEventTypeTouchMove, 350, 550)
	touch(input.DispatchTouchEventTypeTouchEnd)
	w.Wait("Math.abs(scale() / before - 2) < 0.01")
}

func (w watcher) useResources() {
	w.open("/admin/resources")
	w.Click("#errors-arena summary")
	w.WaitText("#errors-arena [open]", "arena/server.lua:3: <b>no arena</b>")
	w.WaitText("#errors-arena .badge", "2×")
	w.WaitText("#resource-chat .autostart", "Needed by arena")
	w.Click("#resource-arena [role=switch][aria-checked=true]")
	w.WaitText("dialog", "stands for every folder")
	w.Click("dialog [value=yes]")
	w.WaitText("#resource-arena:has([aria-checked=false])", "Stops at the next restart")
	sitetest.Look(w.t, w.Browser, "resources")
	w.Click("[aria-label='Stop chat']")
	w.WaitText("dialog", "This also stops arena.")
	w.Click("dialog [value=yes]")
	w.WaitText("#resource-arena .badge", "stopped")
	w.Click("[aria-label='Start chat']")
	w.WaitText("#resource-chat .badge", "running")
}

// useConfiguration ends at the dashboard, by the link to the restart.
func (w watcher) useConfiguration() {
	w.open("/admin/configuration")
	w.WaitText("[id='setting-game.view_distance']:has(input:disabled)", "DLMP_GAME_VIEW_DISTANCE")
	w.Fill("[name='game.max_players']", "12\n")
	w.WaitText("#waiting", "Max players, Resources")
	w.Fill("[name='game.resources']", "chat\n")
	w.WaitText("[id='setting-game.resources'] .error", "nobody could get in")
	sitetest.Look(w.t, w.Browser, "configuration")
	w.Click("#waiting a")
	w.Wait("document.querySelector('#restart-once')?.open && document.querySelector('#stream')?.textContent === 'Live'")
}

func (w watcher) useConsole() {
	w.open("/admin/console")
	w.WaitText("#log", "player joined")
	if _, secret, _ := strings.Cut(w.s.OwnerURL, "token="); strings.Contains(w.Text("#log"), secret) {
		w.t.Error("the log shows the owner link")
	}
	w.Fill("[name=line]", "playe")
	w.Press("Tab")
	w.Wait("document.querySelector('[name=line]').value === 'players '")
	w.Press("Enter")
	w.WaitText("#log .output", "Ada")
	// A busy machine may log a late step between the two.
	var before string
	w.Eval(`[...document.querySelectorAll("#log :has(~ .output)")].map(line => line.textContent).findLast(text => !text.includes("a step was late"))`, &before)
	if !containsAll(before, "admin command", "line=players") {
		w.t.Errorf("the output follows %q", before)
	}
	w.Press("ArrowUp")
	w.Wait("document.querySelector('[name=line]').value === 'players'")
	sitetest.Look(w.t, w.Browser, "console")

	w.Eval("document.querySelector('#log').scrollTop = 0", nil)
	w.WaitText("#resume:not([hidden])", "Paused")
	w.s.Console("start", "arena")
	w.WaitText("#resume", " new")
	w.Fill("#filter", "resource started resource=ARENA")
	w.Wait("document.querySelectorAll('#log .line:not([hidden])').length === 2")
}
