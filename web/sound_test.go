package web_test

// soundSetUp defines record, which gives a Sound to each function in turn, a step apart, and returns what came out.
// The listener is at the origin and faces +Y.
const soundSetUp = `
	for (const name of ["sound", "recipes", "voices", "footsteps"]) Object.assign(window, await import("/assets/sound/" + name + ".js"));
	window.RATE = 16000;
	let seed = 1;
	Math.random = () => (seed = seed * 48271 % 2147483647) / 2147483647;
	window.record = async (seconds, acts, step = 0.2) => {
		const context = new OfflineAudioContext(2, seconds * RATE, RATE), sound = new Sound(() => context);
		const [pause, go] = [context.suspend.bind(context), context.resume.bind(context)];
		// An offline context is paused while it is given sounds, which a real one is not.
		Object.defineProperties(context, {state: {value: "running"}, suspend: {value: async () => {}}, resume: {value: async () => {}}});
		sound.setVolume(1);
		sound.unlock();
		const failures = [];
		[acts].flat().forEach((act, i) => pause((i + 1) * step).then(() => act(sound)).catch(error => failures.push(error)).then(go));
		const buffer = await context.startRendering(), [left, right] = [0, 1].map(side => buffer.getChannelData(side));
		if (failures.length > 0) throw failures[0];
		const both = left.map((value, i) => (value + right[i]) / 2);
		return {left, right, both, part: (from, to) => both.subarray(from * RATE, to * RATE)};
	};
	window.peak = samples => samples.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
	window.power = samples => Math.sqrt(samples.reduce((sum, value) => sum + value * value, 0) / samples.length);
	window.engine = more => ({id: 1, look: "car", position: [0, 5, 0], speed: 0, revs: 0, throttle: 0, ...more});
	window.weather = (cloud, rain) => ({weather: {cloud, rain, fog: 0, wet: rain}});`

var soundCases = []sceneCase{
	{"every short sound is audible, does not clip, and ends", `const wrong = [];
		for (const [method, table] of [["shot", SHOTS], ["play", SOUNDS]]) for (const [name, {layers}] of Object.entries(table)) {
			const end = 0.7 + Math.max(...layers.map(({at = 0, seconds}) => at + seconds));
			const {both, part} = await record(end + 0.1, sound => sound[method](name));
			if (!(peak(both) > 0.04 && peak(both) < 0.95 && peak(part(end, end + 0.1)) < 0.001 && end < 4)) wrong.push([name, peak(both)]);
		}
		return wrong`, `[]`},
	{"any two looks of weapon differ in length or brightness, and an unknown one is heard", `const prints = [];
		for (const look of ["pistol", "rifle", "shotgun", "sniper", "launcher", "club"]) {
			const {both} = await record(1.2, sound => sound.shot(look));
			const length = (power(both.map((value, i) => value * Math.sqrt(Math.max(i / RATE - 0.2, 0)))) / power(both)) ** 2;
			prints.push([look, length, power(both.slice(1).map((value, i) => value - both[i])) / power(both)]);
		}
		const alike = prints.flatMap((a, i) => prints.slice(0, i).filter(b => [1, 2].every(j => Math.abs(Math.log(a[j] / b[j])) < 0.15)).map(b => [a, b]));
		return [alike, peak((await record(0.4, sound => sound.shot("constructor"))).both) > 0.2]`, `[[],true]`},
	{"a sound is on its side, as the listener faces", `const sides = [];
		for (const [position, forward] of [[[4, 0, 0], [0, 1, 0]], [[-4, 0, 0], [0, 1, 0]], [[4, 0, 0], [0, -1, 0]], [[0, 4, 0], [0, 1, 0]]]) {
			const {left, right} = await record(0.5, sound => { sound.listen([0, 0, 0], forward); sound.play("pickup", position); });
			sides.push(power(right) > 3 * power(left) ? "right" : power(left) > 3 * power(right) ? "left" : "middle");
		}
		return sides`, `["right","left","left","middle"]`},
	{"far off it is quieter and later, and at last not heard", `
		const [near, far, gone] = await Promise.all([5, 120, 400].map(y => record(0.9, sound => sound.shot("pistol", [0, y, 0]))));
		return [peak(far.both) < peak(near.both) / 4, peak(far.both) > 0.01, peak(far.part(0, 0.45)) < 1e-4, peak(gone.both) < 1e-4]`,
		`[true,true,true,true]`},
	{"a din stays under full scale", `const {left, right} = await record(0.5, sound => {
			for (const name in SOUNDS) for (const _ of [1, 2]) sound.play(name, null, 99);
		});
		return [left, right].map(side => peak(side) > 0.6 && peak(side) < 1)`, `[true,true]`},
	{"voices and engines are bounded, and a loud sound takes a faint one's place", `const Real = StereoPannerNode, counts = [];
		const count = act => sound => {
			const i = counts.push(0) - 1;
			window.StereoPannerNode = class extends Real { constructor(...rest) { super(...rest); counts[i]++; } };
			act(sound);
			window.StereoPannerNode = Real;
		};
		await record(0.1, [
			sound => { for (let i = 0; i < 100; i++) sound.play("explosion", [0, 40 + 4 * i, 0]); },
			sound => sound.play("hurt"),
			sound => sound.engines(Array.from({length: 100}, (_, id) => engine({id, position: [0, id, 0]}))),
		].map(count), 0.02);
		return counts`, `[24,1,5]`},
	{"every loop is audible while it has a cause, and then ends", `const wrong = [], idle = sound => sound.engines([engine()]);
		const quiet = power((await record(1, idle)).part(0.6, 1));
		for (const [name, least, on, off] of [
			["engine", 0.01, idle, sound => sound.engines([])],
			["skid", 1.3 * quiet, sound => sound.engines([engine({skid: 1})]), sound => sound.engines([])],
			["horn", 1.3 * quiet, sound => sound.engines([engine({horn: true})]), sound => sound.engines([])],
			["fire", 0.01, sound => sound.fires([{id: 1, position: [0, 3, 0]}]), sound => sound.fires([])],
			["wind", 0.001, sound => sound.ambience(weather(1, 0)), sound => sound.hush()],
			["rain", 0.02, sound => sound.ambience(weather(0, 0.7)), sound => sound.hush()],
		]) {
			const {both, part} = await record(1.7, [on, () => {}, () => {}, () => {}, off]);
			if (!(power(part(0.6, 1)) > least && peak(both) < 0.95 && peak(part(1.5, 1.7)) < 1e-4)) wrong.push([name, power(part(0.6, 1))]);
		}
		return wrong`, `[]`},
	{"an engine rises with its revs, and is louder under throttle", `
		const [idle, rolling, pushed] = await Promise.all([{}, {revs: 0.8}, {revs: 0.8, throttle: 1}].map(async more =>
			(await record(1, sound => sound.engines([engine(more)]))).part(0.6, 1)));
		const strength = (samples, hertz) => Math.hypot(...[Math.sin, Math.cos].map(wave =>
			samples.reduce((sum, value, i) => sum + value * wave(2 * Math.PI * hertz * i / RATE), 0)));
		const pitch = samples => Array.from({length: 60}, (_, i) => [strength(samples, 20 + 2 * i), 20 + 2 * i]).sort((a, b) => b[0] - a[0])[0][1];
		return [pitch(rolling) > 2 * pitch(idle), power(pushed) > 1.4 * power(rolling)]`, `[true,true]`},
	{"feet are heard walking, jumping and landing, but not in a teleport or a vehicle", `const feet = new Footsteps();
		const walk = Array.from({length: 26}, (_, i) => [i / 10, 0, 0]);
		return [...walk, [2.5, 0.5, 1], [2.5, 1, 1], [2.5, 0, 0], [50, 0, 0], [50, 0, 0],
			[51, 0, 0, {vehicle: 9}], [56, 0, 0, {vehicle: 9}], [57, 0, 0], [57, 0, 0, {dead: true}], [60, 0, 0, {dead: true}]]
			.flatMap(([x, z, flags, more]) => feet.follow([{id: 1, position: [x, 0, z], flags, ...more}])).map(({name}) => name)`,
		`["step","step","jump","land","door","door","land"]`},
	{"the volume turns it down, and a hidden tab off", `const chime = sound => sound.play("pickup");
		const [full, half, none] = await Promise.all([1, 0.5, 0].map(async volume =>
			peak((await record(0.6, [sound => sound.setVolume(volume), chime])).both)));
		const {part} = await record(1, [sound => sound.engines([engine()]), sound => {
			Object.defineProperty(document, "hidden", {value: true, configurable: true});
			document.dispatchEvent(new Event("visibilitychange"));
			sound.engines([engine()]);
		}, chime]);
		delete document.hidden;
		return [Math.round(full / half), none < 1e-4, peak(part(0.3, 0.4)) > 0.01, peak(part(0.7, 1)) < 1e-4]`, `[4,true,true,true]`},
	{"nothing fails while it is locked, without audio, or on numbers that are none", `const use = (sound, x) => {
			sound.listen([0, 0, 0], [0, 0, 1]); sound.play("crash", [x, 0, 0]); sound.play("crash", null, x); sound.play("nonsense");
			sound.shot("rifle", [x, 0, 0]); sound.footsteps([{id: 1, position: [x, 0, 0], flags: 0}]); sound.setVolume(x);
			sound.engines([engine({speed: x, skid: x, revs: x, throttle: x})]); sound.fires([{id: 1, position: [x, 0, 0]}]);
			sound.ambience(weather(1, 1));
		};
		const locked = new Sound(), deaf = new Sound(() => new window.NoSuchContext());
		deaf.unlock();
		for (const sound of [locked, deaf]) { use(sound, 1); sound.hush(); }
		const {part} = await record(0.8, [sound => use(sound, NaN), sound => use(sound, Infinity), sound => sound.play("pickup")]);
		return peak(part(0.6, 0.8)) > 0.1`, `true`},
}
