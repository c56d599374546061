package web_test

import (
	"math"
	"testing"
)

// physicsSetUp defines play, which stands a walker among objects. Its hold keeps an intent up for a time,
// and returns the position.
const physicsSetUp = `
	const {placementOf} = await import("/assets/physics/placement.js");
	const {Space} = await import("/assets/physics/space.js");
	const {Walker} = await import("/assets/physics/walker.js");
	window.BODY = (await import("/assets/physics/motion.js")).BODY;
	window.spaceOf = objects => new Space(objects.map(placementOf));
	window.play = (objects, from = [0, 0, 0], rate = 60) => {
		const space = Array.isArray(objects) ? spaceOf(objects) : objects, walker = new Walker(from, 0);
		const game = {walker, highest: -Infinity, framesInAir: 0, hold(seconds, intent) {
			for (let i = 0; i < Math.round(seconds * rate); i++) {
				walker.advance(space, {x: 0, y: 0, jump: false, sprint: false, ...intent}, 1 / rate);
				game.highest = Math.max(game.highest, walker.position[2]);
				game.framesInAir += walker.airborne;
			}
			return walker.position;
		}};
		return game;
	};
	window.stairs = (count, rise) => Array.from({length: count}, (_, i) => box([0, 12 + i * 0.35, 0], [4, 20, 2 * rise * (i + 1)]));`

func TestPhysicsTakesTheWalkerWhereItShould(t *testing.T) {
	b := openScenePage(t, physicsSetUp)
	const radius = 0.34
	cases := []struct {
		name, script string
		want         []float64
	}{
		{"walks at 4.5 m/s", `const g = play([floor]); return [-g.hold(1, {y: 1})[1] + g.hold(1, {y: 1})[1]]`, []float64{4.5}},
		{"sprints at 8 m/s, and no faster on a diagonal", `const g = play([floor]), run = () => Math.hypot(...g.hold(1, {x: 1, y: 1, sprint: true}));
			return [-run() + run()]`, []float64{8}},
		{"a wall stops it", `return play([floor, box([0, 5.5, 1], [9, 1, 2])]).hold(2, {y: 1})`, []float64{0, 5 - radius, 0}},
		{"what is not solid does not", `return [+(play([floor, box([0, 2, 1], [9, 1, 2], {solid: false})]).hold(2, {y: 1})[1] > 8)]`, []float64{1}},
		{"it slides along a wall of many parts into the corner", `
			const parts = [0, 1, 2, 3, 4, 5].map(x => box([x, 1.5, 1], [1, 1, 2]));
			return play([floor, ...parts, box([5.5, 0, 1], [1, 9, 2])]).hold(3, {x: 1, y: 1})`, []float64{5 - radius, 1 - radius, 0}},
		{"a turned box stops it at its face", `const turned = box([-4, 4, 1], [9, 2, 2], {rotation: [0, 0, 45]});
			return [Math.hypot(...play([floor, turned]).hold(2, {x: -1, y: 1}))]`, []float64{4*math.Sqrt2 - 1 - radius}},
		{"it stands still on a tilted box", `return play([box([0, 0, 0], [9, 9, 2], {rotation: [30, 0, 70]})], [0, 0, 3]).hold(3)`,
			[]float64{0, 0, 1/math.Cos(math.Pi/6) + radius*math.Tan(math.Pi/6)}},
		{"it climbs a ramp and comes down, never in the air", `
			const g = play([floor, object("ramp", [0, 5, 2], [4, 6, 4]), box([0, 18, 2], [4, 20, 4])]);
			return [g.hold(3, {y: 1})[2], g.hold(2, {y: -1, sprint: true})[2], g.framesInAir]`, []float64{4, 0, 0}},
		{"it climbs stairs and comes down, never in the air", `const g = play([floor, ...stairs(10, 0.3)]);
			return [g.hold(2, {y: 1})[2], g.hold(2, {y: -1})[2], g.framesInAir]`, []float64{3, 0, 0}},
		{"it mounts a kerb from rest", `return [play([floor, ...stairs(1, 0.4)], [0, 1.659, 0]).hold(1, {y: 0.2})[2]]`, []float64{0.4}},
		{"a high step is a wall", `return play([floor, ...stairs(1, 0.6)]).hold(1, {y: 1})`, []float64{0, 2 - radius, 0}},
		{"so is a steep slope", `return play([floor, object("ramp", [0, 3, 2], [9, 2, 4])]).hold(2, {y: 1, sprint: true})`, []float64{0, 2 - radius, 0}},
		{"a held jump is one jump of 1.25 m", `const g = play([floor]); return [g.hold(1, {jump: true})[2], g.highest]`, []float64{0, 1.25}},
		{"a ceiling cuts a jump short", `const g = play([floor, box([0, 0, 2.76], [9, 9, 1])], [0, 0, 0], 120);
			return [g.hold(1, {jump: true})[2], g.highest]`, []float64{0, 0.5}},
		{"a jump just after an edge counts, and a late one does not", `return [0.05, 0.2].map(delay => {
				const g = play([box([0, 0, -1], [2, 2, 2])]);
				while (!g.walker.airborne) g.hold(1 / 60, {y: 1});
				g.hold(delay); g.hold(0.5, {jump: true});
				return +(g.highest > 1);
			})`, []float64{1, 0}},
		{"a jump just before landing counts, and an early one does not", `return [0.6, 0.3].map(delay => {
				const g = play([floor], [0, 0, 5]);
				g.hold(delay);
				return +(g.hold(1 - delay, {jump: true})[2] > 1);
			})`, []float64{1, 0}},
		{"it jumps out from between two steep slopes", `
			const g = play([-1, 1].map(side => object("ramp", [0, side, 2], [9, 2, 4], {rotation: [0, 0, side > 0 ? 0 : 180]})), [0, 0.1, 3]);
			return [-g.hold(2)[2] + g.hold(1 / 3, {jump: true})[2]]`, []float64{1.25}},
		{"a long fall at 5 frames a second ends on a sheet", `return play([box([0, 0, 0], [2, 2, 0.001])], [0, 0, 300], 5).hold(9)`, []float64{0, 0, 0}},
		{"a fall out of the world goes on, at 50 m/s", `const g = play([box([7, 7, -1], [2, 2, 2])]);
			return [g.hold(3)[2] - g.hold(1)[2]]`, []float64{50}},
		{"it strafes at the pace that it is given, facing the way that it is told", `const g = play([floor]), go = () => g.hold(1, {x: 1, face: 1, pace: 0.5})[0];
			return [-go() + go(), g.walker.yaw]`, []float64{2.25, 1}},
		{"placed in a thick wall, it comes out", `return play([floor, box([0, 1, 5], [9, 4, 10])]).hold(1)`, []float64{0, -1 - radius, 0}},
		{"placed in a crack, it comes out on top", `return play([floor, box([0, 2.1, 2], [9, 4, 4]), box([0, -2.1, 2], [9, 4, 4])]).hold(1)`, []float64{0, 0, 4}},
		{"a wall stops it 99 km out, among 100,000 objects", `
			const many = Array.from({length: 99998}, (_, i) => box([99002 + i % 300 * 3, 99000 + Math.floor(i / 300) * 3, 1], [1, 1, 2]));
			return play([box([0, 0, -1], [2e5, 2e5, 2]), box([99000, 99005.5, 1], [2, 1, 2]), ...many], [99000, 99000, 0]).hold(2, {y: 1})`,
			[]float64{99000, 99005 - radius, 0}},
		{"a run with a jump ends alike at 5, 60 and 144 frames a second", `const [a, ...others] = [5, 60, 144].map(rate => {
				const g = play([floor, ...stairs(3, 0.3), box([2, 9, 2], [1, 9, 4], {rotation: [0, 5, 20]})], [0, 0, 0], rate);
				g.hold(1, {y: 1}); g.hold(1, {y: 1, x: 0.2, jump: true, sprint: true});
				return g.hold(1, {x: -1});
			});
			return others.map(b => Math.hypot(...a.map((value, i) => value - b[i])))`, []float64{0, 0}},
	}
	for _, c := range cases {
		got := sceneValue[[]float64](b, c.script)
		for i, want := range c.want {
			if len(got) != len(c.want) || math.Abs(got[i]-want) > 0.02 {
				t.Errorf("%s: got %.3f, want %.3f", c.name, got, c.want)
				break
			}
		}
	}
}

func TestPhysicsKeepsARandomWalkerOutOfEveryShape(t *testing.T) {
	b := openScenePage(t, physicsSetUp)
	faults := sceneValue[[]string](b, `
		const {SHAPES} = await import("/assets/physics/shapes.js");
		let seed = 1;
		const random = (low, high) => low + (high - low) * (seed = seed * 48271 % 2147483647) / 2147483647;
		const three = (low, high) => [random(low, high), random(low, high), random(low, high)];
		const pen = [0, 90, 180, 270].map(a => box([-9 * Math.sin(a / 180 * Math.PI), 9 * Math.cos(a / 180 * Math.PI), 0], [20, 0.01, 60], {rotation: [0, 0, a]}));
		const faults = [];
		for (let round = 0; round < 8; round++) {
			const heap = [1, 2, 3, 4].flatMap(() => Object.keys(SHAPES)).map(shape =>
				object(shape, [random(-8, 8), random(-8, 8), random(0, 2)], three(0.2, 5), {rotation: three(-180, 180)}));
			const space = spaceOf([floor, ...pen, ...heap]), g = play(space, [0, 0, 8]);
			const thinner = {radius: BODY.radius - 0.03, halfHeight: BODY.halfHeight - 0.03};
			let travelled = 0, before = g.walker.position;
			for (let move = 0; move < 80; move++) {
				const intent = {x: random(-1, 1), y: random(-1, 1), sprint: true, jump: random(0, 1) < 0.4};
				for (let frame = 0; frame < 30; frame++) {
					const [x, y, z] = g.hold(1 / 60, intent), centre = [x, y, z + BODY.halfHeight];
					const stride = Math.hypot(x - before[0], y - before[1]);
					if (space.makeRoom(thinner, centre) !== centre || z < -0.001 || Math.max(Math.abs(x), Math.abs(y)) > 9 || stride > 0.25) {
						faults.push("round " + round + ", move " + move + ": from " + before + " to " + [x, y, z]);
					}
					travelled += stride;
					before = [x, y, z];
				}
			}
			if (travelled < 40) faults.push("round " + round + ": stuck after " + travelled + " m");
		}
		return faults.slice(0, 5)`)
	for _, fault := range faults {
		t.Error(fault)
	}
}

func TestPhysicsOfTheTown(t *testing.T) {
	b := openScenePage(t, physicsSetUp+`
		window.space = spaceOf(town.objects);
		window.near = (a, b, reach) => Math.hypot(...b.map((value, i) => value - a[i])) < reach;
		// Walks to each point in turn, and returns the first that was not reached. A fourth value asks for a jump.
		window.follow = (from, ...points) => {
			const g = play(space, from);
			return points.filter(([x, y, z, jumps]) => {
				for (let frame = 0; frame < 900 && (g.walker.airborne || !near(g.walker.position, [x, y], 0.2)); frame++) {
					const [dx, dy] = [x - g.walker.position[0], y - g.walker.position[1]];
					g.hold(1 / 60, {x: 2 * dx, y: 2 * dy, jump: jumps && Math.hypot(dx, dy) < 3.1});
				}
				return !near(g.hold(0.2), [x, y, z], 0.5);
			}).slice(0, 1).map(String);
		};`)
	for name, script := range map[string]string{
		"every spawn stands free, with 5 m of level ground ahead": `return town.spawn_points.filter(({position, yaw}) => {
				const g = play(space, position), x = -Math.sin(yaw / 180 * Math.PI), y = Math.cos(yaw / 180 * Math.PI);
				const stood = near(g.hold(0.5), position, 0.01), reached = g.hold(1.2, {x, y});
				return !stood || near(reached, position, 5) || g.highest > position[2] + 0.01 || g.framesInAir > 0;
			}).map(({id}) => id)`,
		"the edge holds a player who jumps at it from the height of the spire": `return [0, 1, 2, 3, 4, 5, 6, 7].map(i => {
				const x = Math.cos(i * Math.PI / 4), y = Math.sin(i * Math.PI / 4);
				const out = 115 / Math.max(Math.abs(x), Math.abs(y));
				return play(space, [out * x, out * y, 26]).hold(8, {x, y, sprint: true, jump: true});
			}).filter(end => end.some(value => Math.abs(value) > 126)).map(String)`,
		"stairs, a ramp and the footbridge lead over the roofs": `return follow([22, -22, 0],
			[26, -25.7, 0], [35, -25.7, 3.55], [35.6, -23.4, 3.55], [35.6, -13, 6.45], [32.5, -8, 6.45], [32.5, 9, 6.45])`,
		"the bridge leads to the park": `return follow([0, -12, 0], [0, -47, 1.2], [0, -67, 0.5])`,
		"the canal has a way out":      `return follow([0, -47, -1.7], [9, -49.9, -1.7], [17.2, -49.9, 0.1], [17.2, -53, 0])`,
		"the jumping course can be finished at a walk": `const tops = town.objects.filter(({id}) => /^course_\d/.test(id));
			return follow([15, -59, 0], ...tops.flatMap(({position: [x, y, z], size: [width, , height]}) => {
				const top = z + height / 2;
				return width > 5 ? [[x - 3, y, top, true], [x + 2.6, y, top]] : [[x + (width > 4 ? 1.2 : 0), y, top, true]];
			}))`,
	} {
		if faults := sceneValue[[]string](b, script); len(faults) > 0 {
			t.Errorf("%s: not at %q", name, faults)
		}
	}
}
