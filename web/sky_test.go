package web_test

import (
	"slices"
	"testing"
)

// skySetUp defines skyAt, whose clock is the global now, and look, which draws a frame and returns its pixels.
// The eye is 2 m over the origin and faces +Y.
const skySetUp = `
	for (const name of ["scene/sky", "scene/display", "scene/matrix", "scene/effects", "scene/depthmap", "physics/placement"]) {
		Object.assign(window, await import("/assets/" + name + ".js"));
	}
	window.now = 0;
	window.message = (hours, more) => ({clock: hours * 3600e3, rate: 0, cloud: 60, rain: 0, fog: 0, blend: 0, ...more});
	window.skyAt = (hours, more) => { const sky = new Sky(() => now); sky.set(message(hours, more)); sky.advance(0); return sky; };
	window.round = value => Math.round(value * 100) / 100;
	const canvas = document.querySelector("canvas"), display = new Display(canvas);
	window.gl = canvas.getContext("webgl2");
	window.build = (setting, ...objects) => { display.quality.setting = setting; display.load([floor, ...objects].map(placementOf)); };
	window.look = ({atmosphere}, more) => {
		const view = {eye: [0, 0, 2], forward: [0, 1, 0], fieldOfView: 1, near: 0.1}, {width, height} = display.size;
		const projection = perspective(view, width / height, atmosphere.visibility);
		display.draw({view, projection, aspect: width / height, atmosphere, time: 0, actors: [], vehicles: [], props: [], effects: new Effects(), ...more});
		const bytes = new Uint8Array(4 * width * height);
		gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
		const all = Array.from(new Uint32Array(bytes.buffer), value => [value & 255, value >> 8 & 255, value >> 16 & 255]);
		return {all, ground: all.slice(0, 30 * width), sky: all.slice(-30 * width)};
	};
	window.brightness = pixels => pixels.reduce((sum, [r, g, b]) => sum + r + g + b, 0) / 3 / pixels.length;
	window.changed = (a, b, by) => a.filter((pixel, i) => pixel.some((value, j) => Math.abs(value - b[i][j]) > by)).length;
	// Names what is not so, at each setting. Lit scenes come together, since a sketch compiles shaders for the dark.
	window.unmet = claims => ["auto", "high"].flatMap(setting =>
		Object.entries({...claims(setting), "no error": gl.getError() === 0}).filter(([, met]) => !met).map(([name]) => setting + ": " + name));`

var skyCases = []sceneCase{
	{"the clock runs without frames, round midnight", `const sky = skyAt(23, {rate: 60}), still = skyAt(23);
		now += 9 * 60e3; sky.advance(0.016);
		return [sky.hours, still.hours, sky.atmosphere.darkness, sky.atmosphere.sunAt[0] > 0]`, `[8,23,0,true]`},
	{"weather blends from where it stood, and the ground dries after it", `const sky = skyAt(12), seen = [];
		const after = seconds => { now += seconds * 1000; sky.advance(0); seen.push([round(sky.atmosphere.rainfall), sky.atmosphere.wetness > 0]); };
		sky.set(message(12, {rain: 255, blend: 10e3})); after(0); after(5);
		sky.set(message(12, {blend: 10e3})); after(0); after(10); after(300);
		return seen`, `[[0,false],[0.5,true],[0.5,true],[0,true],[0,false]]`},
	{"a time that is set is turned to", `const sky = skyAt(15);
		sky.set(message(0));
		return [0, 1].map(seconds => (sky.advance(seconds), sky.atmosphere.darkness))`, `[0,1]`},
	{"light never jumps in a day", `const sky = skyAt(0, {rate: 60}), lights = [];
		for (let minute = 0; minute < 1440; minute++) {
			now += 1000; sky.advance(1);
			const {sunLight, toSun, skyLight, horizon, darkness} = sky.atmosphere;
			lights.push([...toSun.map(axis => axis * sunLight[0]), ...skyLight, ...horizon, darkness]);
		}
		return changed(lights.slice(1), lights, 0.05)`, `0`},
	{"a clear three o'clock is the afternoon that maps are made for", `const {toSun, sunLight, horizon, cloudCover, visibility} = skyAt(15).atmosphere;
		return [toSun, sunLight, horizon, cloudCover, visibility].flat().map(round)`, `[-0.54,-0.59,0.61,1.3,1.08,0.78,0.62,0.79,0.98,0.45,1100]`},
	{"night, fog and rain are drawn", `return unmet(setting => {
			const far = box([0, 90, 10], [60, 1, 20], {color: "#ff0000"}), red = ({all}) => all.filter(([r, g]) => r > g + 30).length;
			build(setting, far);
			const [day, fog, rain] = [{}, {fog: 220}, {rain: 170}].map(more => look(skyAt(15, more)));
			const streaks = pixels => changed(pixels.slice(1), pixels, 6), open = streaks(look(skyAt(15, {rain: 170, fog: 255})).sky);
			build(setting, box([0, 0, 4], [60, 60, 0.2]));
			const [covered, later] = [0, 1].map(time => look(skyAt(15, {rain: 170}), {time}).ground);
			build(setting);
			const night = look(skyAt(0, {cloud: 0}));
			const fire = look(skyAt(0), {props: [{id: 1, kind: 2, look: "", label: "", position: [0, -1, 0], radius: 2, height: 1, color: 0}]});
			const model = {look: "car", size: [2, 4, 1.5], seats: []}, pose = {position: [0, -3, 0], yaw: 0, pitch: 0, roll: 0, steer: 0, flags: 0};
			const [parked, driven] = [false, true].map(driven => look(skyAt(0), {vehicles: [{id: 1, model, pose, color: 0, health: 1, speed: 0, driven}]}));
			build(setting, box([0, 4, 4], [0.3, 0.3, 0.3], {material: "glow", color: "#ffd88a"}));
			const lamp = look(skyAt(0));
			build(setting, box([0, 12, 5], [30, 1, 10], {material: "windows"}));
			return {
				"night is darker": brightness(night.all) < brightness(day.all) / 2,
				"night can be played in": brightness(night.ground) > 50,
				"stars": night.sky.filter(([r]) => r > 80).length > 3,
				"fog hides what is far": red(day) > 300 && red(fog) === 0,
				"rain falls": open > 20,
				"wet ground is darker": brightness(rain.ground) < 0.9 * brightness(day.ground),
				"a roof keeps the rain off": changed(covered, later, 2) === 0,
				"a fire gives light": brightness(fire.ground) > brightness(night.ground) + 5,
				"headlights": brightness(driven.ground) > brightness(parked.ground) + 20,
				"a lamp gives light": brightness(lamp.ground) > brightness(night.ground) + 20,
				"windows are lit": look(skyAt(0)).all.filter(([r, , b]) => r > 180 && r > b + 40).length > 200,
			};
		})`, `[]`},
	{"under a running clock, shadow maps are kept and shadows glide", `build("high", box([-4, 5, 5], [1, 1, 10]), box([-9, 0, 10], [3, 3, 1]));
		const sky = skyAt(17, {rate: 60}), {begin} = DepthMap.prototype, frames = [];
		let drawn = 0;
		now += 10; sky.advance(0); look(sky);
		DepthMap.prototype.begin = function (...rest) { if (this.texel > 0.04) drawn++; begin.apply(this, rest); };
		// A step of the shadows ends at 1.5 s.
		for (const ms of [700, 780, 20]) { now += ms; sky.advance(0); frames.push(look(sky).all); }
		DepthMap.prototype.begin = begin;
		return [drawn, changed(frames[0], frames[1], 4) > 0, changed(frames[1], frames[2], 4)]`, `[2,true,0]`},
}

// The two share a browser, which costs more to start than either does to run.
func TestSkyIsDrawnAndSoundIsHeard(t *testing.T) {
	t.Parallel()
	checkSceneCases(t, openScenePage(t, skySetUp+soundSetUp), slices.Concat(skyCases, soundCases))
}
