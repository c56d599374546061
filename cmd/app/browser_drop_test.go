package app_test

import "testing"

const reconnecting = `document.querySelector("#reconnecting:popover-open")`

func TestABrowserComesBackFromADropAsItWas(t *testing.T) {
	s := startCabled(t, "25s")
	p := openPlay(t, s.testServer)
	// cut resets the connection, and lets no new one through until meanwhile has returned.
	cut := func(picture string, meanwhile func()) {
		s.cable.Reset(true)
		p.WaitText("#reconnecting", "Reconnecting…")
		meanwhile()
		p.Wait(reconnecting + `.getAnimations().length === 0`)
		p.Screenshot(picture)
		s.cable.Plug(true)
		p.Wait("!" + reconnecting)
	}

	form := p.Frame("/login/game")
	form.Click("a[href*='/register']")
	form.WaitText("button", "Register")
	form.Fill("[name=name]", "A")
	cut("login", func() { form.Type("da") })
	form.Fill("[name=password]", password+"\n")
	p.waitInGame()

	// Loudly. What goes up has arrived by then, and the page has not heard so.
	s.cable.Swallow(false)
	s.Console("news", "down1")
	p.say("KeyT", "~up1")
	s.awaitLogged("said ~up1", 1)
	cut("world", func() {
		p.Eval(`import("/assets/scene/stage.js").then(({Stage}) => {
			const frame = Stage.prototype.frame;
			Stage.prototype.frame = function (seconds, controls, ...rest) {
				if (controls.sprint) window.held = seconds === 0 && controls.forward === 0;
				frame.call(this, seconds, controls, ...rest);
			};
		})`, nil)
		p.KeyDown("KeyW")
		p.KeyDown("ShiftLeft")
		p.Wait("window.held")
		p.KeyUp("ShiftLeft")
		p.KeyUp("KeyW")
		p.say("KeyT", "~up2")
		p.Press("KeyC")
	})
	notes := p.Frame("/views/board/notes")
	notes.Wait(`(window.firstLoad = true) && document.activeElement.name === "text"`)

	// Silently, so the server still believes in the old socket when the new one comes.
	s.cable.Swallow(true)
	s.Console("news", "down2")
	notes.Type("up3\n")
	notes.WaitText("#notes", "[ down1 down2 up3]")

	notes.Wait(`document.activeElement.value === ""`)
	notes.Type("up")
	cut("view", func() { s.Console("news", "down3") })
	notes.WaitText("#notes", "down3]")
	notes.Type("4\n")
	notes.WaitText("#notes", "[ down1 down2 up3 down3 up4]")
	notes.Wait("window.firstLoad")
	p.chat.Wait(`document.body.textContent.match(/~(up|down)\d/g).join() === "~down1,~up1,~up2,~down2,~down3"`)

	p.Resize(360, 640)
	cut("phone", func() { s.Console("kick", "Ada", "Behave.") })
	p.waitEnding("kicked", "You were kicked", "Behave.")
	story := []string{"joined", "said ~up1", "said ~up2", "pinned up3", "pinned up4", "kicked"}
	s.wantStory("Ada", story...)

	// Leaving the page gets no grace.
	p.Click("#retry")
	p.submitLogin(p.Frame("/login/game"), "Ada")
	p.waitInGame()
	p.Goto(s.URL + "/healthz")
	s.wantStory("Ada", append(story, "joined", "quit")...)
}
