package facade

import (
	"math"

	"dlmp/gameserver/maps"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// level is what the core keeps of the map: it holds no geometry.
type level struct {
	hash   string
	spawns []world.Pose
}

// SetMap changes the map, which clients fetch by its hash. A nil document leaves the world empty.
func (c *Core) SetMap(doc *maps.Document, hash string) {
	if hash == c.level.hash {
		return
	}
	c.level = level{hash: hash}
	if doc != nil {
		for _, point := range doc.SpawnPoints {
			c.level.spawns = append(c.level.spawns, world.Pose{Position: point.Position, Yaw: point.Yaw * math.Pi / 180})
		}
	}
	c.broadcast(&protocol.World{Map: hash})
}
