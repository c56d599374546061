package app_test

import (
	"fmt"
	"testing"
)

// straight brings players to the verge of the town's ring road, facing north along it.
var straight = files{
	"resources/straight/resource.toml": `scripts = ["server.lua"]`,
	"resources/straight/server.lua": `
		local suspicions = {}
		dlmp.commands.add("straight", { help = "Go." }, function(player) dlmp.players.teleport(player, { x = 88, y = -50, z = -0.2, yaw = 0 }) end)
		dlmp.commands.add("crate", { help = "Build." }, function(player)
		  local crate = { id = "crate", position = { 0, -20, 30 }, size = { 1, 1, 1 } }
		  local revision, problem = dlmp.maps.propose(dlmp.maps.info().revision, { { object = crate } }, player)
		  return revision and "Built." or problem
		end)
		dlmp.events.on("suspicion", function(_, kind, evidence) suspicions[#suspicions + 1] = kind .. ": " .. evidence.summary end)
		dlmp.commands.add("verdict", { help = "End." }, function() return "Suspicions: [" .. table.concat(suspicions, " ") .. "]" end)`,
}

// watchRace keeps the player's position in here, the ids of the last map that it loaded in built, and the sounds of missions in heard.
// Once north has been set, the page lets go of W as soon as it is that far north, however slow the test is to notice.
const watchRace = `Promise.all([import("/assets/scene/stage.js"), import("/assets/sound/sound.js")]).then(([{Stage}, {Sound}]) => {
	const [frame, loadMap, play] = [Stage.prototype.frame, Stage.prototype.loadMap, Sound.prototype.play];
	Stage.prototype.loadMap = function (map) {
		loadMap.call(this, map);
		window.built = map.objects.map(object => object.id);
	};
	window.heard = [];
	Sound.prototype.play = function (name, ...rest) {
		if (["checkpoint", "finish"].includes(name)) heard.push(name);
		play.call(this, name, ...rest);
	};
	Stage.prototype.frame = function (seconds, controls, ...rest) {
		frame.call(this, seconds, window.here?.[1] >= window.north ? {...controls, forward: 0} : controls, ...rest);
		window.here = this.pose()?.position;
	};
})`

func (p browserPlayer) fliesNorthTo(y int) {
	p.Eval(fmt.Sprint("window.north = ", y), nil)
	p.KeyDown("KeyW")
	p.Wait("here[1] >= north")
	p.KeyUp("KeyW")
	p.Eval("delete window.north", nil)
}

// authorsRace lays a start, a checkpoint and a finish along the straight, with the ring where it begins.
func (p browserPlayer) authorsRace() {
	p.say("Slash", "straight")
	p.Wait("here[0] === 88")
	p.Press("KeyV")
	p.Wait("document.body.hasAttribute('data-editing')")
	p.Press("KeyF")
	p.Frame("/views/editor/picker").Wait("document.hasFocus() && document.activeElement.textContent.includes('Race')")
	p.Press("Enter")
	p.Wait(`!document.querySelector("[data-view='editor.picker']")`)
	p.waitInGame()
	for i, key := range []string{"Digit1", "Digit2", "Digit3"} {
		p.fliesNorthTo(-44 + 9*i)
		p.Press(key)
	}
	p.Screenshot("authored")
	p.Press("KeyV")
	p.chat.WaitText("li", "Published")
}

func TestTheOwnerAuthorsARaceWithTheKeysAndTwoPlayersRaceIt(t *testing.T) {
	s := startServer(t, straight)
	s.useLink(s.OwnerURL)
	owner, bo := openPlay(t, s), openPlay(t, s)
	owner.submitLogin(owner.Frame("/login/game"), "Owner")
	bo.register("Bo")
	racers := []browserPlayer{owner, bo}
	for _, p := range racers {
		p.waitInGame()
		p.Eval(watchRace, nil)
	}
	bo.Press("KeyV")
	bo.chat.WaitText("li", "maps.edit")
	owner.authorsRace()

	// An edit of the scenery reaches the other player, who plays on where it stood.
	bo.Eval("window.stood = here", nil)
	owner.say("Slash", "crate")
	bo.Wait("window.built?.includes('crate') && Math.hypot(here[0] - stood[0], here[1] - stood[1]) < 0.01")
	bo.waitInGame()

	for _, p := range racers {
		p.say("Slash", "straight")
		lobby := p.Frame("/views/missions/lobby")
		lobby.WaitText(".next", "Join")
		p.Press("KeyF")
		lobby.WaitText(".next", "Leave")
	}
	bo.WaitText("#tags", "2 waiting")
	owner.Screenshot("lobby")
	owner.Press("KeyF")

	// Both hold the key from the grid on, and Bo is held back until the owner has won, on any machine.
	bo.Eval("window.north = -Infinity", nil)
	for _, p := range racers {
		p.WaitText("#mission-progress", "0/2")
		p.KeyDown("KeyW")
	}
	owner.Screenshot("grid")
	owner.WaitText("#mission-call", "1st")
	owner.KeyUp("KeyW")
	bo.WaitText("#mission-place", "2/2")
	bo.Screenshot("racing")
	bo.Eval("delete window.north", nil)
	for p, verdict := range map[browserPlayer]string{owner: "You win", bo: "Owner wins"} {
		results := p.Frame("/views/missions/results")
		results.WaitText("h1", verdict)
		results.WaitText("tr:first-child", "Record")
		results.WaitText(".me", p.Text("#mission-timer"))
		p.Wait(`heard.join() === "checkpoint,finish"`)
	}
	bo.KeyUp("KeyW")
	bo.Screenshot("results")
	owner.say("Slash", "verdict")
	owner.chat.WaitText("li", "Suspicions: []")
	for _, p := range racers {
		if problems := p.Errors(); len(problems) > 0 {
			t.Errorf("a page reported %q", problems)
		}
	}
}
