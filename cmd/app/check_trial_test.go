package app_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dlmp/cmd/app"
)

// alone is a server that runs only its own resources behind the login, which keeps a trial short.
const alone = "[game]\nresources = ['login', '*']\n"

const scripted = "scripts = ['s.lua']\n"

func TestCheckNamesEachResourceThatWouldNotStart(t *testing.T) {
	scratch := t.TempDir()
	dir := files{
		"server.toml":                  "[game]\nresources = ['login', 'anticheat', '*']\n[settings.anticheat]\nmode = 'wach'",
		"resources/a/resource.toml":    scripted,
		"resources/a/s.lua":            "dlmp.commands.add('hi', { help = 'Greet.' }, print)",
		"resources/b/resource.toml":    scripted,
		"resources/b/s.lua":            "dlmp.commands.add('hi', { help = 'Greet.' }, print)",
		"resources/loop/resource.toml": scripted, "resources/loop/s.lua": "while true do end",
		"resources/typo/resource.toml": scripted, "resources/typo/s.lua": "print('noise')\ndlmp.chat.tel_all('x')",
		"resources/under/resource.toml": "depends = ['typo']",
		"resources/sql/resource.toml":   "", "resources/sql/migrations/sqlite/1.sql": "ALTER TABLE absent ADD n INT;",
		"resources/pg/resource.toml": "", "resources/pg/migrations/postgres/1.sql": "CREATE TABLE t (n INT);",
	}.writeTo(t, t.TempDir())
	t.Setenv("TMPDIR", scratch)
	stdout, stderr, code := dlmp(t, nil, "check", "--dir", dir)
	for _, want := range []string{
		"anticheat cannot start: ", "b cannot start: b/s.lua:1: ", "a already has the command /hi", "loop cannot start: ",
		"typo cannot start: typo/s.lua:2: ", "sql cannot start: ", "absent", "pg has no migrations/sqlite",
	} {
		if code != 1 || !strings.Contains(stderr, want) {
			t.Errorf("exit %d, and no %q in\n%s", code, want, stderr)
		}
	}
	if !strings.Contains(stdout, "anticheat was tried on an empty database") || strings.Count(stdout, "\n") != 1 || strings.Contains(stderr, "noise") || strings.Contains(stderr, "under") {
		t.Errorf("it said more than the causes:\n%s%s", stdout, stderr)
	}
	if left, here := must(os.ReadDir(scratch)), must(os.ReadDir(dir)); len(left) != 0 || len(here) != 2 {
		t.Errorf("it left %v, and the directory holds %v", left, here)
	}
}

func TestATrialOutlastsAResourceThatNeverRestsAndEndsAtAnInterrupt(t *testing.T) {
	dir := files{
		"server.toml":                         alone,
		"resources/a/migrations/sqlite/1.sql": "CREATE TABLE t (n INT);",
		"resources/a/resource.toml":           scripted,
		"resources/a/s.lua": `dlmp.timers.after(0, function() while true do dlmp.db.query("SELECT n FROM t") end end)
			dlmp.export("nap", function() dlmp.timers.sleep(0.01) end)`,
		"resources/b/resource.toml": scripted + "depends = ['a']",
		"resources/b/s.lua":         "for _ = 1, 3 do dlmp.import('a').nap() end",
	}.writeTo(t, t.TempDir())
	succeed(t, "check", "--dir", dir)

	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	var stderr strings.Builder
	if code := app.Run(ctx, app.Options{}, app.Process{Args: []string{"check", "--dir", dir}, Stdout: io.Discard, Stderr: &stderr}); code != 1 || !strings.Contains(stderr.String(), "interrupted") {
		t.Errorf("exit %d: %s", code, &stderr)
	}
}

func TestATrialReadsTheSavedMapAndSavesNoEdit(t *testing.T) {
	const saved = `{"version": 1, "name": "Saved"}`
	dir := files{
		"server.toml":               alone,
		"data/maps/a.json":          saved,
		"resources/a/m.json":        `{"version": 1, "name": "Own"}`,
		"resources/a/resource.toml": scripted + "map = 'm.json'",
		"resources/a/s.lua": `assert(dlmp.maps.info().name == "Saved")
			dlmp.events.on("map_edit_proposed", function() return true end)`,
		"resources/b/resource.toml": scripted + "depends = ['a']",
		"resources/b/s.lua":         `assert(dlmp.maps.propose(dlmp.maps.info().revision, { { object = { id = "crate", position = { 0, 0, 1 }, size = { 1, 1, 1 } } } }))`,
	}.writeTo(t, t.TempDir())
	succeed(t, "check", "--dir", dir)
	if got := string(must(os.ReadFile(filepath.Join(dir, "data", "maps", "a.json")))); got != saved {
		t.Errorf("the saved map has become %s", got)
	}
}

func TestForAServerOnPostgreSQLATrialOnlyWarns(t *testing.T) {
	dir := files{
		"server.toml":                  alone + "[storage]\npostgres_url = 'postgres:///db?host=" + filepath.ToSlash(t.TempDir()) + "'",
		"resources/typo/resource.toml": scripted, "resources/typo/s.lua": "error('no')",
		"resources/pg/resource.toml": "", "resources/pg/migrations/postgres/1.sql": "CREATE TABLE t (n INT);",
	}.writeTo(t, t.TempDir())
	if got := succeed(t, "check", "--dir", dir); !strings.Contains(got, "Warning: typo did not start in a trial on SQLite") || strings.Count(got, "Warning") != 1 {
		t.Error(got)
	}
	files{"resources/lite/resource.toml": "", "resources/lite/migrations/sqlite/1.sql": "CREATE TABLE t (n INT);"}.writeTo(t, dir)
	refuses(t, "lite has no migrations/postgres", "check", "--dir", dir)
}

func TestNewSaysWhatItsResourceClashesWith(t *testing.T) {
	dir := files{
		"server.toml":                    "[game]\nresources = ['login', 'chat', 'ranked', '*']",
		"resources/broken/resource.toml": scripted, "resources/broken/s.lua": "error('no')",
	}.writeTo(t, t.TempDir())
	for _, step := range [][2]string{
		{"book", ""},
		{"stall", "book.open and stall.open both suggest the key K"},
		{"help", "chat already has the command /help"},
	} {
		got := succeed(t, "new", step[0], "--dir", dir)
		if !strings.Contains(got, step[1]) || strings.Contains(got, "Warning") != (step[1] != "") || strings.Contains(got, "broken") {
			t.Errorf("new %s, want the warning %q:\n%s", step[0], step[1], got)
		}
	}
	if got := succeed(t, "new", "kiosk", "--json", "--dir", dir); !strings.Contains(got, `"warnings":["book.open and kiosk.open`) {
		t.Error(got)
	}
}

func TestAServerSaysWhichResourcesItRunsWithout(t *testing.T) {
	s := startServer(t, files{"server.toml": alone, "resources/typo/resource.toml": scripted, "resources/typo/s.lua": "error('no')"})
	if got := strings.Join(s.Warnings, "\n"); !strings.Contains(got, "runs without typo, which failed") {
		t.Errorf("its warnings are %q", got)
	}
}
