package app_test

import (
	"fmt"
	"strings"
	"testing"

	"dlmp/gameserver/client"
	"dlmp/web/browsertest"
)

// shortDuel ends with one death. Its rifle has no spread, so a shot under the crosshair hits.
const shortDuel = `
[settings.duel]
kills = 1
countdown_seconds = 0
results_seconds = 2
loadout = [{ weapon = "sniper", rounds = 30 }]
`

// watchAim keeps in aimAtFoe how many pixels the mouse must move to put the crosshair on the other player's chest.
const watchAim = `import("/assets/scene/stage.js").then(({Stage}) => {
	const frame = Stage.prototype.frame;
	Stage.prototype.frame = function (seconds, controls, others, scene) {
		frame.call(this, seconds, controls, others, scene);
		const {eye, forward} = this.view, to = others[0]?.position.map((at, i) => at + (i === 2 ? 1.1 : 0) - eye[i]);
		const turn = ([x, y]) => Math.atan2(x, y), rise = ([x, y, z]) => Math.atan2(z, Math.hypot(x, y));
		if (!to) return;
		const right = turn(to) - turn(forward);
		window.aimed?.([Math.atan2(Math.sin(right), Math.cos(right)), rise(forward) - rise(to)].map(angle => angle / 0.0024));
	};
	window.aimAtFoe = async () => {
		await new Promise(drawn => window.aimed = drawn);
		return new Promise(drawn => window.aimed = drawn);
	};
})`

// shootsToWin aims with the mouse and fires until the match is decided.
func (p browserPlayer) shootsToWin(t *testing.T) {
	t.Helper()
	x, y := 200.0, 200.0
	p.Eval(watchAim, nil)
	p.ClickAt(x, y)
	p.Wait("world.dataset.pointer === 'locked'")
	for range 40 {
		var seen struct {
			Move        [2]float64
			OnFoe, Dead bool
		}
		p.Eval(`aimAtFoe().then(Move => ({Move, OnFoe: crosshair.dataset.on === "foe", Dead: !!document.querySelector("[data-hit=kill]")}))`, &seen)
		switch {
		case seen.Dead:
			return
		case seen.OnFoe:
			p.Press("KeyC")
		default:
			x, y = x+seen.Move[0], y+seen.Move[1]
			p.MoveMouse(x, y)
		}
	}
	t.Fatal("the other player is still alive")
}

// landsOnMatch returns the origin of the match server, on which the player is playing.
func (p browserPlayer) landsOnMatch() (origin string) {
	p.Wait(`document.querySelector("[data-spawned][data-controls] [data-view='duel.score'][data-shown]") && !location.hash && !document.querySelector("#login iframe")`)
	p.Eval("location.origin", &origin)
	return origin
}

// expectRating fails unless a queue shows this outcome, with the move that Glicko-2 gives two newcomers.
func expectRating(queue *browsertest.Document, outcome, rating string) {
	queue.WaitText(fmt.Sprintf("[data-outcome=%s] .rating-move", outcome), "1500 → "+rating)
	queue.WaitText("[data-playlist=duel] .rating", rating)
}

func TestTwoPlayersFindAMatchDuelOnAServerOfTheirOwnAndSeeTheirRatingsMove(t *testing.T) {
	r := startRanked(t, rankedSetup{TLS: true, Config: shortDuel})
	t.Run("in browsers", func(t *testing.T) { duelsInBrowsers(t, r) })
	joinsFromTheHostPage(t, r)
}

// duelsInBrowsers has Ada queue on the site, and Bo inside its game, on a device that is not remembered.
func duelsInBrowsers(t *testing.T, r *ranked) {
	ada := browserPlayer{Browser: browsertest.New(t)}
	ada.Resize(640, 480)
	ada.Timeout *= 2 // each arrival in a world compiles its shaders, in software
	ada.SlowFrames()
	ada.Goto(r.Site.URL + "/register")
	ada.submitLogin(ada.Document, "Ada")
	ada.Wait("location.pathname === '/account'")
	ada.Click("nav a[href='/ranked']")
	bo := openPlay(t, r.Site)
	bo.Timeout = ada.Timeout
	bo.register("Bo")
	bo.waitInGame()

	queue := bo.Frame("/ranked/game")
	bo.Press("KeyK")
	queue.Wait("document.hasFocus() && document.activeElement.matches('[data-playlist=duel] [data-do=find]')")
	bo.Screenshot("ranked-1-game-lobby")
	bo.Press("Enter")
	queue.Wait("document.querySelector('[data-phase=queued]')")
	bo.Screenshot("ranked-2-game-searching")
	bo.Press("Escape")
	bo.WaitText("#ranked-badge", "Finding a match")
	bo.waitInGame()
	bo.say("KeyT", "still here")
	bo.chat.WaitText("li", "Bo still here")
	bo.Screenshot("ranked-3-game-waiting")

	ada.Click("[data-playlist=duel] [data-do=find]")
	bo.WaitText(".ranked-answer", "Press K to answer")
	bo.waitInGame()
	bo.Screenshot("ranked-4-game-proposal")
	ada.Click("[data-do=accept]")
	bo.Press("KeyK")
	queue.WaitText(".tally", "1 of 2")
	bo.Screenshot("ranked-5-game-answering")
	queue.Click("[data-do=accept]")

	origin := ada.landsOnMatch()
	if other := bo.landsOnMatch(); other != origin || origin == r.Site.URL || !strings.HasPrefix(origin, "https://") {
		t.Fatalf("the site is at %s, and the players are at %s and %s", r.Site.URL, origin, other)
	}
	bo.Screenshot("ranked-6-duel")

	// A reload loses the authorisation, and the queue gives another.
	ada.Reload()
	ada.waitEnding("uninvited", "Join from the queue", "only once")
	ada.Click("#retry")
	ada.Click("[data-do=join]")
	ada.landsOnMatch()

	bo.shootsToWin(t)
	bo.Screenshot("ranked-7-victory")
	ada.waitEnding("finished", "The match is over", "You lost.")
	bo.waitEnding("finished", "The match is over", "You won.")
	ada.Click("#retry")
	bo.Click("#retry")
	expectRating(ada.Document, "loss", "1338")
	ada.Screenshot("ranked-8-site-result")
	expectRating(queue, "win", "1662")
	bo.Wait("document.querySelector('[data-spawned]') && location.href === " + browsertest.Quote(r.Site.PlayURL))
	bo.Screenshot("ranked-8-game-result")
	bo.Resize(380, 640)
	bo.Screenshot("ranked-9-game-narrow")
	for _, p := range []browserPlayer{ada, bo} {
		if problems := p.Errors(); len(problems) > 0 {
			t.Errorf("a page reported %q", problems)
		}
	}
}

// joinsFromTheHostPage has a native client queue in its web view, and take the assignment to the match over UDP.
func joinsFromTheHostPage(t *testing.T, r *ranked) {
	native := r.Site.Join("Cy", overUDP(""))
	w := embed(t, native.HostPage())
	w.Resize(800, 600)
	w.load()
	w.waitFocus(client.HolderGame, "")
	w.press("ranked.open")
	w.waitFocus(client.HolderView, "ranked")
	queue, rival := w.Frame("/ranked/game"), r.Player("Di")
	queue.Click("[data-playlist=duel] [data-do=find]")
	ctx := patience(t)
	must(rival.Queue(ctx, "duel", map[string]int{"eu": 10, "na": 10}))
	queue.Click("[data-do=accept]")
	w.Screenshot("ranked-host")
	r.awaitRows(1, `tickets WHERE routes = '{direct}' AND state = 'matched'`)
	must(rival.Accept(ctx, must(rival.State(ctx)).Match.ID))

	select {
	case assignment := <-w.page.Assignments():
		match := must(client.Join(ctx, assignment, client.Options{HTTPClient: r.HTTP, Transport: client.UDP}))
		defer match.Close()
		if name := match.State().Name; name != "Cy" {
			t.Errorf("the match admitted %q", name)
		}
	case <-ctx.Done():
		t.Fatalf("the game got no assignment; the queue shows %q", queue.Text("main"))
	}
	w.waitFocus(client.HolderGame, "")
	w.Wait("location.href === " + browsertest.Quote(w.page.URL()))
}
