package hill

import (
	"time"

	"dlmp/gameserver/games"
)

// approach is how far from the hill's edge players start, in metres.
const approach = 10

// Type returns the type "hill".
func Type() games.Type { return games.Type{Form: Form(), New: begin} }

type hill struct {
	area    games.Cylinder
	goal    time.Duration
	elapsed time.Duration
	starts  map[games.Player]games.Spot
	held    map[games.Player]time.Duration
}

func begin(setup games.Setup) (games.Rules, games.Plan) {
	pickups, _ := setup.Layout.Options[Pickups].(bool)
	h := &hill{
		area: setup.Layout.Places[Hill][0], goal: setup.Layout.Seconds(Hold),
		starts: map[games.Player]games.Spot{}, held: map[games.Player]time.Duration{},
	}
	starts := h.area.Around(setup.Terrain, h.area.Radius+approach, len(setup.Players))
	for i, p := range setup.Players {
		h.starts[p] = starts[i]
	}
	return h, games.Plan{Starts: starts, Armed: true, Pickups: pickups, TimeLimit: setup.Layout.Seconds(TimeLimit)}
}

func (*hill) Moved(games.Player, games.Move) {}

// Step gives the time since the last one to whoever is alone on the hill.
func (h *hill) Step(elapsed time.Duration, bodies []games.Body) (over bool, err error) {
	var on []games.Player
	for _, body := range bodies {
		if h.area.ForFeet().Contains(body.Position) {
			on = append(on, body.Player)
		}
	}
	if len(on) == 1 {
		h.held[on[0]] += elapsed - h.elapsed
		over = h.held[on[0]] >= h.goal
	}
	h.elapsed = elapsed
	return over, nil
}

func (h *hill) Standing(p games.Player) games.Standing {
	held := min(h.held[p], h.goal)
	return games.Standing{
		Progress: int(held.Seconds()), Goal: int(h.goal.Seconds()), Lead: held.Seconds(), Quiet: true,
		Finished: held == h.goal, Time: h.elapsed, Targets: []games.Target{{Kind: games.Area, Cylinder: h.area}},
	}
}

func (h *hill) Recover(p games.Player) (games.Spot, time.Duration) { return h.starts[p], time.Second }
