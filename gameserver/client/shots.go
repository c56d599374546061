package client

import (
	"math"
	"slices"
	"time"

	"dlmp/gameserver/client/internal/vec"
	"dlmp/gameserver/protocol"
)

// A player's body is an upright cylinder on its feet. These are metres.
const (
	BodyRadius = protocol.BodyRadius
	BodyHeight = protocol.BodyHeight
	// MuzzleHeight is where shots leave from. The head is above it.
	MuzzleHeight = protocol.MuzzleHeight
)

const (
	// flightStep is the longest stretch of a projectile's arc that is taken as straight.
	flightStep = 50 * time.Millisecond
	maxFlight  = math.MaxUint16 * time.Millisecond
)

// Impact is where a line ends, among things as they are drawn now.
type Impact struct {
	End             [3]float64
	Player, Vehicle uint32 // in whom; at most one is not 0
	Stopped         bool   // by one of them or by the map
	seen            time.Duration
}

// projectile is one of the player's own, in flight.
type projectile struct {
	shot             uint32
	origin, velocity [3]float64
	gravity          float64
	firedAt          time.Duration
	flown, lasts     time.Duration
}

// Muzzle returns where the player's shots leave from.
func (g *Game) Muzzle() [3]float64 { return vec.Raise(g.Self().Pose.Position, MuzzleHeight) }

// Fire shoots the weapon in hand towards a point, and returns where each pellet ended. A projectile has no impacts
// yet: it flies and detonates by itself. Nothing is fired with an empty magazine, during a reload, within the
// last shot's interval, or by a player who is dead, frozen, driving or reconnecting.
func (g *Game) Fire(towards [3]float64) (impacts []Impact, fired bool) {
	w, armed := g.InHand()
	if !armed || w.Reloading || w.Magazine > 0 && w.Loaded == 0 || g.now < g.arms.readyAt ||
		!g.mayAct() || g.self.Frozen || g.driving() || !g.carries(towards) {
		return nil, false
	}
	a, origin := &g.arms, g.Muzzle()
	if w.Magazine > 0 {
		a.inHand.rounds--
		a.inHand.fired++
	}
	a.readyAt = g.now + w.Interval
	a.shots++
	g.tally.Shots++
	m := &protocol.Shoot{
		Life: g.life.id, Epoch: g.life.epoch, Grants: g.life.grants, Shot: a.shots, Weapon: a.inHand.id, Origin: pointToWire(origin),
	}
	g.send(m)
	aim := vec.Sub(towards, origin)
	if w.Speed > 0 {
		direction := g.stray(aim, w.Spread)
		m.Impacts = []protocol.Impact{{End: pointToWire(vec.Along(origin, direction, w.Range/2))}}
		a.projectiles = append(a.projectiles, projectile{
			shot: a.shots, origin: origin, velocity: vec.Resize(direction, w.Speed), gravity: w.Gravity, firedAt: g.now,
			lasts: time.Duration(min(w.Range/w.Speed, maxFlight.Seconds()) * float64(time.Second)),
		})
		return nil, true
	}
	for range w.Pellets {
		impact := g.Trace(origin, vec.Along(origin, g.stray(aim, w.Spread), w.Range))
		impacts = append(impacts, impact)
		m.Impacts = append(m.Impacts, protocol.Impact{
			End: pointToWire(impact.End), Player: impact.Player, Vehicle: impact.Vehicle, Seen: millis(impact.seen),
		})
	}
	return impacts, true
}

// stray returns a random direction within an angle of the aim.
func (g *Game) stray(aim [3]float64, spread float64) [3]float64 {
	yaw, pitch := vec.Angles(aim)
	off := vec.Orient(vec.Heading(spread*math.Sqrt(g.random.Float64()), 0), 0, 0, 2*math.Pi*g.random.Float64())
	return vec.Orient(off, yaw, pitch, 0)
}

// Trace follows a line as a shot would. It ends in the map's visible solids, in living players on foot, and in any
// vehicle but the player's own.
func (g *Game) Trace(from, to [3]float64) Impact {
	nearest, impact := 1.0, Impact{}
	if hit, met := g.solids.Cast(from, to); met {
		nearest, impact.Stopped = hit.Fraction, true
	}
	path := vec.Sub(to, from)
	for i := range g.others {
		if o := &g.others[i]; o.placed && !o.status.Dead && o.status.Vehicle == 0 {
			pose, seen := g.drawPlayer(o)
			if s := throughBody(vec.Sub(from, pose.Position), path); s.before(nearest) {
				nearest, impact = s.enter, Impact{Player: o.id, Stopped: true, seen: seen}
			}
		}
	}
	for i := range g.vehicles {
		if g.vehicles[i].ID != g.self.Vehicle {
			if v := g.drawVehicle(&g.vehicles[i]); v.through(from, path).before(nearest) {
				nearest, impact = v.through(from, path).enter, Impact{Vehicle: v.ID, Stopped: true, seen: v.seen}
			}
		}
	}
	impact.End = vec.Along(from, path, nearest)
	return impact
}

// stretch is the part of a path, in fractions of it, that lies within something.
type stretch struct{ enter, leave float64 }

func (s stretch) before(limit float64) bool { return s.enter <= s.leave && s.enter < limit }

// between narrows the stretch to where one coordinate is from low to high.
func (s stretch) between(low, high, from, path float64) stretch {
	if path == 0 {
		if from < low || from > high {
			s.leave = -1
		}
		return s
	}
	a, b := (low-from)/path, (high-from)/path
	return stretch{max(s.enter, min(a, b)), min(s.leave, max(a, b))}
}

// throughBody takes a start that is relative to the body's feet.
func throughBody(from, path [3]float64) stretch {
	s := stretch{0, 1}.between(0, BodyHeight, from[2], path[2])
	from, path = vec.Level(from), vec.Level(path)
	a, b, c := vec.Dot(path, path), vec.Dot(from, path), vec.Dot(from, from)-BodyRadius*BodyRadius
	switch discriminant := b*b - a*c; {
	case a == 0 && c <= 0:
		return s
	case discriminant <= 0:
		return stretch{0, -1}
	default:
		return s.between(-math.Sqrt(discriminant), math.Sqrt(discriminant), b, a)
	}
}

func (v Vehicle) through(from, path [3]float64) stretch {
	p, size := v.Pose, v.Model.Size
	from, path = vec.Unorient(vec.Sub(from, p.Position), p.Yaw, p.Pitch, p.Roll), vec.Unorient(path, p.Yaw, p.Pitch, p.Roll)
	return stretch{0, 1}.
		between(-size[0]/2, size[0]/2, from[0], path[0]).
		between(-size[1]/2, size[1]/2, from[1], path[1]).
		between(0, size[2], from[2], path[2])
}

func (p *projectile) at(flight time.Duration) [3]float64 {
	t := flight.Seconds()
	return vec.Raise(vec.Along(p.origin, p.velocity, t), -p.gravity*t*t/2)
}

func (g *Game) flyProjectiles() {
	for i := range g.arms.projectiles {
		p := &g.arms.projectiles[i]
		for p.flown < min(g.now-p.firedAt, p.lasts) {
			next := min(p.flown+flightStep, g.now-p.firedAt, p.lasts)
			from, to := p.at(p.flown), p.at(next)
			if impact := g.Trace(from, to); impact.Stopped {
				next = p.flown + time.Duration(float64(next-p.flown)*vec.Distance(from, impact.End)/vec.Distance(from, to))
				p.lasts = next
			}
			p.flown = next
		}
		if p.flown >= p.lasts {
			g.send(&protocol.Detonate{Shot: p.shot, Flight: uint16(p.flown.Milliseconds())})
		}
	}
	g.arms.projectiles = slices.DeleteFunc(g.arms.projectiles, func(p projectile) bool { return p.flown >= p.lasts })
}
