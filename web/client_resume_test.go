package web_test

import "testing"

// steppedNetwork gives a page a clock that only the test moves, and sockets whose server is a script.
const steppedNetwork = `
	const realTimeout = setTimeout, timers = new Map(), utf8 = new TextEncoder();
	let now = 0, lastTimer = 0;
	performance.now = () => now;
	window.setTimeout = (then, delay = 0) => (timers.set(++lastTimer, {then, at: now + delay}), lastTimer);
	window.setInterval = (then, every) => (timers.set(++lastTimer, {then, at: now + every, every}), lastTimer);
	window.clearTimeout = window.clearInterval = id => timers.delete(id);
	window.MessageChannel = class { port1 = {}; port2 = {postMessage: data => queueMicrotask(() => this.port1.onmessage({data}))} };
	const settle = async () => { for (let i = 0; i < 10; i++) await 0; };
	window.until = async holds => { while (!holds()) await new Promise(go => realTimeout(go)); };
	// pass moves the clock. Timers run only at each wake-up, which a background tab has once a second.
	window.pass = async (time, wakeUp = 50, meanwhile = () => {}) => {
		for (const end = now + time; now < end; ) {
			await settle();
			now += wakeUp;
			for (const [id, timer] of [...timers]) {
				if (timer.at > now || !timers.has(id)) continue;
				if (timer.every) timer.at = now + timer.every; else timers.delete(id);
				timer.then();
				await settle();
			}
			meanwhile();
		}
		await settle();
	};

	const envelope = struct({revision: u16, token: fixed(16), sequence: u32, ack: u32, offset: u32, chunk: blob(1e6)});
	const messagesIn = from => { const all = []; while (from.left) all.push(readMessage(from, "client")); return all; };
	const issued = new Uint8Array(16).fill(7), [ours, another] = [await generateKeys(), await generateKeys()];
	window.another = another;
	window.WebSocket = class {
		static OPEN = 1;
		readyState = 0; sequence = 0; direct = []; lane = []; dialledAt = now;
		constructor() { sockets.push(this); }
		close() { this.readyState = 3; }
		reset() { this.close(); this.onclose?.(); }
		send(bytes) {
			const from = new Reader(bytes), {offset, chunk} = envelope.read(from);
			if (chunk.length) this.lane.push({offset, at: now, texts: messagesIn(new Reader(chunk)).map(m => m.text)});
			this.direct.push(...messagesIn(from));
		}
		said(type) { return this.direct.find(m => m.type === type); }
		get texts() { return this.lane.flatMap(packet => packet.texts); }
		tell(direct, {ack = 0, offset = 0, lane = [], token = issued} = {}) {
			const encode = m => encodeMessage(m, "server");
			const packet = encodePacket({token, sequence: ++this.sequence, ack, offset, chunk: concat(...lane.map(encode))}, direct.map(encode));
			this.onmessage?.({data: packet.slice().buffer});
		}
		async challenge(keys = ours) {
			this.readyState = 1;
			this.onopen();
			const hello = this.said("Hello"), nonce = new Uint8Array(32), serverKey = new Uint8Array(await crypto.subtle.exportKey("raw", keys.publicKey));
			const statement = concat(utf8.encode("dlmp server v1\n"), serverKey, hello.nonce, nonce, utf8.encode(hello.address));
			this.tell([{type: "Challenge", serverKey, nonce, signature: new Uint8Array(await crypto.subtle.sign("Ed25519", keys.privateKey, statement))}]);
			await until(() => this.said("Proof") || this.readyState === 3);
		}
		async welcome({grace = 20, token} = {}) {
			await this.challenge();
			this.tell([{type: "Welcome", capabilities: this.said("Hello").capabilities & 1, stepRate: 20, grace}], {token});
			await settle();
		}
	};
	// join returns a connection that has been welcomed. What it reports goes to the list "heard".
	window.join = async grace => {
		window.current?.close({cause: "quit", reason: ""});
		Object.assign(window, {sockets: [], heard: []});
		const c = window.current = new Connection(new URL("ws://game.test/"), {
			open: session => heard.push("open " + session.capabilities), message: m => heard.push(m.text), end: e => heard.push(e.cause + ": " + e.reason),
		}, 3);
		for (const type of ["drop", "resume"]) c.addEventListener(type, () => heard.push(type));
		c.say = (...texts) => texts.forEach(text => c.send({type: "Chat", text}));
		await sockets[0].welcome({grace});
		return c;
	};
	window.redialled = async () => { sockets.at(-1).reset(); await pass(300); return sockets.at(-1); };
	window.notice = text => ({type: "Notice", tone: 0, text});
	window.ping = () => sockets.at(-1).tell([{type: "Ping", time: 0}]);`

func TestTheBrowserResumesItsSessionWithinTheGrace(t *testing.T) {
	t.Parallel()
	r := modules(t, "wire", "codec", "device", "lane", "connection", "reconnecting")
	r.Eval("(async () => {"+steppedNetwork+"})()", nil)

	for _, c := range []struct{ name, script, want string }{
		{"both lanes go on where they were, with the same token and device", `
			const c = await join(), first = sockets[0];
			c.say("a", "b", "c"); // four bytes each
			await pass(50);
			first.tell([], {ack: 4, lane: [notice("x")]});
			const second = await redialled();
			c.say("d");
			c.send({type: "Pong", echo: 1, time: 1});
			await second.welcome();
			second.tell([], {ack: 16, lane: [notice("x"), notice("y")]});
			await redialled();
			await pass(500);
			await sockets.at(-1).welcome();
			return [heard, second.lane[0].offset, second.texts, sockets.at(-1).texts, second.said("Hello").resume[0], !second.said("Pong"),
				String(second.said("Proof").deviceKey) === String(first.said("Proof").deviceKey), !first.said("Disconnect")]`,
			`[["open 1", "x", "drop", "resume", "y", "drop", "resume"], 4, ["b", "c", "d"], [], 7, true, true, true]`},
		{"five seconds of silence are a drop", `
			await join();
			await pass(4900);
			const early = [...heard];
			await pass(200);
			return [early, heard, sockets.map(s => s.readyState)]`, `[["open 1"], ["open 1", "drop"], [3, 0]]`},
		{"also in a background tab", `await join(); await pass(8000, 1000); return heard`, `["open 1", "drop"]`},
		{"but not when timers are a minute late, or run before what has arrived is read", `
			await join();
			await pass(600_000, 60_000, ping);
			await pass(60_000, 1000, ping);
			return [heard, sockets.length]`, `[["open 1"], 1]`},
		{"tries back off, and end with the grace", `
			await join(10);
			const began = performance.now();
			await pass(9950, 50, () => sockets.at(-1).readyState === 3 || sockets.at(-1).reset());
			const early = [...heard], gaps = sockets.slice(2).map((s, i) => s.dialledAt - sockets[i + 1].dialledAt);
			await pass(200);
			const tries = sockets.length;
			await pass(20_000);
			return [early, heard.at(-1), sockets[1].dialledAt - began <= 100, gaps[0] <= 550, gaps.slice(2).every(gap => gap >= 1000 && gap <= 2050), sockets.length === tries]`,
			`[["open 1", "drop"], "lost: ", true, true, true, true]`},
		{"a try that hangs is given up, at once if the network is back", `
			await join();
			await redialled();
			await pass(5100);
			dispatchEvent(new Event("online"));
			await sockets.at(-1).welcome();
			await pass(30_000, 1000, ping);
			return [heard, sockets.map(s => s.readyState)]`, `[["open 1", "drop", "resume"], [3, 3, 3, 1]]`},
		{"what piled up goes at a pace that the server allows", `
			const c = await join(), texts = Array.from({length: 700}, (_, i) => String(i));
			c.say(...texts.slice(0, 400));
			await pass(3000);
			const socket = await redialled(), began = performance.now();
			c.say(...texts.slice(400));
			await socket.welcome();
			await pass(9000, 50, ping);
			let count = 0;
			return [socket.texts.join() === texts.join(), socket.lane.every(({at, texts}) => (count += texts.length) <= 360 + 0.12 * (at - began))]`, `[true, true]`},
		{"and is limited in number and size", `
			const ends = [];
			for (const [count, text] of [[2048, "a"], [1019, "a".repeat(1024)]]) {
				const c = await join();
				await redialled();
				c.say(...Array(count).fill(text));
				ends.push(heard.at(-1));
				c.say(text);
				ends.push(heard.at(-1));
			}
			return ends`, `["drop", "lost: ", "drop", "lost: "]`},
		{"a refusal gives its reason", `
			await join();
			const socket = await redialled();
			await socket.challenge();
			socket.tell([{type: "Disconnect", cause: 2, reason: "Behave."}]);
			socket.reset();
			await pass(5000);
			return [heard, sockets.length]`, `[["open 1", "drop", "kicked: Behave."], 2]`},
		{"another server is shown no device key", `
			await join();
			const socket = await redialled();
			await socket.challenge(another);
			return [heard.at(-1), !socket.said("Proof")]`, `["lost: A different server now answers at this address.", true]`},
		{"a new session is not taken for the old", `
			await join();
			const socket = await redialled();
			await socket.welcome({token: new Uint8Array(16).fill(8)});
			return [heard.at(-1), !!socket.said("Disconnect")]`, `["lost: The server has ended your session.", true]`},
		{"leaving during a drop ends the tries", `
			const c = await join();
			await redialled();
			c.close({cause: "quit", reason: ""});
			await pass(30_000, 1000);
			return [heard, sockets.map(s => s.readyState)]`, `[["open 1", "drop", "quit: "], [3, 3]]`},
		{"with no grace a socket gets longer, and is the last", `
			await join(0);
			await pass(15_000);
			const early = [...heard];
			await pass(1100);
			return [early, heard, sockets.length]`, `[["open 1"], ["open 1", "lost: "], 1]`},
		{"a download starts again after a drop, and fails only while the server is heard", `
			const c = await join(), offline = new TypeError("offline"), tries = [() => Promise.reject(offline), () => new Promise(() => {}), async () => "map"];
			const download = despiteDrops(c, () => tries.shift()());
			for (const _ of [1, 2]) {
				await redialled();
				await pass(2000);
				await sockets.at(-1).welcome();
			}
			const failing = despiteDrops(c, () => Promise.reject(offline)).catch(String);
			await pass(100, 50, ping);
			return [await download, await failing]`, `["map", "TypeError: offline"]`},
		{"the lane takes an ack within a message, or beyond what has gone again, across the wrap", `
			const lane = new Lane(2 ** 32 - 3), out = () => { const {offset, chunk} = lane.send(() => true); return [offset, [...chunk]]; };
			for (const message of [[1, 2], [3, 4], [5, 6], [7, 8]]) lane.add(Uint8Array.from(message));
			out();
			lane.rewind();
			lane.receive({ack: 2, offset: 0, chunk: new Uint8Array()});
			return [out(), out()]`, `[[1, [5, 6, 7, 8]], [5, []]]`},
	} {
		t.Run(c.name, func(t *testing.T) { expectValue(t, r.Document, "(async () => {"+c.script+"})()", c.want) })
	}
	r.expectNoErrors()
}
