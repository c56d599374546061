package live_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"dlmp/authsite"
	"dlmp/authsite/admin"
	"dlmp/authsite/database/dbtest"
	"dlmp/authsite/link"
	"dlmp/authsite/sitetest"
)

const ok = http.StatusOK

var troubled = map[string][3]string{
	"gate":   {"depends = ['base']", ""},
	"base":   {"description = 'The ground floor.'", ""},
	"broken": {"", "local function setup()\n  error('" + sitetest.Markup + "')\nend\nsetup()"},
	"greedy": {"", "dlmp.timers.every(0.01, function()\n  while true do end\nend)"},
}

func TestTheDashboardShowsEachPartOnlyToThoseWhoMaySeeIt(t *testing.T) {
	t.Parallel()
	const shared = "A proxy at 192.0.2.9 is not listed."
	s := sitetest.New(t, func(o *authsite.Options) { o.Warnings = func() []string { return []string{shared} } })
	owner := s.Owner()
	owner.Get("/admin").Expect(ok, "No game server yet", shared)
	north, south := startGame(s, "North", troubled, shared), startGame(s, "South", nil, "The disk is nearly full.")
	page, events := "/admin?server="+north.id, "/admin/events?server="+north.id
	stream := owner.Events(events)
	stream.Until("The resource broken has failed")
	stream.Until(`"resources":{"base":{"cpu":`)

	if text := owner.Get(page).Expect(ok, "<bdi>South</bdi>:</strong> The disk is nearly full.").Text; strings.Count(text, shared) != 1 {
		t.Errorf("a warning of both halves is there %d times", strings.Count(text, shared))
	}
	parts := map[string][]string{
		link.ServerView:     {`id="tiles"`, `id="chart-step"`, "A proxy at (address) is not listed."},
		link.PlayersView:    {`id="online"`},
		link.ResourcesView:  {"The resource broken has failed"},
		link.ServerAnnounce: {`id="announce"`},
		link.ServerRestart:  {`id="restart"`},
	}
	for held := range parts {
		staff := s.Staff(strings.ReplaceAll(held, ".", "_"), held)
		reply := staff.Get(page).Without("192.0.2.9", `id="chart-cpu"`)
		for permission, texts := range parts {
			if permission == held {
				reply.Expect(ok, texts...)
			} else {
				reply.Without(texts...)
			}
		}
		if held == link.ServerView && strings.Contains(staff.Events(events).Until(`"samples"`), "resources") {
			t.Error("the charts' figures name resources")
		}
	}
	south.stop()
	north.stop()
	stream.Until("stopped or out of reach")
}

func TestResourcesShowTheirErrorsAndObeyThePanel(t *testing.T) {
	t.Parallel()
	s := sitetest.New(t)
	owner, g := s.Owner(), startGame(s, "North", troubled)
	owner.Events("/admin/resources/events").Until("stopped after 3 overruns")
	owner.Get("/admin/resources").Expect(ok,
		"2 of 4 running", "2 failed", "The ground floor.", "Needs base",
		"<code>broken/server.lua</code>, line 2", "broken/server.lua:2: in function", "<code>greedy/server.lua</code>, line 2", "3×",
		"Stop base? This also stops gate. Nobody can get in while gate is not running")
	s.Staff("Reader", link.ResourcesView).Get("/admin/resources").Expect(ok, "2 failed").Without("<form method=\"post\" action=\"/admin/resources")

	act := func(verb, name string) sitetest.Reply {
		return owner.Act("/admin/resources/"+verb, "server", g.id, "resource", name)
	}
	act("stop", "base").Expect(ok, "Stopped gate, base.")
	act("stop", "broken").Expect(ok)
	owner.Get("/admin/resources").Expect(ok, "0 of 4 running", "1 failed", "Needs base")
	act("start", "gate").Expect(ok, "gate is running")
	act("restart", "nothing").Expect(http.StatusConflict, "there is no resource")
	owner.Get("/admin/resources").Expect(ok, "2 of 4 running").Without("nothing")
	want := []string{"Owner|resource.stop|base||done", "Owner|resource.stop|broken||done", "Owner|resource.start|gate||done", "Owner|resource.restart|nothing||failed"}
	if got := s.Audited(); !slices.Equal(got[len(got)-4:], want) {
		t.Errorf("audited %q", got)
	}
}

func TestTheConsoleHidesWhatItsReaderMayNotSeeAndAuditsEachLine(t *testing.T) {
	t.Parallel()
	s := sitetest.New(t)
	owner, staff := s.Owner(), s.Staff("Helper", link.ServerConsole)
	g := startGame(s, "North", nil)
	g.log.Warn("knock", "address", "192.0.2.7", "url", "https://a.example/setup?token=abc")
	seen := owner.Events("/admin/console/events").Until("knock")
	if !strings.Contains(seen, "192.0.2.7") || strings.Contains(seen, "token=abc") || strings.Contains(staff.Events("/admin/console/events").Until("knock"), "192.0.2.7") {
		t.Errorf("the owner got %s; staff must not get the address", seen)
	}
	g.log.Info("later")
	last := regexp.MustCompile(`"number":(\d+)`).FindAllStringSubmatch(seen, -1)
	if again := owner.Events("/admin/console/events?after=" + last[len(last)-1][1]).Until("later"); strings.Contains(again, "knock") {
		t.Errorf("a page that dials again got %s", again)
	}

	owner.Get("/admin/console/complete?line=restart-s").Expect(ok, `["restart-server "]`)
	staff.Get("/admin/console/complete?line=restart-s").Expect(ok, "[]")
	run := func(c sitetest.Client, line string) sitetest.Reply {
		return c.Act("/admin/console/run", "server", g.id, "line", line)
	}
	run(owner, "say hello  there").Expect(ok, "Announced")
	run(staff, "restart-server now").Expect(http.StatusConflict, "needs the permission server.restart")
	owner.Get("/admin/console/log").Expect(ok, `["line","say hello  there"]`)
	run(owner, "say a\nb").Expect(http.StatusBadRequest, `"field":"line"`)
	if got := s.Audited(); !slices.Equal(got[len(got)-2:], []string{"Owner|console||say hello  there|done", "Helper|console||restart-server now|failed"}) {
		t.Errorf("audited %q", got)
	}
}

func TestALargeLevelComesInPagesThroughAnyProcessOfTheSite(t *testing.T) {
	t.Parallel()
	objects := make([]string, 3001)
	for i := range objects {
		objects[i] = fmt.Sprintf(`{"id": "box_%d", "shape": "box", "position": [%d, 0, 0], "size": [1, 1, 1]}`, i, i)
	}
	s := sitetest.New(t)
	owner, holder := s.Owner(), s
	if dbtest.OnPostgres() {
		holder = s.Twin()
	}
	g := startGame(holder, "North", map[string][3]string{
		"town": {"map = 'map.json'", "", `{"version": 1, "name": "Long Row", "objects": [` + strings.Join(objects, ",") + `]}`},
	})
	var sample link.Positions
	sitetest.Must(0, json.Unmarshal([]byte(strings.TrimPrefix(owner.Events("/admin/map/events").Until(`"level"`), "data: ")), &sample))
	page := func(hash, n string) sitetest.Reply {
		return owner.Get(admin.URL("/admin/map/level", "server", g.id, "hash", hash, "page", n), sitetest.AsJSON...)
	}
	if sample.LevelPages != 2 {
		t.Fatalf("the level has %d pages", sample.LevelPages)
	}
	page(sample.Level, "0").Expect(ok, "Long Row", `"box_0"`, `"box_2999"`).Without(`"box_3000"`)
	page(sample.Level, "1").Expect(ok, `"box_3000"`).Without(`"box_2999"`)
	for _, wrong := range [][2]string{{sample.Level, "2"}, {sample.Level, "-1"}, {sample.Level, ""}, {"other", "0"}} {
		if h := page(wrong[0], wrong[1]).Expect(http.StatusConflict).Header; h.Get("Cache-Control") != "no-store" {
			t.Errorf("a refusal may be cached: %q", h.Get("Cache-Control"))
		}
	}
}

func TestRestartFormsNameTheFieldThatIsWrongAndSkipOnlyWhatThePageShowed(t *testing.T) {
	t.Parallel()
	s := sitetest.New(t)
	owner, g := s.Owner(), startGame(s, "North", nil)
	act := func(path string, pairs ...string) sitetest.Reply {
		return owner.Act("/admin/"+path, append(pairs, "server", g.id)...)
	}
	for _, wrong := range [][]string{
		{"announce", "message", " "}, {"announce", "message", strings.Repeat("𠮷", 257)},
		{"restart", "minutes", "0"}, {"restart", "minutes", "1e3"}, {"restart", "minutes", "10081"},
		{"restart", "reason", strings.Repeat("x", 201), "minutes", "5"},
		{"restart/daily", "times", "25:00", "zone", "UTC"}, {"restart/daily", "zone", "Local", "times", "4:00"},
	} {
		act(wrong[0], wrong[1:]...).Expect(http.StatusBadRequest, `"field":"`+wrong[1]+`"`)
	}
	act("restart/daily", "times", "16:30 4:00", "zone", "Asia/Tokyo", "daily_reason", sitetest.Markup).Expect(ok, "daily at 04:00, 16:30 (Asia/Tokyo)")
	shown := sitetest.HiddenFields(owner.Get("/admin").Expect(ok, "Skip this restart").Text).Get("restart")
	act("restart/cancel", "restart", shown).Expect(ok, "Skipped")
	act("restart/cancel", "restart", shown).Expect(http.StatusConflict, "plan_changed")
	act("restart/daily", "off", "yes").Expect(ok, "No restart is planned")
}
