package race

import (
	"slices"
	"time"

	"dlmp/gameserver/games"
)

const (
	// recoveryHold is the least time for which one who is put back is held.
	recoveryHold = time.Second
	// The paces, in m/s, at which it is also charged for the way from where it met its last gate to that gate's middle.
	footPace, vehiclePace = 8, 20
)

// Type returns the type "race".
func Type() games.Type { return games.Type{Form: Form(), Timed: true, New: begin} }

type race struct {
	gates   []games.Cylinder // of one lap; the last is the finish
	laps    int
	driven  bool
	terrain games.Terrain
	racers  map[games.Player]*racer
}

type racer struct {
	start   games.Spot
	passed  int
	time    time.Duration // at which it passed the last gate
	met     [3]float64    // where it did
	at      [3]float64
	blocked bool // it did not come into its next gate by itself, and has to leave it first
}

func begin(setup games.Setup) (games.Rules, games.Plan) {
	places, options := setup.Layout.Places, setup.Layout.Options
	vehicle, _ := options[Vehicle].(string)
	laps, _ := options[Laps].(float64)
	pickups, _ := options[Pickups].(bool)
	r := &race{
		gates: slices.Concat(places[Checkpoints], places[Finish]), laps: int(laps), driven: vehicle != "",
		terrain: setup.Terrain, racers: map[games.Player]*racer{},
	}
	starts := r.grid(places[Start][0], len(setup.Players))
	for i, p := range setup.Players {
		at := starts[i].Position
		r.racers[p] = &racer{start: starts[i], at: at, blocked: len(r.gates) == 1 && r.gates[0].ForFeet().Contains(at)}
	}
	return r, games.Plan{Starts: starts, Vehicle: vehicle, Pickups: pickups, TimeLimit: setup.Layout.Seconds(TimeLimit)}
}

func (r *race) goal() int { return len(r.gates) * r.laps }

func (r *race) gate(n int) games.Cylinder { return r.gates[n%len(r.gates)] }

// Moved passes every gate that the move meets in order. Each is looked for from where the one before it was met.
func (r *race) Moved(p games.Player, m games.Move) {
	me := r.racers[p]
	if m.From != me.at {
		me.blocked = r.gate(me.passed).ForFeet().Contains(m.From)
	}
	me.at = m.To
	for first := me.passed; me.passed < r.goal() && !me.blocked; {
		share, meets := r.gate(me.passed).ForFeet().Entry(m.From, m.To)
		if !meets {
			return
		}
		for i := range m.From {
			m.From[i] += (m.To[i] - m.From[i]) * share
		}
		m.Began += time.Duration(float64(m.Ended-m.Began) * share)
		me.passed, me.time, me.met = me.passed+1, m.Began, m.From
		me.blocked = me.passed-first == len(r.gates) // or a lap whose gates all overlap would be run by standing still
	}
	me.blocked = me.blocked && r.gate(me.passed).ForFeet().Contains(m.To)
}

func (*race) Step(time.Duration, []games.Body) (bool, error) { return false, nil }

func (r *race) Standing(p games.Player) games.Standing {
	const shown = 2
	me := r.racers[p]
	s := games.Standing{
		Progress: me.passed, Goal: r.goal(), Lap: min(me.passed/len(r.gates)+1, r.laps), Laps: r.laps,
		Lead: -games.Distance(me.at, r.gate(me.passed).Center), Finished: me.passed == r.goal(), Time: me.time,
	}
	for n := me.passed; n < min(me.passed+shown, s.Goal); n++ {
		target := games.Target{Cylinder: r.gate(n)}
		if n == s.Goal-1 {
			target.Kind = games.Finish
		}
		s.Targets = append(s.Targets, target)
	}
	return s
}

// Recover goes back to the last gate, or to the grid.
func (r *race) Recover(p games.Player) (games.Spot, time.Duration) {
	me := r.racers[p]
	spot, hold := me.start, recoveryHold
	if me.passed > 0 {
		at, grounded := r.gate(me.passed - 1).Foot(r.terrain)
		if !grounded || !r.terrain.Clear(at, at, r.radius()) {
			at = me.met
		}
		pace := float64(footPace)
		if r.driven {
			pace = vehiclePace
		}
		spot = games.Spot{Position: at, Yaw: r.heading(at, me.passed)}
		hold += time.Duration(games.Distance(me.met, at) / pace * float64(time.Second))
	}
	me.at, me.blocked = spot.Position, len(r.gates) == 1 && r.gates[0].ForFeet().Contains(spot.Position)
	return spot, hold
}

// heading faces the first gate from the nth on that is not where one stands.
func (r *race) heading(from [3]float64, n int) float64 {
	for i := range r.gates {
		if to := r.gate(n + i).Center; games.Distance(from, to) > 1 {
			return games.Heading(from, to)
		}
	}
	return 0
}
