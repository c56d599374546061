package world

import (
	"fmt"
	"math"
	"slices"

	"dlmp/gameserver/protocol"
)

// ModelID names a vehicle model on the wire. It is never reused in a run.
type ModelID uint32

// Model is a kind of vehicle. It does not change once it is defined.
type Model struct {
	ID ModelID
	Definition
	Size                         Vec   // width, length and height
	Seats                        []Vec // an occupant's feet, in the vehicle's own axes; the first is the driver's
	Health                       int
	MaxSpeed, Acceleration, Grip float64
}

// Models returns the table of models, which is valid until it next changes.
func (w *World) Models() []*Model { return w.models }

// DefineModel adds a model to the table.
func (w *World) DefineModel(model Model) error {
	if i := slices.IndexFunc(w.models, func(other *Model) bool { return other.Name == model.Name }); i >= 0 {
		return fmt.Errorf("%s has already defined the model %q", w.models[i].Owner, model.Name)
	}
	switch {
	case len(w.models) >= protocol.MaxModels:
		return fmt.Errorf("a server may have at most %d vehicle models", protocol.MaxModels)
	case len(model.Seats) < 1 || len(model.Seats) > protocol.MaxSeats:
		return fmt.Errorf("a model has from 1 to %d seats, not %d", protocol.MaxSeats, len(model.Seats))
	case min(model.Size[0], model.Size[1], model.Size[2]) <= 0:
		return fmt.Errorf("each part of the size must be above 0, and it is %v", model.Size)
	}
	w.lastDefinition++
	model.ID = ModelID(w.lastDefinition)
	w.models = append(w.models, &model)
	return nil
}

// limits leave room for going downhill and for being pushed.
func (m *Model) limits() Limits {
	const spare = 1.25
	foot := DefaultLimits()
	speed := max(m.MaxSpeed*spare, foot.Speed)
	return Limits{Speed: speed, Climb: speed, Fall: max(speed, foot.Fall)}
}

// reach bounds the distance from a vehicle's position to any part of it.
func (m *Model) reach() float64 { return math.Hypot(math.Hypot(m.Size[0], m.Size[1])/2, m.Size[2]) }

// distanceFrom returns how far a point is from the upright box of a vehicle at a pose.
func (m *Model) distanceFrom(point Vec, at sample) float64 {
	local := point.minus(at.position).turned(-at.yaw).raised(-m.Size[2] / 2)
	for i := range local {
		local[i] = max(math.Abs(local[i])-m.Size[i]/2, 0)
	}
	return local.distance(Vec{})
}
