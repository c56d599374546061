package web_test

import (
	"math"
	"slices"
	"testing"

	"dlmp/web/browsertest"
)

// drivingSetUp defines drive, which puts a vehicle among objects. Its hold keeps the pedals down for a time,
// and its until does so until a condition holds. Pedals may be a function.
const drivingSetUp = physicsSetUp + `
	for (const name of ["chassis", "build", "hull", "shapes", "doors", "vector"]) {
		const {length, ...rest} = await import("/assets/physics/" + name + ".js");
		Object.assign(window, rest);
	}
	window.car = {size: [2, 4.2, 1.65], maxSpeed: 32, acceleration: 10, grip: 18};
	window.truck = {size: [2.3, 5.4, 2.2], maxSpeed: 24, acceleration: 6.5, grip: 14};
	window.rocket = {size: [2, 4.3, 1.25], maxSpeed: 70, acceleration: 40, grip: 30};
	window.plain = box([0, 0, -1], [4000, 4000, 2]);
	window.standing = (position, yaw = 0) => ({position, yaw, pitch: 0, roll: 0, steer: 0, flags: 0});
	window.gas = {throttle: 1};
	window.drive = (objects = [plain], model = car, from = standing([0, 0, 0]), rate = 60) => {
		const space = Array.isArray(objects) ? spaceOf(objects) : objects, chassis = new Chassis(model, from);
		const g = {space, chassis, others: [], time: 0, air: 0, knock: {speed: 0, other: 0}, ...from, speed: 0,
			frame(pedals) {
				for (const {pose, velocity} of g.others) pose.position = addScaled(pose.position, velocity, 1 / rate);
				chassis.advance(space, {throttle: 0, steer: 0, handbrake: false, ...(pedals?.call ? pedals() : pedals)}, 1 / rate, g.others);
				const [x, y] = chassis.velocity;
				Object.assign(g, chassis.stance, {speed: Math.hypot(x, y), time: g.time + 1 / rate, air: g.air + chassis.airborne / rate});
				g.slip = Math.abs(wrapAngle(Math.atan2(-x, y) - g.yaw));
				if (chassis.knock.speed > g.knock.speed) g.knock = chassis.knock;
			},
			hold(seconds, pedals) { for (let i = 0; i < Math.round(seconds * rate); i++) g.frame(pedals); return g; },
			until(done, pedals) { for (const end = g.time + 60; !done() && g.time < end;) g.frame(pedals); return g; },
			reach: speed => g.until(() => g.speed >= speed, gas),
			cruise: (speed, more) => () => ({throttle: +(g.speed < speed), ...more}),
		};
		return g;
	};
	// Two drivers, a gap apart, hold their speeds until they meet and then coast. Each sees the other some frames late.
	// It returns how each moves along Y 0.6 s later, how hard each was hit, and how far apart they end.
	window.collide = (models, speeds, late) => {
		const pair = speeds.map((speed, i) => drive([plain], models[i], standing([0, 0, 0], speed < 0 ? Math.PI : 0)).reach(Math.abs(speed)));
		const shift = pair[0].position[1] + 20 - pair[1].position[1], seen = [[], []];
		const run = done => { for (let frames = 0; frames < 600 && !done(frames); frames++) pair.forEach((g, i) => {
			seen[i].push({id: i + 1, model: models[i], driven: true, y: g.position[1], yaw: g.yaw, velocity: g.chassis.velocity});
			const other = seen[1 - i].at(-late);
			g.others = other ? [{...other, pose: standing([0, other.y + (i ? -shift : shift), 0], other.yaw)}] : [];
			g.frame(g.knock.other ? {} : g.cruise(Math.abs(speeds[i])));
		}); };
		run(() => pair[0].knock.other);
		run(frames => frames === 36);
		const after = pair.map(g => g.chassis.velocity[1]);
		run(frames => frames === 120);
		return [...after, ...pair.map(g => g.knock.speed), pair[1].position[1] + shift - pair[0].position[1]];
	};`

// A figure is a script that returns numbers, each of which must lie in its range.
type figure struct {
	name, script string
	want         []span
}

type span struct{ low, high float64 }

func about(value, tolerance float64) span { return span{value - tolerance, value + tolerance} }
func exactly(value float64) span          { return about(value, 1e-6) }
func atLeast(value float64) span          { return span{value, math.Inf(1)} }
func atMost(value float64) span           { return span{math.Inf(-1), value} }

func expectFigures(t *testing.T, b *browsertest.Browser, figures []figure) {
	t.Helper()
	for _, f := range figures {
		// JSON has no NaN, and null would be read as 0.
		got := sceneValue[[]float64](b, "return (() => {"+f.script+"\n})().map(value => Number.isFinite(+value) ? +value : -1e99)")
		for i, want := range f.want {
			if len(got) != len(f.want) || got[i] == -1e99 || got[i] < want.low || got[i] > want.high {
				t.Errorf("%s: got %.5g, want within %.5g", f.name, got, f.want)
				break
			}
		}
	}
}

func TestDriving(t *testing.T) {
	t.Parallel()
	b := openScenePage(t, drivingSetUp+ridingSetUp)
	t.Run("a vehicle handles as its model says", func(t *testing.T) { expectFigures(t, b, handlingFigures) })
	t.Run("a vehicle meets what is in its way", func(t *testing.T) { expectFigures(t, b, collisionFigures) })
	t.Run("the fleet shows vehicles where they belong", func(t *testing.T) { expectFigures(t, b, fleetFigures) })
	t.Run("a ride speaks for its player", func(t *testing.T) { expectFigures(t, b, rideFigures) })
	t.Run("random driving stays finite, within limits and outside solids", func(t *testing.T) {
		for _, fault := range sceneValue[[]string](b, randomDriving) {
			t.Error(fault)
		}
	})
}

var handlingFigures = []figure{
	{"parked, it stands level on the ground", `const g = drive().hold(2); return [...g.position, g.pitch, g.roll]`,
		[]span{exactly(0), exactly(0), about(0, 0.001), exactly(0), exactly(0)}},
	{"it reaches its top speed in 1.5 times speed over acceleration, and keeps to it", `const g = drive().reach(31.99);
		return [g.time, g.hold(3, gas).speed]`, []span{about(4.8, 0.15), about(32, 0.01)}},
	{"it brakes at its grip, nose down, and then reverses", `const g = drive().reach(31.99), from = g.position[1], back = {throttle: -1};
		return [g.hold(0.5, back).pitch, g.chassis.handling.braking, g.until(() => g.speed < 0.1, back).position[1] - from, g.hold(3, back).chassis.velocity[1]]`,
		[]span{{-0.06, -0.015}, exactly(1), about(32*32/(2*18.0), 0.5), about(-12, 0.05)}},
	{"the wheels limit a turn at a crawl, and the grip at speed", `return [3, 20].map(speed => {
			const g = drive().reach(speed), turning = g.cruise(speed, {steer: 1}), yaw = g.hold(2, turning).yaw;
			return speed / wrapAngle(g.hold(1, turning).yaw - yaw);
		})`, []span{about(4.2, 0.3), about(20*20/18.0, 1)}},
	{"it leans out of a bend, does not slide, and gains no speed there", `const g = drive().reach(12).hold(1, {steer: 1});
		return [g.roll, g.chassis.handling.skid, g.speed]`, []span{{0.04, 0.09}, exactly(0), {9, 11}}},
	{"a tap of a key at top speed is a nudge", `return [drive().reach(31).hold(0.1, {...gas, steer: 1}).hold(1, gas).yaw]`, []span{{0.01, 0.04}}},
	{"in reverse the tail goes the way that it is steered", `const g = drive().hold(1, {throttle: -1, steer: 1}); return [g.position[0], g.yaw]`,
		[]span{atMost(-0.1), atMost(-0.5)}},
	{"the handbrake swings it into a drift, which ends when the keys are let go", `
		const gripping = drive().reach(20).hold(0.8, {...gas, steer: 1}), g = drive().reach(20).hold(0.8, {...gas, steer: 1, handbrake: true});
		return [g.yaw / gripping.yaw, g.slip, g.chassis.handling.skid, g.hold(1, gas).slip, g.speed]`,
		[]span{atLeast(2), {0.45, 0.9}, exactly(1), atMost(0.03), atLeast(16)}},
	{"a weak engine climbs 35°, and it holds there with no key down", `const g = drive([plain, object("ramp", [0, 25, 14], [9, 40, 28])], truck);
		const z = g.until(() => g.position[2] > 9, gas).until(() => g.speed < 0.01).hold(1).position[2];
		return [g.pitch * 180 / Math.PI, g.hold(2).position[2] - z]`, []span{about(35, 0.5), about(0, 0.001)}},
	{"it jumps from a ramp and lands on its wheels, unhurt", `const g = drive([plain, object("ramp", [0, 106, 1], [6, 12, 2])]);
		g.until(() => g.air > 0 && !g.chassis.airborne, g.cruise(30));
		return [g.position[1] - 112, g.hold(0.7, gas).pitch, g.speed, g.knock.speed]`, []span{about(22, 3), about(0, 0.03), atLeast(29), atMost(6)}},
	{"a run ends alike at 5, 60 and 144 frames a second", `const [a, ...others] = [5, 60, 144].map(rate =>
			drive([plain, object("ramp", [0.8, 15, 0.5], [3, 6, 1]), box([-12, 40, 1], [1, 90, 2])], car, standing([0, 0, 0]), rate)
				.hold(2, gas).hold(1, {...gas, steer: 1, handbrake: true}).hold(2, {...gas, steer: -1}));
		return [a.knock.speed, ...others.map(b => distance(a.position, b.position))]`, []span{atLeast(3), exactly(0), exactly(0)}},
	{"keys alone take it round the town's ring road, clear of everything", `
		const g = drive(town.objects, car, standing([100, 0, -0.14]));
		let turned = 0, widest = 0;
		// The road is a square with corners of 20 m radius. Its nearest point to a place is 20 m out from a smaller square.
		const nearest = ([x, y]) => { const inner = [clamp(x, -80, 80), clamp(y, -80, 80), 0]; return addScaled(inner, normalize(subtract([x, y, 0], inner)), 19); };
		const bearing = reach => { const [x, y] = subtract(nearest(addScaled(g.position, direction(g.yaw, 0), reach)), g.position); return wrapAngle(Math.atan2(-x, y) - g.yaw); };
		const cornering = reach => addScaled(g.position, direction(g.yaw, 0), reach).slice(0, 2).every(part => Math.abs(part) > 78);
		for (let yaw = 0; g.time < 60 && (turned < 6 || g.position[1] < 0); yaw = g.yaw) {
			const off = bearing(4 + g.speed * 0.3);
			g.hold(0.05, {throttle: g.speed > 19 && cornering((g.speed ** 2 - 19 ** 2) / 30) ? -1 : 1, steer: Math.abs(off) > 0.04 ? Math.sign(off) : 0});
			turned += wrapAngle(g.yaw - yaw);
			widest = Math.max(widest, groundDistance(nearest(g.position), g.position));
		}
		return [g.time, widest, g.knock.speed]`, []span{{25, 36}, atMost(4), atMost(0.1)}},
}

var collisionFigures = []figure{
	{"it mounts a kerb at any speed, and a high step stops it", `return [[0.3, 2], [0.3, 30], [0.7, 30]].map(([height, speed]) => {
			const g = drive([plain, box([0, 3 * speed + 102, 0], [40, 200, 2 * height])]);
			return g.hold(6.5, g.cruise(speed)).position[2];
		})`, []span{about(0.3, 0.01), about(0.3, 0.01), about(0, 0.01)}},
	{"a sheet and a wire stop it at 70 m/s and 5 frames a second", `return [[9, 0.001, 4], [0.01, 0.01, 4]].flatMap(size => {
			const g = drive([plain, box([0.4, 200, 2], size)], rocket, standing([0, 0, 0]), 5).hold(7, gas);
			return [g.position[1], g.knock.speed];
		})`, []span{about(197.85, 0.03), about(70, 0.1), about(197.85, 0.03), about(70, 0.1)}},
	{"a wall of many parts turns a glancing blow along itself", `
		const wall = Array.from({length: 60}, (_, i) => box([20.5, i * 3, 1], [1, 3, 2]));
		const g = drive([plain, ...wall], car, standing([0, 0, 0], -0.3));
		g.until(() => g.knock.speed > 0, gas).hold(1.5, gas);
		return [g.knock.speed, g.yaw, g.speed]`, []span{about(8.5, 0.7), about(0, 0.03), atLeast(29)}},
	{"a corner that it only just catches does not stop it", `const g = drive([plain, box([1.4, 100, 1], [1, 1, 2])]).hold(6, gas);
		return [g.position[0], g.speed]`, []span{about(-0.1, 0.01), about(32, 0.1)}},
	{"nose to a wall, it can be steered away", `return [drive([plain, box([0, 3, 1], [200, 1, 2])]).hold(1, gas).hold(3, {...gas, steer: 1}).speed]`, []span{atLeast(5)}},
	{"a long fall is a crash, and ends on a sheet", `const g = drive([box([0, 0, 0], [9, 9, 0.001])], car, standing([0, 0, 100])).hold(5);
		return [g.position[2], g.knock.speed]`, []span{about(0, 0.01), about(38, 1)}},
	{"put down on its roof, it rights itself", `const g = drive([plain], car, {...standing([0, 0, 1]), roll: 3}).hold(3); return [g.roll, g.position[2]]`,
		[]span{about(0, 0.01), about(0, 0.01)}},
	{"beached on a block, it crawls off", `return [drive([plain, box([0, 0, 0.5], [1, 2, 1])], car, standing([0, 0, 1])).hold(1).hold(3, gas).position[1]]`, []span{atLeast(10)}},
	{"boxed in, it hops out once both ways have been tried", `const g = drive([plain, box([0, 2.8, 0.8], [9, 1, 1.6]), box([0, -2.8, 0.8], [9, 1, 1.6])]);
		const pushed = g.hold(4, gas).position[1];
		for (let tries = 0; tries < 3 && g.position[1] < 2; tries++) g.hold(1, {throttle: -1}).hold(3, gas);
		return [pushed, Math.abs(g.position[1])]`, []span{atMost(0.21), atLeast(5)}},
	{"put inside a house, it comes out no faster than the server allows", `const g = drive([plain, box([0, 0, 5], [20, 12, 10])], car, standing([0, 1, 0]));
		return [distance(g.hold(0.25).position, [0, 1, 0]), ...g.hold(2).position]`, []span{{1, 10}, about(0, 0.01), about(8.1, 0.05), about(0, 0.01)}},
	{"it stops at a parked vehicle, and names it", `const g = drive();
		g.others = [{id: 7, model: truck, pose: standing([0, 100, 0]), velocity: [0, 0, 0]}];
		return [g.hold(8, gas).position[1], g.knock.speed, g.knock.other]`, []span{about(95.2, 0.05), about(32, 0.1), exactly(7)}},
	{"running into the back of another is as hard as the difference in speed", `const g = drive([plain], car, standing([0, 0, 0]), 10).reach(31.99);
		g.others = [{id: 7, model: car, pose: standing([0, g.position[1] + 8, 0]), velocity: [0, 28, 0]}];
		return [g.hold(3, gas).speed, g.knock.speed, g.others[0].pose.position[1] - g.position[1]]`, []span{about(28, 0.3), about(4, 0.1), about(4.2, 0.3)}},
	{"head-on, two drivers stop each other, however late they see it", `return [4, 15].flatMap(late => collide([car, car], [20, -20], late))`,
		slices.Repeat([]span{{-4, 0}, {0, 4}, about(40, 1), about(40, 1), {4.2, 22}}, 2)},
	{"a driver who is rammed is knocked on, and the other follows", `return collide([car, car], [24, 0], 6)`,
		[]span{{3, 13}, {4, 16}, about(24, 1), {9, 25}, atLeast(4.1)}},
	{"pushing on after a crash is no second crash", `const g = drive();
		g.others = [{id: 7, model: car, driven: true, pose: standing([0, 10, 0]), velocity: [0, 0, 0]}];
		const first = g.until(() => g.knock.other, gas).knock.speed;
		g.knock = {speed: 0};
		return [first, g.hold(4, gas).knock.speed, g.position[1]]`, []span{about(10, 1), atMost(6), {5.7, 6.6}}},
	{"a truck wins against a car", `return collide([truck, car], [20, -20], 6)`, []span{{1, 6}, {7, 13}, about(40, 1), about(40, 1), atLeast(4.8)}},
	{"a faster one shoves it, but not past its limit or into a wall", `const g = drive([plain, box([60.5, 0, 1], [1, 90, 2])], truck);
		g.others = [{id: 7, model: rocket, pose: standing([-9, 0, 0], -Math.PI / 2), velocity: [70, 0, 0]}];
		let fastest = 0;
		for (let x = 0; g.time < 3; x = g.position[0]) fastest = Math.max(fastest, (g.hold(1 / 60).position[0] - x) * 60);
		return [fastest, g.position[0]]`, []span{{20, 1.25 * 24}, {1, 59}}},
	{"a walker is stopped by a vehicle, and stands on its roof", `return [[0, -5, 0], [0, -5, 9]].flatMap(from => {
			const space = spaceOf([plain]), {walker} = play(space, from), solids = [solidOf(car, standing([0, 0, 0]))];
			for (const y of [1, 0]) walker.advance(space, {x: 0, y}, 1, solids);
			return walker.position.slice(1);
		})`, []span{about(-2.44, 0.01), about(0, 0.01), about(-0.5, 0.5), about(1.65, 0.01)}},
	{"a sprinter is shoved by a vehicle at under 10 m/s, and never through a wall", `return [5, 30, 70].flatMap(speed => {
			const space = spaceOf([plain, box([0, 12, 1], [90, 0.01, 2])]), {walker} = play(space);
			let fastest = 0;
			for (let frame = 0; frame < 240; frame++) {
				const before = walker.position, solid = solidOf(car, standing([0, Math.min(frame / 60 * speed - 3, 10), 0]));
				walker.advance(space, {x: 0, y: 1, sprint: true}, 1 / 60, [solid]);
				fastest = Math.max(fastest, distance(before, walker.position) * 60);
			}
			return [fastest, walker.position[1]];
		})`, []span{{7.9, 9.5}, atMost(11.7), {8.5, 9.5}, atMost(11.7), {8.5, 9.5}, atMost(11.7)}},
}

const randomDriving = `
	let seed = 5;
	const random = (low, high) => low + (high - low) * (seed = seed * 48271 % 2147483647) / 2147483647;
	const three = (low, high) => [random(low, high), random(low, high), random(low, high)];
	const pen = [0, 1, 2, 3].map(i => box(scale(direction(i * Math.PI / 2, 0), 30), [62, 0.01, 400], {rotation: [0, 0, 90 * i]}));
	return [car, truck, rocket, car].flatMap((model, round) => {
		const heap = [1, 2, 3, 4].flatMap(() => Object.keys(SHAPES)).map(shape =>
			object(shape, [random(-28, 28), random(-28, 28), random(-1.5, 1.5)], three(0.2, 9), {rotation: round % 2 ? three(-180, 180) : [0, 0, random(-180, 180)]}));
		const g = drive([plain, ...pen, ...heap], model, standing([0, 0, 10])), {half, height} = buildOf(model), faults = [];
		let travelled = 0;
		for (let move = 0; move < 30; move++) {
			const pedals = {throttle: random(0, 1) < 0.7 ? 1 : -1, steer: Math.round(random(-1.4, 1.4)), handbrake: random(0, 1) < 0.15};
			g.others = [{id: 1, model: truck, pose: standing(add(g.position, [random(-9, 9), 9, 0]), random(0, 6)), velocity: [0, -random(0, 30), 0], driven: move % 2}];
			for (let frame = random(20, 100); frame > 0; frame--) {
				const before = g.position, [x, y, z] = g.hold(1 / 60, pedals).position, stride = groundDistance(before, g.position);
				const fault = Object.entries({
					"not finite": ![x, y, z, g.yaw, g.pitch, g.roll].every(Number.isFinite),
					"too fast": Math.max(stride, z - before[2]) * 60 > 1.25 * model.maxSpeed,
					"outside the pen": Math.max(Math.abs(x), Math.abs(y)) > 30 || z < -0.6,
					"overturned": axesOf(g)[2][2] < 0.3,
					"inside a solid": !new Hull(half.map(size => size - 0.02), axesOf(g)).fit(g.space, pointOn(g, [0, 0, height]), 0),
				}).find(([, found]) => found);
				if (fault) faults.push(fault[0] + " in round " + round + ", move " + move + ", at " + g.position);
				travelled += stride;
			}
		}
		if (travelled < 80 || g.knock.speed < 6) faults.push("round " + round + " went " + travelled + " m and met things at " + g.knock.speed + " m/s");
		return faults.slice(0, 3);
	})`
