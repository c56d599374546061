package bots

import (
	"math"
	"time"

	"dlmp/gameserver/client"
	"dlmp/gameserver/client/internal/vec"
)

// The actions of the bundled missions.
const (
	joinAction    = "missions.interact"
	recoverAction = "missions.recover"
)

const (
	// A racer that has not got stallRange metres within stallSpan asks to be put back.
	stallRange = 3.0
	stallSpan  = 8 * time.Second
	// cornerSpeed is its pace into a right angle, in m/s.
	cornerSpeed = 8.0
)

// racer is a bot's dealings with missions.
type racer struct {
	goal      vec.V
	pressAt   time.Duration
	checkAt   time.Duration
	checkFrom vec.V
}

// compete plays the bot's session, or walks to a lobby that is open. It opens none and starts none.
func (b *Bot) compete() {
	m := b.game.Missions()
	switch own := m.Own; {
	case own.Phase == client.PhaseIdle && b.self.Vehicle == 0:
		b.findLobby(m)
	case own.Phase == client.PhaseIdle:
		b.ride()
	case len(own.Targets) == 0 && b.self.Vehicle != 0:
		b.driveAt(b.drive.car.pose.Yaw, 0)
	case len(own.Targets) == 0:
		b.walk(vec.V{}, 0)
	case b.self.Vehicle != 0:
		b.driveCourse(own.Targets)
		b.watchForStall(b.drive.car.pose.Position, own.Targets[0])
	default:
		b.runTo(own.Targets[0].Cylinder)
		b.watchForStall(b.walker.pose.Position, own.Targets[0])
	}
}

func (b *Bot) findLobby(m client.Missions) {
	for _, s := range m.Sessions {
		for _, d := range m.Definitions {
			if s.Phase != client.PhaseLobby || d.ID != s.Game {
				continue
			}
			if b.runTo(d.Ring); m.Ring == d.ID && b.now >= b.race.pressAt {
				b.race.pressAt = b.now + 3*time.Second
				b.game.Tap(joinAction)
			}
			return
		}
	}
	b.wander()
}

func bearing(from, to vec.V) float64 { return math.Atan2(from[0]-to[0], to[1]-from[1]) }

func (b *Bot) runTo(place client.Cylinder) {
	at, goal := b.walker.pose.Position, place.Center
	if vec.Distance(vec.Level(at), vec.Level(goal)) < place.Radius/2 {
		b.walk(vec.V{}, 0)
		return
	}
	if floor, found := b.terrain.floor(vec.Raise(goal, 1), 1+min(place.HalfZ, 30)+maxDrop); found {
		goal = floor.at
	}
	if !b.journey.active || goal != b.race.goal {
		b.race.goal = goal
		b.goTo(goal)
	}
	b.walk(b.heading(), sprintSpeed)
}

// driveCourse heads for the next target, slowing for the turn after it, and feels its way round what is between.
func (b *Bot) driveCourse(targets []client.Target) {
	c, next := &b.drive.car, targets[0]
	if c.model == nil {
		b.driveAt(0, 0)
		return
	}
	at := c.pose.Position
	course, distance := bearing(at, next.Center), vec.Distance(vec.Level(at), vec.Level(next.Center))
	pace := c.model.MaxSpeed * 0.85 / b.fight.clumsiness / 1.1
	if len(targets) > 1 {
		bend := math.Abs(vec.Turn(course, bearing(next.Center, targets[1].Center)))
		into := cornerSpeed * math.Pi / 2 / max(bend, 0.1)
		pace = min(pace, math.Sqrt(into*into+braking*max(0, distance-next.Radius)))
	}
	reach, best, straight := min(distance, 10+max(0, c.speed)), math.Inf(-1), course
	for _, turn := range []float64{0, -0.15, 0.15, -0.4, 0.4, -0.8, 0.8} {
		free := c.look(b.terrain, b.traffic(reach), straight+turn, reach).free
		if merit := free/max(reach, 1) - 0.3*math.Abs(turn); merit > best {
			best, course = merit, straight+turn
		}
		if best >= 1 {
			break
		}
	}
	b.driveAt(course, max(pace/(1+4*math.Abs(vec.Turn(c.pose.Yaw, course))), reverseSpeed))
}

func (b *Bot) driveAt(course, pace float64) {
	d, c := &b.drive, &b.drive.car
	if c.model == nil {
		if v, known := b.game.Vehicle(b.self.Vehicle); known {
			*c = car{pose: v.Pose, model: v.Model}
		}
		return
	}
	turn := vec.Turn(c.pose.Yaw, course)
	wheel := 1.5 * turn
	if b.now < d.reverseEnds {
		wheel, pace = -math.Copysign(1, turn), -reverseSpeed
	}
	if knock, met := c.advance(b.terrain, b.game.Vehicles(), b.self.Vehicle, wheel, pace, b.seconds); met {
		b.game.Crash(knock.speed, knock.vehicle)
		c.nudge(b.terrain, math.Copysign(0.1, turn))
		if d.reverseEnds = 0; pace > 0 {
			d.reverseEnds = b.after(0.5, 1.2)
		}
	}
	b.game.Drive(c.pose)
}

func (b *Bot) watchForStall(at vec.V, target client.Target) {
	r := &b.race
	if b.now < r.checkAt {
		return
	}
	if r.checkAt != 0 && target.Kind != "area" && vec.Distance(at, r.checkFrom) < stallRange {
		b.game.Tap(recoverAction)
	}
	r.checkAt, r.checkFrom = b.now+stallSpan, at
}
