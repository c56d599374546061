package players_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/sitetest"
	"dlmp/authsite/token"
)

func TestInABrowserTheOwnerWatchesKicksMutesBansAndApproves(t *testing.T) {
	b, s, commands := sitetest.Browser(t), newTown(t), make(chan token.Command, 1)
	g := s.game(sitetest.Recording(commands))
	s.LogIn(b, "Owner", "/admin/players")
	b.WaitText("#stream", "Live")

	first, target := s.player(1, "प्रियंका", "203.0.113.9"), s.player(2, sitetest.Markup, "203.0.113.9")
	long, late := s.player(3, strings.Repeat("W", 32), "2001:db8:85a3:8d3:1319:8a2e:370:7348"), s.player(4, "李明", "192.0.2.4")
	long.Spawned, target.JoinedAt = false, target.JoinedAt.Add(-75*time.Minute)
	first.Carrier, target.Carrier, long.Carrier = "ws", "udp", link.Reconnecting
	g.play(first, target, long)
	b.WaitText("[data-player='3'] [data-label=Carrier]", "Reconnecting")
	b.Click("[data-player='2'] summary")
	b.Click("[data-player='2'] button")
	b.WaitText("[data-player='2'] .error", "Give a reason")
	sitetest.Look(t, b, "players")
	b.Type("half")
	target.PingMS = 321
	g.play(target, long, late)
	b.WaitText("[data-player='2']", "321 ms")
	b.Wait("[...document.querySelectorAll('[data-player]')].map((row) => row.dataset.player).join() === '2,3,4'")
	b.Type(" typed\n")
	b.WaitText("#toast", sitetest.Markup)
	if c := <-commands; c.Args[0] != "2" || c.Args[1] != "half typed" {
		t.Errorf("command: %+v", c)
	}

	on(s.owner, "note", target, "text", "Seen clipping through the bank's wall twice. Watch the vault.").Expect(http.StatusOK)
	on(s.owner, "warn", target, "reason", "Stop blocking the spawn.").Expect(http.StatusOK)
	b.Click("[data-player='2'] a")
	b.Wait("document.querySelector('#acts') && document.readyState === 'complete'")
	b.Click("#act-mute summary")
	b.Wait("document.activeElement.id === 'mute-reason'")
	b.Type("Spam in chat")
	b.Eval("document.querySelector('#mute-duration').value = 'custom'", nil)
	b.Fill("#mute-amount", "0\n")
	b.WaitText("#act-mute .error", "whole number")
	b.Fill("#mute-amount", "5\n")
	b.WaitText("[data-kind=mute][data-holds]", "Spam in chat")
	b.Click("#act-ban summary")
	b.Click("#act-ban [name=address]")
	b.Fill("#ban-reason", "Griefing the harbour after two warnings")
	b.Screenshot("site-player-ban")
	b.Type("\n")
	b.WaitText("[data-kind=ban][data-holds]", "1 device")
	sitetest.Look(t, b, "player")

	b.Goto(s.Server.URL + "/admin/bans")
	b.Click("#act-range summary")
	b.Fill("#range-reason", "Proxy used for a raid")
	b.Fill("#range-address", "2001:db8::/16\n")
	b.WaitText("#act-range .error", "too wide")
	b.Fill("#range-address", "2001:db8:ffff::/48\n")
	b.WaitText("#bans", "2001:db8:ffff::/48")
	sitetest.Look(t, b, "bans")

	b.Goto(s.Server.URL + "/admin/players/all")
	b.WaitText("[data-account='"+target.Account+"']", "Banned")
	sitetest.Look(t, b, "accounts")

	b.Goto(s.Server.URL + "/admin/allow-list")
	b.Click("#mode button")
	b.Click("dialog .danger")
	b.WaitText("#mode", "is on")
	s.admit(long)
	s.admit(late)
	b.Click("#refused-" + late.Account + " button")
	b.WaitText("#listed", late.Name)
	sitetest.Look(t, b, "allow-list")
	sitetest.ExpectOnlyRefusals(t, b)
}
