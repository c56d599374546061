package web_test

import (
	"testing"

	"dlmp/gameserver/protocol"
)

// rulesSetUp gives scripts a range to shoot on. armed(weapon, rounds) returns a gunner who looks along +Y from the origin.
const rulesSetUp = `(async () => {
	const {Space} = await import("/assets/physics/space.js"), {placementOf} = await import("/assets/physics/placement.js");
	window.spaceOf = (...boxes) => new Space([[[0, 0, -1], [400, 400, 2]], ...boxes].map(([position, size, material = "plain"]) =>
		placementOf({shape: "box", position, size, rotation: [0, 0, 0], material, solid: true})));
	window.among = (bodies, ...boxes) =>
		({space: spaceOf(...boxes), bodies: bodies.map((position, i) => ({id: i + 2, position, seen: 77})), vehicleOn: () => null});
	window.round = value => Array.isArray(value) ? value.map(round) : Math.round(value * 100) / 100 + 0;
	window.gun = {id: 1, look: "rifle", interval: 100, reload: 1000, magazine: 3, pellets: 1, automatic: true, spread: 0, range: 50, speed: 0, gravity: 0};
	window.armed = (weapon, rounds, targets = among([])) => {
		let [now, seed] = [0, 1];
		const [sent, heard] = [[], []], random = () => (seed = seed * 48271 % 2147483647) / 2147483647;
		const gunner = new Gunner({id: 5, epoch: 2}, {send: m => sent.push({...m, now}), fired() {}, handled: event => heard.push(event)}, random);
		gunner.inventory.define([{...gun, ...weapon}, {...gun, id: 2, magazine: 0, interval: 500, range: 2}]);
		gunner.inventory.apply({number: 1, kind: 2, weapon: 1, amount: rounds});
		gunner.inventory.equip(1);
		const footing = {targets, chest: [0, 0, 1.45], view: {eye: [0.7, -3, 1.6], forward: [0, 1, 0]}, moving: false};
		const run = (time, {press = [], frame = 10, ...held} = {}) => {
			for (const until = now + time; now < until; now += frame) gunner.update(now, frame / 1000, {...held, pressed: new Set(press.splice(0))}, footing);
		};
		const club = () => gunner.inventory.apply({number: 2, kind: 2, weapon: 2, amount: 0});
		return {gunner, sent, heard, run, club, log: () => sent.map(m => m.type + " " + m.now).join()};
	};
	window.walked = (...poses) => {
		const life = new Life();
		life.place({type: "Spawn", life: 5, epoch: 0, pose: {position: [0, 0, 0]}}, poses[0][0]);
		for (const [time, x, jump] of poses) life.history.add(time >>> 0, [x, 0, 0], jump);
		life.hits = (rewind, xs, {group = 0, space = spaceOf(), ...more} = {}) =>
			life.confirm({id: 1, life: 5, rewind, origin: [0, -9, 1], ends: xs.map(x => [x, -0.4, 1]), ...more}, group, space).hits;
		return life;
	};
})()`

func TestTheBrowserKeepsTheRulesOfCombat(t *testing.T) {
	t.Parallel()
	r := modules(t, "gunner", "life", "trace", "projectiles", "others", "bindings")
	r.Eval(rulesSetUp, nil)

	for _, c := range []struct{ name, script, want string }{
		{"automatic fire empties the magazine, reloads, and stops with the rounds", `const g = armed({}, 4); g.run(3000, {fire: true});
			return [g.log(), g.sent[4].weapons]`, `["Shoot 0,Shoot 100,Shoot 200,Reload 1210,Inventory 1210,Shoot 1210", [{"weapon": 1, "rounds": 1}]]`},
		{"no frame rate fires faster than the weapon", `return [7, 16, 90].map(frame => {
			const g = armed({magazine: 99}, 99); g.run(2950, {fire: true, frame}); return g.sent.length; })`, `[30, 30, 17]`},
		{"other weapons fire once a pull, and keep a pull that came just early", `const g = armed({automatic: false, interval: 400}, 9);
			g.run(100, {fire: true, press: ["fire"]}); g.run(500, {fire: true, press: ["fire"]}); g.run(300, {press: ["fire_too"]}); g.run(500, {press: ["fire"]});
			return g.log()`, `"Shoot 0,Shoot 600,Shoot 1000"`},
		{"a change of weapon abandons a reload and waits out the last shot", `const g = armed({}, 9); g.club();
			g.run(10, {fire: true}); g.run(10, {press: ["reload"]}); g.run(100, {fire: true, press: ["weapon_2"]}); g.run(2000, {press: ["next_weapon"]});
			return [g.log(), g.gunner.inventory.loaded]`, `["Shoot 0,Equip 20,Shoot 100,Equip 120", 2]`},
		{"a spent weapon clicks and gives way", `const g = armed({}, 0); g.club(); g.run(10, {press: ["fire"]});
			return [g.heard, g.sent.map(m => [m.type, m.weapon])]`, `[["dry", "equip"], [["Equip", 2]]]`},
		{"a weapon that is taken or undefined leaves the hands", `return [i => i.apply({number: 2, kind: 3, weapon: 1}), i => i.define([]), i => i.apply({number: 2, kind: 99})].map(change => {
			const g = armed({}, 9); change(g.gunner.inventory); g.run(10, {fire: true}); return g.sent.map(m => m.grants); })`, `[[], [], [2]]`},
		{"a shot leaves the chest for the crosshair, past what is behind the shooter", `const g = armed({}, 9, among([[0.7, -1.5, 0], [0.7, 10, 0]]));
			g.run(10, {fire: true}); const {origin, impacts: [hit]} = g.sent[0];
			return [origin, round(hit.end), hit.player, hit.seen]`, `[[0, 0, 1.45], [0.7, 9.6, 1.6], 3, 77]`},
		{"cover that only the camera sees past stops it, and an invisible wall does not", `return ["plain", "invisible"].map(material => {
			const g = armed({}, 9, among([[0.7, 10, 0]], [[0, 2, 1], [1, 1, 4], material])); g.run(10, {fire: true});
			return [g.gunner.sight, g.sent[0].impacts[0].player]; })`, `[["blocked", 0], [2, 2]]`},
		{"pellets scatter within the spread", `const g = armed({pellets: 16, spread: 0.1}, 9); g.run(10, {fire: true});
			const off = g.sent[0].impacts.map(({end: [x, y, z]}) => Math.atan(Math.hypot(x - 0.014 * y, z - 1.45 - 0.003 * y) / y));
			return [off.length, Math.max(...off) <= 0.1, Math.max(...off) > 0.05]`, `[16, true, true]`},
		{"a blow finds a body ahead and within reach", `return [[-0.8, 1.4, 0], [0, -1, 0], [0, 2.6, 0]].map(at => {
			const g = armed({range: 2, magazine: 0}, 0, among([at])); g.run(10, {fire: true}); return g.sent[0].impacts[0].player; })`, `[2, 0, 0]`},
		{"a body is a cylinder", `const t = among([[0, 5, 0]]);
			return [[[0.39, 0, 1], [0, 1, 0]], [[0.41, 0, 1], [0, 1, 0]], [[0, 0, 1.81], [0, 1, 0]], [[0, 5, 9], [0, 0, -1]], [[0, 6, 1], [0, 1, 0]]]
				.map(([from, way]) => trace(t, from, way, 50).player)`, `[2, 0, 0, 2, 0]`},
		{"a projectile ends on a wall, on the ground or at its range, at any frame rate", `
			return [[16, 0, among([], [[0, 10.5, 2], [4, 1, 4]])], [900, 0, among([], [[0, 10.5, 2], [4, 1, 4]])], [900, 4, among([])], [900, 0, among([])]].map(([frame, gravity, t]) => {
				const air = new Projectiles(), ended = [];
				air.launch({weapon: {...gun, speed: 20, gravity}, origin: [0, 0, 2], way: [0, 1, 0]}, 0);
				for (let now = 0; now < 4000; now += frame) ended.push(...air.advance(now, (flight, way, range) => trace(t, flight.position, way, range)));
				return round(ended.map(flight => flight.flown)); })`, `[[0.5], [0.5], [1], [2.5]]`},
		{"a hit is judged where the player was, clamped to what was sent, across the clock's wrap", `const t = 2 ** 32 - 500, life = walked([t, 0], [t + 1000, 8]);
			return [life.hits(0, [0, 4, 4.9, 5.1, 8]), life.hits(t - 300, [0, 8]), life.hits(9000, [0, 8])]`, `[6, 1, 2]`},
		{"a jump has two sides and no middle, and is soon forgotten", `const life = walked([0, 0], [1000, 0], [1050, 40, true], [2000, 40]);
			return [700, 1025, 1300, 1900].map(rewind => life.hits(rewind, [0, 20, 40]))`, `[5, 5, 5, 4]`},
		{"no hit from a friend, through a wall or on an old life", `const life = walked([0, 0]); life.status = {group: 3};
			return [{group: 4}, {group: 3}, {space: spaceOf([[0, -4, 1], [2, 1, 4]])}, {life: 4}].map(more => life.hits(0, [0], more))`, `[1, 0, 0, 0]`},
		{"others are seen at a moment of the server's clock, and never ahead of their last pose", `const others = new Others(50); others.enter(7, "Bo");
			for (const time of [0, 50]) others.record([{player: 7, epoch: 0, age: 0, pose: {position: [time, 0, 0]}}], time, time, 9000 + time);
			return [120, 400].map(now => others.at(now).map(({position, seen}) => [position[0], seen])[0])`, `[[20, 9020], [50, 9050]]`},
		{"a key for weapons is shared with the server's action until the player chooses it", `const keys = new Bindings("A"), does = () => keys.actionsFor("KeyR").map(a => a.name);
			keys.declare([{name: "a.radio", context: "play", key: "KeyR"}]);
			const before = does(); keys.bind(keys.actions.find(a => a.name === "reload"), "KeyR");
			const after = [does(), keys.keyFor("a.radio")]; keys.reset(); return [before, ...after]`, `[["reload", "a.radio"], ["reload"], ""]`},
	} {
		t.Run(c.name, func(t *testing.T) { expectValue(t, r.Document, "(() => {"+c.script+"})()", c.want) })
	}

	liveAndDie(r)
}

// liveAndDie takes the whole client through what needs no second player to show.
func liveAndDie(r *rig) {
	r.join(protocol.ActionInfo{Name: "test.radio", Context: "play", Key: "KeyR"})
	r.send(&protocol.Weapons{List: []protocol.WeaponInfo{{ID: 4, Label: "<b>Long gun", Look: "sniper", Magazine: 2, Pellets: 1, Range: 90}}},
		&protocol.Grant{Life: 1, Number: 1, Kind: protocol.GrantWeapon, Weapon: 4, Amount: 9},
		&protocol.Grant{Life: 7, Number: 2, Kind: protocol.GrantDisarm, Weapon: 4}, &protocol.Equip{Life: 1, Weapon: 4})
	next[*protocol.Equip](r)
	r.WaitText("#weapons", "<b>Long gun")
	r.WaitText("#key-hint", "Reload")
	r.KeyDown("KeyZ")
	r.Wait("crosshair.dataset.kind === 'scope' && stage.view.fieldOfView < 0.3")
	r.Press("KeyC")
	if shot := next[*protocol.Shoot](r); shot.Shot != 1 || shot.Grants != 1 || shot.Weapon != 4 {
		r.t.Errorf("the first shot is %+v", shot)
	}
	r.KeyUp("KeyZ")
	r.KeyDown("KeyR")
	r.expectAction("test.radio", true)
	next[*protocol.Reload](r)
	next[*protocol.Inventory](r)
	r.KeyUp("KeyR")
	r.expectAction("test.radio", false)

	// A correction that freezes: the view glides and keeps its heading, and no key moves or fires.
	r.Eval(`window.eyes = []; const frame = stage.frame;
		stage.frame = (seconds, ...rest) => { frame.call(stage, Math.min(seconds, 0.02), ...rest); eyes.push(stage.view.eye[0]); }`, nil)
	held := protocol.Placement{Life: 1, Epoch: 1, Pose: protocol.Pose{Position: [3]float32{8, 0, 5}, Yaw: 30000}}
	r.send(&protocol.Teleport{Placement: held, KeepCamera: true, Frozen: true})
	r.WaitText("#prompt", "You cannot move")
	r.KeyDown("KeyW")
	r.Press("KeyC")
	r.Wait("stage.view.eye[0] > 8.5 && stage.controls.forward === 1")
	r.KeyUp("KeyW")
	expectValue(r.t, r.Document, `[stage.player.position.map(Math.round), stage.view.forward[1] > 0.9, eyes.filter(x => x > 2 && x < 7).length > 3]`, `[[8, 0, 5], true, true]`)

	// An enemy to the right hurts and kills. With no respawn scheduled, a key asks for one.
	r.send(&protocol.Enter{Player: 2, Name: "<i>Bo"}, &protocol.Snapshot{Players: []protocol.PlayerPose{{Player: 2, Pose: protocol.Pose{Position: [3]float32{28, 0, 0}}}}})
	r.Wait("stage.others.length === 1")
	r.Eval("new MutationObserver(() => damage.firstChild?.getAnimations()[0].pause()).observe(damage, {childList: true})", nil) // or it may fade between two slow frames
	r.send(&protocol.Hurt{Life: 1, Health: 100, Harm: protocol.HarmShot, Attacker: 2})
	r.Wait("Math.abs(parseFloat(damage.firstChild.style.rotate) - Math.PI / 2) < 0.1")
	r.send(&protocol.Died{Life: 1, Harm: protocol.HarmShot, Killer: 2})
	r.WaitText("#death-title", "<i>Bo")
	r.Wait("stage.view.forward[0] > 0.8")
	r.WaitText("#death-next", "Respawn")
	// Standings and a kill feed are views at the top, which a death must neither cover nor tint.
	expectValue(r.t, r.Document, `[death.getBoundingClientRect().top > innerHeight / 2, hurt.checkVisibility(), hud.contains(hurt)]`, `[true, true, false]`)
	r.Press("Space")
	next[*protocol.SpawnRequest](r)
	r.send(&protocol.Respawning{In: 3_600_000})
	r.WaitText("#death-next", "Respawning in 3")
	r.send(&protocol.Spawn{Placement: protocol.Placement{Life: 2}})
	r.Wait("!death.checkVisibility() && !crosshair.checkVisibility() && !document.querySelector('#key-hint').textContent.includes('Fire')")
	r.expectNoErrors()
}
