package facade

import (
	"errors"
	"math"

	"dlmp/gameserver/games"
	"dlmp/gameserver/maps"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// abyssDepth is how far below everything solid the world ends.
const abyssDepth = 30

// level is the map in use. Its solids say only what a shot or a blast can reach; nothing moves by them.
type level struct {
	edition *maps.Edition // nil without a map
	source  mapSource
	hash    string
	spawns  []world.Pose
	solids  *maps.Solids // nil without a map

	revision, gamesVersion uint32
	changed                map[string]lastChange // by id, for the revisions after remembersFrom
	remembersFrom          uint32
	ownerAway              bool // it has stopped, and may be about to start again
	offer                  func(*maps.Edition)
}

// floorSetting is a floor that a resource has put in place of the map's.
type floorSetting struct {
	owner string
	z     float64
}

// OfferMaps sets who serves each map's files. It hears of them before any client does, and of nil when the map is dropped.
func (c *Core) OfferMaps(offer func(*maps.Edition)) { c.level.offer = offer }

// Map returns the map in use, or nil, and its revision. Revisions count up for as long as the server runs.
// A document never changes, so any goroutine may read it.
func (c *Core) Map() (doc *maps.Document, revision uint32) {
	if c.level.edition != nil {
		doc = c.level.edition.Document
	}
	return doc, c.level.revision
}

// MapEdition returns the map in use with its solids and its index, or nil.
func (c *Core) MapEdition() *maps.Edition { return c.level.edition }

// Games returns the map's definitions, and the hash by which clients fetch them: "" when there are none.
// The version changes only when they do.
func (c *Core) Games() (definitions []games.Definition, version uint32, hash string) {
	if e := c.level.edition; e != nil {
		definitions, hash = e.Document.Games, e.Games.Hash
	}
	return definitions, c.level.gamesVersion, hash
}

// replace puts another map in use, unless it equals the one that is.
func (c *Core) replace(source mapSource, edition *maps.Edition) {
	l := &c.level
	if source.owner == l.source.owner && (edition == nil || edition.Digest() == l.edition.Digest()) {
		l.source, c.furniture.stale = source, true
		return
	}
	c.stopMissions("The map was replaced.")
	if source.owner != l.source.owner {
		c.furniture = furniture{} // it went with its owner
	}
	c.install(source, edition)
	l.changed, l.remembersFrom = map[string]lastChange{}, l.revision
	c.Post(MapChanged{Revision: l.revision})
}

// install makes an edition, or nil, the next revision.
func (c *Core) install(source mapSource, edition *maps.Edition) {
	l := &c.level
	l.offer(edition)
	_, _, gamesWere := c.Games()
	hashWas, solidsWere := l.hash, l.solids
	l.edition, l.source, l.hash, l.solids, l.spawns = edition, source, "", nil, nil
	l.revision++
	if edition != nil {
		l.hash, l.solids = edition.World.Hash, edition.Solids
		points := edition.Document.SpawnPoints
		if len(points) == 0 { // an upload or an edit must not keep everyone out of a game mode that relies on them
			points = source.own.Document.SpawnPoints
		}
		for _, point := range points {
			l.spawns = append(l.spawns, world.Pose{Position: point.Position, Yaw: point.Yaw * math.Pi / 180})
		}
	}
	if _, _, gamesAre := c.Games(); gamesAre != gamesWere {
		l.gamesVersion++
	}
	if l.hash != hashWas && l.solids != solidsWere {
		_, solid := l.lowest()
		c.world.MapChanged(solid)
		c.applyFloor()
	}
	if l.hash != hashWas {
		c.broadcast(&protocol.World{Map: l.hash})
	}
	c.furniture.stale = true
	c.furnish()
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
