package authsite_test

import (
	"strings"
	"testing"
	"time"

	"dlmp/authsite/sitetest"

	"dlmp/authsite/token"
)

func TestInABrowserTheOwnerSetsUpWatchesAndKicks(t *testing.T) {
	t.Parallel()
	s, commands := sitetest.New(t), make(chan token.Command, 1)
	g, b := s.Game(sitetest.Recording(commands)), sitetest.Browser(t)
	for name, path := range map[string]string{"home": "/", "register": "/register", "missing": "/missing"} {
		b.Goto(s.Server.URL + path)
		sitetest.Look(t, b, name)
	}

	b.Goto(sitetest.Must(s.OwnerLink(t.Context())))
	b.Wait("document.activeElement.name === 'name'")
	b.Type("Ada")
	b.Fill("[name=password]", "tiny\n")
	b.WaitText(".error", "at least 8")
	b.Wait("document.activeElement.value === 'tiny'")
	sitetest.Look(t, b, "setup")
	b.Type(sitetest.Password + "\n")
	b.WaitText("#stream", "Live")
	b.Wait("!document.referrer.includes('token')")
	sitetest.Look(t, b, "admin-empty")

	first, target, bot := sitetest.Player(1, "प्रियंका"), sitetest.Player(2, sitetest.Markup), sitetest.Player(3, strings.Repeat("W", 32))
	bot.Bot, bot.Spawned, bot.Address = true, false, "2001:db8:85a3:8d3:1319:8a2e:370:7348"
	first.JoinedAt = first.JoinedAt.Add(-75 * time.Minute)
	g.Publish(sitetest.Roster(first, target, bot))
	b.WaitText("[data-player='2']", sitetest.Markup)
	b.Click("[data-player='2'] button")
	b.WaitText("[data-player='2'] .error", "Give a reason")
	sitetest.Look(t, b, "admin")
	b.Type("half")
	target.PingMS = 321
	g.Publish(sitetest.Roster(target, bot, sitetest.Player(4, "李明")))
	b.WaitText("[data-player='2']", "321 ms")
	b.Wait("[...document.querySelectorAll('[data-player]')].map((row) => row.dataset.player).join() === '2,3,4'")
	b.Type(" typed\n")
	b.WaitText("#toast", sitetest.Markup)
	if c := <-commands; c.Args[0] != "2" || c.Args[1] != "half typed" {
		t.Errorf("command: %+v", c)
	}
	g.Stop()
	b.WaitText(".list", "Link down")
	sitetest.Look(t, b, "admin-down")

	b.Click("a[href='/account']")
	b.WaitText(".facts", "Ada")
	sitetest.Look(t, b, "account")
	b.Click("form[action='/logout'] button")
	b.WaitText("nav", "Log in")
	b.Goto(s.Server.URL + "/admin")
	b.Fill("[name=name]", "ada")
	sitetest.Look(t, b, "login")
	b.Fill("[name=password]", sitetest.Password+"\n")
	b.WaitText("h1", "Players")
	sitetest.ExpectOnlyRefusals(t, b)
}
