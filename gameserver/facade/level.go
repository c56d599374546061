package facade

import (
	"errors"
	"math"

	"dlmp/gameserver/maps"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// abyssDepth is how far below everything solid the world ends.
const abyssDepth = 30

// level is what the core keeps of the map. Its solids say only what a shot or a blast can reach; nothing moves by them.
type level struct {
	hash   string
	spawns []world.Pose
	solids *maps.Solids // nil without a map
}

// floorSetting is a floor that a resource has put in place of the map's.
type floorSetting struct {
	owner string
	z     float64
}

// SetMap changes the map, which clients fetch by its hash. A nil document leaves the world empty.
func (c *Core) SetMap(doc *maps.Document, solids *maps.Solids, hash string) {
	if hash == c.level.hash {
		return
	}
	c.level = level{hash: hash, solids: solids}
	if doc != nil {
		for _, point := range doc.SpawnPoints {
			c.level.spawns = append(c.level.spawns, world.Pose{Position: point.Position, Yaw: point.Yaw * math.Pi / 180})
		}
	}
	_, solid := c.level.lowest()
	c.world.MapChanged(solid)
	c.applyFloor()
	c.broadcast(&protocol.World{Map: hash})
}

func (l *level) lowest() (z float64, ok bool) {
	if l.solids == nil {
		return 0, false
	}
	return l.solids.Lowest()
}

// SetFloor sets the height below which all perishes, until its owner stops. With nil it is the map's again.
func (c *Core) SetFloor(owner string, z *float64) {
	if c.floor = nil; z != nil {
		c.floor = &floorSetting{owner, *z}
	}
	c.applyFloor()
}

func (c *Core) applyFloor() {
	const withoutSolids = -1000 // a client with a level of its own may have cellars and sea beds
	switch lowest, solid := c.level.lowest(); {
	case c.floor != nil:
		c.world.SetFloor(c.floor.z)
	case solid:
		c.world.SetFloor(lowest - abyssDepth)
	default:
		c.world.SetFloor(withoutSolids)
	}
}

// ClearSight reports whether nothing of the map stands between two points.
func (c *Core) ClearSight(from, to world.Vec) bool { return c.world.ClearSight(from, to) }

// FreePoint chooses, among some poses, one that no other living player of the player's scope stands on.
func (c *Core) FreePoint(id world.PlayerID, points []world.Pose) (world.Pose, error) {
	s, err := c.player(id)
	if err != nil {
		return world.Pose{}, err
	}
	if len(points) == 0 {
		return world.Pose{}, errors.New("there are no points to choose from")
	}
	return c.world.PickSpawn(s.body, points, c.random), nil
}

// spawnPoint returns a way to choose where a life starts: at a pose or, given nil, at one of the map's spawn points.
func (c *Core) spawnPoint(p *world.Player, at *world.Pose) (func() world.Pose, error) {
	if at != nil {
		return func() world.Pose { return *at }, checkPose(*at)
	}
	known := c.level.spawns
	if len(known) == 0 {
		return nil, errors.New("there is no map with spawn points; give a position")
	}
	return func() world.Pose {
		if len(c.level.spawns) > 0 { // the map may have changed since
			known = c.level.spawns
		}
		return c.world.PickSpawn(p, known, c.random)
	}, nil
}
