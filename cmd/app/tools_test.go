package app_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"dlmp/gameserver/client"
	"dlmp/gameserver/storage/pgtest"
	"dlmp/resources"
)

// succeed runs a command that must exit with 0.
func succeed(t *testing.T, args ...string) string {
	t.Helper()
	stdout, stderr, code := dlmp(t, nil, args...)
	if code != 0 {
		t.Fatalf("dlmp %v exited with %d:\n%s%s", args, code, stdout, stderr)
	}
	return stdout
}

//ci:norace
func TestTheBundledResourcesPassTheirLuaTests(t *testing.T) {
	for _, tests := range must(fs.Glob(resources.Files(), "*/tests")) {
		name := filepath.Dir(tests)
		t.Run(name, func(t *testing.T) { succeed(t, "test", name, "--dir", t.TempDir()) })
	}
	// The anticheat's cases on incidents run each of its statements.
	for name, only := range map[string]string{"anticheat": "incidents", "deathmatch": "", "economy": "", "missions": "better time", "shop": ""} {
		t.Run(name+" on PostgreSQL", func(t *testing.T) {
			succeed(t, "test", name, "--dir", t.TempDir(), "--postgres", pgtest.URL(t), "--only="+only)
		})
	}
}

// A Lua test has one goroutine but for those of its databases. Here the race detector watches them, on both backends.
func TestLuaTestsWaitForEitherDatabase(t *testing.T) {
	succeed(t, "test", "economy", "--dir", t.TempDir())
	succeed(t, "test", "economy", "--dir", t.TempDir(), "--postgres", pgtest.URL(t))
}

func TestANewResourcePassesItsCheckAndItsTests(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my sérver")
	succeed(t, "new", "guest-book", "--dir", dir)
	same, other := succeed(t, "new", "chat", "--from", "chat", "--dir", dir), succeed(t, "new", "talk", "--from", "chat", "--dir", t.TempDir())
	if strings.Contains(same, "renaming") || !strings.Contains(other, `still call it "chat"`) {
		t.Errorf("under the same name it said %q, and under another %q", same, other)
	}
	const hides = "takes the place of the bundled"
	if got := succeed(t, "new", "shop", "--dir", t.TempDir()); !strings.Contains(got, hides+" shop") || strings.Contains(same+other, hides) {
		t.Errorf("under a bundled resource's name it said %q", got)
	}
	succeed(t, "check", "--dir", dir)
	succeed(t, "test", "chat", "--dir", dir)
	if got := succeed(t, "test", "guest-book", "--dir", dir); !strings.HasSuffix(got, "\n2 passed, 0 failed\n") {
		t.Error(got)
	}
	if stubs := string(must(os.ReadFile(filepath.Join(dir, "resources", ".sdk", "dlmp.lua")))); !containsAll(stubs,
		"---@meta", "---@param player dlmp.Player", "function dlmp.views.open(player, view, state) end", "function dlmp.test.case(") {
		t.Error("the stubs are incomplete")
	}
	succeed(t, "lua", filepath.Join(dir, "resources", ".sdk", "dlmp.lua")) // they are valid Lua
	for args, want := range map[string]string{
		"guest-book": "exists already", "../up": "is not a resource's name", "login": "--from login", "x --from nothing": `no resource "nothing"`,
	} {
		if _, stderr, code := dlmp(t, nil, append([]string{"new", "--dir", dir}, strings.Fields(args)...)...); code != 1 || !strings.Contains(stderr, want) {
			t.Errorf("new %s: exit %d: %s", args, code, stderr)
		}
	}
	t.Run("on PostgreSQL", func(t *testing.T) { succeed(t, "test", "guest-book", "--dir", dir, "--postgres", pgtest.URL(t)) })
}

func TestTheTutorialsCodePassesItsTests(t *testing.T) {
	dir := t.TempDir()
	succeed(t, "new", "stall", "--dir", dir)
	written := files{}
	for _, block := range regexp.MustCompile("(?s)`(resources/stall/[^`]+)`:\n\n```\\w+\n(.*?)```").FindAllStringSubmatch(string(must(os.ReadFile("../../docs/tutorial.md"))), -1) {
		written[block[1]], written[strings.Replace(block[1], "/sqlite/", "/postgres/", 1)] = block[2], block[2]
	}
	if len(written) != 6 {
		t.Fatalf("found %d files in the tutorial", len(written))
	}
	written.writeTo(t, dir)
	if got := succeed(t, "test", "stall", "--dir", dir); !strings.Contains(got, "last melons") {
		t.Error(got)
	}
	t.Run("on PostgreSQL", func(t *testing.T) { succeed(t, "test", "stall", "--dir", dir, "--postgres", pgtest.URL(t)) })
}

func TestTestFailsOnAFailureOrWhenThereIsNoTest(t *testing.T) {
	for test, want := range map[string]string{
		"":                    "r has no test",
		"not Lua":             "r/tests/a_test.lua:1:",
		`dlmp.test.join("A")`: "only inside dlmp.test.case",
		`case(function() test.equal({ 1 }, { 2 }) end)`:         "r/tests/a_test.lua:1: dlmp.test.equal: got [1], want [2]",
		`case(function() test.contains("abc", "d") end)`:        `"d" is not in "abc"`,
		`case(function() test.lacks("abc", "b", "a note") end)`: `a note: "b" should not be in "abc"`,
		`case(function() test.say(test.join("A"), "/x") end)`:   "error in a resource: r/s.lua:1: boom",
		`case(function() test.html(test.join("A"), "v") end)`:   "r.v is not open",
		`case(function() test.press(test.join("A"), "a") end)`:  "there is no action r.a",
		`case(function() string.rep("x", 1e10) end)`:            "memory limit",
	} {
		dir := files{
			"resources/r/resource.toml":    "scripts = ['s.lua']",
			"resources/r/s.lua":            `dlmp.commands.add("x", { help = "" }, function() error("boom") end)`,
			"resources/r/tests/a_test.lua": `local test = dlmp.test local function case(f) test.case("it", f) end ` + test,
		}.writeTo(t, t.TempDir())
		if stdout, stderr, code := dlmp(t, nil, "test", "r", "--dir", dir); code != 1 || !strings.Contains(stdout+stderr, want) {
			t.Errorf("%s: exit %d, and no %q in\n%s%s", test, code, want, stdout, stderr)
		}
	}
}

func TestLuaRunsAFileInTheSandbox(t *testing.T) {
	dir := files{
		"good.lua": "\ufefflocal a, b = 1, require('two')\r\na, b = b, a\r\ndlmp.timers.after(60, function() print(dlmp.json.encode({ a, b })) end) print(a, '\\200', io)",
		"two.lua":  "return 2",
		"bad.lua":  "print('before')\nwhile true do pcall(string.rep, 'x', 10) end",
	}.writeTo(t, t.TempDir())
	if got := succeed(t, "lua", filepath.Join(dir, "good.lua")); got != "2\t\xc8\tnil\n[2,1]\n" {
		t.Errorf("got %q", got)
	}
	stdout, stderr, code := dlmp(t, nil, "lua", "--json", filepath.Join(dir, "bad.lua"))
	var printed struct {
		Output []string
		Error  string
	}
	if err := json.Unmarshal([]byte(stdout), &printed); err != nil || code != 1 || len(printed.Output) != 1 ||
		!strings.Contains(printed.Error, "bad.lua:2: instruction limit") || !strings.Contains(stderr, printed.Error) {
		t.Errorf("exit %d: %s%s", code, stdout, stderr)
	}
}

func TestDevReloadsSavedFilesWithNoReconnect(t *testing.T) {
	s := startServer(t, nil, "--dev")
	ada := s.Join("Ada")
	succeed(t, "new", "book", "--dir", s.Dir)
	await(t, ada, "the new action", func(s *client.State) bool { return strings.Contains(strings.Join(s.Actions, " "), "book.open") })
	_ = ada.Command("book")
	awaitView(t, ada, "book.main", "Nobody has signed")

	// Many editors write another file and move it into place.
	views := filepath.Join(s.Dir, "resources", "book", "views")
	files{"main.html~": "Saved: {{.title}}"}.writeTo(t, views)
	if err := os.Rename(filepath.Join(views, "main.html~"), filepath.Join(views, "main.html")); err != nil {
		t.Fatal(err)
	}
	awaitView(t, ada, "book.main", "Saved: Guest book")

	files{"resources/book/server.lua": "\nif then"}.writeTo(t, s.Dir)
	awaitLine(t, ada, "book/server.lua:2:")
	if problems := must(ada.Submit(patience(t), "book.main", "sign", map[string]any{"text": "still here"})); len(problems) > 0 {
		t.Errorf("the old version answered %v", problems)
	}
	files{
		"resources/book/lib/deep/word.lua": `return "first"`,
		"resources/book/server.lua":        `dlmp.chat.tell_all(require("lib.deep.word") .. " " .. dlmp.db.one("SELECT text FROM notes").text)`,
	}.writeTo(t, s.Dir)
	awaitLine(t, ada, "first still here")
	files{"resources/book/lib/deep/word.lua": `return "second"`}.writeTo(t, s.Dir)
	awaitLine(t, ada, "second still here")
}

func TestQueriesDoNotWaitForStepsAndQueuedPaymentsFinishAtShutdown(t *testing.T) {
	// With one step a second, an answer a step would take each of these far past its time limit.
	s := startServer(t, files{
		"resources/bank/resource.toml":           "depends = ['economy']\nscripts = ['s.lua']",
		"resources/bank/migrations/sqlite/1.sql": "CREATE TABLE rows (n INTEGER)",
		"resources/bank/s.lua": `
			local economy = dlmp.import("economy")
			dlmp.console.add("fill", { help = "" }, function()
			  dlmp.db.transaction(function() for n = 1, 120 do dlmp.db.exec("INSERT INTO rows VALUES (?)", n) end end)
			  return dlmp.db.one("SELECT COUNT(*) AS n FROM rows").n .. " " .. economy.balance("a")
			end)
			for i = 1, 20 do
			  dlmp.events.on("stop", function() economy.credit("gift " .. i, "a", 1) end)
			end`,
	}, "DLMP_GAME_TICK_RATE=1")
	if got := s.Console("fill"); got != "120 500\n" {
		t.Errorf("got %q", got)
	}
	s.Stop()
	if got := serveDir(t, s.Dir).Console("fill"); got != "240 520\n" {
		t.Errorf("after a restart: %q", got)
	}
}

func TestALongJobOfQueriesIsPacedAndNotStopped(t *testing.T) {
	s := startServer(t, files{
		"resources/r/resource.toml":           "scripts = ['s.lua']",
		"resources/r/migrations/sqlite/1.sql": "CREATE TABLE t (n INTEGER)",
		"resources/r/s.lua": `dlmp.console.add("job", { help = "" }, function()
			for _ = 1, 60 do dlmp.db.one("SELECT 1") for _ = 1, 2000 do end end
			return "done"
		end)`,
	}, "DLMP_LIMITS_LUA_INSTRUCTIONS=5000")
	if got := s.Console("job"); got != "done\n" || strings.Contains(s.Log(), "in one step") {
		t.Errorf("got %q", got)
	}
}

func TestAPurchaseOutlastsARestartOfTheServer(t *testing.T) {
	for _, backend := range []string{"sqlite", "postgres"} {
		t.Run(backend, func(t *testing.T) {
			config := "[game]\nresources = ['login', 'freeroam', 'shop']\n[settings.economy]\nstarting_balance = 100\n"
			if backend == "postgres" {
				config += "[storage]\npostgres_url = '" + pgtest.URL(t) + "'"
			}
			s := startServer(t, files{"server.toml": config})
			ada := s.Join("Ada")
			_ = ada.Action("shop.open_shop", true)
			awaitView(t, ada, "shop.shop", "<strong>100</strong>")
			if problems := must(ada.Submit(patience(t), "shop.shop", "buy", map[string]any{"item": "coffee", "count": "2"})); len(problems) > 0 {
				t.Fatal(problems)
			}
			s.Stop()

			ada = serveDir(t, s.Dir).Dial()
			if err := ada.Login(patience(t), client.Credentials{Name: "Ada", Password: password}); err != nil {
				t.Fatal(err)
			}
			_ = ada.Command("shop")
			awaitView(t, ada, "shop.shop", "<strong>70</strong>")
			awaitView(t, ada, "shop.shop", "You hold 2")
			if _, err := os.Stat(filepath.Join(s.Dir, "data", "storage")); (err == nil) != (backend == "sqlite") {
				t.Errorf("data/storage: %v", err)
			}
		})
	}
}
