package gameserver_test

import (
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/token"
	"dlmp/gameserver"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/storage"
	"dlmp/gameserver/storage/pgtest"
)

func withStorage(t testing.TB, postgresURL string) func(*gameserver.Rules) {
	store, err := storage.Open(t.Context(), storage.Options{Dir: t.TempDir(), PostgresURL: postgresURL, Server: t.Name(), Secret: []byte("a secret for tests")})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return func(r *gameserver.Rules) { r.Scripts.Storage = store }
}

// onBothBackends gives test a way to start a resource r that has the table things.
func onBothBackends(t *testing.T, test func(t *testing.T, start func(files) *game)) {
	const things = "CREATE TABLE things (id BIGINT PRIMARY KEY, word TEXT, data BLOB, part DOUBLE PRECISION)"
	for _, backend := range []string{"sqlite", "postgres"} {
		t.Run(backend, func(t *testing.T) {
			url := ""
			if backend == "postgres" {
				url = pgtest.URL(t)
			}
			test(t, func(content files) *game {
				content = maps.Clone(content)
				content["r/migrations/sqlite/001.sql"], content["r/migrations/postgres/001.sql"] = things, strings.Replace(things, "BLOB", "BYTEA", 1)
				return play(t, content, withStorage(t, url))
			})
		})
	}
}

func TestValuesSurviveTheTripThroughSQL(t *testing.T) {
	onBothBackends(t, func(_ *testing.T, start func(files) *game) {
		g := start(files{"r/server.lua": `
			local big, word = dlmp.int64("-9223372036854775807"), "'); DROP TABLE things; -- é?"
			print(dlmp.db.exec("INSERT INTO things VALUES (?, ?, ?, ?), (?, ?, ?, ?)",
			  big, word, dlmp.db.bytes("\0\255"), 0.1, 2 ^ 53 - 1, nil, dlmp.null, 2))
			local rows = dlmp.db.query("SELECT * FROM things ORDER BY id")
			print(rows[1].id, rows[1].word == word, rows[1].data == "\0\255", rows[1].part)
			print(rows[2].id == 2 ^ 53 - 1, rows[2].word, rows[2].data, rows[2].part)
			print(dlmp.db.one("SELECT word FROM things WHERE id = ?", rows[1].id).word == word, dlmp.db.one("SELECT 1 FROM things WHERE id = 0"))
			print((pcall(dlmp.db.query, "SELECT nothing_here FROM things")))` + attempts(`dlmp.db.query("SELECT ?", {})`)})
		g.wantPrinted("2", "-9223372036854775807 true true 0.1", "true nil nil 2", "true nil", "false",
			"dlmp.db.query: argument 2 (...): a table cannot be stored; give each value as its own argument, or use dlmp.json.encode")
	})
}

func TestATransactionIsAllOrNothingAndKeepsOthersOut(t *testing.T) {
	onBothBackends(t, func(_ *testing.T, start func(files) *game) {
		g := start(files{"r/server.lua": `
			local function count() return dlmp.db.one("SELECT COUNT(*) AS n FROM things").n end
			local function add() dlmp.db.exec("INSERT INTO things (id) VALUES (?)", count() + 1) return count(), "added" end
			print(select(2, pcall(dlmp.db.transaction, function() add() error({ code = 7 }) end)).code, count())
			dlmp.timers.after(0, function() pcall(dlmp.db.transaction, function() add() while true do end end) print("caught") end)
			print(select(2, pcall(dlmp.db.transaction, function() error("no") end)))
			print(select(2, pcall(dlmp.db.transaction, function() dlmp.db.transaction(add) end)):match("a transaction is .*"))
			for _ = 1, 3 do
			  dlmp.timers.after(0, function() print(dlmp.db.transaction(add)) end)
			end
			dlmp.timers.after(0, function() print("outside", count()) end)`})
		g.Advance(time.Second)
		printed := g.printed()
		slices.Sort(printed[3:]) // the last answer may come before the last commit's
		if want := "7 0|r/server.lua:6: no|a transaction is open already, and they do not nest|1 added|2 added|3 added|outside 3"; strings.Join(printed, "|") != want {
			g.t.Errorf("printed %q", printed)
		}
		g.wantError("r/server.lua:5: instruction limit")
	})
}

func TestAFailedMigrationChangesNothingAndKeepsTheResourceStopped(t *testing.T) {
	onBothBackends(t, func(t *testing.T, start func(files) *game) {
		g := start(files{"r/server.lua": `print(#dlmp.db.query("SELECT * FROM things"))`})
		second := func(sql string) files {
			return files{"r/migrations/sqlite/002.sql": sql, "r/migrations/postgres/002.sql": sql}
		}
		g.save("r", second("INSERT INTO things (id) VALUES (1);\nINSERT INTO nowhere VALUES (1);"))
		g.wantError("r/migrations/", "/002.sql", "nowhere")
		if _, err := g.Command("profile r"); err == nil {
			t.Error("it is running")
		}
		g.save("r", second("INSERT INTO things (id) VALUES (2);"))
		g.wantPrinted("0", "1")
	})
}

func TestWritesUnderWayFinishAtAStop(t *testing.T) {
	onBothBackends(t, func(_ *testing.T, start func(files) *game) {
		g := start(files{"r/server.lua": `
			print(#dlmp.db.query("SELECT id FROM things"))
			dlmp.commands.add("write", { help = "", args = { { name = "from", type = "integer" } } }, function(_, from)
			  for id = from, from + 49 do
			    dlmp.timers.after(0, function() dlmp.db.exec("INSERT INTO things (id) VALUES (?)", id) end)
			  end
			end)`})
		a := g.join("Ada")
		a.Queue(&protocol.Command{Line: "write 100"})
		g.StepOnce()
		g.console("restart r")
		a.Queue(&protocol.Command{Line: "write 200"})
		g.StepOnce()
		g.Host.Kill("r") // even with no handler left to hear of them
		g.console("start r")
		g.wantPrinted("0", "50", "100")
	})
}

func TestAPlayerWhoLeavesDuringAQueryCausesNoWriteToAnother(t *testing.T) {
	g := play(t, files{
		"r/migrations/sqlite/1.sql": "CREATE TABLE prizes (account TEXT)",
		"r/server.lua": `
			dlmp.commands.add("win", { help = "" }, function(player)
			  dlmp.db.query("SELECT 1")
			  dlmp.timers.sleep(1)
			  dlmp.db.exec("INSERT INTO prizes VALUES (?)", dlmp.players.account(player))
			end)
			dlmp.console.add("count", { help = "" }, function() return tostring(#dlmp.db.query("SELECT * FROM prizes")) end)`,
	}, withStorage(t, ""))
	ada := g.join("Ada")
	ada.Queue(&protocol.Command{Line: "win"})
	ada.Quit()
	bo := g.join("Bo")
	g.Advance(2 * time.Second)
	g.wantError("r/server.lua:5: dlmp.players.account: player 1 has left")
	if wantLines(t, bo); g.console("count") != "0" {
		t.Error("a prize was written")
	}
}

func TestAnAdmissionInATransactionCountsOnlyIfThatCommits(t *testing.T) {
	g := play(t, files{"login/migrations/sqlite/1.sql": "CREATE TABLE seen (name TEXT CHECK (name = 'Ada'))", "login/server.lua": `
		dlmp.events.on("session_started", dlmp.auth.request_login)
		dlmp.events.on("login_verified", function(player, login)
		  pcall(dlmp.db.transaction, function() dlmp.auth.admit(player) dlmp.db.exec("INSERT INTO seen VALUES (?)", login.name) end)
		end)`}, withStorage(t, ""))
	for name, want := range map[string]bool{"Ada": true, "Bo": false} {
		a := g.Connect()
		if a.Login(token.Login{Name: name}); a.Admitted != want {
			t.Errorf("%s admitted: %v", name, a.Admitted)
		}
	}
}

func TestTimersWaitUntilTheScriptsHaveRun(t *testing.T) {
	g := play(t, files{
		"r/migrations/sqlite/1.sql": "CREATE TABLE t (n INTEGER)",
		"r/server.lua":              `dlmp.timers.after(0, function() dlmp.timers.sleep(1) print("timer") end) dlmp.db.query("SELECT 1") print("script")`,
	}, withStorage(t, ""))
	g.Advance(2 * time.Second)
	g.wantPrinted("script", "timer")
}

//ci:norace
func TestAThousandRestartsOfTheShopLeaveGoroutinesAndHeapFlat(t *testing.T) {
	restartTheShop(t, 1000)
}

// These are few enough to run under the race detector, which watches the database's goroutines come and go.
func TestRestartsOfTheShopLeaveNoGoroutine(t *testing.T) {
	restartTheShop(t, 20)
}

func restartTheShop(t *testing.T, restarts int) {
	t.Helper()
	g := play(t, nil, withStorage(t, ""))
	g.console("start shop")
	a := g.join("Ada")
	cycle := func(times int) (goroutines int, heap uint64) {
		for range times {
			a.Do(&protocol.Action{Name: "shop.open_shop", Pressed: true})
			if a.Views["shop.shop"] == nil {
				t.Fatal("the shop did not open")
			}
			g.console("restart shop")
			g.Advance(50 * time.Millisecond) // keeps within the rate of presses
			a.Received = nil
			g.log.Reset()
		}
		runtime.GC()
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return runtime.NumGoroutine(), stats.HeapAlloc
	}
	goroutines, heap := cycle(20)
	goroutinesAfter, heapAfter := cycle(restarts)
	t.Logf("goroutines %d → %d, heap %d → %d KiB", goroutines, goroutinesAfter, heap>>10, heapAfter>>10)
	// One run of the shop holds over 50 KiB, so this margin is less than ten leaked runs.
	if goroutinesAfter > goroutines+2 || heapAfter > heap+512<<10 {
		t.Fail()
	}
}

func TestNoTransactionAndNoGlobalSpansResources(t *testing.T) {
	const table, count = "CREATE TABLE marks (n BIGINT)", `dlmp.db.one("SELECT COUNT(*) AS n FROM marks").n`
	g := play(t, files{
		"bank/migrations/sqlite/001.sql": table, "shop/migrations/sqlite/001.sql": table, "shop/resource.toml": `depends = ["bank"]`,
		"bank/server.lua": `secret, string.secret = 1, 2
			dlmp.export("mark", function() dlmp.db.exec("INSERT INTO marks VALUES (1)") return ` + count + ` end)`,
		"shop/server.lua": `local bank = dlmp.import("bank")
			pcall(dlmp.db.transaction, function() dlmp.db.exec("INSERT INTO marks VALUES (1)") bank.mark() error("undo") end)
			print(` + count + `, bank.mark(), secret, string.secret)`,
	}, withStorage(t, ""))
	g.wantPrinted("0 2 nil nil")
}

func TestTheGameGoesOnWhileAHandlerWaitsForItsDatabase(t *testing.T) {
	var store *storage.Store
	g := play(t, files{"r/migrations/sqlite/1.sql": "CREATE TABLE marks (n BIGINT)", "r/server.lua": `
		dlmp.commands.add("save", { help = "" }, function() dlmp.db.exec("INSERT INTO marks VALUES (1)") return "saved" end)
		dlmp.commands.add("ping", { help = "" }, function() return "pong" end)`,
	}, withStorage(t, ""), func(r *gameserver.Rules) { store = r.Scripts.Storage })
	ada := g.join("Ada")
	_ = store.Hold(func() error { // no commit ends in here
		for _, line := range []string{"save", "ping"} {
			ada.Queue(&protocol.Command{Line: line})
			g.StepOnce()
		}
		wantLines(t, ada, "pong")
		return nil
	})
	g.Settle()
	wantLines(t, ada, "saved")
}
