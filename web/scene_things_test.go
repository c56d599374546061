package web_test

import "testing"

// thingsSetUp defines draw, which shows a few things on a grey floor from a fixed camera,
// and differs, which counts the pixels in which two pictures are plainly unlike.
const thingsSetUp = `
	for (const name of ["scene/display", "scene/actor", "scene/effects", "scene/labels", "scene/atmosphere", "scene/matrix", "physics/placement", "physics/space"]) {
		Object.assign(window, await import("/assets/" + name + ".js"));
	}
	let state = 1;
	Math.random = () => (state = state * 48271 % 2147483647) / 2147483647;
	const sheet = document.querySelector("canvas");
	const display = new Display(sheet), context = sheet.getContext("webgl2");
	window.things = {display, context, sheet, programs: 0, calls: 0};
	for (const [method, count] of [["linkProgram", "programs"], ["drawElementsInstanced", "calls"]]) {
		const real = context[method].bind(context);
		context[method] = (...rest) => (things[count]++, real(...rest));
	}
	window.screenAt = ([x, y, z]) => {
		const view = {eye: [x, y - 6, z + 2], forward: [0, 0.98, -0.2], fieldOfView: 0.7, near: 0.1};
		return {view, eye: view.eye, projection: perspective(view, 4 / 3, 1000), width: 160, height: 120};
	};
	window.draw = (frame = {}, centre = [0, 0, 0]) => {
		display.draw({...screenAt(centre), aspect: 4 / 3, atmosphere: AFTERNOON, actors: [], time: 1, ...frame});
		const bytes = new Uint8Array(4 * sheet.width * sheet.height);
		context.readPixels(0, 0, sheet.width, sheet.height, context.RGBA, context.UNSIGNED_BYTE, bytes);
		return bytes;
	};
	window.differs = (a, b) => {
		let count = 0;
		for (let i = 0; i < a.length; i += 4) {
			if (Math.max(Math.abs(a[i] - b[i]), Math.abs(a[i + 1] - b[i + 1]), Math.abs(a[i + 2] - b[i + 2])) > 12) count++;
		}
		return count;
	};
	// alike names the pairs among some frames that look the same.
	window.alike = frames => {
		const all = Object.entries(frames).map(([name, frame]) => [name, draw(frame)]);
		return all.flatMap(([a, first], i) => all.slice(0, i).filter(([, second]) => differs(first, second) < 6).map(([b]) => b + " = " + a));
	};
	window.each = (names, frame) => Object.fromEntries(names.map(name => [name, frame(name)]));
	window.weapons = ["pistol", "rifle", "shotgun", "sniper", "launcher", "club"];
	window.vehicle = (more, pose, look = "car", size = [2, 4.2, 1.65]) => ({id: 1, model: {look, size, seats: [[-0.4, 0, 0.35], [0.4, 0, 0.35]]},
		color: 0, health: 1, speed: 0, driven: false, ...more, pose: {position: [0, 0, 0], yaw: 1, pitch: 0, roll: 0, steer: 0, flags: 0, ...pose}});
	window.prop = (kind, look, more) => ({id: 2, kind, look, label: "", position: [0, 0, 0], radius: 1, height: 1, color: 0, ...more});
	// figure ends a second's walk, at a velocity, near the camera and facing right.
	window.figure = (appearance, act, [x, y] = [0, 0], at = [0, -2, 0]) => {
		const pose = left => ({position: [at[0] - x * left, at[1] - y * left, at[2]], yaw: -Math.PI / 2, pitch: 0, flags: 0});
		const actor = new Actor(3, pose(1));
		for (let i = 9; i >= 0; i--) actor.update(pose(i / 10), 0.1, null, appearance);
		act?.(actor);
		actor.update(pose(0), act ? 0.06 : 0, null, appearance);
		return {actors: [actor]};
	};
	window.effect = (act, frames = 2, vehicles = () => []) => {
		const effects = new Effects();
		for (let i = 0; i < frames; i++) (act(effects, i), effects.advance(0.08, vehicles(i)));
		return {effects};
	};
	window.once = (act, frames) => effect((effects, i) => i === 0 && act(effects), frames);
	window.everything = (at = [0, 0, 0]) => ({
		...figure({weapon: "rifle"}, null, [0, 0], [at[0], at[1] - 2, at[2]]),
		vehicles: [vehicle({}, {position: at})],
		props: [prop(0, "health", {position: [at[0] + 1, at[1] - 2, at[2]]}), prop(1, "ring", {position: at, radius: 3})],
	});`

func TestEveryKindOfThingIsDrawn(t *testing.T) {
	checkSceneCases(t, openScenePage(t, thingsSetUp), thingCases)
}

// thingCases run in their order on one page.
var thingCases = []sceneCase{
	{"programs compile when their things first show, and an empty frame draws none of them", `
		const cost = frame => { Object.assign(things, {programs: 0, calls: 0}); draw(frame); return [things.programs, things.calls]; };
		draw();
		const none = {vehicles: [], props: [], effects: new Effects()};
		return [cost(none), cost(figure({})), cost({props: [prop(2, "")]}), cost(figure({weapon: "club"})), cost(none)]`,
		`[[0,0],[0,1],[1,1],[1,2],[0,0]]`},
	{"each look and state of a vehicle", `things.display.load([placementOf({...floor, color: "#808080"})]);
		const one = (...rest) => ({vehicles: [vehicle(...rest)]}), open = vehicle({}, {}, "sports");
		const seated = index => ({vehicles: [open], ...figure({seat: {vehicle: open, index}})});
		return alike({nothing: {}, ...each(["car", "sports", "truck", "buggy", "unknown"], look => one({}, {}, look)),
			small: one({}, {}, "car", [1, 2, 1]), painted: one({color: 0xff00ff00}), dented: one({health: 0.1}), wreck: one({health: 0}),
			steered: one({}, {steer: 0.5}), tilted: one({}, {roll: 0.3}), braking: one({driven: true}, {flags: 1}),
			facing: one({}, {yaw: 3}), headlights: one({driven: true}, {yaw: 3}), driver: seated(0), passenger: seated(1), far: one({}, {position: [0, 25, 0]})})`,
		`["car = unknown"]`},
	{"wheels turn as a vehicle rolls", `const at = (x, yaw = Math.PI / 2) => draw({vehicles: [vehicle({}, {position: [x, 0, 0], yaw})]});
		const first = at(0), still = at(0);
		at(0.15); at(0.15, 0); at(0, 0); // It rolls away, and slides back sideways.
		return [differs(first, still), differs(first, at(0)) > 20]`, `[0,true]`},
	{"the shade under a vehicle in the air stays on the ground", `const vehicles = [vehicle({}, {position: [0, 0, 1.5]})];
		const ground = frame => draw(frame).slice(0, 4 * 160 * 50), bare = ground({});
		return [differs(bare, ground({vehicles})), differs(bare, ground({vehicles, space: new Space([placementOf(floor)])})) > 100]`, `[0,true]`},
	{"each weapon and each thing that a figure does", `const armed = {weapon: "sniper", aiming: true};
		return alike({nothing: {}, plain: figure({}), ...each([...weapons, "unknown"], weapon => figure({weapon})),
			aiming: figure(armed), recoil: figure(armed, actor => actor.fire()), reloading: figure({...armed, reloading: true}),
			swing: figure({weapon: "club"}, actor => actor.fire()), hit: figure({}, actor => actor.flinch()), dead: figure({dead: true}),
			coloured: figure({color: 0xffff00ff}), forwards: figure({}, null, [4, 0]), backwards: figure({}, null, [-4, 0]), sideways: figure({}, null, [0, 4])})`,
		`["pistol = unknown"]`},
	{"a muzzle is before the chest", `return weapons.slice(0, 5).filter(weapon => {
			const [x, y, z] = figure({weapon}).actors[0].fire();
			return !(x > 0.5 && x < 1.3 && Math.abs(y + 2) < 0.5 && z > 1 && z < 1.6);
		})`, `[]`},
	{"each prop", `const one = (...rest) => ({props: [prop(...rest)]});
		return alike({nothing: {}, ...each(["health", "armour", "ammo", "gem", ...weapons], look => one(0, look)),
			...each(["cylinder", "ring", "arrow", "unknown"], look => one(1, look)), fire: one(2, ""), kind: one(9, ""),
			coloured: one(1, "ring", {color: 0xff0000ff}), later: {...one(0, "health"), time: 1.5}})`,
		`["cylinder = unknown","nothing = kind"]`},
	{"a marker shows what is behind it", `const behind = figure({}, null, [0, 0], [0, 2, 0]), props = [prop(1, "cylinder", {height: 3})];
		return differs(draw({props}), draw({props, ...behind})) > 0.8 * differs(draw(), draw(behind))`, `true`},
	{"an arrow does not block the camera beside it", `return [0, -4].map(y => differs(draw(), draw({props: [prop(1, "arrow", {position: [0, y, 0]})]})) > 0)`, `[true,false]`},
	{"each effect, until it is over", `const shot = (look, ends) => once(effects => effects.shot([-2, 0, 1], ends, look), 1);
		const rocket = (effects, x) => effects.projectiles = [{id: 1, position: [x, 0, 1], velocity: [9, 0, 0]}];
		const driven = (more, flags) => effect(() => {}, 8, i => [vehicle({driven: true, ...more}, {position: [i / 4, 0, 0], flags})]);
		const marks = driven({}, 2);
		marks.effects.advance(3);
		return alike({nothing: {}, flash: shot("rifle", []), tracer: shot("rifle", [[9, 0, 1]]), club: shot("club", [[9, 0, 1]]),
			...each(["world", "player", "vehicle"], kind => once(effects => effects.impact([0, -2, 1], kind))),
			explosion: once(effects => effects.explosion([0, 0, 0], 3)), sparkle: once(effects => effects.sparkle([0, 0, 0])),
			rocket: effect(effects => rocket(effects, 1)), trail: effect((effects, i) => rocket(effects, i - 2), 4),
			skid: driven({}, 2), marks, steam: driven({health: 0.4}, 0), burning: driven({health: 0}, 0),
			over: once(effects => effects.explosion([0, 0, 0], 3), 50)})`,
		`["nothing = club","nothing = over","club = over"]`},
	{"a flood of effects stays within the pools", `let sprites = 0;
		const showing = {sprites: {add: () => sprites++}, lights: []};
		once(effects => {
			for (let i = 0; i < 500; i++) (effects.shot([0, 0, 1], [[9, 0, 1]], "rifle"), effects.impact([0, 0, 0], "world", [0, 0, 1]));
		}, 1).effects.show(showing);
		return [sprites, showing.lights.length]`, `[1728,8]`},
	{"a label stays text, and hides behind a wall and with its prop", `const layer = document.createElement("div"), labels = new PropLabels(layer);
		const shown = (props, ...walls) => (labels.update(props, screenAt([0, 0, 0]), new Space(walls.map(placementOf))), [...layer.querySelectorAll("*")]);
		const label = "<img src=x onerror=alert(1)>", marker = prop(1, "ring", {label});
		return [shown([marker, prop(0, "ammo", {id: 3})]).map(element => element.textContent === label), shown([marker], box([0, -2, 2], [9, 1, 9])).length,
			shown(Array.from({length: 40}, (_, id) => ({...marker, id}))).length, shown([]).length]`, `[[true],0,12,0]`},
	{"the same a thousand kilometres out", `things.display.load([]);
		const far = [1e6 + 0.03, -1e6, 0];
		const near = draw(everything());
		draw();
		return differs(near, draw(everything(far), far)) < 20`, `true`},
	{"the same after the context is lost", `draw();
		const before = draw(everything()), extension = things.context.getExtension("WEBGL_lose_context");
		const after = (event, act) => new Promise(done => { things.sheet.addEventListener(event, () => setTimeout(done)); act(); });
		await after("webglcontextlost", () => extension.loseContext());
		draw(everything());
		await after("webglcontextrestored", () => extension.restoreContext());
		return differs(before, draw(everything()))`, `0`},
	{"with shadows, at night and in full shading", `return [["low", atmosphereAt(23, CLEAR)], ["high", AFTERNOON]].map(([setting, atmosphere]) => {
			things.display.quality.setting = setting;
			return [differs(draw({atmosphere}), draw({atmosphere, ...everything()})) > 2000, things.context.getError()];
		})`, `[[true,0],[true,0]]`},
}
