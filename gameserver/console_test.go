package gameserver_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"dlmp/gameserver/console"
)

var stockResource = files{"r/server.lua": `
	dlmp.console.add("stock", { help = "Count things.", args = { { name = "n", type = "number" } } }, function(n)
	  dlmp.timers.sleep(1)
	  if n < 0 then return nil, "not below zero" end
	  return "There are " .. n, { count = n }
	end)`}

func TestAResourcesConsoleCommandIsParsedListedAndMayWait(t *testing.T) {
	g := play(t, stockResource)
	result, err := g.Command("stock 2.5")
	if data, _ := json.Marshal(result.Data); err != nil || result.Text != "There are 2.5" || string(data) != `{"count":2.5}` {
		t.Errorf("got %+v, %v", result, err)
	}
	for line, want := range map[string]string{
		"stock -1":   "not below zero",
		"stock many": `N must be a number, not "many"; usage: stock N`,
		"stock 1 2":  `"2" is one argument too many; usage: stock N`,
		"stok":       `unknown command "stok" (did you mean stock?); help lists them`,
		`kick "Ada`:  "a quotation mark is not closed",
		"start shpo": `there is no resource "shpo" (did you mean shop?)`,
		"stop shop":  "shop is not running",
	} {
		if _, err := g.Command(line); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
	g.errors = nil
	if got := g.console("help stock"); got != "stock N  Count things." {
		t.Error(got)
	}
}

func TestTheConsoleCompletesCommandsPlayersAndResources(t *testing.T) {
	g := play(t, stockResource)
	g.join("Ada")
	g.join("Adam Two")
	for line, want := range map[string][]string{
		"sto":        {"stock ", "stop "},
		"kick ad":    {"kick Ada ", `kick "Adam Two" `},
		"restart fr": {"restart freeroam "},
		"help pl":    {"help players "},
		"players x":  nil,
	} {
		if got := g.Console.Complete(console.Caller{Owner: true}, line); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestACommandNeedsItsPermission(t *testing.T) {
	g := play(t, stockResource)
	ada := g.join("Ada")
	run := func(line string) (text string) {
		_ = g.Await(func(done func(error)) {
			g.Console.RunLine(console.Caller{Permissions: []string{"players.view"}}, line, func(result console.Result, err error) {
				if text = result.Text; err != nil {
					text = err.Error()
				}
				done(nil)
			})
		})
		return text
	}
	if got := run("kick Ada"); got != "kick needs the permission players.kick" || ada.Ended != nil {
		t.Error(got)
	}
	if got := run("stock 1"); got != "stock needs the permission console.stock" {
		t.Error(got)
	}
	if !strings.Contains(run("players"), "Ada") || strings.Contains(run("help"), "kick") {
		t.Errorf("players: %s\nhelp: %s", run("players"), run("help"))
	}
}

func TestTheProfileCountsWhatAResourceHasRun(t *testing.T) {
	g := play(t, files{"r/server.lua": `kept = ("x"):rep(8e6) for _ = 1, 50000 do end dlmp.timers.every(9, print)`})
	result, _ := g.Command("profile r")
	var rows []struct {
		Instructions, Timers int
		Memory               int `json:"memory_bytes"`
	}
	data, _ := json.Marshal(result.Data)
	if _ = json.Unmarshal(data, &rows); len(rows) != 1 || rows[0].Instructions < 50000 || rows[0].Timers != 1 || rows[0].Memory < 8e6 {
		t.Errorf("got %s", data)
	}
}
