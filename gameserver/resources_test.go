package gameserver_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"dlmp/gameserver"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/resource"
)

const announcing = `print("start " .. dlmp.resource()) dlmp.events.on("stop", function() print("stop " .. dlmp.resource()) end)`

// attempts prints the outcome of each Lua expression, without the place of an error.
func attempts(expressions ...string) string {
	var script strings.Builder
	for _, expression := range expressions {
		script.WriteString("\nprint((tostring(select(2, pcall(function() return " + expression + " end))):gsub('^[%w/]+%.lua:%d+: ', '')))")
	}
	return script.String()
}

func TestResourcesStartInDependencyOrderAndStopInReverse(t *testing.T) {
	g := play(t, files{
		"a/server.lua": announcing, "a/resource.toml": `depends = ["c", "b"]`,
		"b/server.lua": announcing, "b/resource.toml": `depends = ["c"]`,
		"c/server.lua": announcing,
		"d/server.lua": announcing,
	})
	g.wantPrinted("start c", "start b", "start a", "start d")
	g.console("restart c")
	g.wantPrinted("stop a", "stop b", "stop c", "start c", "start b", "start a")
	if got := g.console("stop b"); got != "Stopped a, b." {
		t.Error(got)
	}
	g.console("start a")
	_ = g.Close()
	g.wantPrinted("stop a", "stop b", "start b", "start a", "stop a", "stop b", "stop c", "stop d")
}

func TestACycleOrAMissingDependencyIsNamedAndTheRestRun(t *testing.T) {
	g := newGame(t, files{
		"a/resource.toml": `depends = ["b"]`, "b/resource.toml": `depends = ["c"]`, "c/resource.toml": `depends = ["a"]`,
		"lost/resource.toml": `depends = ["econmy"]`, "above/resource.toml": `depends = ["lost"]`,
		"fine/server.lua": `print("fine")`,
	})
	_ = g.Start(resource.Own)
	g.wantPrinted("fine")
	if listing := g.console("resources"); !containsAll(listing, "cycle: a → b → c → a",
		`lost/resource.toml: depends on econmy, but there is no resource "econmy" (did you mean economy?)`, "above depends on lost, which cannot start") {
		t.Error(listing)
	}
	g.wantError("cycle")
}

func TestExportsAreCopiedAndGatedByTheManifest(t *testing.T) {
	g := play(t, files{
		"bank/server.lua": `
			local kept = { n = 1 }
			dlmp.export("kept", function() return kept end)
			dlmp.export("echo", function(...) return ... end)
			dlmp.export("change", function(t) t.n = 99 end)
			dlmp.export("leak", function() return { print } end)
			dlmp.export("fail", function() error("no") end)
			dlmp.export("who", dlmp.caller)`,
		"user/resource.toml": `depends = ["bank"]`,
		"user/server.lua": `
			local bank, mine, loop = dlmp.import("bank"), { n = 1 }, {}
			loop.a = { loop }
			bank.change(mine)
			bank.kept().n = 99
			print(mine.n, bank.kept().n, select("#", bank.echo(nil, false, nil)))
			local t = bank.echo({ 1.5, "\0\255", [7] = true, [true] = 2, [6e7] = 3, big = dlmp.int64("9007199254740993"), null = dlmp.null })
			print(t[1], #t[2], t[7], t[true], t[6e7], t.big, t.null == dlmp.null)` + attempts(
			`dlmp.import("freeroam")`, `bank.echo({ items = { 1, print } })`, `bank.echo(loop)`, `bank.leak()`, `bank.missing`, `bank.who()`, `bank.fail()`,
			`dlmp.events.on("freeroam:x", print)`),
	})
	g.wantPrinted("1 1 3", "1.5 2 true 2 3 9007199254740993 true",
		`dlmp.import: user does not depend on "freeroam"; add it to depends in resource.toml`,
		"bank.echo: argument 1 (...): at items[2]: a function cannot be copied",
		"bank.echo: argument 1 (...): at a[1]: a table that contains itself cannot be copied",
		"bank.leak: result 1: at [1]: a function cannot be copied",
		"nil", "user",
		"bank.fail: bank/server.lua:7: no",
		`dlmp.events.on: user does not depend on "freeroam"; add it to depends in resource.toml`)
}

func TestAnExportMayWaitAndAStoppedOneIsAClearError(t *testing.T) {
	g := play(t, files{
		"slow/server.lua":    `dlmp.export("twice", function(n) dlmp.timers.sleep(1) return 2 * n end)`,
		"user/resource.toml": `depends = ["slow"]`,
		"user/server.lua": `local slow = dlmp.import("slow")
			dlmp.commands.add("go", { help = "" }, function()` + attempts(`slow.twice(21)`, `dlmp.import("slow") and "imported"`) + ` end)`,
	})
	a := g.join("Ada")
	command(a, "go")
	g.wantPrinted()
	g.Advance(time.Second)
	g.wantPrinted("42", "imported")

	command(a, "go")
	g.Host.Kill("slow")
	command(a, "go")
	g.wantPrinted("slow.twice: slow stopped before it answered", "dlmp.import: slow is not running", "slow.twice: slow is not running", "dlmp.import: slow is not running")
}

func TestEachListenerGetsItsOwnCopyOfACustomEvent(t *testing.T) {
	const listener = `dlmp.events.on("source:ping", function(t, word) t.n = t.n + 1 print(dlmp.resource(), t.n, word) end)`
	g := play(t, files{
		"source/server.lua":  listener + `dlmp.timers.after(1, function() local t = { n = 0 } dlmp.events.emit("ping", t, "hi") t.n = 50 print("emitted") end)`,
		"user/resource.toml": `depends = ["source"]`, "user/server.lua": listener,
	})
	g.Advance(time.Second)
	g.wantPrinted("emitted", "source 1 hi", "user 1 hi")
}

func TestRequireFindsOnlyTheResourcesOwnFiles(t *testing.T) {
	g := play(t, files{
		"other/server.lua": "", "other/secret.lua": "return 1",
		"r/lib/sum.lua": "\ufeffprint('loaded')\r\nreturn 7", "r/pack/init.lua": "return 8", "r/tests/helper.lua": "return 9",
		"r/server.lua": `print(require("lib.sum") + require("lib.sum") + require("pack"))
			for _, name in ipairs({ "../other/secret", "other.secret", "tests.helper", "os" }) do print((pcall(require, name))) end
			print(io, os, debug, package, dofile, loadfile)`,
	})
	g.wantPrinted("loaded", "22", "false", "false", "false", "false", "nil nil nil nil nil nil")
}

func TestNoPathOrLinkLeavesAResourcesFolder(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside")
	for name, c := range map[string]struct{ manifest, link, want string }{
		"script":        {manifest: `scripts = ["../other/server.lua"]`, want: "not a path inside"},
		"backslashes":   {manifest: `scripts = ['..\x\server.lua']`, want: "not a path inside"},
		"absolute":      {manifest: "map = '" + outside + "'", want: "not a path inside"},
		"template":      {manifest: "[views.v]\ntemplate = 'views/../../x.html'", want: "not a path inside"},
		"files":         {manifest: "[views.v]\nkit = 'list'\nfiles = ['../*']", want: "not a path inside"},
		"whole bundle":  {manifest: "[views.v]\nbundle = '.'", want: "not a path inside"},
		"linked module": {link: "lib.lua", want: "a link must not lead outside"},
		"linked style":  {manifest: "[views.v]\nkit = 'list'\nstyles = ['a.css']", link: "a.css", want: "a link must not lead outside"},
		"linked file":   {manifest: "[views.v]\nkit = 'list'\nfiles = ['*.png']", link: "a.png", want: "a link must not lead outside"},
		"linked SQL":    {link: "migrations", want: "a link must not lead outside"},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGame(t, files{"r/resource.toml": c.manifest, "other/server.lua": ""})
			_ = os.WriteFile(outside, nil, 0o644)
			if c.link != "" && os.Symlink(outside, filepath.Join(g.dir, "r", c.link)) != nil {
				t.Skip("this system does not let the test make a link")
			}
			_ = g.Start("r")
			g.wantError(c.want)
		})
	}
}

func TestSettingsComeFromTheManifestAndTheOperator(t *testing.T) {
	g := play(t, files{
		"r/resource.toml": "[settings]\nprice = 1\nname = 'a'\nlist = [1, 2]",
		"r/server.lua":    `dlmp.setting("list")[1] = 9 print(dlmp.setting("price"), dlmp.setting("name"), dlmp.setting("list")[1])` + attempts(`dlmp.setting("prize")`),
	}, func(r *gameserver.Rules) { r.Scripts.Catalog.Settings = map[string]map[string]any{"r": {"price": 2.5}} })
	g.wantPrinted("2.5 a 1", `dlmp.setting: [settings] in resource.toml has no "prize" (did you mean price?)`)
}

func TestJSONKeepsWhatItIsGiven(t *testing.T) {
	const document = `{"a":[1,null,2.5,"<é\n"],"big":-9223372036854775808,"empty":{},"none":[],"no":false}`
	g := play(t, files{"r/server.lua": attempts(
		"dlmp.json.encode(dlmp.json.decode([==["+document+"]==]))",
		`select(2, dlmp.json.decode("[1,]"))`, `select(2, dlmp.json.decode("1 2"))`, `dlmp.json.encode(0 / 0)`, `dlmp.json.encode({ "\255" })`,
		`dlmp.json.encode({ [5] = 1 })`, `dlmp.json.encode({ list = dlmp.json.array({}) })`)})
	g.wantPrinted(`{"a":[1,null,2.5,"<é\n"],"big":-9223372036854775808,"empty":{},"no":false,"none":[]}`,
		"at byte 4: invalid character ']' looking for beginning of value", "there is more text after the JSON value",
		"dlmp.json.encode: JSON cannot hold NaN or an infinite number", "dlmp.json.encode: JSON cannot hold a string that is not UTF-8",
		`{"5":1}`, `{"list":[]}`)
}

func TestLargeIntegersAreExact(t *testing.T) {
	g := play(t, files{"r/server.lua": `local max = dlmp.int64("9223372036854775807")` + attempts(
		`max - 1`, `"n" .. max`, `max - max == 0`, `max == dlmp.int64("9223372036854775807")`, `max - 1 < max`, `max + 1`, `dlmp.int64(2 ^ 60)`)})
	g.wantPrinted("9223372036854775806", "n9223372036854775807", "true", "true", "true", "the result does not fit in 64 bits",
		"dlmp.int64: argument 1 (value): expected an exact whole number, got 1.152921504606847e+18")
}

func TestAWrongArgumentSaysWhatAndWhere(t *testing.T) {
	g := newGame(t, files{"r/server.lua": attempts(
		`dlmp.players.name("Ada")`, `dlmp.players.name(1.5)`, `dlmp.players.name(7)`, `dlmp.chat.tell_all()`, `dlmp.chat.tell_all("x", "eror")`,
		`dlmp.players.spawn(1, { x = 0, y = 0, z = 0, yaww = 1 })`, `dlmp.time:now()`, `dlmp.events.on("player_join", print)`, `dlmp.db.query("SELECT 1")`,
		`dlmp.commands.add("x", { help = "", args = { name = "who" } }, print)`,
	) + "\ndlmp.timers.after(-1, print)"})
	_ = g.Start("r")
	g.wantPrinted(
		"dlmp.players.name: argument 1 (player): expected a whole number from 1 to 4294967295, got string",
		"dlmp.players.name: argument 1 (player): expected a whole number from 1 to 4294967295, got 1.5",
		"dlmp.players.name: there is no player 7",
		"dlmp.chat.tell_all: argument 1 (text): expected a string, got nil",
		"dlmp.chat.tell_all: argument 2 (tone): expected one of announcement, error, info (did you mean error?)",
		`dlmp.players.spawn: argument 2 (pose): unknown key "yaww" (did you mean yaw?); the keys are x, y, z, yaw`,
		"dlmp.time.now: takes at most 0 arguments, and got 1",
		`dlmp.events.on: unknown event "player_join" (did you mean player_joined?); a custom one is named resource:name`,
		"dlmp.db.query: this resource has no database; give it one with a file in migrations/sqlite",
		"dlmp.commands.add: argument 2 (description): args: expected a list, got a table with the key name and no item 1")
	g.wantError("r/server.lua:12: dlmp.timers.after: seconds must be from 0")
}

//ci:norace
func TestAResourceThatKeepsOverrunningIsStoppedWhileTheRestPlayOn(t *testing.T) {
	for name, c := range map[string]struct{ script, limit string }{
		"a loop":              {`dlmp.timers.every(0.1, function() while true do end end)`, "instruction limit"},
		"a hoard":             {`local t = {} dlmp.timers.every(0, function() t[#t + 1] = ("x"):rep(4e6) .. #t end)`, "memory limit"},
		"a hoard in timers":   {`dlmp.timers.every(0, function() local s = ("x"):rep(4e6) .. dlmp.time.now() dlmp.timers.after(999, function() return s end) end)`, "memory limit"},
		"a storm of events":   {`dlmp.events.on("bad:x", function() dlmp.events.emit("x") dlmp.events.emit("x") end) dlmp.timers.after(0, function() dlmp.events.emit("x") end)`, "in one step"},
		"a storm of spawns":   {`dlmp.events.on("player_spawned", function(p) dlmp.players.spawn(p) end) dlmp.timers.after(0, function() dlmp.players.spawn(1) end)`, "in one step"},
		"a storm of messages": {`dlmp.timers.every(0, function() while true do dlmp.chat.tell_all(("x"):rep(1000)) end end)`, "instruction limit"},
		"a loop of exports":   {`dlmp.timers.every(0, function() while true do dlmp.import("good").work() end end)`, "instruction limit"},
	} {
		t.Run(name, func(t *testing.T) {
			g := play(t, files{"good/server.lua": `dlmp.export("work", function() for _ = 1, 1000 do end end)
				dlmp.commands.add("ping", { help = "" }, function() return "pong" end)`})
			a := g.join("Ada")
			g.write(files{"bad/server.lua": c.script, "bad/resource.toml": `depends = ["good"]`})
			_ = g.Start("bad")
			g.Advance(3 * time.Second)
			g.wantError("stopped after 3 overruns", "bad/server.lua:1", c.limit)
			if _, err := g.Command("profile bad"); err == nil {
				t.Error("it is still running")
			}
			sent := 0
			for _, m := range a.Received {
				data, _ := protocol.AppendMessage(nil, m, protocol.Server)
				sent += len(data)
			}
			a.Lines = nil
			command(a, "ping")
			if wantLines(t, a, "pong"); sent > 2<<20 {
				t.Errorf("the player was sent %d bytes, which would have overflowed its lane", sent)
			}
		})
	}
}

func TestAResourceThatIsStoppedForOverrunningMayUndoWhatItSetButNotLinger(t *testing.T) {
	g := play(t, files{"r/server.lua": `
		local function forever() while true do end end
		dlmp.events.on("player_joined", function(p) dlmp.players.set_scope(p, 7) dlmp.timers.every(0.1, forever) end)
		dlmp.events.on("stop", function() dlmp.players.set_scope(1, 0) print("undone") dlmp.timers.sleep(0) print("waited") end)
		dlmp.events.on("stop", forever)
		dlmp.events.on("stop", function() print("after a failure") end)`})
	a := g.join("Ada")
	g.Advance(time.Second)
	g.wantError("stopped after 3 overruns")
	g.wantPrinted("undone")
	if p, err := g.Core.Player(a.ID); err != nil || p.Scope != 0 {
		t.Errorf("the player is in scope %d: %v", p.Scope, err)
	}
}

//ci:norace
func TestRareOverrunsStopNothing(t *testing.T) {
	g := play(t, files{"r/server.lua": `dlmp.timers.every(31, function() while true do end end)`})
	g.Advance(200 * time.Second)
	g.wantError("r/server.lua:1: instruction limit")
	g.console("profile r")
}

func TestAStopLetsWaitingHandlersFinishToADeadline(t *testing.T) {
	g := play(t, files{
		"slow/server.lua": `dlmp.export("take", dlmp.timers.sleep)`, "r/resource.toml": `depends = ["slow"]`,
		"r/server.lua": `
			for _, seconds in ipairs({ 2, 60 }) do
			  dlmp.timers.after(0, function() dlmp.import("slow").take(seconds) print("waited", seconds) end)
			end
			dlmp.timers.after(1, function() print("a new handler") end)
			dlmp.events.on("stop", function() dlmp.timers.sleep(1) print("saved") end)`,
	})
	g.Settle()
	g.console("stop r")
	if now := g.Core.Now(); now != 5*time.Second {
		t.Errorf("it stopped at %v", now)
	}
	g.Advance(2 * time.Minute)
	g.wantPrinted("saved", "waited 2")
}

func TestALoopThatSleepsHoldsUpNoStartAndNoStop(t *testing.T) {
	const loop = `while true do pcall(dlmp.timers.sleep, 1) end`
	g := play(t, files{"r/server.lua": `dlmp.timers.after(0, function() ` + loop + ` end) dlmp.export("take", dlmp.timers.sleep)`})
	g.Settle()
	g.console("restart r")
	g.save("top", files{"top/server.lua": `while true do dlmp.timers.sleep(1) end`})
	g.wantError("top/server.lua:1: dlmp.timers.sleep: a script cannot sleep while it starts")

	g.write(files{"top/server.lua": `dlmp.import("r").take(20)`, "top/resource.toml": `depends = ["r"]`})
	g.Queue(func() { g.Host.Start([]string{"top"}, func(error) {}) })
	g.Settle()
	_ = g.Close()
	g.wantError("told to restart or stop")
	if now := g.Core.Now(); now != 0 {
		t.Errorf("all that took %v", now)
	}
}

func TestShutdownStopsWhatRunsAndStartsNothingMoreHoweverManyJobsWait(t *testing.T) {
	g := play(t, files{"r/server.lua": announcing + ` dlmp.export("take", dlmp.timers.sleep)`})
	g.write(files{"a/server.lua": `dlmp.import("r").take(20)`, "a/resource.toml": `depends = ["r"]`, "b/server.lua": announcing})
	g.Queue(func() {
		for range 300 {
			g.Host.Start([]string{"a", "b"}, func(error) {})
		}
	})
	g.Settle()
	if err := g.Close(); err != nil || g.Core.Now() != 0 {
		t.Errorf("after %v: %v", g.Core.Now(), err)
	}
	g.wantError("told to restart or stop")
	g.wantPrinted("start r", "stop r")
}

func TestAStopFreesAllThatAResourceHad(t *testing.T) {
	g := play(t, files{"r/resource.toml": "[views.v]\nkit = 'dialog'", "r/server.lua": `
		dlmp.events.on("player_joined", function(p, already_here) print(already_here) dlmp.views.open(p, "v") end)
		dlmp.commands.add("x", { help = "" }, print)
		dlmp.console.add("y", { help = "" }, print)`})
	a := g.join("Ada")
	g.console("stop r")
	command(a, "x")
	wantLines(t, a, "There is no command /x.")
	if _, err := g.Command("y"); err == nil || len(a.Views) > 0 || g.Host.Shelf().View("r", "v") != nil {
		t.Errorf("the console said %v, and the player has %v", err, a.Views)
	}
	g.console("start r")
	if g.wantPrinted("false", "true"); a.Views["r.v"] == nil {
		t.Error("the view did not come back")
	}
}

func TestARestartKeepsTheMapUnderThePlayersFeet(t *testing.T) {
	g := play(t, files{"arena/resource.toml": "# no map yet"})
	a := g.join("Ada")
	a.Received = nil
	g.console("restart freeroam")
	for _, m := range a.Received {
		switch m.(type) {
		case *protocol.World, *protocol.Spawn, *protocol.Despawn, *protocol.Teleport:
			t.Errorf("the player was sent %#v", m)
		}
	}
	g.write(files{"arena/resource.toml": "map = 'm.json'", "arena/m.json": `{"version": 1}`})
	_, _ = g.Command("restart arena")
	g.wantError("arena has a map, and so has freeroam")
	g.console("stop freeroam")
	g.console("start arena")
	if last := a.Received[len(a.Received)-1].(*protocol.World); g.Host.Shelf().Map(last.Map) == nil {
		t.Errorf("the player was told of the map %q, which is not served", last.Map)
	}
}
