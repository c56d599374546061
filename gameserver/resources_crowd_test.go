package gameserver_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/gameserver/protocol"
)

func (m *member) watch() { m.shown, m.lines = map[uint32]string{}, nil }

func (m *member) sees(view string) string { return m.shown[m.views[view]] }

//ci:norace
func TestTheDefaultResourcesServeAFullServerWithinTheirLimits(t *testing.T) {
	c := newCrowd(t, nil, defaultResources...)
	c.join(1, 1)
	c.run(6 * time.Second)
	first := c.members[0]
	first.watch()
	c.join(4095, 1024)
	c.run(6 * time.Second)
	if len(first.lines) != 9 || first.lines[7] != "Player9 joined." || first.lines[8] != "4087 more players joined." {
		t.Errorf("the first player read %.400q", first.lines)
	}

	c.await(func(done func(error)) { c.Host.Restart("hud", done) })
	for _, m := range c.members {
		m.watch()
	}
	victim, last := c.members[3000], c.members[4095]
	c.kill([]*member{victim})
	c.run(1500 * time.Millisecond)
	for _, m := range c.members {
		if feed := m.sees("hud.feed"); !strings.Contains(feed, "Player3001") || strings.Contains(feed, "mine") != (m == victim) {
			t.Fatalf("player %d's feed is %q", m.id, feed)
		}
	}

	lookers := map[*member]string{c.members[4]: "5", last: "4096", c.members[29]: "30", first: "1"}
	for m := range lookers {
		c.send(m, &protocol.Action{Name: "scoreboard.show", Pressed: true})
	}
	c.run(100 * time.Millisecond)
	for m, id := range lookers {
		board := m.sees("scoreboard.board")
		if strings.Count(board, "<li") != 30 || strings.Count(board, "data-me") != 1 || !containsAll(board, `data-key="`+id+`" data-me`, "and 4066 more") {
			t.Errorf("player %d's board is %q", m.id, board)
		}
	}

	first.lines = nil
	c.leave(c.members[1:])
	c.run(8 * time.Second)
	if len(first.lines) != 9 || !slices.Contains(first.lines, "4087 more players left.") {
		t.Errorf("the first player read %.400q", first.lines)
	}
	if board, feed := first.sees("scoreboard.board"), first.sees("hud.feed"); strings.Count(board, "<li") != 1 || strings.Contains(feed, "<li") {
		t.Errorf("alone, the first player sees %q and %q", board, feed)
	}
}

func TestALeavingPlayerTakesItsOwnTimersAndNoOthers(t *testing.T) {
	g := play(t, files{"clocks/server.lua": `
		dlmp.events.on("player_joined", function(player)
			local timers = {}
			for i = 1, 6 do timers[i] = dlmp.timers.after(5, function() print(player, i) end, player) end
			for _, i in ipairs({ 3, 6, 1 }) do dlmp.timers.cancel(timers[i]) end
		end)`})
	leaver := g.join("Ada")
	g.join("Bob")
	leaver.Quit()
	g.Advance(6 * time.Second)
	g.wantPrinted("2 2", "2 4", "2 5")
}
