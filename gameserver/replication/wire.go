package replication

import (
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// ToWire returns a pose as clients get it.
func ToWire(p world.Pose) protocol.Pose {
	return protocol.Pose{
		Position: [3]float32{float32(p.Position[0]), float32(p.Position[1]), float32(p.Position[2])},
		Yaw:      protocol.AngleOf(p.Yaw),
		Pitch:    protocol.AngleOf(p.Pitch),
		Flags:    p.Flags,
	}
}

// FromWire returns a client's pose as the world keeps it.
func FromWire(p protocol.Pose) world.Pose {
	return world.Pose{
		Position: world.Vec{float64(p.Position[0]), float64(p.Position[1]), float64(p.Position[2])},
		Yaw:      p.Yaw.Radians(),
		Pitch:    p.Pitch.Radians(),
		Flags:    p.Flags,
	}
}

// Placement returns where the server has a player, for a spawn or a teleport.
func Placement(p *world.Player) protocol.Placement {
	return protocol.Placement{Life: uint32(p.Life), Epoch: uint8(p.Epoch), Pose: ToWire(p.Pose)}
}
