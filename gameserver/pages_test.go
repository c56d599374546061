package gameserver_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/link"
	"dlmp/gameserver"
	"dlmp/gameserver/console"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script"
)

const deskManifest = `
	views.hud = { template = "page.html", actions.tap = {} }
	[views.main]
	template = "page.html"
	admin = {}
	actions.say = { text = { type = "string", max = 8000 } }
	actions.slow = { seconds = { type = "integer" } }
	actions.limited = {}
	rates.limited = 2`

func playDesk(t *testing.T, lua string) *game {
	t.Helper()
	return play(t, files{"desk/resource.toml": deskManifest, "desk/page.html": `{{.mine}}/{{.all}}`, "desk/server.lua": lua})
}

func staff(name string, permissions ...string) script.Admin {
	return script.Admin{Account: "account-" + name, Caller: console.Caller{Name: name, Permissions: append(permissions, "desk.admin")}}
}

func (g *game) openDesk(admin script.Admin) *gameserver.Tab {
	g.t.Helper()
	tab, err := g.OpenPage(admin, "desk.main")
	if err != nil {
		g.t.Fatal(err)
	}
	return tab
}

func wantPage(t *testing.T, tab *gameserver.Tab, want string) {
	t.Helper()
	if got, err := tab.Content(); got != want && (err == nil || !strings.Contains(err.Error(), want)) {
		t.Errorf("%s sees %q, %v; want %q", tab.Name, got, err, want)
	}
}

func wantAnswer(t *testing.T, tab *gameserver.Tab, action string, fields map[string]any, want string) {
	t.Helper()
	problems, err := tab.Submit(action, fields, "")
	if got := fmt.Sprint(problems, err); (want == "") != (len(problems) == 0 && err == nil) || !strings.Contains(got, want) {
		t.Errorf("%s's %s: got %s, want %q", tab.Name, action, got, want)
	}
}

func TestLuaKnowsWhoHasAPageOpenAndUpdatesOneOrAll(t *testing.T) {
	g := playDesk(t, `
		dlmp.pages.on_open("main", function(admin)
			dlmp.timers.sleep(1)
			print("open", admin.account, admin.page, dlmp.pages.may(admin, "desk.more"), #dlmp.pages.viewers("main"))
			return { mine = admin.name, all = "-" }
		end)
		dlmp.pages.on_close("main", function(admin) print("close", admin.name, dlmp.pages.update(admin, {}), dlmp.pages.may(admin, "desk.admin")) end)
		dlmp.pages.on("main", "say", function(admin, form)
			dlmp.pages.update_all("main", { all = form.text })
			return { state = { mine = "said" }, close = form.text == "bye" }
		end)`)
	ada, bo := g.openDesk(staff("Ada", "desk.more")), g.openDesk(staff("Bo"))
	g.wantPrinted("open account-Ada main true 1", "open account-Bo main false 2")
	wantAnswer(t, ada, "say", map[string]any{"text": "<b>"}, "")
	wantPage(t, ada, "said/&lt;b&gt;")
	wantPage(t, bo, "Bo/&lt;b&gt;")

	wantAnswer(t, ada, "say", map[string]any{"text": "bye"}, "")
	wantPage(t, ada, "Ada/-")
	g.wantPrinted("close Ada false false", "open account-Ada main true 2")

	bo.Hidden = true
	g.Advance(59 * time.Second)
	g.wantPrinted()
	g.Advance(2 * time.Second)
	g.wantPrinted("close Bo false false")
	wantAnswer(t, bo, "say", map[string]any{"text": "late"}, "not open")

	ada.Permissions = nil
	wantAnswer(t, ada, "say", map[string]any{"text": "demoted"}, "you lack the permission desk.admin")
	g.wantPrinted("close Ada false false")
}

func TestAnAdminIsNoPlayerAndAPageNoView(t *testing.T) {
	g := playDesk(t, `
		local function try(...) print((select(2, pcall(...)):gsub("^.-: dlmp", "dlmp"))) end
		dlmp.pages.on("main", "limited", function() print("reached") end)
		dlmp.events.on("player_joined", function(player)
			dlmp.views.open(player, "hud")
			try(dlmp.views.open, player, "main")
			try(dlmp.pages.update, player, {})
			try(dlmp.pages.on, "hud", "tap", print)
		end)
		dlmp.pages.on_open("main", function(admin) try(dlmp.players.kick, admin) end)`)
	player := g.join("Ada")
	g.openDesk(staff("Ada"))
	for i, want := range []string{"main is an admin page", "expected a table", "hud is a view for players", "expected a whole number"} {
		if lines := strings.Split(g.log.String(), "msg=\"dlmp."); len(lines) != 5 || !strings.Contains(lines[i+1], want) {
			t.Errorf("refusal %d lacks %q:\n%s", i, want, &g.log)
		}
	}
	g.log.Reset()
	for id := range uint32(4) {
		player.Do(&protocol.ViewAction{View: id, ID: "1", Name: "limited", Fields: "{}"})
		if problems, _ := player.Result("1"); len(problems) == 0 {
			t.Errorf("view %d took the page's action", id)
		}
	}
	g.wantPrinted()
}

func TestAPagesActionsAreHeldToSizeRateAndTime(t *testing.T) {
	g := playDesk(t, `
		dlmp.pages.on("main", "limited", function() end)
		dlmp.pages.on("main", "slow", function(_, form) print("began") dlmp.timers.sleep(form.seconds) end)`)
	tab := g.openDesk(staff("Ada"))
	wantAnswer(t, tab, "say", map[string]any{"text": strings.Repeat("x", link.MaxPageFields)}, "the limit is 4 KiB")
	wantAnswer(t, tab, "say", map[string]any{"text": "hi"}, "Something went wrong")
	g.wantError(`dlmp.pages.on("main", "say", handler)`)
	wantAnswer(t, tab, "limited", nil, "")
	wantAnswer(t, tab, "limited", nil, "")
	wantAnswer(t, g.openDesk(staff("Ada")), "limited", nil, "too fast")
	wantAnswer(t, g.openDesk(staff("Bo")), "limited", nil, "")

	for _, want := range []string{"may or may not", ""} { // the second try joins the first, which is still running
		if problems, _ := tab.Submit("slow", map[string]any{"seconds": 15}, "same"); (want == "") != (len(problems) == 0) || !strings.Contains(problems[""], want) {
			t.Errorf("got %q, want %q", problems, want)
		}
	}
	g.wantPrinted("began")

	var answers []link.PageAnswer
	for i := range 9 {
		g.Queue(func() {
			action := protocol.ViewAction{ID: fmt.Sprint(i), Name: "slow", Fields: `{"seconds": 5}`}
			g.Host.ActOnPage(tab.PageRequest, action, func(a link.PageAnswer, _ error) { answers = append(answers, a) })
		})
	}
	g.Queue(func() { g.Host.Kill("desk") })
	g.Settle()
	if len(answers) != 9 || !strings.Contains(answers[0].Errors[0].Message, "Too many") || answers[0].Unknown || !answers[8].Unknown {
		t.Errorf("%+v", answers)
	}
}

func TestViewersAndTheirWaitingAreBounded(t *testing.T) {
	g := playDesk(t, "")
	var tabs []*gameserver.Tab
	for i := range 64 {
		tabs = append(tabs, g.openDesk(staff(fmt.Sprint("Admin", i/8))))
	}
	for name, want := range map[string]string{"Admin0": "You have 8 pages", "Late": "Admins have 64 pages"} {
		if _, err := g.OpenPage(staff(name), "desk.main"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", name, err)
		}
	}
	crowded, waited := 0, 0
	for _, tab := range tabs[:10] {
		tab.Hidden = true
		g.Queue(func() {
			g.Host.WatchPage(tab.PageRequest, 0, func(first link.PageNews, _ error) {
				g.Host.WatchPage(tab.PageRequest, first.Version, func(news link.PageNews, _ error) {
					if news.Crowded {
						crowded++
					} else if news.Frame == nil {
						waited++
					}
				})
			})
		})
	}
	if g.Settle(); crowded != 2 || waited != 0 {
		t.Errorf("%d were answered at once as crowded, and %d otherwise", crowded, waited)
	}
	if g.Advance(10 * time.Second); waited != 8 {
		t.Errorf("%d waits ended", waited)
	}
	g.openDesk(staff("Late")) // in the place of a tab that has fallen silent
}

func TestAPageThatFailsToOpenSaysSoAndComesBackWithTheMendedResource(t *testing.T) {
	g := playDesk(t, `dlmp.pages.on_open("main", function() return 5 end)`)
	tab, _ := g.OpenPage(staff("Ada"), "desk.main")
	wantPage(t, tab, "failed to open")
	g.wantError("desk/server.lua:1", "first state")

	g.write(files{"desk/server.lua": `dlmp.pages.on_open("main", function() print("opened") return { mine = 1, all = 2 } end)`})
	g.console("restart desk")
	wantPage(t, tab, "1/2")
	g.write(files{"desk/page.html": `{{.all}} and {{.mine}}`})
	if err := g.Await(func(done func(error)) { g.Host.Reload("desk", false, done) }); err != nil {
		t.Fatal(err)
	}
	wantPage(t, tab, "2 and 1")
	g.wantPrinted("opened", "views reloaded")
}

func TestAMistakeInAPagesManifestIsNamed(t *testing.T) {
	for keys, want := range map[string]string{
		"admin = {}\nfocus = true":                "resource.toml:4: views.main.focus: this is for a view in the game",
		"admin.permission = 'two words'":          "resource.toml:3: views.main.admin.permission: a permission is",
		"admin.lable = 'x'":                       "did you mean label",
		"admin = {}\n[actions.x]\nfocuses='main'": "main is an admin page",
	} {
		g := newGame(t, files{"desk/resource.toml": "[views.main]\nkit = 'table'\n" + keys})
		_ = g.Start("desk")
		g.wantError(want)
	}
}
