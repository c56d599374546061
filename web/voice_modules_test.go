package web_test

// voiceSetUp defines play, which hands a jitter buffer each [arrival, sequence] at its time, a millisecond a step.
// It returns what is to be heard: each frame's number counted from first, its time, and how long it waited.
const voiceSetUp = `
	for (const name of ["jitter", "playout", "resampler", "packets", "speaker", "earshot", "../client/others"]) Object.assign(window, await import("/assets/voice/" + name + ".js"));
	window.speech = (count, lateness = () => 0, from = 0) => Array.from({length: count}, (_, i) => [from + 20 * i + lateness(i), i]);
	window.play = (arrivals, first = 0) => {
		const buffer = new JitterBuffer(), heard = [], coming = arrivals.toSorted((a, b) => a[0] - b[0]), end = coming.at(-1)[0] + 500;
		const take = now => heard.push(...buffer.take(now).filter(({at}) => at !== undefined)
			.map(({frame, at}) => ({n: frame.n, at, waited: at - frame.arrived, ahead: at - now})));
		for (let now = 0; now <= end; now++) {
			while (coming[0]?.[0] <= now) {
				const [arrived, n] = coming.shift();
				buffer.push({sequence: (first + n) & 0xffff, n, arrived}, now);
				take(now);
			}
			take(now);
		}
		return heard;
	};
	window.numbers = heard => heard.map(({n}) => n);
	window.breaks = heard => heard.filter(({at}, i) => i > 0 && at !== heard[i - 1].at + 20).length;
	window.seeded = seed => () => (seed = seed * 48271 % 2147483647) / 2147483647;
	window.sine = (rate, count) => Float32Array.from({length: count}, (_, i) => Math.sin(2 * Math.PI * 440 * i / rate));
	window.fromHex = hex => Uint8Array.from(hex.match(/../g) ?? [], pair => parseInt(pair, 16));
	window.sideOf = ({Kind}) => [1, 5].includes(Kind) ? "client" : "server";
	window.refuses = (bytes, side) => { try { decodeVoice(bytes, side); return false; } catch (error) { return /WireError|Truncated/.test(error.constructor.name); } };`

var voiceCases = []sceneCase{
	{"every packet's vector decodes to its fields and back", `
		const plain = value => JSON.stringify(Object.entries(value).map(([name, field]) => [name.toLowerCase(), field instanceof Uint8Array ? [...field] : field]));
		return [new Set(vectors.map(v => v.Kind)).size, vectors.filter(v => {
			const packet = decodeVoice(fromHex(v.Hex), sideOf(v));
			return plain(packet) !== plain({type: v.Name, ...v.Message}) || encodeVoice(packet, sideOf(v)).join() !== fromHex(v.Hex).join();
		})]`, `[6,[]]`},
	{"a packet is refused when cut short, padded, from the wrong side, soundless or too long", `return [
		vectors.filter(v => !refuses(fromHex(v.Hex + "00"), sideOf(v)) || !fromHex(v.Hex).every((_, cut, bytes) => refuses(bytes.slice(0, cut), sideOf(v)))),
		["09", "02", "050100000000", "05010002000107", "05010000009103" + "00".repeat(401)].filter(hex => !refuses(fromHex(hex), "client")),
	]`, `[[],[]]`},

	{"steady frames are all played, back to back, after the least delay, across the wrap", `const heard = play(speech(100), 65500);
		return [heard.length, breaks(heard), [...new Set(heard.map(({waited}) => waited))]]`, `[100,0,[60]]`},
	{"frames that swap places are put in order, the first two and those at the wrap too", `
		const heard = play(speech(8, i => [0, 3, 5].includes(i) ? 30 : 0), 65532);
		return [numbers(heard), breaks(heard)]`, `[[0,1,2,3,4,5,6,7],0]`},
	{"a lost frame leaves its own time empty, the last but one too", `
		return play(speech(8).filter(([, n]) => ![2, 3, 6].includes(n))).map(({n, at}) => [n, at])`, `[[0,60],[1,80],[4,140],[5,160],[7,200]]`},
	{"a duplicate is not played, and however late it comes, it lengthens no delay", `
		const heard = play([...speech(60), ...speech(60, () => 5), ...speech(60, () => 700)]);
		return [heard.length, breaks(heard), heard.at(-1).waited]`, `[60,0,60]`},
	{"frames that come too late make the rest wait, and then none is lost", `const heard = play(speech(200, i => i % 10 === 5 ? 150 : 0));
		return [heard.length >= 198, numbers(heard).filter(n => n >= 30).length, breaks(heard.filter(({n}) => n >= 30))]`, `[true,170,0]`},
	{"frames that come ten at a time are played without a break", `const heard = play(speech(300, i => 180 - 20 * (i % 10)));
		return [heard.length, breaks(heard)]`, `[300,0]`},
	{"after a stall the delay stays within its bound, and then shrinks again", `
		const heard = play(speech(1200, i => i >= 50 && i < 200 ? 4000 - 20 * i : 0));
		return [Math.max(...heard.map(({waited}) => waited)), heard.at(-1).waited <= 80, heard.at(-1).n]`, `[400,true,1199]`},
	{"a pause in speech is not taken for a bad network, but a bad network is remembered across one", `
		const after = lateness => play([...speech(50, lateness), ...speech(5, () => 0, 1900).map(([at, n]) => [at, n + 50])]).at(-1).waited;
		return [after(() => 0), after(i => 180 - 20 * (i % 10)) > 200]`, `[60,true]`},
	{"a speaker who counts anew is heard, whether from lower or higher", `return [-9000, -5, 9000].map(jump =>
		play([...speech(10), ...speech(10, () => 0, jump === -5 ? 1500 : 200).map(([at, n]) => [at, n + jump])]).length)`, `[20,20,20]`},
	{"a speaker whose clock runs fast or slow by 1% is never far behind", `return [-0.2, 0.2].map(drift => {
		const heard = play(speech(1500, i => Math.round(drift * i)));
		return heard.length > 1480 && heard.every(({waited}) => waited <= 100);
	})`, `[true,true]`},
	{"on any network, frames are played once, in order, in time, with no overlap, and most of them", `const wrong = [];
		for (let seed = 1; seed <= 30; seed++) {
			const random = seeded(7919 * seed), spread = 10 * seed, sent = speech(300).filter(() => random() > 0.3);
			const heard = play(sent.flatMap(frame => random() < 0.2 ? [frame, frame] : [frame]).map(([at, n]) => [at + Math.floor(spread * random()), n]), 65400);
			const sound = heard.every(({n, at, ahead}, i) => ahead >= 0 && ahead <= MOST_DELAY && (i === 0 || (n > heard[i - 1].n && at >= heard[i - 1].at + 20)));
			if (!sound || heard.length < 0.85 * sent.length) wrong.push([seed, sound, heard.length / sent.length]);
		}
		return wrong`, `[]`},

	{"a tone keeps its pitch and has no seams, whatever the device's rate", `return [[44100, 48000], [48000, 44100], [96000, 48000], [16000, 48000], [48000, 48000]].filter(([from, to]) => {
		const resampler = new Resampler(from, to), input = sine(from, 1280), want = sine(to, 4000);
		const output = Array.from({length: 10}, (_, i) => [...resampler.convert(input.subarray(128 * i, 128 * i + 128))]).flat();
		return Math.abs(output.length - 1280 * to / from) > 3 || output.some((value, i) => !(Math.abs(value - want[i]) < 0.005));
	})`, `[]`},
	{"pieces play at their time with no seam, a hole does not click, and a stale one is left out", `
		const playout = new Playout(48000), tone = sine(48000, 4800), output = new Float32Array(6400);
		playout.add({samples: new Float32Array(960).fill(9), at: -20000, joined: false});
		for (const i of [0, 1, 3]) playout.add({samples: tone.subarray(960 * i, 960 * i + 960), at: 500 + 961 * i, joined: i === 1});
		for (let at = 0; at < output.length; at += 128) playout.fill(output.subarray(at, at + 128), at);
		return [output.findIndex(value => value !== 0), output.subarray(500, 2420).every((value, i) => value === tone[i]), Math.abs(output[3300]) < 0.001,
			Math.max(...output.subarray(3900, 4300)) > 0.9, output.every((value, i) => i === 0 || Math.abs(value - output[i - 1]) < 0.08)]`,
		`[501,true,true,true,true]`},
	{"a passenger whose tab is hidden goes along with the driver", `const others = new Others(50), status = {vehicle: 0};
		const earshot = new Earshot({others, life: {status}, stage: {pose: () => ({position: [1, 0, 0]})}, isDrawing: () => false});
		for (const [player, x, vehicle] of [[7, 500, 9], [8, 510, 0]]) {
			others.enter(player, "Bo");
			others.describe(player, {...plainStatus, vehicle});
			others.record([{player, epoch: 0, age: 0, pose: {position: [x, 0, 0]}}], 0, 0);
		}
		return [0, 9].map(vehicle => { status.vehicle = vehicle; return [7, 8, 9].map(player => earshot.find(player)?.position[0]); })`, `[[500,510,null],[1,11,null]]`},
	{"a voice fades to nothing at its range", `return [[0, 30], [3, 30], [15, 30], [30, 30], [99, 30], [0, 0]].map(pair => +loudness(...pair).toFixed(2))`, `[1,1,0.41,0,0,0]`},
}
