package app_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/a-h/templ"

	"dlmp/cmd/app"
	"dlmp/views"
)

func TestAnAuthorsOwnBinaryRendersTheComponentsThatItHandsIn(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"resource.toml": "scripts = ['server.lua']\nviews.board.component = 'arena.Board'",
		"server.lua":    `dlmp.events.on("player_joined", function(player) dlmp.views.open(player, "board", { score = 7 }) end)`,
		"tests/board_test.lua": `dlmp.test.case("the board", function()
			dlmp.test.equal(dlmp.test.text(dlmp.test.join("Ada"), "board"), "*******")
		end)`,
	} {
		path := filepath.Join(dir, "resources", "arena", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := func(o app.Options) (code int, printed string) {
		var out strings.Builder
		code = app.Run(t.Context(), o, app.Process{Args: []string{"test", "arena", "--dir", dir}, Stdout: &out, Stderr: &out})
		return code, out.String()
	}
	board := func(s struct{ Score int }) templ.Component { return templ.Raw(strings.Repeat("*", s.Score)) }
	if code, printed := run(app.Options{Components: views.Components{"arena.Board": views.Typed(board)}}); code != 0 {
		t.Errorf("the author's binary: %s", printed)
	}
	if code, printed := run(app.Options{}); code != 1 || !strings.Contains(printed, `this binary has no "arena.Board"`) {
		t.Errorf("the shipped binary ended with %d: %s", code, printed)
	}
}
