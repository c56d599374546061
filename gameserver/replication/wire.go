package replication

import (
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// Point returns a position as clients get it. One past the edge of the world, like a size that only a map can hold, is held to that edge.
func Point(v world.Vec) (p protocol.Point) {
	for i := range v {
		p[i] = float32(min(max(v[i], -protocol.MaxCoordinate), protocol.MaxCoordinate))
	}
	return p
}

// Points returns several.
func Points(vs []world.Vec) []protocol.Point {
	points := make([]protocol.Point, len(vs))
	for i, v := range vs {
		points[i] = Point(v)
	}
	return points
}

// Vec returns a client's position as the world keeps it.
func Vec(p protocol.Point) world.Vec { return world.Vec{float64(p[0]), float64(p[1]), float64(p[2])} }

// ToWire returns a player's pose as clients get it.
func ToWire(p world.Pose) protocol.Pose {
	return protocol.Pose{Position: Point(p.Position), Yaw: protocol.AngleOf(p.Yaw), Pitch: protocol.AngleOf(p.Pitch), Flags: p.Flags}
}

// FromWire returns a client's pose as the world keeps it.
func FromWire(p protocol.Pose) world.Pose {
	return world.Pose{Position: Vec(p.Position), Yaw: p.Yaw.Radians(), Pitch: p.Pitch.Radians(), Flags: p.Flags}
}

// FromDriver returns a driver's pose of its vehicle as the world keeps it.
func FromDriver(p protocol.VehiclePose) world.Pose {
	return world.Pose{
		Position: Vec(p.Position), Yaw: p.Yaw.Radians(), Pitch: p.Pitch.Radians(), Roll: p.Roll.Radians(), Steer: p.Steer.Radians(), Flags: p.Flags,
	}
}

func vehiclePose(p world.Pose) protocol.VehiclePose {
	return protocol.VehiclePose{
		Position: Point(p.Position), Yaw: protocol.AngleOf(p.Yaw), Pitch: protocol.AngleOf(p.Pitch),
		Roll: protocol.AngleOf(p.Roll), Steer: protocol.AngleOf(p.Steer), Flags: p.Flags,
	}
}

// Placement returns where the server has a player.
func Placement(p *world.Player) protocol.Placement {
	return protocol.Placement{Life: uint32(p.Life), Epoch: uint8(p.Epoch), Pose: ToWire(p.Pose)}
}

// Teleport returns where and how the server holds a player.
func Teleport(p *world.Player, keepCamera bool) *protocol.Teleport {
	m := &protocol.Teleport{Placement: Placement(p), KeepCamera: keepCamera, Frozen: p.Frozen, Flying: p.Flying}
	if v := p.Vehicle; v != nil {
		m.Vehicle, m.Seat, m.VehiclePose = uint32(v.ID), uint8(p.Seat), vehiclePose(v.Pose)
	}
	return m
}

// WeaponID returns a weapon's id, or 0 for nil.
func WeaponID(weapon *world.Weapon) uint32 {
	if weapon == nil {
		return 0
	}
	return uint32(weapon.ID)
}

func status(p *world.Player) protocol.Status {
	s := protocol.Status{Player: uint32(p.ID), Dead: p.Dead, Weapon: WeaponID(p.Equipped), Group: uint32(p.Group), Color: p.Color}
	if p.Vehicle != nil {
		s.Vehicle, s.Seat = uint32(p.Vehicle.ID), uint8(p.Seat)
	}
	return s
}

func vehicleState(v *world.Vehicle) protocol.Vehicle {
	return protocol.Vehicle{
		ID: uint32(v.ID), Model: uint32(v.Model.ID), Color: v.Color, Health: uint32(v.Health), Locked: v.Locked,
		Epoch: uint8(v.Epoch), Pose: vehiclePose(v.Pose),
	}
}

func propState(p *world.Prop) protocol.Prop {
	return protocol.Prop{
		ID: uint32(p.ID), Kind: protocol.PropKind(p.Kind), Look: p.Look, Label: p.Label, Position: Point(p.Position),
		Radius: float32(p.Radius), Height: float32(p.Height), Color: p.Color,
	}
}

// Weapons returns the weapon table as clients get it.
func Weapons(w *world.World) *protocol.Weapons {
	m := &protocol.Weapons{}
	for _, weapon := range w.Weapons() {
		info := protocol.WeaponInfo{
			ID: uint32(weapon.ID), Name: weapon.Name, Label: weapon.Label, Look: weapon.Look,
			Interval: uint16(weapon.Interval.Milliseconds()), Reload: uint16(weapon.Reload.Milliseconds()),
			Magazine: uint16(weapon.Magazine), Pellets: uint8(weapon.Pellets), Automatic: weapon.Automatic,
			Spread: protocol.AngleOf(weapon.Spread), Range: float32(weapon.Range),
		}
		if p := weapon.Projectile; p != nil {
			info.Speed, info.Gravity = float32(p.Speed), float32(p.Gravity)
		}
		m.List = append(m.List, info)
	}
	return m
}

// Models returns the table of vehicle models as clients get it.
func Models(w *world.World) *protocol.Models {
	m := &protocol.Models{}
	for _, model := range w.Models() {
		m.List = append(m.List, protocol.ModelInfo{
			ID: uint32(model.ID), Name: model.Name, Label: model.Label, Look: model.Look, Size: Point(model.Size), Seats: Points(model.Seats),
			Health: uint32(model.Health), MaxSpeed: float32(model.MaxSpeed), Acceleration: float32(model.Acceleration), Grip: float32(model.Grip),
		})
	}
	return m
}
