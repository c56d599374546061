package app_test

import (
	"testing"

	"dlmp/web/browsertest"
)

func TestThePreviewShowsViewsWithNoGame(t *testing.T) {
	dir, file := newResource(t)
	b := browsertest.New(t)
	b.Resize(1200, 700)
	b.ColorScheme("light")
	b.Goto(startPreview(t, dir, "book"))
	book := b.Frame("/views/book/main")
	book.WaitText("li", "What a nice town.")

	book.Click("button")
	book.WaitText("[data-error-for=text]", "Fill this in.")
	b.WaitText("#log li", "text: Fill this in.")
	book.Fill("[name=text]", "<b>Hi</b>\n")
	b.WaitText("#log li", `{"text":"<b>Hi</b>"}`)

	b.Fill("#state", `{"title": 1000000}`)
	book.WaitText("h2", "1000000")
	b.Type(",")
	b.WaitText("#fault", "state:1: invalid character ','")
	book.WaitText("h2", "1000000")
	b.Press("Backspace")

	edit(t, file("views/main.html"), "{{.title}}", "{{add .title 1}}")
	book.WaitText("h2", "1000001")
	b.Wait("fault.hidden")
	edit(t, file("views/main.css"), ".notes {", "#view h2 { color: rgb(1 2 3); }\n.notes {")
	book.Wait("getComputedStyle(document.querySelector('h2')).color === 'rgb(1, 2, 3)'")

	edit(t, file("views/main.html"), "{{add", "{{oops")
	b.WaitText("#fault", `book/views/main.html:2: function "oops" not defined`)
	b.Screenshot("preview")
	book.WaitText("h2", "1000001")
	edit(t, file("views/main.html"), "{{oops", "{{sub")
	book.WaitText("h2", "999999")

	b.Click("#reset") // the sample's title is no number
	b.WaitText("#fault", "book/views/main.html:2:")
	book.WaitText("h2", "999999")

	for view, text := range map[string]string{
		"login/welcome": "12 of 64", "scoreboard/board": "Player two", "shop/shop": "440", "chat/box": "try the chat",
		"economy/balances": "1 × balloon",
	} {
		b.Click("a[href='#" + view + "']")
		b.Frame("/views/"+view).WaitText("#view", text)
		b.Wait("fault.hidden && document.querySelectorAll('.view').length === 1")
	}
	if problems := b.Errors(); len(problems) > 0 {
		t.Errorf("a page reported %q", problems)
	}
}
