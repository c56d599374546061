package app_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// edit replaces text in a file, as an author would.
func edit(t *testing.T, path, old, replacement string) {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil || !strings.Contains(string(content), old) {
		t.Fatalf("%s does not hold %q: %v", path, old, err)
	}
	if err := os.WriteFile(path, []byte(strings.Replace(string(content), old, replacement, 1)), 0o644); err != nil {
		t.Fatal(err)
	}
}

// newResource runs `dlmp new book` in a new directory. It returns that, and a function that finds the resource's files.
func newResource(t *testing.T) (dir string, file func(name string) string) {
	t.Helper()
	dir = t.TempDir()
	if _, stderr, code := dlmp(t, nil, "new", "book", "--dir", dir); code != 0 {
		t.Fatalf("dlmp new: %s", stderr)
	}
	return dir, func(name string) string { return filepath.Join(dir, "resources", "book", name) }
}

func TestAnAuthorSeesEachSavedFileWithoutReconnecting(t *testing.T) {
	dir, file := newResource(t)
	s := serveDir(t, dir, "--dev")
	p := openPlay(t, s)
	p.register("Ada")
	p.waitInGame()

	p.Press("KeyK")
	book := p.Frame("/views/book/main")
	book.Wait("document.activeElement.name === 'text'")
	book.Type("What a <b>town</b>\n")
	book.WaitText("li", "What a <b>town</b>")
	book.Wait("document.activeElement.value === ''")
	book.Type("Half a no")
	const stillTyping = "document.hasFocus() && document.activeElement.value === 'Half a no' && document.activeElement.selectionStart === 9"

	edit(t, file("views/main.html"), "<ul", "<p id=\"added\">Be kind.</p>\n<ul")
	book.WaitText("#added", "Be kind.")
	book.Wait(stillTyping)

	edit(t, file("views/main.css"), ".notes {", "#added { color: rgb(1 2 3); }\n.notes {")
	book.Wait("getComputedStyle(added).color === 'rgb(1, 2, 3)'")
	book.Wait(stillTyping)

	edit(t, file("views/main.html"), "Be kind.", "{{oops}}")
	p.chat.WaitText("li[data-kind=error]", `book/views/main.html:3: function "oops" not defined`)
	p.Screenshot("reload-error")
	book.Wait(stillTyping)
	book.Type("te\n")
	book.WaitText("li", "Half a note")
	book.WaitText("#added", "Be kind.")

	edit(t, file("views/main.html"), "{{oops}}", "Mended.")
	book.WaitText("#added", "Mended.")

	edit(t, file("server.lua"), `dlmp.setting("title")`, `"Visitors"`)
	p.Wait(`!document.querySelector("[data-view='book.main']")`) // a restart closes the resource's views
	p.waitInGame()
	p.Wait(`document.querySelector("#key-hint").textContent.includes("guest book")`)
	p.Press("KeyK")
	book.WaitText("h2", "Visitors")
	book.WaitText("li", "Half a note")
	if joins := strings.Count(s.log.String(), "player joined"); joins != 1 {
		t.Errorf("the player joined %d times", joins)
	}
}
