package app_test

import (
	"testing"

	"dlmp/web/browsertest"
)

func TestTwoPeopleRegisterPlayAndOneIsKicked(t *testing.T) {
	const (
		mallory = "<script>alert(1)</script>"
		line    = "<script>alert(2)</script> 你好"
		reason  = "<i>Be kind</i>, please."
	)
	s := startServer(t, nil)

	one := openPlay(t, s)
	one.Frame("/views/login/welcome").WaitText(".online", "0 of")
	one.register("Zoë")
	one.waitInGame()
	two := openPlay(t, s)
	two.register(mallory)
	two.waitInGame()

	two.say("KeyT", line)
	one.chat.WaitText("li", mallory+" "+line)
	one.say("Slash", "help")
	one.chat.WaitText("li", "/help — List the commands.")

	one.seesWalk(two, mallory)
	two.seesWalk(one, "Zoë")

	one.KeyDown("Tab")
	board := one.Frame("/views/scoreboard/board")
	board.WaitText("[data-me] .name", "Zoë")
	board.WaitText("li:not([data-me]) .name", mallory)
	one.Screenshot("story")
	one.KeyUp("Tab")
	one.Wait(`!document.querySelector("[data-view='scoreboard.board']")`)

	owner := one.NewTab()
	owner.Goto(s.OwnerURL)
	owner.Fill("[name=name]", "Owner")
	owner.Fill("[name=password]", password+"\n")
	owner.Click(".admin-menu a[href='/admin/players']")
	owner.WaitText("tr[data-player='1']", "Zoë")
	owner.WaitText("tr[data-player='2']", mallory)
	owner.Click("tr[data-player='2'] summary")
	owner.Fill("tr[data-player='2'] [name=reason]", reason+"\n")

	two.waitEnding("kicked", "You were kicked", reason)
	owner.Wait("document.querySelectorAll('tr[data-player]').length === 1")
	one.chat.Wait("document.body.textContent.includes(" + browsertest.Quote(mallory+" was kicked.") + ")")

	// An alert, or a script that a policy had to block, would be among these.
	for _, b := range []*browsertest.Browser{one.Browser, two.Browser, owner} {
		if problems := b.Errors(); len(problems) > 0 {
			t.Errorf("a page reported %q", problems)
		}
	}
}

// seesWalk has the only other player walk until this one has drawn them, with their name tag, two metres further on.
func (p browserPlayer) seesWalk(walker browserPlayer, name string) {
	p.Eval(`import("/assets/scene/stage.js").then(({Stage}) => {
		const frame = Stage.prototype.frame;
		Stage.prototype.frame = function (seconds, controls, others) {
			window.drawn = others[0]?.position;
			frame.call(this, seconds, controls, others);
		};
	})`, nil)
	p.Wait("window.start = drawn")
	walker.KeyDown("KeyW")
	p.Wait("Math.hypot(drawn[0] - start[0], drawn[1] - start[1]) > 2")
	walker.KeyUp("KeyW")
	p.Wait("document.querySelector('.name-tag').textContent === " + browsertest.Quote(name))
}
