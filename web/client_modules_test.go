package web_test

import (
	"os"
	"testing"
)

// modules returns a blank page that has the exports of these client modules as globals.
func modules(t *testing.T, names ...string) *rig {
	t.Helper()
	r := newRig(t)
	r.Goto(r.url + "/blank.html")
	for _, name := range names {
		r.Eval("import('/assets/client/"+name+".js').then(m => void Object.assign(window, m))", nil)
	}
	return r
}

func TestTheBrowserCodecAgreesWithTheWire(t *testing.T) {
	t.Parallel()
	vectors, err := os.ReadFile("../gameserver/protocol/testdata/revision1.json")
	if err != nil {
		t.Fatal(err)
	}
	r := modules(t, "wire", "codec", "lane")
	r.Eval(`
		window.vectors = `+string(vectors)+`;
		window.bytesOf = hex => Uint8Array.from(hex.match(/../g) ?? [], pair => parseInt(pair, 16));
		window.hexOf = bytes => [...bytes].map(byte => byte.toString(16).padStart(2, "0")).join("");
		window.senderOf = ({Kind}) => [2, 4, 9, 11, 12].includes(Kind) || Kind >= 64 ? "server" : "client";
		// Go and JavaScript differ in the case of names, and in the unit of angles.
		window.plain = (value, radians) => JSON.stringify(value, (key, part) => {
			if (part instanceof Uint8Array) return [...part];
			if (radians && ["yaw", "pitch", "roll", "steer", "spread"].includes(key)) return Math.round(part / Math.PI * 32768) & 0xffff;
			if (typeof part !== "object" || Array.isArray(part)) return part;
			return Object.fromEntries(Object.entries(part).map(([name, field]) => [name.toLowerCase(), field]));
		});
		window.thrown = code => { try { code(); return "nothing"; } catch (error) { return error.constructor.name; } };
		window.envelope = "0100" + "00".repeat(16) + "01000000" + "00".repeat(8) + "00";`, nil)

	for _, c := range []struct{ name, expression, want string }{
		{"every vector decodes to its message and back", `[vectors.length > 30, vectors.filter(v => {
			const message = readMessage(new Reader(bytesOf(v.Hex)), senderOf(v));
			return plain(message, true) !== plain({type: v.Name, ...v.Message}) || hexOf(encodeMessage(message, senderOf(v))) !== v.Hex;
		}).map(v => v.Name)]`, `[true, []]`},
		{"every vector is refused when cut short or padded", `vectors.filter(v => {
			const body = blob(1e6).read(new Reader(bytesOf(v.Hex)));
			return [body.slice(0, -1), concat(body, new Uint8Array(1))].some(bad => {
				const framed = new Writer();
				blob(1e6).write(framed, bad);
				return thrown(() => readMessage(new Reader(framed.bytes()), senderOf(v))) !== "WireError";
			});
		}).map(v => v.Name)`, `[]`},
		{"malformed messages are refused", `Object.entries({
			"unknown kind": "01ff", "the client's kind": "0111", "padded varint": "03498100", "varint over 32 bits": "0649ffffffff1f",
			"flag of 2": "08040000000002140f", "bad UTF-8": "044b0001ff", "too many contexts": "134411" + "00".repeat(17),
			"NaN": "14450100" + "0000c07f" + "00".repeat(13), "outside the world": "14450100" + "00008048" + "00".repeat(13),
			"oversize": "ffff7f",
		}).filter(([, hex]) => thrown(() => readMessage(new Reader(bytesOf(hex)), "server")) !== "WireError")`, `[]`},
		{"what the server would refuse is not written", `[
			{type: "Chat", text: "é".repeat(513)}, {type: "ViewDismiss", view: -1}, {type: "Leave", player: 1},
		].map(message => thrown(() => encodeMessage(message, "client")))`, `["WireError", "WireError", "WireError"]`},
		{"packets hold direct messages once each", `["050600000000", "050600000000050600000000", "0147"]
			.map(direct => thrown(() => decodePacket(bytesOf(envelope + direct))))`, `["nothing", "WireError", "WireError"]`},
		{"the lane joins messages that are split at any byte, across the wrap", `(() => {
			const reliable = vectors.filter(v => v.Kind >= 64), lane = new Lane();
			lane.received = 2 ** 32 - 9;
			const got = [...bytesOf(reliable.map(v => v.Hex).join(""))]
				.flatMap(byte => lane.receive({ack: 0, offset: lane.received, chunk: Uint8Array.of(byte)}));
			return got.map(m => m.type).join() === reliable.map(v => v.Name).join();
		})()`, `true`},
		{"the lane drops what it has had, and refuses gaps and false acks", `(() => {
			const lane = new Lane(), take = (offset, hex, ack = 0) => lane.receive({ack, offset, chunk: bytesOf(hex)}).length;
			return [take(0, "0147"), take(0, "01470147"), thrown(() => take(9, "0147")), thrown(() => take(4, "", 1))];
		})()`, `[1, 1, "WireError", "WireError"]`},
	} {
		t.Run(c.name, func(t *testing.T) { expectValue(t, r.Document, c.expression, c.want) })
	}
}

func TestOtherPlayersMoveSmoothly(t *testing.T) {
	t.Parallel()
	r := modules(t, "others", "clock")
	r.Eval(`
		window.at = (x, epoch = 0, yaw = 0) => [{player: 7, epoch, age: 0, pose: {position: [x, 0, 0], yaw, pitch: 0, flags: 0}}];
		window.watching = () => { const others = new Others(50); others.enter(7, "Bo"); return others; };
		// Someone walks 1 m a second. It returns the slowest and fastest speed drawn after the first five seconds.
		window.speeds = (interval, lateness) => {
			const others = watching(), seen = [];
			let sent = 0, before = 0;
			for (let now = 0; now < 20000; now += 10) {
				for (; sent + lateness(sent) <= now; sent += interval) others.record(at(sent / 1000), sent, now);
				const x = others.at(now)[0]?.position[0] ?? 0;
				if (now > 5000) seen.push((x - before) * 100);
				before = x;
			}
			return [Math.min(...seen) > 0.7, Math.max(...seen) < 1.1];
		};`, nil)

	for _, c := range []struct{ name, expression, want string }{
		{"on a steady network", `speeds(50, () => 30)`, `[true, true]`},
		{"when every tenth packet is 150 ms late", `speeds(50, sent => sent % 500 ? 30 : 180)`, `[true, true]`},
		{"when poses come four times a second", `speeds(250, () => 30)`, `[true, true]`},
		{"turning the short way round", `(() => {
			const others = watching();
			others.record(at(0, 0, 3), 0, 0);
			others.record(at(0, 0, -3), 50, 50);
			return others.at(125)[0].yaw.toFixed(2);
		})()`, `"3.14"`},
		{"but not across a teleport", `(() => {
			const others = watching();
			others.record(at(0), 0, 0);
			others.record(at(100, 1), 50, 50);
			return [125, 160].map(now => others.at(now)[0].position[0]);
		})()`, `[0, 100]`},
		{"from where they rested", `(() => {
			const others = watching();
			others.record(at(0), 0, 0);
			others.record(at(1), 9000, 9000);
			return [9000, 9200].map(now => others.at(now)[0].position[0]);
		})()`, `[0, 1]`},
		{"only between Enter and Leave", `(() => {
			const others = new Others(50), counts = [];
			for (const step of [() => others.record(at(0), 0, 0), () => others.enter(7, "Bo"), () => others.record(at(0), 0, 0),
				() => others.record([], 50, 50), () => others.leave(7)]) { step(); counts.push(others.at(60).length); }
			return counts;
		})()`, `[0, 0, 1, 1, 0]`},
		{"by a clock that trusts the quickest pong and survives the wrap", `(() => {
			const clock = new Clock();
			clock.measure({echo: 980, time: 2 ** 32 - 10}, 1000);
			clock.measure({echo: 1100, time: 480}, 1500);
			return clock.toLocal(600, 1700);
		})()`, `1600`},
	} {
		t.Run(c.name, func(t *testing.T) { expectValue(t, r.Document, c.expression, c.want) })
	}
}

func TestEachServerHasADeviceKeyOfItsOwnThatNoScriptCanRead(t *testing.T) {
	t.Parallel()
	r := modules(t, "device")
	r.Eval(`
		window.keyOf = async (...server) => (await deviceFor(...server)).publicKey.join();
		window.stored = query => new Promise(got => {
			indexedDB.open("dlmp").onsuccess = ({target}) => {
				target.result.transaction("devices").objectStore("devices")[query]().onsuccess = ({target}) => got(target.result);
			};
		});`, nil)

	expectValue(t, r.Document, `Promise.all([["A"], ["A"], ["B"], ["match", false], ["match", false]].map(server => keyOf(...server)))
		.then(keys => keys.map(key => keys.indexOf(key)))`, `[0, 0, 2, 3, 4]`)
	expectValue(t, r.Document, `stored("getAllKeys")`, `["A", "B"]`)
	expectValue(t, r.Document, `stored("getAll").then(pairs => Promise.all(pairs.map(({privateKey}) =>
		crypto.subtle.exportKey("pkcs8", privateKey).then(() => "read", error => error.name))))`, `["InvalidAccessError", "InvalidAccessError"]`)
}

func TestBindingsDecideWhichActionTakesAKey(t *testing.T) {
	t.Parallel()
	r := modules(t, "bindings")
	r.Eval(`
		window.on = server => {
			const table = new Bindings(server);
			table.declare([["a.gun", "play", "Digit1"], ["a.mark", "editor", "Digit1"], ["a.wave", "play", "KeyW"], ["a.none", "play", ""]]
				.map(([name, context, key]) => ({name, context, key})));
			table.does = (...keys) => keys.map(key => table.actionsFor(key).map(action => action.name).join());
			table.set = (name, key) => table.bind(table.actions.find(action => action.name === name), key);
			return table;
		};`, nil)

	for _, c := range []struct{ name, script, want string }{
		{"the topmost context", `const t = on("A"), before = t.does("Digit1"); t.setContexts(["editor"]); return [...before, ...t.does("Digit1", "Space")]`, `["weapon_1,a.gun", "a.mark", "jump"]`},
		{"movement before a suggestion", `return on("A").does("KeyW", "")`, `["forward", ""]`},
		{"a choice before movement", `on("A").set("a.wave", "Space"); return on("A").does("Space")`, `["a.wave"]`},
		{"a server's choices stay with it", `on("A").set("a.gun", "KeyG"); on("A").set("jump", "KeyJ"); return [...on("A").does("KeyG"), ...on("B").does("KeyG", "KeyJ")]`, `["a.gun", "ride", "jump"]`},
		{"unbinding and reset", `on("A").set("jump", ""); const before = on("A").does("Space"); on("A").reset(); return [...before, ...on("A").does("Space")]`, `["", "jump"]`},
		{"damaged storage", `localStorage["dlmp.keys"] = "{"; localStorage["dlmp.keys.A"] = '{"a.gun": 5}'; return on("A").does("Space", "Digit1")`, `["jump", "weapon_1,a.gun"]`},
	} {
		t.Run(c.name, func(t *testing.T) {
			expectValue(t, r.Document, "(() => { localStorage.clear(); "+c.script+" })()", c.want)
		})
	}
}
