package web_test

import "testing"

func TestMissionsFollowFromTheWireAlone(t *testing.T) {
	t.Parallel()
	r := modules(t, "mission-state", "mission-hud", "mission-props", "catalog", "clock", "radar", "blips",
		"../physics/space", "../physics/placement", "../scene/matrix")
	r.Eval(`
		window.gate = (z, halfZ, kind = 0) => ({kind, center: [0, 0, z], radius: 5, halfZ});
		// The page's clock is ahead of the server's by skew, and GO is at 10 s by the server's.
		window.racing = (skew, phase, own = {}) => {
			const clock = new Clock(), state = new MissionState(clock);
			clock.measure({echo: skew, time: 20}, skew + 40);
			state.tell = (own, now) => state.handle({type: "Missions", sessions: [{session: 3, game: "a", phase, go: 10000, ends: 70000, players: 2}],
				own: {session: 3, place: 1, progress: 0, targets: [gate(0, 2)], ...own}}, 7, now);
			state.tell(own, skew);
			state.hear = (sequence, kind, player = 7) => state.handle({type: "MissionEvent", sequence, kind, player}, 7, skew)?.kind ?? "";
			return state;
		};
		window.ground = new Space([placementOf({shape: "box", position: [0, 0, 9], size: [99, 99, 2], rotation: [0, 0, 0], solid: true})]);`, nil)

	for _, c := range []struct{ name, script, want string }{
		{"the count goes by the server's clock, whatever phase was last heard", `return [racing(0, 3), racing(5000, 2)].map((state, i) =>
			[6999, 7000, 8000, 9999, 10000, 11000].map(time => state.at(time + 5000 * i).call).join())`, `["ready,3,2,1,GO,", "ready,3,2,1,GO,"]`},
		{"the timer runs from GO to the server's finish time", `return [racing(500, 3).at(9000), racing(500, 4).at(72490),
			racing(0, 4, {finished: true, time: 59999}).at(99000)].map(moment => clockText(moment.timer))`, `["0:00.00", "1:01.99", "0:59.99"]`},
		{"a lobby and another's session show no timer", `return [racing(0, 1), racing(0, 4, {session: 0})].map(state => !state.at(0))`, `[true, true]`},
		{"each of one's own events is applied once", `const s = racing(0, 4);
			return [s.hear(1, 3), s.hear(1, 3), s.hear(2, 4, 8), s.hear(3, 99), s.hear(2, 3), s.hear(4, 4)].join()`, `"checkpoint,,,,,finish"`},
		{"a hill is green while it scores, and does not flash", `const targets = [gate(10, 2, 2)], s = racing(0, 4, {targets});
			s.tell({targets, progress: 1}, 20000);
			return [s.hear(1, 3), ...[20500, 22000].map(now => targetMarkers(s.at(now), ground)[0].css)]`, `["", "#3fd672", "#c07bff"]`},
		{"a gate of any height or kind stands on the ground, or near its centre", `return [gate(11, 5000), gate(18, 5000, 77), gate(300, 5000)]
			.map(target => targetMarkers({targets: [target]}, ground)[0]).map(m => [Math.round(m.position[2]), m.height])`, `[[10, 8], [10, 8], [299, 8]]`},
		{"the pointer keeps to the side of a target out of sight", `const seen = perspective({eye: [0, 0, 0], forward: [0, 1, 0], fieldOfView: 1, near: 0.1}, 1, 99);
			return [[0, 9, 0], [50, 1, 0], [-50, -1, 0], [0, -9, 0]].map(spot => pointerTo(seen, spot)).map(p => [p.away, Math.round(p.x), Math.round(p.y)].join())`,
			`["false,0,0", "true,1,0", "true,-1,0", "true,0,-1"]`},
		{"definitions are fetched once a hash, and the latest wins", `const asked = [], answers = {};
			const catalog = new Catalog(hash => new Promise(answer => { asked.push(hash); answers[hash] = () => answer({definitions:
				["race", "tag"].map(type => ({id: hash + type, type, mission_marker: {}}))}); }));
			const updates = ["a", "b", "b"].map(hash => catalog.update({hash, types: ["race"]})), names = () => catalog.offers.map(o => o.id).join();
			answers.b(); answers.a();
			await Promise.all(updates);
			const before = names();
			await catalog.update({hash: "b", types: ["race", "tag"]});
			return [asked.join(), before, names()]`, `["a,b", "brace", "brace,btag"]`},
		{"the radar turns with the camera", `return [[-10, 0, 0], [0, 10, 0]].map(at => onRadar(at, [0, 0, 0], Math.PI / 2, 10).map(Math.round).join())`, `["0,-1", "1,0"]`},
		{"the radar gives no enemy away, on foot or driving", `return blipsOf([{position: 1, friend: true}, {position: 2, friend: false}],
			[{pose: {position: 3}, health: 9}, {pose: {position: 4}, health: 9, driven: true}], [], {markers: []}).map(blip => blip.position)`, `[3, 1]`},
	} {
		t.Run(c.name, func(t *testing.T) { expectValue(t, r.Document, "(async () => { "+c.script+" })()", c.want) })
	}
}
