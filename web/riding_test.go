package web_test

// ridingSetUp defines scene, a fleet among objects that is run as the game runs it. Vehicle 1 stands at the pose given.
// What its ride sends goes through the codec into sent.
const ridingSetUp = `
	const {Fleet} = await import("/assets/client/fleet.js"), {Ride} = await import("/assets/client/ride.js");
	const {encodeMessage, readMessage} = await import("/assets/client/codec.js"), {Reader} = await import("/assets/client/wire.js");
	window.scene = (objects = [plain], pose = standing([0, 0, 0])) => {
		const fleet = new Fleet(50), space = spaceOf(objects);
		fleet.receive({type: "Models", list: [{...car, id: 3, health: 1000, seats: [[-0.4, 0, 0.3], [0.4, 0, 0.3]]}]});
		const s = {fleet, now: 0, sent: [],
			put: (id, pose, more) => fleet.receive({type: "Vehicle", id, model: 3, color: 0, health: 1000, locked: false, epoch: 0, pose, ...more}),
			driver: vehicle => fleet.receive({type: "Status", player: 9, vehicle, seat: 0}),
			// The server's clock is 5000 ahead.
			report: (vehicle, pose, time) => fleet.record({time: time + 5000, vehicles: [{vehicle, epoch: 0, age: 0, pose}]}, time, s.now),
			seating: more => ({life: 1, epoch: 4, vehicle: 1, seat: 0, frozen: false, keepCamera: false, vehiclePose: pose, ...more}),
			board(more) { s.ride = new Ride(fleet, s.seating(more)); return s; },
			run(seconds, controls, each) {
				for (let i = 0; i < Math.round(seconds * 100); i++) {
					s.now += 10;
					each?.();
					fleet.advance(space, s.now);
					s.ride?.advance(space, {forward: 0, right: 0, jump: false, lookX: 0, lookY: 0, zoom: 0, ...controls}, 0.01);
					for (const message of s.ride?.outbox() ?? []) s.sent.push({...wired(message), at: s.now, pace: Math.abs(s.vehicle.speed)});
				}
				return s;
			},
		};
		s.put(1, pose);
		s.vehicle = fleet.get(1);
		return s;
	};
	window.wired = message => readMessage(new Reader(encodeMessage(message, "client")), "client");`

var fleetFigures = []figure{
	{"one left in the air drops onto the slope below, and stays there when it is shot", `
		const s = scene([object("ramp", [0, 0, 0], [20, 20, 4])], standing([1, 0, 3])), falling = s.run(0.3).vehicle.pose.position[2];
		s.run(3).put(1, standing([1, 0, 3]), {health: 500});
		const {pose, health} = s.run(0.02).vehicle;
		return [falling, ...pose.position, pose.pitch, health]`,
		[]span{{1.5, 2.5}, exactly(1), exactly(0), about(0, 0.05), about(0.197, 0.01), exactly(0.5)}},
	{"another's moves evenly, and says which moment it shows", `const s = scene(), speeds = [];
		s.driver(1);
		s.run(3, {}, () => {
			if (s.now % 50 === 0) s.report(1, {...standing([0, (s.now - 30) / 50, 0]), flags: 4}, s.now - 30);
			if (s.now > 1000) speeds.push(s.vehicle.speed);
		});
		const {pose, seen, horn, driven, revs} = s.vehicle;
		return [Math.min(...speeds), Math.max(...speeds), (seen - 5000) / 50 - pose.position[1], horn, driven, revs]`,
		[]span{about(20, 1.01), about(20, 1.01), about(0, 0.03), exactly(1), exactly(1), {0.5, 1}}},
	{"when its driver leaves in the air, it plays to the end and drops", `const s = scene();
		s.driver(1);
		s.run(1, {}, () => s.now % 50 || s.report(1, standing([0, s.now / 50, 2]), s.now));
		s.driver(0);
		return [s.run(0.01).vehicle.pose.position[1], ...s.run(2).vehicle.pose.position, s.vehicle.speed]`,
		[]span{{17, 19.5}, exactly(0), exactly(20), about(0, 0.01), exactly(0)}},
	{"a shot meets the nearest as it is drawn, but not the shooter's own", `const s = scene();
		s.put(2, standing([0, 10, 0], Math.PI / 2));
		const shot = (z, except) => s.run(0.01).fleet.trace([0, -10, z], [0, 40, 0], except);
		return [shot(1).vehicle, shot(1).fraction * 40, shot(1, 1).vehicle, shot(1, 1).fraction * 40, shot(1.7) === null]`,
		[]span{exactly(1), about(7.9, 0.01), exactly(2), about(19, 0.01), exactly(1)}},
	{"the nearest that is in reach, whole, unlocked and still there can be boarded", `const s = scene(), at = x => s.fleet.boardable([x, 0, 0])?.id ?? 0;
		s.put(2, standing([5, 0, 0]));
		const found = [at(2), at(3), at(-5)];
		for (const more of [{locked: true}, {health: 0}]) { s.put(2, standing([5, 0, 0]), more); found.push(at(3)); }
		s.fleet.receive({type: "Gone", id: 1});
		return [...found, at(3)]`, []span{exactly(1), exactly(2), exactly(0), exactly(1), exactly(1), exactly(0)}},
}

var rideFigures = []figure{
	{"the driver's keys reach the wire and the screen", `const s = scene().board().run(1, {forward: 1, right: 1, horn: true});
		const {epoch, pose} = wired(s.ride.drive(0, 0)), shown = distance(pose.position, s.vehicle.pose.position);
		return [epoch, pose.position[0], pose.steer, pose.flags, shown, s.vehicle.load, s.run(0.1, {jump: true}).ride.drive(0, 0).pose.flags]`,
		[]span{exactly(4), atLeast(1), atMost(-0.3), exactly(4), about(0, 0.001), atLeast(0.9), exactly(3)}},
	{"frozen in the air it holds still and revs, and goes when it is freed", `const s = scene([plain], standing([0, 0, 1])).run(1).board({frozen: true});
		const held = s.run(1, {forward: 1, right: 1}).ride.drive(0, 0).pose, revs = s.vehicle.revs;
		s.ride.place(s.seating({epoch: 5, keepCamera: true}));
		const {epoch, pose} = s.run(1.5, {forward: 1}).ride.drive(0, 0);
		return [...held.position, held.yaw, revs, epoch, pose.position[1]]`,
		[]span{exactly(0), exactly(0), exactly(1), exactly(0), atLeast(0.9), exactly(5), atLeast(5)}},
	{"a crash is reported once, and pushing on is not", `const s = scene();
		s.put(2, standing([0, 30, 0]));
		const {sent} = s.board().run(5, {forward: 1});
		return [sent.length, sent[0].type === "Crash", sent[0].speed, sent[0].other]`, []span{exactly(1), exactly(1), about(21, 1), exactly(2)}},
	{"following one whose poses come late is no crash", `const s = scene().board().run(6, {forward: 1}), [start, y] = [s.now, s.vehicle.pose.position[1] + 11];
		s.put(2, standing([0, y, 0]));
		s.driver(2);
		s.run(3, {forward: 1}, () => s.now % 50 || (s.now > 7000 && s.now < 7400) || s.report(2, standing([0, y + (s.now - start) * 0.032, 0]), s.now));
		return [s.sent.length]`, []span{exactly(0)}},
	{"getting out brakes first, and asks once for the ground by the door", `const s = scene().board().run(3, {forward: 1});
		s.ride.leave();
		const {sent, vehicle} = s.run(1.8, {forward: 1}), {type, pace, position} = sent[0];
		return [sent.length, type === "Alight", pace, ...subtract(position, vehicle.pose.position)]`,
		[]span{exactly(1), exactly(1), atMost(1.5), about(-1.64, 0.01), about(0, 0.2), about(0, 0.02)}},
	{"a passenger drives nothing, and gets out on their own side", `const s = scene().board({seat: 1});
		s.ride.leave();
		s.run(0.5, {forward: 1});
		return [s.ride.drive(0, 0) === undefined, s.vehicle.pose.position[1], s.ride.seat.position[0], s.sent[0].position[0]]`,
		[]span{exactly(1), exactly(0), about(0.4, 0.001), about(1.64, 0.01)}},
	{"the way out avoids walls, drops and vehicles", `
		const out = (objects, others = []) => wayOut(spaceOf(objects), others, car, standing([0, 0, 0]), [-0.4, 0, 0.3]);
		const sheet = x => box([x, 0, 1], [0.01, 20, 2]), queue = [-4.5, 4.5].map(y => solidOf(car, standing([0, y, 0])));
		return [out([plain, sheet(-1.1)])[0], out([box([4, 0, -1], [10, 20, 2])])[0], out([plain, sheet(-1.5), sheet(1.5)])[1], out([plain, sheet(-1.5), sheet(1.5)], queue)[2]]`,
		[]span{about(1.64, 0.01), about(1.64, 0.01), about(-2.74, 0.01), about(1.7, 0.01)}},
	{"the camera trails, swings with the mouse, comes back on the move, and keeps out of walls", `
		const s = scene([plain, box([-4, 0, 4], [2, 9, 8])]).board(), eye = () => subtract(s.ride.view.eye, s.vehicle.pose.position);
		s.run(0.1);
		const behind = eye()[1];
		s.run(0.01, {lookX: Math.PI / 2}).run(3);
		const swung = eye()[0];
		s.run(3, {forward: 1});
		return [behind, swung, eye()[0], eye()[1], s.ride.view.fieldOfView]`, []span{{-8, -5}, about(-2.7, 0.01), about(0, 0.1), {-8, -5}, {1.05, 1.2}}},
}
