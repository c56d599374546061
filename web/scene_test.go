package web_test

import (
	"encoding/json"
	"testing"

	"dlmp/gameserver/maps"
	"dlmp/web/browsertest"
)

// stageSetUp defines start, which puts the player at the origin among objects, and step, which runs one frame.
const stageSetUp = `
	window.Stage = (await import("/assets/scene/stage.js")).Stage;
	window.canvas = document.querySelector("canvas");
	window.stage = new Stage(canvas, document.querySelector("div"));
	window.gl = canvas.getContext("webgl2");
	window.poseAt = (position, yaw = 0) => ({position, yaw, pitch: 0, flags: 0});
	window.other = (id, position, name = "Player " + id) => ({id, name, ...poseAt(position)});
	window.start = (...objects) => {
		stage.loadMap({objects: [floor, ...objects], spawn_points: []});
		stage.place(1, poseAt([0, 0, 0]));
	};
	window.step = (seconds, controls, others = []) =>
		stage.frame(seconds, {forward: 0, right: 0, jump: false, sprint: false, lookX: 0, lookY: 0, zoom: 0, ...controls}, others);
	window.pixels = () => {
		const bytes = new Uint8Array(4 * canvas.width * canvas.height);
		gl.readPixels(0, 0, canvas.width, canvas.height, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
		return [...new Uint32Array(bytes.buffer)].map(value => [value & 255, value >> 8 & 255, value >> 16 & 255]);
	};
	window.redShare = () => pixels().filter(([r, g, b]) => r > 3 * g && r > 3 * b).length / (canvas.width * canvas.height);
	window.redWall = box([0, 6, 5], [40, 1, 10], {color: "#ff0000"});
	window.shownTags = () => [...document.querySelectorAll(".name-tag")].filter(tag => tag.checkVisibility()).map(tag => +tag.dataset.player);`

// sceneCase is the body of an async function, and the JSON of what it must return.
type sceneCase struct{ name, script, want string }

func checkSceneCases(t *testing.T, b *browsertest.Browser, cases []sceneCase) {
	t.Helper()
	for _, c := range cases {
		if got := string(sceneValue[json.RawMessage](b, c.script)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
	if errs := b.Errors(); len(errs) > 0 {
		t.Errorf("the page reported %q", errs)
	}
}

func TestStagePlaysAndNamesPlayers(t *testing.T) {
	checkSceneCases(t, openScenePage(t, stageSetUp), []sceneCase{
		{"there is a pose only between place and remove", `const before = stage.pose();
			stage.place(1, {position: [1, 2, 3], yaw: 0.5, pitch: 0.25, flags: 0});
			const {position, yaw, pitch} = stage.pose();
			stage.remove(); step(0.1);
			return [before, position.map(Math.round), yaw, pitch, stage.pose()]`, `[null,[1,2,3],0.5,0.25,null]`},
		{"forward and right follow the camera, and the body turns", `return [{forward: 1}, {right: 1}, {forward: 1, lookX: Math.PI / 2}].map(controls => {
				stage.loadMap(null);
				stage.place(1, poseAt([0, 0, 0], Math.PI / 2));
				step(1, controls);
				return [...stage.pose().position, stage.pose().yaw].map(value => Math.round(value) + 0);
			})`, `[[-4,0,0,2],[0,4,0,0],[0,4,0,0]]`},
		{"flags tell of jumping and sprinting", `start();
			return [{}, {sprint: true}, {sprint: true, forward: 1}, {jump: true}].map(controls => (step(0.2, controls), stage.pose().flags))`, `[0,0,2,1]`},
		{"a name stays text", `start(); step(0, {}, [other(7, [1, 3, 0], "<img src=x onerror=alert(1)>")]);
			const tag = document.querySelector('.name-tag[data-player="7"]');
			return [tag.textContent === "<img src=x onerror=alert(1)>", tag.childElementCount]`, `[true,0]`},
		{"a tag stands over its player, and leaves with them", `start(); step(0, {}, [other(2, [0, 3, 0]), other(3, [2, 3, 0])]);
			const [ahead, right] = [...document.querySelectorAll(".name-tag")].map(tag => tag.getBoundingClientRect());
			step(0);
			return [Math.round(ahead.x + ahead.width / 2), right.x > ahead.x + 20, document.querySelectorAll(".name-tag").length]`, `[80,true,0]`},
		{"tags hide behind walls, behind the camera and far away", `start(box([0, 6, 2], [2, 1, 4]));
			step(0, {}, [other(2, [0, 3, 0]), other(3, [0, 9, 0]), other(4, [0, -9, 0]), other(5, [20, 60, 0]), other(6, [5, 9, 0])]);
			return shownTags()`, `[2,6]`},
		{"only a friend is named through a wall, and nobody behind a vehicle or dead", `start(box([0, 6, 2], [2, 1, 4]));
			const others = [other(2, [0, 9, 0]), {...other(3, [0, 9, 0]), friend: true}, {...other(4, [0, 3, 0]), appearance: {dead: true}}, other(5, [2, 3, 0]), other(6, [-2, 3, 0])];
			stage.frame(0, {forward: 0, right: 0, lookX: 0, lookY: 0, zoom: 0}, others, {screened: (eye, path) => path[0] > 1 ? 9 : undefined});
			return shownTags().sort()`, `[3,6]`},
		{"aiming, the body strafes and does not sprint", `start();
			stage.frame(1, {forward: 0, right: 1, sprint: true, lookX: 0, lookY: 0, zoom: 0}, [], {self: {stance: "aiming", facesAim: true}});
			const {position, yaw, flags} = stage.pose();
			return [Math.round(position[0]), yaw + 0, flags]`, `[3,0,4]`},
		{"in a crowd only the nearest are named", `start();
			step(0, {}, Array.from({length: 200}, (_, i) => other(201 - i, [0, 22 - i / 10, 0])));
			return [shownTags().length, Math.max(...shownTags())]`, `[24,25]`},
		{"the camera never has a wall between it and the player", `
			const {OrbitCamera} = await import("/assets/scene/camera.js");
			const {Space} = await import("/assets/physics/space.js");
			const {placementOf} = await import("/assets/physics/placement.js");
			const walls = [[2, 0, 0], [-2, 0, 0], [0, 2, 0], [0, -2, 0], [0, 0, 3.4]].map(at => box(at, at.map(value => value ? 3 : 9)));
			const room = new Space([floor, ...walls].map(placementOf)), camera = new OrbitCamera();
			camera.goBehind(poseAt([0, 0, 0]));
			return Array.from({length: 200}, (_, i) => {
				camera.turn({lookX: 0.3, lookY: Math.sin(i / 7) / 4, zoom: 1});
				return camera.follow(room, {position: [0.15, 0, 0.001], sprinting: false, stance: i % 40 < 20 ? "free" : "aiming"}, 0.1).eye;
			}).filter(([x, y, z]) => Math.max(Math.abs(x), Math.abs(y)) > 0.3 || z < 0.15 || z > 1.75)`, `[]`},
	})
}

func TestStageDraws(t *testing.T) {
	materials, _ := json.Marshal(maps.Materials())
	shapes, _ := json.Marshal(maps.Shapes())
	checkSceneCases(t, openScenePage(t, stageSetUp), []sceneCase{
		{"every shape of the format", `return ` + string(shapes) + `.filter(shape => {
				start(object(shape, [0, 6, 3], [8, 4, 6], {color: "#ff0000"})); step(0);
				return redShare() < 0.05;
			})`, `[]`},
		{"every material of the format but one", `const {MATERIALS} = await import("/assets/scene/shaders/materials.js");
			start({...redWall, material: "invisible"}); stage.place(2, poseAt([0, 0, 0])); step(0);
			return [redShare(), ` + string(materials) + `.filter(name => !MATERIALS.includes(name))]`, `[0,["invisible"]]`},
		{"other players", `start(); step(0); const alone = pixels();
			step(0, {}, [other(2, [2, 0, 0])]);
			return pixels().filter((pixel, i) => String(pixel) !== String(alone[i])).length > 100`, `true`},
		{"again after the context is lost", `start(redWall);
			const extension = gl.getExtension("WEBGL_lose_context");
			const after = (event, act) => new Promise(done => { canvas.addEventListener(event, () => setTimeout(done)); act(); });
			await after("webglcontextlost", () => extension.loseContext());
			step(0.5, {forward: 1});
			await after("webglcontextrestored", () => extension.restoreContext());
			step(0);
			return [stage.pose().position[1] > 1, redShare() > 0.4]`, `[true,true]`},
		{"the town under a blue sky, at each setting", `stage.loadMap(town); stage.place(1, poseAt(town.spawn_points[0].position));
			return ["low", "high", "auto"].map(setting => {
				stage.setQuality(setting); step(0);
				const all = pixels(), sky = all.slice(-10 * canvas.width).filter(([r, , b]) => b > r + 40);
				return [new Set(all.map(String)).size > 300, sky.length > 300, gl.getError()];
			})`, `[[true,true,0],[true,true,0],[true,true,0]]`},
		{"nothing without WebGL 2, and says why", `const flat = document.createElement("canvas");
			flat.getContext("2d");
			try { new Stage(flat, document.createElement("div")); } catch (error) { return error.message.split(",")[0]; }`, `"This game needs WebGL 2"`},
	})
}

func TestSceneQualityFollowsTheFrameRate(t *testing.T) {
	const setUp = `Object.assign(window, await import("/assets/scene/quality.js"));
		window.run = (quality, seconds, frame) => {
			for (let time = 0; time < seconds; time += frame) quality.observe(frame);
			return quality.level.pixels;
		};`
	checkSceneCases(t, openScenePage(t, setUp), []sceneCase{
		{"it falls while frames are slow, and comes back", `const q = new Quality(false);
			return [run(q, 5, 1 / 30), run(q, 10, 1 / 15), run(q, 200, 1 / 60)]`, `[5200000,100000,5200000]`},
		{"one long frame changes nothing", `const q = new Quality(false); q.observe(60); return run(q, 2, 1 / 60)`, `5200000`},
		{"a software renderer starts lowest and stays low", `const q = new Quality(true); return [q.level.pixels, run(q, 60, 1 / 60)]`, `[100000,400000]`},
		{"a pinned level stays", `const q = new Quality(true); q.setting = "high"; return run(q, 10, 1 / 2)`, `5200000`},
		{"only low and high pin it", `return ["low", "high", "ultra"].map(value => (localStorage["dlmp.quality"] = value, storedSetting()))`, `["low","high","auto"]`},
	})
}
