package gameserver_test

import (
	"maps"
	"strings"
	"testing"
	"time"

	"dlmp/gameserver"
	"dlmp/gameserver/protocol"
)

var formResource = files{
	"r/resource.toml": `
		[views.v]
		template = "v.html"
		styles = ["v.css"]
		focus = true
		actions.buy = { item = { type = "string", one_of = ["a", "b"] }, count = { type = "integer", min = 1, max = 10 }, gift = { type = "boolean" }, note = { type = "string", max = 3, optional = true }, tip = { type = "number", optional = true } }
		actions.slow = {}
		rates.slow = 2`,
	"r/v.html": `<p title="{{.name}}">{{.name}} {{.n}}</p>`,
	"r/v.css":  "p {}",
	"r/server.lua": `
		dlmp.commands.add("open", { help = "" }, function(p) dlmp.views.open(p, "v", { name = dlmp.players.name(p), n = 1e6 }) end)
		dlmp.commands.add("close", { help = "" }, function(p) dlmp.views.close(p, "v") end)
		dlmp.events.on("view_dismissed", function(_, view) print("dismissed", view) end)
		dlmp.views.on("v", "buy", function(player, form)
		  print(player, dlmp.json.encode(form))
		  if form.note == "err" then error("boom") end
		  if form.note == "bad" then return { stat = {} } end
		  return { state = { n = form.count }, errors = { count = form.count > 5 and "Too many." }, close = form.gift }
		end)
		dlmp.views.on("v", "slow", function(_, _, id) print(id) dlmp.timers.sleep(1) return { state = { n = "late" } } end)`,
}

func (g *game) opened(name string) *gameserver.Actor {
	a := g.join(name)
	command(a, "open")
	return a
}

// submit sends an action as any client could, and returns the errors as text.
func submit(a *gameserver.Actor, view uint32, action, fields string) string {
	a.Received = nil
	a.Do(&protocol.ViewAction{View: view, ID: "id", Name: action, Fields: fields})
	for _, m := range a.Received {
		if result, ok := m.(*protocol.ViewResult); ok {
			var problems []string
			for _, problem := range result.Errors {
				problems = append(problems, problem.Field+": "+problem.Message)
			}
			return strings.Join(problems, "; ")
		}
	}
	return "no answer"
}

func TestAFormIsCoercedAndItsReplyUpdatesTheView(t *testing.T) {
	g := play(t, formResource)
	a := g.opened(`<b>"`)
	view := a.Views["r.v"]
	if want := `<p title="&lt;b&gt;&#34;">&lt;b&gt;&#34; 1000000</p>`; view.Content != want {
		t.Errorf("got %s", view.Content)
	}
	if got := submit(a, view.View, "buy", `{"item":"a","count":" 7 ","note":"été","tip":"1.5"}`); got != "count: Too many." || !strings.HasSuffix(view.Content, "&#34; 7</p>") {
		t.Errorf("got %q and %s", got, view.Content)
	}
	if _, stateFirst := a.Received[0].(*protocol.ViewState); !stateFirst {
		t.Error("the answer overtook the state")
	}
	if got := submit(a, view.View, "buy", `{"item":"b","count":2,"gift":"on","note":""}`); got != "" || a.Views["r.v"] != nil {
		t.Errorf("got %q, and the view is %v", got, a.Views["r.v"])
	}
	g.wantPrinted(`1 {"count":7,"gift":false,"item":"a","note":"été","tip":1.5}`, `1 {"count":2,"gift":true,"item":"b"}`)
}

func TestAnActionThatBreaksItsSchemaNeverReachesLua(t *testing.T) {
	g := play(t, formResource)
	a := g.opened("Ada")
	for fields, want := range map[string]string{
		`{"item":"a","count":1,"price":0}`:        `: This action has no field "price".`,
		`{"item":"a","count":0}`:                  "count: Enter 1 or more.",
		`{"item":"a","count":"11"}`:               "count: Enter 10 or less.",
		`{"item":"a","count":1.5}`:                "count: Enter a whole number.",
		`{"item":"a","count":"0x2"}`:              "count: Enter a whole number.",
		`{"item":"a","count":[1]}`:                "count: Enter a whole number.",
		`{"item":"a","count":1,"tip":"NaN"}`:      "tip: Enter a number.",
		`{"item":"a","count":1,"tip":"1e999"}`:    "tip: Enter a number.",
		`{"item":"c","count":null}`:               "count: Fill this in.; item: Choose one of: a, b.",
		`{"item":{},"count":1,"gift":{}}`:         "gift: This must be on or off.; item: This must be text.",
		`{"item":"a","count":1,"note":"four"}`:    "note: Use at most 3 characters.",
		`{"item":"a","count":1,"note":"a\u0000"}`: "note: This must not hold control characters.",
		`null`: ": The fields are not a JSON object.",
		`{`:    ": The fields are not a JSON object.",
	} {
		if got := submit(a, a.Views["r.v"].View, "buy", fields); got != want {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
	if got := submit(a, a.Views["r.v"].View, "steal", "{}"); got != `: This view has no action "steal".` {
		t.Error(got)
	}
	g.wantPrinted()
}

func TestAnActionCountsOnlyFromAViewThatIsOpenForThatPlayer(t *testing.T) {
	g := play(t, formResource)
	ada, bo := g.opened("Ada"), g.join("Bo")
	const good, closed = `{"item":"a","count":1}`, ": This view is closed."
	first := ada.Views["r.v"].View
	if got := submit(bo, first, "buy", good); got != closed {
		t.Errorf("for another player's view: %q", got)
	}
	command(ada, "close")
	command(ada, "open")
	if got := submit(ada, first, "buy", good); got != closed {
		t.Errorf("for an earlier opening: %q", got)
	}
	second := ada.Views["r.v"].View
	ada.Do(&protocol.ViewDismiss{View: second})
	if got := submit(ada, second, "buy", good); got != closed {
		t.Errorf("after dismissing: %q", got)
	}
	g.wantPrinted("dismissed v")
}

func TestAnActionHasARateThatReopeningDoesNotReset(t *testing.T) {
	g := play(t, formResource)
	a := g.opened("Ada")
	for range 2 {
		_, _ = a.Post("r.v", "slow", nil, "")
	}
	command(a, "close")
	command(a, "open")
	if got := submit(a, a.Views["r.v"].View, "slow", "{}"); !strings.Contains(got, "too fast") || len(g.printed()) != 2 {
		t.Errorf("got %q", got)
	}
	if g.Advance(2 * time.Second); strings.Contains(a.Views["r.v"].Content, "late") {
		t.Error("a reply to the closed opening changed the new one")
	}
}

func TestAnActionsIDIsStableForARetryAndDiffersBetweenAccounts(t *testing.T) {
	g := play(t, formResource)
	send := func(a *gameserver.Actor, id string) {
		_, _ = a.Post("r.v", "slow", nil, id)
		_, _ = a.Post("r.v", "slow", nil, id) // still unanswered, so it is not run again
		g.Advance(2 * time.Second)
	}
	send(g.opened("Ada"), "x")
	send(g.opened("Ada"), "x")
	send(g.opened("Ada"), "y")
	send(g.opened("Bo"), "x")
	if ids := g.printed(); len(ids) != 4 || ids[0] != ids[1] || ids[0] == ids[2] || ids[0] == ids[3] {
		t.Errorf("ids: %q", ids)
	}
}

func TestAFailingHandlerIsLoggedAndTheViewIsAnswered(t *testing.T) {
	g := play(t, formResource)
	a := g.opened("Ada")
	for note, fault := range map[string]string{"err": "r/server.lua:7: boom", "bad": `r/server.lua:5: the handler's reply: unknown key "stat" (did you mean state?)`} {
		if got := submit(a, a.Views["r.v"].View, "buy", `{"item":"a","count":1,"note":"`+note+`"}`); got != ": Something went wrong on the server." {
			t.Errorf("got %q", got)
		}
		g.wantError(fault)
	}
}

func TestEachKindOfViewRendersItsState(t *testing.T) {
	for name, c := range map[string]struct{ view, state, want string }{
		"template":  {"template = 'v.html'\npartials = ['parts/*']", `{ items = { 1, 2.5 }, none = {}, url = "javascript:x" }`, `<a href="#ZgotmplZ">[2][5 big]empty</a>`},
		"component": {"component = 'scoreboard.Board'", `{ name = "<i>", rows = {} }`, "&lt;i&gt;"},
		"bundle":    {"bundle = 'dist'", `{ list = {}, n = 3 }`, `{"list":[],"n":3}`},
		"dialog":    {"kit = 'dialog'", `{ text = "<i>", buttons = { { label = "Yes", action = "answer", value = 1 } } }`, `data-action="answer"`},
		"form":      {"kit = 'form'", `{ fields = { { name = "size", options = { "S", 42 }, value = 42 } } }`, `<option value="42" selected>`},
		"list":      {"kit = 'list'", `{ items = {}, empty = "Nothing <i>" }`, "Nothing &lt;i&gt;"},
		"table":     {"kit = 'table'", `{ columns = { "A" }, rows = { { 1000000 } } }`, "1000000"},
		"toast":     {"kit = 'toast'", `{ text = "Saved" }`, "Saved"},
	} {
		t.Run(name, func(t *testing.T) {
			g := play(t, files{
				"r/resource.toml": "[views.v]\n" + c.view, "r/dist/index.html": "<p>",
				"r/v.html":          `<a href="{{.url}}">{{range .items}}{{template "parts/item.html" .}}{{end}}{{range .none}}{{else}}empty{{end}}{{.missing}}</a>`,
				"r/parts/item.html": `[{{mul . 2}}{{if gt . 2}} big{{end}}]`,
				"r/server.lua":      `dlmp.commands.add("open", { help = "" }, function(p) dlmp.views.open(p, "v", ` + c.state + `) end)`,
			})
			if got := g.opened("Ada").Views["r.v"].Content; !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestATemplatesErrorNamesFileAndLine(t *testing.T) {
	for template, want := range map[string]string{
		"<p>\n{{if .x}}":             "r/v.html:2: unexpected EOF",
		"<p>\n{{nope .x}}":           `r/v.html:2: function "nope" not defined`,
		"<p>\n<a href=\"":            "r/v.html:2: the template ends inside a tag",
		"<p>\n{{template \"gone\"}}": "r/v.html:2",
		"<p>\n{{.name.first}}":       "r/v.html:2",
		`{{$s := "ab"}}{{range 40}}{{$s = printf "%s%s" $s $s}}{{end}}`:     "the text is over the limit of 256 KiB",
		"{{range 1000000000}}{{end}}":                                       "view r.v: the template took more than 200000 steps",
		"{{range 100000}}0123456789{{end}}":                                 "view r.v: the HTML is over the limit of 256 KiB",
		`{{define "x"}}{{template "x"}}{{end}}` + "\n" + `{{template "x"}}`: "r/v.html:1",
	} {
		content := maps.Clone(formResource)
		content["r/v.html"] = template
		g := newGame(t, content)
		if g.Start("login", "r") == nil {
			if got := g.opened("Ada").Views["r.v"].Content; !strings.Contains(got, "could not be shown") {
				t.Errorf("the player sees %q", got)
			}
		}
		g.wantError(want)
	}
}

func TestAPlayerWhoIsBehindGetsOnlyTheLatestStateOnceItHasCaughtUp(t *testing.T) {
	g := play(t, formResource)
	a := g.opened("Ada")
	a.Behind = 1 << 20
	for _, count := range []string{"2", "3"} {
		if got := submit(a, a.Views["r.v"].View, "buy", `{"item":"a","count":`+count+`}`); got != "no answer" || len(a.Received) > 0 {
			t.Errorf("got %q and %v", got, a.Received)
		}
	}
	a.Behind = 0
	if g.Settle(); len(a.Received) != 3 || !strings.Contains(a.Views["r.v"].Content, "Ada 3") {
		t.Errorf("got %d messages and %s", len(a.Received), a.Views["r.v"].Content)
	}
}

func TestAViewThatClosesByItselfStartsItsTimeAgainWhenReopened(t *testing.T) {
	g := play(t, files{
		"r/resource.toml": "[views.v]\nkit = 'toast'\nclose_after = 2",
		"r/server.lua":    `dlmp.commands.add("open", { help = "" }, function(p) dlmp.views.open(p, "v") end)`,
	})
	a := g.opened("Ada")
	a.Do(&protocol.ViewDismiss{View: a.Views["r.v"].View}) // it took no focus, so it is not the player's to close
	g.Advance(time.Second)
	command(a, "open")
	if g.Advance(1500 * time.Millisecond); a.Views["r.v"] == nil {
		t.Error("it closed early")
	}
	if g.Advance(time.Second); a.Views["r.v"] != nil {
		t.Error("it stayed open")
	}
}

func TestAFaultInAManifestNamesItsLineAndTheFix(t *testing.T) {
	for manifest, want := range map[string]string{
		"\nscripts = ['sever.lua']":                                                          "r/resource.toml:2: scripts: there is no file sever.lua (did you mean saver.lua?)",
		"[actions.a]\nsuggested_key = 'Spcae'":                                               `r/resource.toml:2: actions.a.suggested_key: unknown key "Spcae" (did you mean space?)`,
		"[actions.a]\nsuggested_key = 'Escape'":                                              "the player's own",
		"[actions.a]\nfocuses = 'v'":                                                         `actions.a.focuses: there is no view "v"`,
		"[views.v]\nfocus = true":                                                            "r/resource.toml:1: views.v: give exactly one of template, kit, bundle and component",
		"[views.v]\nkit = 'dailog'":                                                          "(did you mean dialog?)",
		"[views.v]\nkit = 'list'\nplace = 'centre'":                                          "(did you mean center?)",
		"[views.v]\nkit = 'list'\nfiles = ['*.lua']":                                         "never served",
		"[views.v]\nkit = 'list'\nstyles = ['saver.lua']":                                    "is not a .css file",
		"[views.v]\nkit = 'list'\nactions.a = { n = { type = 'intger' } }":                   "r/resource.toml:3: views.v.actions.a.n: type must be one of string, integer, number, boolean (did you mean integer?)",
		"[views.v]\nkit = 'list'\nactions.a = { n = { type = 'number', min = 2, max = 1 } }": "min is 2, above the max of 1",
		"[views.v]\nkit = 'list'\nactions.a = {}\nrates.a = 0":                               "must be above 0",
		"[views.'a/b']\nkit = 'list'":                                                        "a name is up to 40",
	} {
		g := newGame(t, files{"r/resource.toml": manifest, "r/saver.lua": ""})
		_ = g.Start("r")
		g.wantError(want)
	}
}
