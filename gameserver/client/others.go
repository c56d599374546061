package client

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"dlmp/gameserver/client/internal/vec"
	"dlmp/gameserver/protocol"
)

// Other is a player in view.
type Other struct {
	Player uint32
	Name   string
	Status
	Pose Pose
}

// other is kept small and in the wire's own numbers: a thousand bots in a crowd hold a million.
type other struct {
	id     uint32
	placed bool // a snapshot has listed it
	name   string
	status protocol.Status
	newest sample[protocol.Pose]
	track  *track[Pose] // nil while nobody watches
}

func (g *Game) findOther(id uint32) (int, bool) {
	return slices.BinarySearchFunc(g.others, id, func(o other, id uint32) int { return cmp.Compare(o.id, id) })
}

func (g *Game) other(id uint32) *other {
	if i, found := g.findOther(id); found {
		return &g.others[i]
	}
	return nil
}

// Others yields the players in view by their ids, as a screen would draw them now: a little in the past, between
// two poses. Those are the poses that [Game.Fire] hits.
func (g *Game) Others() iter.Seq[Other] {
	return func(yield func(Other) bool) {
		for i := range g.others {
			if o := &g.others[i]; o.placed && !yield(g.drawOther(o)) {
				return
			}
		}
	}
}

// Other returns one of [Game.Others], and false if it is not in view.
func (g *Game) Other(player uint32) (Other, bool) {
	if o := g.other(player); o != nil && o.placed {
		return g.drawOther(o), true
	}
	return Other{}, false
}

func (g *Game) drawOther(o *other) Other {
	pose, _ := g.drawPlayer(o)
	if ride := g.vehicle(o.status.Vehicle); ride != nil {
		pose.Position = g.drawVehicle(ride).SeatPosition(int(o.status.Seat))
	}
	return g.describeOther(o, pose)
}

func (g *Game) describeOther(o *other, pose Pose) Other {
	s := o.status
	return Other{Player: o.id, Name: o.name, Pose: pose, Status: Status{
		Dead: s.Dead, Weapon: g.arms.table[s.Weapon].Name, Vehicle: s.Vehicle, Seat: int(s.Seat), Group: s.Group, Color: uint32(s.Color),
	}}
}

func (g *Game) drawPlayer(o *other) (pose Pose, seen time.Duration) {
	g.watching = g.now + watchSpan
	if o.track == nil {
		o.track = newTrack(o.sample(), g.interval, g.serverNow())
	}
	return o.track.at(g.serverNow())
}

func (o *other) sample() sample[Pose] {
	return sample[Pose]{o.newest.at, o.newest.epoch, poseFromWire(o.newest.pose)}
}

func (p Pose) blend(to Pose, share float64) Pose {
	blended := p
	if share >= 0.5 {
		blended = to
	}
	blended.Position = vec.Mix(p.Position, to.Position, share)
	blended.Yaw, blended.Pitch = p.Yaw+vec.Turn(p.Yaw, to.Yaw)*share, p.Pitch+vec.Turn(p.Pitch, to.Pitch)*share
	return blended
}

func (g *Game) receiveOthers(m protocol.Message) bool {
	switch m := m.(type) {
	case *protocol.Snapshot:
		g.step = m.Step // a step's snapshot may come in parts, so none is taken for the whole
		stamp := g.clock.observe(m.Time, g.now)
		g.recordPlayers(m.Players, stamp)
		g.recordVehicles(m.Vehicles, stamp)
	case *protocol.Enter:
		i, found := g.findOther(m.Player)
		if !found {
			g.others = slices.Insert(g.others, i, other{})
		}
		g.others[i] = other{id: m.Player, name: m.Name}
	case *protocol.Leave:
		if i, found := g.findOther(m.Player); found {
			g.park(&g.others[i], protocol.Status{})
			g.others = slices.Delete(g.others, i, i+1)
		}
	case *protocol.Status:
		if m.Player == g.self.Player { // the rest of it has come in messages that name the life
			g.self.Group, g.self.Color = m.Group, uint32(m.Color)
		} else if o := g.other(m.Player); o != nil {
			// Playback lags, so the player would otherwise be a target where its corpse or its seat was.
			if o.status.Dead && !m.Dead || o.status.Vehicle != 0 && m.Vehicle == 0 {
				o.placed, o.track = false, nil
			}
			g.park(o, *m)
			o.status = *m
		}
	default:
		return false
	}
	return true
}

func (g *Game) recordPlayers(poses []protocol.PlayerPose, stamp time.Duration) {
	i := 0
	for _, p := range poses {
		// A snapshot mostly lists everybody in order, and then nobody is searched for.
		if i >= len(g.others) || g.others[i].id != p.Player {
			var known bool
			if i, known = g.findOther(p.Player); !known {
				continue
			}
		}
		o := &g.others[i]
		i++
		o.placed, o.newest = true, sample[protocol.Pose]{stamp - fromMillis(p.Age), p.Epoch, p.Pose}
		if g.onPose != nil {
			g.onPose(p.Player, poseFromWire(p.Pose))
		}
		switch {
		case o.track == nil:
		case g.now > g.watching:
			o.track = nil
		default:
			o.track.add(o.sample(), g.serverNow())
		}
	}
}
