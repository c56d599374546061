package app_test

import "dlmp/web/browsertest"

// duel is a game mode for two on the town's ring road, in a scope that freeroam leaves alone.
// Whoever types /duel gets a gun whose crosshair is on the other, who comes back from the dead beside a car.
var duel = files{
	"resources/duel/resource.toml": `scripts = ["server.lua"]`,
	"resources/duel/server.lua": `
		local SCOPE, suspicions = 7, {}
		local function at(x, y) return { x = 100 + x, y = y, z = -0.2, yaw = 0 } end
		dlmp.weapons.define("duel_gun", { look = "rifle", damage = 34, range = 50, interval = 0.05, magazine = 2, reload = 0.1, max_rounds = 9 })
		dlmp.vehicles.define("duel_car", {
			label = "Getaway car", size = { x = 1.8, y = 4, z = 1.4 }, seats = { { x = 0, y = 0, z = 0.3 } }, max_speed = 6, acceleration = 8,
		})
		dlmp.commands.add("duel", { help = "Start." }, function(shooter)
			for _, player in ipairs(dlmp.players.all()) do
				dlmp.players.set_scope(player, SCOPE)
				dlmp.players.teleport(player, player == shooter and at(0, -85) or at(0.85, -80))
			end
			dlmp.weapons.give(shooter, "duel_gun", 9)
			dlmp.vehicles.create("duel_car", at(3, -76), { scope = SCOPE })
		end)
		dlmp.events.on("player_damaged", function(player) dlmp.chat.tell_all("Health " .. dlmp.players.health(player) .. ".") end)
		dlmp.events.on("spawn_requested", function(player)
			if dlmp.players.scope(player) == SCOPE then dlmp.players.spawn(player, at(0.5, -76)) end
		end)
		dlmp.events.on("suspicion", function(_, kind, evidence) suspicions[#suspicions + 1] = kind .. ": " .. evidence.summary end)
		dlmp.commands.add("verdict", { help = "End." }, function() return "Suspicions: [" .. table.concat(suspicions, " ") .. "]" end)`,
}

// watchSession keeps what the page sends in sent, and what it last drew of others in figures and vehicles.
// hide() stops its frames, as a background tab does, and show() starts them again.
const watchSession = `Promise.all([import("/assets/client/connection.js"), import("/assets/scene/stage.js")]).then(([{Connection}, {Stage}]) => {
	const [send, frame, request] = [Connection.prototype.send, Stage.prototype.frame, requestAnimationFrame];
	window.sent = [];
	Connection.prototype.send = function (message) { sent.push(message); send.call(this, message); };
	Stage.prototype.frame = function (seconds, controls, figures, scene) {
		frame.call(this, seconds, controls, figures, scene);
		Object.assign(window, {figures, vehicles: scene.vehicles});
	};
	window.hide = () => new Promise(hidden => window.requestAnimationFrame = draw => {
		window.show = () => { window.requestAnimationFrame = request; request(draw); };
		hidden();
	});
})`

// seesWalk has the only other player walk until this one has drawn them, with their name tag, two metres further on.
func (p browserPlayer) seesWalk(walker browserPlayer, name string) {
	p.Wait("window.start = figures[0].position")
	walker.KeyDown("KeyW")
	p.Wait("Math.hypot(figures[0].position[0] - start[0], figures[0].position[1] - start[1]) > 2")
	walker.KeyUp("KeyW")
	p.Wait("document.querySelector('.name-tag').textContent === " + browsertest.Quote(name))
}

// shootsDead plays the duel by keyboard. The victim's tab is in the background for the last two of three shots.
func (p browserPlayer) shootsDead(victim browserPlayer, name string) {
	fire := func() {
		p.Wait("crosshair.dataset.on === 'foe' && !crosshair.dataset.reloading")
		p.Press("KeyC")
	}
	p.say("Slash", "duel")
	fire()
	p.chat.WaitText("li", "Health 66.")
	victim.Eval("hide()", nil)
	fire()
	p.chat.WaitText("li", "Health 32.")
	p.Wait("sent.some(m => m.type === 'Reload')")
	fire()
	p.Wait("document.querySelector('[data-hit=kill]') && figures[0].dead")
	// The server would settle these shots by itself, so only this shows that the hidden tab answered.
	victim.Wait("sent.filter(m => m.type === 'Confirm').map(m => m.hits).join() === '1,1,1'")

	victim.Eval("show()", nil)
	victim.WaitText("#death-title", name)
	victim.WaitText("#death-next", "Respawn")
	victim.Screenshot("killed")
	victim.Press("Space")
	p.Wait("!figures[0].dead && figures[0].position[1] > -77")
}

// seesDrive has the other player drive the duel's car until this one has drawn it five metres further on, and get out.
func (p browserPlayer) seesDrive(driver browserPlayer) {
	driver.WaitText("#prompt", "Drive: Getaway car")
	driver.Press("KeyF")
	p.Wait("vehicles[0].driven && figures[0].appearance.seat.vehicle === vehicles[0]")
	driver.KeyDown("KeyW")
	p.Wait("vehicles[0].pose.position[1] > -71")
	driver.KeyUp("KeyW")
	p.Screenshot("driven")
	driver.Press("KeyF")
	p.Wait("!vehicles[0].driven && !figures[0].vehicle && figures[0].position[1] > -74")
}
