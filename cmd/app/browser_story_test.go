package app_test

import (
	"testing"

	"dlmp/gameserver/client"
	"dlmp/web/browsertest"
)

func TestTwoPeopleRegisterFightDriveAndOneIsKicked(t *testing.T) {
	const (
		mallory = "<script>alert(1)</script>"
		line    = "<script>alert(2)</script> 你好"
		reason  = "<i>Be kind</i>, please."
	)
	s := startServer(t, duel)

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

	one.Eval(watchSession, nil)
	two.Eval(watchSession, nil)
	one.seesWalk(two, mallory)
	two.seesWalk(one, "Zoë")
	one.shootsDead(two, "Zoë")
	one.seesDrive(two)
	one.say("Slash", "verdict")
	one.chat.WaitText("li", "Suspicions: []")

	// A player on UDP shares the browsers' world.
	native := s.Join("Nat", overUDP(""))
	_ = native.Command("duel")
	_ = native.Chat("over datagrams")
	one.chat.WaitText("li", "Nat over datagrams")
	one.Wait("figures.some(figure => figure.position[1] === -85)")
	await(t, native, "a browser's player", func(s *client.State) bool { return s.Others[1].Name == "Zoë" && s.Others[1].Pose.Position[1] < -79 })
	native.Close()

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
