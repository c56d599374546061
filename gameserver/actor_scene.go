package gameserver

import (
	"slices"
	"time"

	"dlmp/gameserver/protocol"
)

// ActorScene is what an [Actor] knows of the world around it.
type ActorScene struct {
	Weapons  []protocol.WeaponInfo
	Models   []protocol.ModelInfo
	Statuses map[uint32]protocol.Status // of the players in view, and its own
	Vehicles map[uint32]*protocol.Vehicle
	Props    map[uint32]protocol.Prop
	Sky      protocol.Sky

	skyAt    time.Duration
	playerAt map[uint32]uint32 // by the server's clock, when each pose in Sees was true
	drivenAt map[uint32]uint32 // the same for vehicles with a driver
}

func put[V any](table *map[uint32]V, id uint32, value V) {
	if *table == nil {
		*table = map[uint32]V{}
	}
	(*table)[id] = value
}

func (a *Actor) takeSceneMessage(m protocol.Message) {
	switch m := m.(type) {
	case *protocol.Snapshot:
		for _, p := range m.Players {
			a.Sees[p.Player] = p.Pose
			put(&a.playerAt, p.Player, m.Time-uint32(p.Age))
		}
		clear(a.drivenAt)
		for _, driven := range m.Vehicles {
			if v := a.Vehicles[driven.Vehicle]; v != nil && (a.Vehicle != v.ID || a.Seat != 0) {
				v.Pose, v.Epoch = driven.Pose, driven.Epoch
				put(&a.drivenAt, v.ID, m.Time-uint32(driven.Age))
			}
		}
	case *protocol.Leave:
		delete(a.Sees, m.Player)
		delete(a.Statuses, m.Player)
		delete(a.playerAt, m.Player)
	case *protocol.Status:
		put(&a.Statuses, m.Player, *m)
	case *protocol.Models:
		a.Models = m.List
	case *protocol.Vehicle:
		put(&a.Vehicles, m.ID, new(*m)) // a copy, since Received holds m
		delete(a.drivenAt, m.ID)
	case *protocol.Prop:
		put(&a.Props, m.ID, *m)
	case *protocol.Gone:
		delete(a.Vehicles, m.ID)
		delete(a.Props, m.ID)
	case *protocol.Sky:
		a.Sky, a.skyAt = *m, a.rehearsal.now
	}
}

func find[T any](list []T, match func(T) bool) *T {
	if i := slices.IndexFunc(list, match); i >= 0 {
		return &list[i]
	}
	return nil
}

// WeaponInfo returns a weapon of the server's table, or nil.
func (s *ActorScene) WeaponInfo(id uint32) *protocol.WeaponInfo {
	return find(s.Weapons, func(w protocol.WeaponInfo) bool { return w.ID == id })
}

// WeaponNamed returns a weapon of the server's table, or nil.
func (s *ActorScene) WeaponNamed(name string) *protocol.WeaponInfo {
	return find(s.Weapons, func(w protocol.WeaponInfo) bool { return w.Name == name })
}

// ModelOf returns the model of a vehicle in view, or nil.
func (s *ActorScene) ModelOf(vehicle uint32) *protocol.ModelInfo {
	v := s.Vehicles[vehicle]
	return find(s.Models, func(m protocol.ModelInfo) bool { return v != nil && m.ID == v.Model })
}

// TimeOfDay returns how long ago midnight was in the actor's sky.
func (a *Actor) TimeOfDay() time.Duration {
	passed := time.Duration(float64(a.rehearsal.now-a.skyAt) * float64(a.Sky.Rate))
	return (time.Duration(a.Sky.Clock)*time.Millisecond + passed) % (24 * time.Hour)
}
