package world

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"dlmp/gameserver/protocol"
)

const (
	// MaxVehicles is how many a server may have.
	MaxVehicles = 4096
	// wreckLifetime is how long the wreck of a vehicle that does not respawn stays.
	wreckLifetime = 10 * time.Second

	wreckBlastRadius, wreckBlastDamage = 7, 80
)

// Placing is how a resource wants a vehicle.
type Placing struct {
	Pose    Pose
	Scope   Scope
	Color   protocol.Color
	Locked  bool
	Respawn time.Duration // from its destruction to its return; 0 for never
	Abandon time.Duration // from being left away or damaged to its return; 0 for never
}

// Vehicle is one vehicle. Its driver's client moves it, and without a driver it stands still.
type Vehicle struct {
	entity
	Placing
	Model     *Model
	Epoch     Epoch
	PoseAt    time.Duration
	Health    int       // 0 is a wreck
	Occupants []*Player // by seat; nil is free

	home      Placing
	track     track
	swept     Vec
	moved     time.Duration // until when a client may not know where it is
	idle      time.Duration // since when it has been a wreck, or empty
	crashable time.Duration // when its driver may next report a crash
	blame     blame
}

// Vehicles yields the vehicles in the order of their ids.
func (w *World) Vehicles() iter.Seq[*Vehicle] { return w.vehicles.all }

// Vehicle returns a vehicle, or nil.
func (w *World) Vehicle(id EntityID) *Vehicle { return w.vehicles.find(id) }

// Speed returns a vehicle's metres a second, by its recent poses.
func (w *World) Speed(v *Vehicle) float64 {
	if v.Occupants[0] == nil {
		return 0
	}
	return min(v.track.speed(w.now), v.Model.limits().Speed)
}

// AddVehicle creates a vehicle.
func (w *World) AddVehicle(owner string, model *Model, placing Placing) (*Vehicle, error) {
	if w.vehicles.count >= MaxVehicles {
		return nil, fmt.Errorf("a server may have at most %d vehicles", MaxVehicles)
	}
	v := &Vehicle{
		entity: w.newEntity(owner), Placing: placing, home: placing, Model: model, Health: model.Health,
		Occupants: make([]*Player, len(model.Seats)), idle: w.now,
	}
	v.put(placing.Pose, w.now)
	w.vehicles.add(v)
	return v, nil
}

// RemoveVehicle puts the occupants out and takes the vehicle away.
func (w *World) RemoveVehicle(v *Vehicle) {
	w.empty(v)
	w.vehicles.remove(v)
	w.around.Happened(VehicleRemoved{v.ID})
}

func (v *Vehicle) put(pose Pose, now time.Duration) {
	v.Epoch++
	v.Pose, v.PoseAt, v.swept = pose, now, pose.Position
	v.track.add(sample{at: now, position: pose.Position, yaw: pose.Yaw, placed: true})
}

// aboard returns the occupants, in a slice of its own.
func (v *Vehicle) aboard() []*Player {
	return slices.DeleteFunc(slices.Clone(v.Occupants), func(p *Player) bool { return p == nil })
}

func (w *World) empty(v *Vehicle) {
	for _, p := range v.aboard() {
		w.Unseat(p)
	}
}

// TeleportVehicle moves a vehicle with its occupants.
func (w *World) TeleportVehicle(v *Vehicle, pose Pose) {
	v.put(pose, w.now)
	if v.moved = w.now + newsTime; v.Health > 0 {
		v.idle = w.now
	}
	for _, p := range v.aboard() {
		seat := v.seatPose(p.Seat)
		p.setDown = &seat.Position
		w.place(p, seat, false)
	}
}

// SetVehicleScope moves a vehicle with its occupants to another scope.
func (w *World) SetVehicleScope(v *Vehicle, scope Scope) {
	if scope != v.Scope {
		v.Scope, v.moved, v.blame = scope, w.now+newsTime, blame{}
		for _, p := range v.aboard() {
			w.rescope(p, scope)
		}
	}
}

// Lock keeps players from getting in by themselves, or lets them.
func (v *Vehicle) Lock(locked bool) { v.Locked = locked }

// SetColor paints the vehicle.
func (v *Vehicle) SetColor(color protocol.Color) { v.Color = color }

// Repair makes a vehicle whole where it is, even a wreck.
func (v *Vehicle) Repair() { v.Health, v.blame = v.Model.Health, blame{} }

// RespawnVehicle puts the occupants out, and makes a vehicle as it was when it was created.
func (w *World) RespawnVehicle(v *Vehicle) {
	w.empty(v)
	v.Placing, v.track = v.home, nil // no shot at what it was can hit what it is
	v.Repair()
	w.TeleportVehicle(v, v.home.Pose)
	w.around.Happened(VehicleRespawned{v.ID})
}

// proposeToVehicle spares a vehicle that carries a friend of the attacker.
func (w *World) proposeToVehicle(v *Vehicle, d Damage) {
	epoch := v.Epoch
	carriesFriend := slices.ContainsFunc(v.aboard(), func(p *Player) bool { return w.friends(p, d.Attacker) })
	if d.Amount > 0 && v.Health > 0 && !carriesFriend &&
		w.around.Allow(DamageProposed{Vehicle: v.ID, Damage: w.corroborated(d)}) && !v.gone && v.Epoch == epoch {
		w.HurtVehicle(v, d)
	}
}

// HurtVehicle applies damage without asking.
func (w *World) HurtVehicle(v *Vehicle, d Damage) {
	if d = w.corroborated(d); v.Health == 0 || d.Amount <= 0 {
		return
	}
	d.Amount = min(d.Amount, v.Health)
	if v.Health -= d.Amount; d.Attacker != 0 {
		v.blame = blame{d.Attacker, w.now}
	}
	if len(v.aboard()) == 0 {
		v.idle = w.now
	}
	w.around.Happened(Damaged{Vehicle: v.ID, Damage: d, Fatal: v.Health == 0})
	if v.Health == 0 {
		w.destroy(v, w.credit(v.blame, d, 0))
	}
}

// destroy throws the occupants out. They die in the blast, where that can be refused like any damage.
func (w *World) destroy(v *Vehicle, fatal Damage) {
	blast := Blast{
		Position: v.Pose.Position.raised(v.Model.Size[2] / 2), Scope: v.Scope, Radius: wreckBlastRadius, Damage: wreckBlastDamage,
		Attacker: fatal.Attacker, wreck: v,
	}
	for _, p := range v.aboard() {
		blast.doomed = append(blast.doomed, doomed{p, p.Life})
	}
	w.empty(v)
	v.idle = w.now
	w.around.Happened(Destroyed{v.ID, fatal})
	w.blasts = append(w.blasts, blast)
}

func (w *World) tendVehicle(v *Vehicle) {
	idle := w.now - v.idle
	switch {
	case v.Health == 0 && v.Respawn > 0:
		if idle >= v.Respawn {
			w.RespawnVehicle(v)
		}
	case v.Health == 0:
		if idle >= wreckLifetime {
			w.RemoveVehicle(v)
		}
	case v.Pose.Position[2] < w.floor:
		w.HurtVehicle(v, Damage{Harm: protocol.HarmAbyss, Amount: v.Health})
	case v.Occupants[0] != nil:
		w.runOver(v)
	case v.Abandon > 0 && idle >= v.Abandon && (v.Pose != v.home.Pose || v.Health < v.Model.Health) && len(v.aboard()) == 0:
		w.RespawnVehicle(v)
	}
	v.swept = v.Pose.Position
}
