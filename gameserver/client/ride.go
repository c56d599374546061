package client

import (
	"dlmp/gameserver/client/internal/vec"
	"dlmp/gameserver/protocol"
)

func (g *Game) driving() bool { return g.self.Vehicle != 0 && g.self.Seat == 0 }

// Board asks for a seat, or [AnySeat], in a vehicle within reach. If the server agrees, [Self] soon names the
// vehicle. A refusal has no answer.
func (g *Game) Board(vehicle uint32, seat int) bool {
	v, known := g.Vehicle(vehicle)
	if !known || v.Health == 0 || seat < AnySeat || seat >= len(v.Model.Seats) || !v.Reaches(g.self.Pose.Position) ||
		!g.mayAct() || g.self.Frozen || g.self.Vehicle != 0 {
		return false
	}
	m := &protocol.Board{Life: g.life.id, Vehicle: vehicle, Seat: protocol.AnySeat}
	if seat != AnySeat {
		m.Seat = uint8(seat)
	}
	g.send(m)
	return true
}

// Alight asks to leave the seat for a free place within the vehicle's reach. A vehicle stays exactly where its
// driver leaves it, so stop first.
func (g *Game) Alight(at [3]float64) bool {
	v, seated := g.Vehicle(g.self.Vehicle)
	if !seated || !g.mayAct() || !g.carries(at) || !v.Reaches(at) {
		return false
	}
	g.send(&protocol.Alight{Life: g.life.id, Position: pointToWire(at)})
	return true
}

// Drive is the driver's [Game.Move]. A frozen driver's vehicle stays put.
func (g *Game) Drive(pose VehiclePose) bool {
	if !g.driving() || !g.self.Alive() || !g.carries(pose.Position, pose.Yaw, pose.Pitch, pose.Roll, pose.Steer) || !g.mayPose() {
		return false
	}
	if was := g.life.driven; g.self.Frozen {
		pose.Position, pose.Yaw, pose.Pitch, pose.Roll = was.Position, was.Yaw, was.Pitch, was.Roll
	}
	g.tally.MetresDriven += vec.Distance(g.life.driven.Position, pose.Position)
	g.life.driven = pose
	g.send(&protocol.Drive{Life: g.life.id, Epoch: g.life.epoch, Seen: g.step, Time: millis(g.now), Pose: protocol.VehiclePose{
		Position: pointToWire(pose.Position), Yaw: protocol.AngleOf(pose.Yaw), Pitch: protocol.AngleOf(pose.Pitch),
		Roll: protocol.AngleOf(pose.Roll), Steer: protocol.AngleOf(pose.Steer),
		Flags: bitIf(pose.Braking, protocol.Braking) | bitIf(pose.Skidding, protocol.Skidding) | bitIf(pose.Horn, protocol.Horn),
	}})
	return true
}

// Crash reports that the driver's vehicle met another, or with 0 the map, at a closing speed in m/s.
// A collision at up to 6 m/s, or within 200 ms of the last, is not reported.
func (g *Game) Crash(speed float64, vehicle uint32) bool {
	if !g.driving() || !g.mayAct() || !g.carries(vec.V{}, speed) || speed <= protocol.HarmlessSpeed || g.now < g.life.nextCrash {
		return false
	}
	g.life.nextCrash = g.now + crashInterval
	g.send(&protocol.Crash{Life: g.life.id, Epoch: g.life.epoch, Speed: float32(speed), Other: vehicle})
	return true
}

// releaseWheel forgets how the snapshots showed the vehicle that the player has been driving, which is far behind.
func (g *Game) releaseWheel() {
	if v := g.vehicle(g.self.Vehicle); v != nil && g.driving() {
		v.track = nil
	}
}
