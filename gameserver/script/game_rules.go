package script

import (
	"errors"
	"fmt"
	"maps"
	"time"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/games"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/world"
)

// luaRules are one session's rules of a type that a resource has defined. They enter Lua only in Step,
// which no script can call, so they never run inside another handler.
type luaRules struct {
	r           *instance
	begin, step *lua.LFunction
	payload     map[string]any
	order       []games.Player
	players     map[games.Player]*luaPlayer
}

type luaPlayer struct {
	games.Standing
	start    games.Spot
	from, to [3]float64 // of its accepted moves since the last step or teleport
}

func newLuaRules(r *instance, form games.Form, spec record, setup games.Setup) (games.Rules, games.Plan) {
	l := &luaRules{
		r: r, begin: or[*lua.LFunction](spec, "rules", nil), payload: maps.Clone(setup.Layout.Options),
		order: setup.Players, players: map[games.Player]*luaPlayer{},
	}
	for _, slot := range form.Slots {
		places := luaList(setup.Layout.Places[slot.Key], luaCylinder)
		if l.payload[slot.Key] = places; !slot.Many {
			l.payload[slot.Key] = places[0]
		}
	}
	plan := games.Plan{
		Vehicle: or(spec, "vehicle", ""), Armed: or(spec, "armed", false), Pickups: or(spec, "pickups", false), TimeLimit: spec.seconds("time_limit", 300),
	}
	room := 0.3 // metres of radius that each player adds to the circle on which they start
	if plan.Vehicle != "" {
		room = 1
	}
	plan.Starts = setup.Marker.Around(setup.Terrain, room*float64(len(setup.Players)+3), len(setup.Players))
	for i, p := range setup.Players {
		l.players[p] = &luaPlayer{start: plan.Starts[i], from: plan.Starts[i].Position, to: plan.Starts[i].Position}
	}
	return l, plan
}

func (l *luaRules) Moved(id games.Player, m games.Move) {
	p := l.players[id]
	if m.From != p.to {
		p.from = m.From
	}
	p.to = m.To
}

func (l *luaRules) Standing(id games.Player) games.Standing { return l.players[id].Standing }

func (l *luaRules) Recover(id games.Player) (games.Spot, time.Duration) {
	p := l.players[id]
	p.from, p.to = p.start.Position, p.start.Position
	return p.start, time.Second
}

func (l *luaRules) Step(elapsed time.Duration, bodies []games.Body) (over bool, err error) {
	if l.step == nil {
		results, err := l.r.ask(l.begin, l.payload, l.order)
		if err != nil {
			return false, err
		}
		if l.step, _ = append(results, lua.LNil)[0].(*lua.LFunction); l.step == nil {
			return false, l.fail(l.begin, errors.New("the rules must return a function"))
		}
	}
	defer l.r.vm.Hold(l.step)() // so that what it keeps counts towards the resource's memory
	results, err := l.r.ask(l.step, luaList(bodies, func(b games.Body) map[string]any {
		p := l.players[b.Player]
		from := p.from
		p.from = p.to
		return map[string]any{"player": b.Player, "from": luaPose(world.Pose{Position: from}), "to": luaPose(world.Pose{Position: p.to})}
	}), elapsed.Seconds())
	if err != nil {
		return false, err
	}
	if results = append(results, lua.LNil, lua.LNil); results[0] != lua.LNil {
		if err := l.score(results[0], elapsed); err != nil {
			return false, l.fail(l.step, fmt.Errorf("the scores: %w", err))
		}
	}
	return results[1] == lua.LTrue, nil
}

func (l *luaRules) fail(fn *lua.LFunction, err error) error {
	l.r.report(fmt.Errorf("%v: %w", entry{fn}, err))
	return err
}

func (l *luaRules) score(returned lua.LValue, elapsed time.Duration) error {
	read, err := binding.List(scoreType).Read(l.r.vm, returned)
	scores, _ := read.([]any)
	for _, item := range scores {
		score := recordOf(scoreType, item)
		p := l.players[games.Player(or[world.PlayerID](score, "player", 0))]
		if p == nil {
			return fmt.Errorf("player %v is not in the session", score["player"])
		}
		p.Standing = games.Standing{Progress: score.count("progress", 0), Goal: score.count("goal", 0), Finished: or(score, "finished", false), Time: elapsed}
		for _, target := range or[[]any](score, "targets", nil) {
			p.Targets = append(p.Targets, games.Target{Cylinder: cylinderOf(target)})
		}
	}
	return err
}
