package gameserver_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver"
	"dlmp/gameserver/console"
	"dlmp/gameserver/protocol"
)

func (g *game) rule(a *gameserver.Actor, r link.Ruling) {
	r.Player = uint32(a.ID)
	g.Queue(func() { g.Core.Obey(r) })
	g.Settle()
}

func TestAMuteHoldsFromTheJoinAndEndsByTheSitesClock(t *testing.T) {
	g := play(t, files{"r/server.lua": `
		local function show(player, what)
		  local mute = dlmp.players.mute_info(player) or {}
		  print(what, dlmp.players.is_muted(player), mute.reason, mute.ends_at)
		end
		dlmp.events.on("standing_changed", show)
		dlmp.events.on("chat_proposed", function() print("asked") end)`})
	site := time.Date(2031, 5, 4, 12, 0, 0, 0, time.UTC) // years from the game's own clock
	g.Core.SetSiteEpoch(site)
	mute := &token.Mute{Reason: "Spam", Until: site.Add(5 * time.Second)}
	ada, bo := g.Join(token.Login{Name: "Ada", Mute: mute}), g.join("Bo")
	say(ada, "one")
	wantLines(t, ada, "You are muted: “Spam”. It ends in 1 minute, on 4 May 2031 at 12:00 UTC.")
	wantLines(t, bo)

	g.Advance(5 * time.Second)
	g.rule(ada, link.Ruling{Standing: link.Standing{Mute: mute}}) // the site has not noticed yet
	say(ada, "two")
	wantLines(t, ada, "You are no longer muted.", "Ada: two")
	g.wantPrinted("mute false nil nil", "asked")

	for _, until := range []time.Time{site.Add(72 * time.Hour), {}, {}} {
		g.rule(ada, link.Ruling{Standing: link.Standing{Mute: &token.Mute{Reason: "Again!", Until: until}}})
	}
	wantLines(t, ada, "You are muted: “Again!” It ends in 3 days, on 7 May 2031 at 12:00 UTC.", "You are muted: “Again!” It has no end date.")
	g.wantPrinted("mute true Again! 1935921600", "mute true Again! nil")
}

func TestPermissionsFollowTheSiteAtOnce(t *testing.T) {
	g := play(t, files{"r/server.lua": `
		local p = dlmp.players
		dlmp.commands.add("fly", { help = "Fly.", permission = "r.fly" }, function() return "Flying." end)
		dlmp.events.on("standing_changed", function(player, what)
		  print(what, table.concat(p.permissions(player), ","), p.may(player, "r.fly"), p.is_owner(player), p.is_guest(player))
		end)`})
	ada := g.Join(token.Login{Name: "Ada", Guest: true})
	for _, standing := range []link.Standing{{Guest: true}, {Permissions: []string{"a", "r.fly"}}, {Withheld: &token.Rank{Owner: true}}, {Owner: true}} {
		g.rule(ada, link.Ruling{Standing: standing})
		command(ada, "fly")
		if got := g.Core.Roster().Players[0].Standing; got != standing.Digest() {
			t.Errorf("after %+v the roster has the digest %q", standing, got)
		}
	}
	wantLines(t, ada, "You may not use /fly.", "Flying.", "You may not use /fly.", "Flying.")
	g.wantPrinted("permissions a,r.fly true false false", "guest a,r.fly true false false",
		"permissions  false false false", "permissions  true true false")
}

func TestAWarningIsSentOnceAndItsReceiptGoesInTheRoster(t *testing.T) {
	g := play(t, nil)
	ada := g.join("Ada")
	ada.Received = nil
	ruling := link.Ruling{Standing: link.Standing{Warnings: []link.Warning{{ID: 7, Text: "Be\nkind"}, {ID: 9, Text: "Really"}}}}
	g.rule(ada, ruling)
	before := g.Core.Roster()
	ada.Do(&protocol.Acknowledge{ID: 7})
	ada.Do(&protocol.Acknowledge{ID: 8})
	g.rule(ada, ruling)
	if len(ada.Received) != 2 || *ada.Received[0].(*protocol.Warning) != (protocol.Warning{ID: 7, Text: "Be kind"}) {
		t.Errorf("received %+v", ada.Received)
	}
	if got := g.Core.Roster().Players[0].Receipts; !slices.Equal(got, []link.Receipt{{Warning: 7, Acknowledged: true}, {Warning: 9}}) {
		t.Errorf("receipts: %+v", got)
	}
	if before.Players[0].Receipts[0].Acknowledged {
		t.Error("a roster changed after it was handed out")
	}
}

func TestTheSiteEndsASessionWithItsCause(t *testing.T) {
	g := play(t, files{"r/server.lua": `dlmp.events.on("player_left", function(_, cause) print(cause) end)`})
	for cause, want := range map[string]protocol.Cause{
		link.EndBanned: protocol.CauseBanned, link.EndRevoked: protocol.CauseRevoked, link.EndReplaced: protocol.CauseReplaced,
		link.EndRefused: protocol.CauseRefused, "from a newer site": protocol.CauseRefused,
	} {
		ada := g.join("Ada")
		for range 2 {
			g.rule(ada, link.Ruling{End: &link.End{Cause: cause, Reason: "Because."}})
		}
		wantEnded(t, ada, want, "Because.")
		g.wantPrinted(want.String())
	}
}

func TestAModeratorKicksOnlyThoseBeneathAndSeesNoAddress(t *testing.T) {
	g := play(t, nil)
	if err := g.Start("chat"); err != nil {
		t.Fatal(err)
	}
	held := []string{link.PlayersKick, link.PlayersView}
	run := func(line string) (result console.Result, err error) {
		g.Queue(func() {
			g.Console.RunLine(console.Caller{Permissions: held}, line, func(r console.Result, e error) { result, err = r, e })
		})
		g.Settle()
		return result, err
	}
	mod := g.Join(token.Login{Name: "Mod", Permissions: held, Mute: &token.Mute{Reason: "Hush"}})
	for _, login := range []token.Login{
		{Name: "Owner", Owner: true}, {Name: "Peer", Permissions: held}, {Name: "Builder", Permissions: []string{"maps.edit"}},
		{Name: "Unproved", Withheld: &token.Rank{Owner: true}}, {Name: "Unready", Withheld: &token.Rank{Permissions: held}},
	} {
		target := g.Join(login)
		mod.Lines = nil
		command(mod, "kick "+login.Name)
		wantLines(t, mod, "You do not outrank "+login.Name+".")
		if _, err := run("kick " + login.Name); err == nil || !strings.Contains(err.Error(), "do not outrank") || target.Ended != nil {
			t.Errorf("%s: %v, %v", login.Name, err, target.Ended)
		}
	}
	if result, _ := run("players"); !strings.Contains(result.Text, "Peer") || strings.Contains(result.Text, "127.0.0.1") || !strings.Contains(g.console("players"), "127.0.0.1") {
		t.Errorf("players: %s", result.Text)
	}

	junior := g.Join(token.Login{Name: "Junior", Permissions: held[:1]})
	if command(mod, "kick Junior a way to talk"); junior.Ended != nil {
		t.Error("a muted moderator's words reached a player")
	}
	if _, err := run("kick Junior bye"); err != nil {
		t.Error(err)
	}
	wantEnded(t, junior, protocol.CauseKicked, "bye")
}
