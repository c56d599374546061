package bots

import (
	"math"
	"time"

	"dlmp/gameserver/client/internal/vec"
)

const (
	arrival = 0.5 // metres from a goal or a waypoint
	// A bot with no route looks lookAhead metres for a wall each lookInterval.
	lookAhead    = 5.0
	lookInterval = 500 * time.Millisecond
	// A journey is given up after maxSetbacks: times that it stood still, or planned a route no nearer than the last.
	maxSetbacks = 3
	// A stroll ends at a wall strollAhead metres off. It is not worth a route: a thousand bots may be on one.
	strollAhead = 2.5
)

// journey is a walk to one goal: straight while nothing is in the way, and by the atlas when something is.
type journey struct {
	active   bool
	goal     vec.V
	stroll   bool
	route    []vec.V
	shortBy  float64 // how far from the goal the best route has ended
	setbacks int
	lookAt   time.Duration
	lookFrom vec.V
	deadline time.Duration
}

func (b *Bot) goTo(goal vec.V) {
	seconds := 10 + vec.Distance(b.walker.pose.Position, goal)
	b.journey = journey{active: true, goal: goal, shortBy: math.Inf(1), lookFrom: goal, deadline: b.after(seconds, seconds)}
}

// heading returns the way to walk now. It is zero once the journey has ended, whether well or not.
func (b *Bot) heading() vec.V {
	j, feet := &b.journey, b.walker.pose.Position
	if j.active && b.now >= j.lookAt {
		b.lookAhead()
	}
	if j.setbacks >= maxSetbacks || b.now > j.deadline || vec.LevelDistance(feet, j.goal) < arrival && math.Abs(feet[2]-j.goal[2]) < 1.5 {
		j.active = false
	}
	if !j.active {
		return vec.V{}
	}
	for len(j.route) > 0 && vec.LevelDistance(feet, j.route[0]) < arrival {
		j.route = j.route[1:]
	}
	// Cutting corners turns the grid's zigzag into a line.
	if len(j.route) > 1 && vec.LevelDistance(feet, j.route[1]) < 3 && math.Abs(feet[2]-j.route[1][2]) < 0.2 && !b.terrain.walled(feet, j.route[1]) {
		j.route = j.route[1:]
	}
	if len(j.route) > 0 {
		return vec.Level(vec.Sub(j.route[0], feet))
	}
	return vec.Level(vec.Sub(j.goal, feet))
}

func (b *Bot) lookAhead() {
	j, feet := &b.journey, b.walker.pose.Position
	stuck := j.lookAt > 0 && vec.Distance(feet, j.lookFrom) < 0.4
	j.lookAt, j.lookFrom = b.now+lookInterval, feet
	reach := lookAhead
	if j.stroll {
		reach = strollAhead
	}
	ahead := vec.Resize(vec.Level(vec.Sub(j.goal, feet)), min(reach, vec.LevelDistance(feet, j.goal)))
	if !stuck && (len(j.route) > 0 || !b.terrain.walled(feet, vec.Along(feet, ahead, 1))) {
		return
	}
	if j.stroll {
		if j.active = false; stuck {
			b.walker.jump()
		}
		return
	}
	shortBy := math.Inf(1)
	if j.route = b.atlas.route(b.terrain, feet, j.goal); len(j.route) > 0 {
		shortBy = vec.Distance(j.route[len(j.route)-1], j.goal)
	}
	if shortBy > j.shortBy-1 || len(j.route) == 0 {
		j.setbacks++
		if stuck {
			b.walker.jump()
		}
	}
	j.shortBy = min(j.shortBy, shortBy)
}
