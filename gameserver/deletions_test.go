package gameserver_test

import (
	"fmt"
	"testing"
	"time"

	"dlmp/authsite/link"
	"dlmp/gameserver"
	"dlmp/gameserver/storage"
)

func playKeepers(t *testing.T, scripts map[string]string) *game {
	t.Helper()
	store, err := storage.Open(t.Context(), storage.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	content := files{}
	for name, lua := range scripts {
		content[name+"/server.lua"] = lua
		content[name+"/migrations/sqlite/001.sql"] = "CREATE TABLE erased (account TEXT)"
	}
	return play(t, content, func(r *gameserver.Rules) { r.Scripts.Storage = store })
}

func TestAFailingHandlerGetsADeletionAgainInOrderAndHoldsUpNoOtherResource(t *testing.T) {
	g := playKeepers(t, map[string]string{
		"flaky": `local tries = 0
			dlmp.events.on("account_deleted", function(account)
				tries = tries + 1
				print("flaky", account)
				if tries <= 2 then error("not now") end
			end)`,
		"sound": `dlmp.events.on("account_deleted", function(account) print("sound", account) end)`,
	})
	g.DeleteAccount("a")
	g.DeleteAccount("b")
	g.wantError("not now")
	g.wantPrinted("flaky a", "sound a", "sound b")
	g.Advance(2500 * time.Millisecond)
	g.wantPrinted("flaky a")
	g.wantError("not now")
	g.Advance(time.Second)
	g.wantPrinted("flaky a", "flaky b")

	g.console("restart flaky")
	g.Advance(time.Second)
	g.wantPrinted()
}

func TestACrashAtAnyPointLosesNoDeletion(t *testing.T) {
	g := playKeepers(t, map[string]string{"keeper": `dlmp.events.on("account_deleted", function(account)
		dlmp.db.transaction(function() dlmp.db.exec("INSERT INTO erased VALUES (?)", account) end)
	end)`})
	const points = 6 // the handler's three waits and the cursor's one, and either side of them
	for steps := range points {
		g.console("stop keeper")
		g.DeleteAccount(fmt.Sprint(steps))
		if err := g.Start("keeper"); err != nil {
			t.Fatal(err)
		}
		g.Queue(func() {
			cursor := g.Host.TakeDeletions(link.Deletions{})[0]
			g.Host.TakeDeletions(link.Deletions{After: cursor, List: []link.Deletion{{Sequence: int64(steps + 1), Account: fmt.Sprint(steps)}}})
		})
		for range steps {
			g.StepOnce()
		}
		g.Queue(func() { g.Host.Kill("keeper") })
		g.console("start keeper")
		g.Advance(time.Second)
	}
	var rows any
	err := g.Await(func(done func(error)) {
		g.Host.Query("keeper", "SELECT COUNT(DISTINCT account) AS n FROM erased", nil, func(result any, err error) {
			rows = result
			done(err)
		})
	})
	if want := fmt.Sprintf("[[[n %d]]]", points); err != nil || fmt.Sprint(rows) != want {
		t.Errorf("got %v, %v; want %s", rows, err, want)
	}
}

func TestADeletionWaitsUntilItsPlayerHasLeft(t *testing.T) {
	g := play(t, files{"plain/server.lua": `
		dlmp.events.on("player_left", function() print("left") end)
		dlmp.events.on("account_deleted", print)`})
	ada := g.join("Ada")
	g.Queue(func() {
		g.Host.TakeDeletions(link.Deletions{List: []link.Deletion{{Sequence: 1, Account: "account-Ada"}}})
	})
	g.Advance(time.Second)
	ada.Quit()
	g.log.Reset()
	g.Advance(time.Second)
	g.wantPrinted("left", "account-Ada")
}
