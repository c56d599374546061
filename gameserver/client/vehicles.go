package client

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"dlmp/gameserver/client/internal/vec"
	"dlmp/gameserver/protocol"
)

// AnySeat asks [Game.Board] for the first seat that is free.
const AnySeat = -1

// crashInterval is the least time between two collisions that the server wants to hear of.
const crashInterval = 200 * time.Millisecond

// Model is a kind of vehicle that the server has defined. It is shared, so do not change it.
type Model struct {
	Name, Label, Look string
	Size              [3]float64   // width, length and height
	Seats             [][3]float64 // an occupant's feet, in the vehicle's own axes; the first is the driver's
	Health            int
	MaxSpeed          float64 // m/s
	Acceleration      float64 // m/s²
	Grip              float64 // the sideways acceleration that its tyres hold, in m/s²
}

// VehiclePose is where the middle of a vehicle's footprint is. Its nose is its own +Y.
// It is turned by Roll about Y, then by Pitch about X, then by Yaw about Z, in radians.
type VehiclePose struct {
	Position                [3]float64
	Yaw, Pitch, Roll        float64
	Steer                   float64 // of the front wheels, anticlockwise
	Braking, Skidding, Horn bool
}

// Vehicle is a vehicle in view.
type Vehicle struct {
	ID     uint32
	Model  *Model
	Color  uint32 // 0xFFRRGGBB, or 0 for any
	Health int    // 0 is a wreck
	Locked bool
	Pose   VehiclePose
	seen   time.Duration
}

// SeatPosition returns where the feet of a seat's occupant are.
func (v Vehicle) SeatPosition(seat int) [3]float64 {
	if seat < 0 || seat >= len(v.Model.Seats) {
		return v.Pose.Position
	}
	return vec.Along(v.Pose.Position, vec.Orient(v.Model.Seats[seat], v.Pose.Yaw, v.Pose.Pitch, v.Pose.Roll), 1)
}

// Reaches reports whether a point is near enough to get in from or out to.
func (v Vehicle) Reaches(point [3]float64) bool {
	return vec.Distance(point, v.Pose.Position) <= v.Model.Size[1]/2+protocol.DoorReach
}

// vehicle has its newest pose in Vehicle.
type vehicle struct {
	Vehicle
	model uint32
	epoch uint8
	track *track[VehiclePose] // nil while it rests
}

func (g *Game) findVehicle(id uint32) (int, bool) {
	return slices.BinarySearchFunc(g.vehicles, id, func(v vehicle, id uint32) int { return cmp.Compare(v.ID, id) })
}

func (g *Game) vehicle(id uint32) *vehicle {
	if id != 0 {
		if i, found := g.findVehicle(id); found {
			return &g.vehicles[i]
		}
	}
	return nil
}

// Vehicles yields the vehicles in view by their ids, as a screen would draw them now.
func (g *Game) Vehicles() iter.Seq[Vehicle] {
	return func(yield func(Vehicle) bool) {
		for i := range g.vehicles {
			if !yield(g.drawVehicle(&g.vehicles[i])) {
				return
			}
		}
	}
}

// Vehicle returns one of [Game.Vehicles], and false if it is not in view.
func (g *Game) Vehicle(id uint32) (Vehicle, bool) {
	if v := g.vehicle(id); v != nil {
		return g.drawVehicle(v), true
	}
	return Vehicle{}, false
}

func (g *Game) newestVehicle(v *vehicle) Vehicle {
	newest := v.Vehicle
	if g.driving() && v.ID == g.self.Vehicle {
		newest.Pose = g.life.driven
	}
	return newest
}

func (g *Game) drawVehicle(v *vehicle) Vehicle {
	drawn := g.newestVehicle(v)
	drawn.seen = g.serverNow()
	if v.track != nil && (v.ID != g.self.Vehicle || !g.driving()) {
		drawn.Pose, drawn.seen = v.track.at(g.serverNow())
	}
	return drawn
}

func (p VehiclePose) blend(to VehiclePose, share float64) VehiclePose {
	turn := func(a, b float64) float64 { return a + vec.Turn(a, b)*share }
	to.Position = vec.Mix(p.Position, to.Position, share)
	to.Yaw, to.Pitch, to.Roll, to.Steer = turn(p.Yaw, to.Yaw), turn(p.Pitch, to.Pitch), turn(p.Roll, to.Roll), turn(p.Steer, to.Steer)
	return to
}

func (g *Game) receiveVehicles(m protocol.Message) bool {
	switch m := m.(type) {
	case *protocol.Models:
		g.models = make(map[uint32]*Model, len(m.List))
		for _, info := range m.List {
			g.models[info.ID] = modelFromWire(info)
		}
		for i := range g.vehicles {
			g.vehicles[i].Model = cmp.Or(g.models[g.vehicles[i].model], g.vehicles[i].Model)
		}
	case *protocol.Vehicle:
		i, found := g.findVehicle(m.ID)
		if !found {
			g.vehicles = slices.Insert(g.vehicles, i, vehicle{})
		}
		v := &g.vehicles[i]
		v.Vehicle = Vehicle{
			ID: m.ID, Model: cmp.Or(g.models[m.Model], &Model{}), Color: uint32(m.Color), Health: int(m.Health), Locked: m.Locked,
			Pose: vehiclePoseFromWire(m.Pose),
		}
		// The message has no time. Snapshots go on placing a vehicle that is driven; one that is not rests here.
		if v.epoch != m.Epoch || !slices.ContainsFunc(g.others, func(o other) bool { return o.drives(m.ID) }) {
			v.track = nil
		}
		v.model, v.epoch = m.Model, m.Epoch
	default:
		return false
	}
	return true
}

func (o *other) drives(vehicle uint32) bool { return o.status.Vehicle == vehicle && o.status.Seat == 0 }

// park ends the playback of a vehicle whose driver's next status is not at its wheel. The last snapshots
// may have been lost, and the lane has just said where it rests.
func (g *Game) park(driver *other, next protocol.Status) {
	if v := g.vehicle(driver.status.Vehicle); v != nil && driver.drives(v.ID) && (next.Vehicle != v.ID || next.Seat != 0) {
		v.track = nil
	}
}

func (g *Game) recordVehicles(poses []protocol.DrivenPose, stamp time.Duration) {
	for _, p := range poses {
		v := g.vehicle(p.Vehicle)
		if v == nil {
			continue
		}
		v.Pose, v.epoch = vehiclePoseFromWire(p.Pose), p.Epoch
		if s := (sample[VehiclePose]{stamp - fromMillis(p.Age), p.Epoch, v.Pose}); v.track == nil {
			v.track = newTrack(s, g.interval, g.serverNow())
		} else {
			v.track.add(s, g.serverNow())
		}
	}
}

func modelFromWire(m protocol.ModelInfo) *Model {
	model := &Model{
		Name: m.Name, Label: m.Label, Look: m.Look, Size: pointFromWire(m.Size), Health: int(m.Health),
		MaxSpeed: float64(m.MaxSpeed), Acceleration: float64(m.Acceleration), Grip: float64(m.Grip),
	}
	for _, seat := range m.Seats {
		model.Seats = append(model.Seats, pointFromWire(seat))
	}
	return model
}

func vehiclePoseFromWire(p protocol.VehiclePose) VehiclePose {
	return VehiclePose{
		Position: pointFromWire(p.Position), Yaw: p.Yaw.Radians(), Pitch: p.Pitch.Radians(), Roll: p.Roll.Radians(), Steer: p.Steer.Radians(),
		Braking: p.Flags&protocol.Braking != 0, Skidding: p.Flags&protocol.Skidding != 0, Horn: p.Flags&protocol.Horn != 0,
	}
}
