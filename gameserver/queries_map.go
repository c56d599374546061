package gameserver

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver/maps"
	"dlmp/gameserver/telemetry"
)

const (
	// positionsLifetime is just under the second at which the panel asks.
	positionsLifetime = 900 * time.Millisecond
	// levelPage is how many objects fit in a message of the link, whatever their ids.
	levelPage = 3000
)

func (s *Server) listPositions(ctx context.Context, _ token.Command) (any, error) {
	return s.positions.get(positionsLifetime, func() (link.Positions, error) {
		return await(ctx, s, func(reply func(link.Positions, error)) { reply(s.samplePositions(), nil) })
	})
}

func (s *Server) samplePositions() link.Positions {
	ids := s.sim.Core.Online()
	sample := link.Positions{Players: make([]link.Position, 0, len(ids))}
	if level := s.sim.Core.MapEdition(); level != nil {
		sample.Level, sample.LevelPages = level.World.Hash, pagesOf(level)
	}
	for _, id := range ids {
		if p, _ := s.sim.Core.Player(id); p.Spawned {
			at, seat := p.Pose.Position, 0
			if p.Vehicle != 0 {
				seat = p.Seat + 1
			}
			sample.Players = append(sample.Players, link.Position{
				ID: uint32(id), Account: p.Account, Name: p.Name, Bot: p.Bot, Scope: uint32(p.Scope),
				X: telemetry.Round(at[0], 1), Y: telemetry.Round(at[1], 1), Z: telemetry.Round(at[2], 1),
				Yaw: degrees(p.Pose.Yaw), Dead: !p.Alive, Vehicle: uint32(p.Vehicle), Seat: seat,
			})
		}
	}
	sample.Vehicles = s.sampleVehicles()
	return sample
}

func (s *Server) sampleVehicles() []link.VehiclePosition {
	var occupied, empty []link.VehiclePosition
	for _, id := range s.sim.Core.Vehicles() {
		v, _ := s.sim.Core.Vehicle(id)
		list := &empty
		if slices.Max(v.Occupants) != 0 {
			list = &occupied
		}
		*list = append(*list, link.VehiclePosition{
			ID: uint32(id), Label: v.Model.Label, Scope: uint32(v.Scope),
			X: telemetry.Round(v.Pose.Position[0], 1), Y: telemetry.Round(v.Pose.Position[1], 1), Yaw: degrees(v.Pose.Yaw),
			Width: telemetry.Round(v.Model.Size[0], 1), Length: telemetry.Round(v.Model.Size[1], 1),
			Health: int(math.Ceil(100 * float64(v.Health) / float64(v.Model.Health))),
		})
	}
	all := slices.Concat(occupied, empty)
	return all[:min(len(all), link.MaxVehiclePositions)]
}

func degrees(radians float64) float32 {
	return telemetry.Round(math.Mod(radians, 2*math.Pi)*180/math.Pi, 0)
}

func pagesOf(level *maps.Edition) int {
	return (len(level.Document.Objects) + levelPage - 1) / levelPage
}

func (s *Server) levelPage(ctx context.Context, c token.Command) (any, error) {
	level, err := await(ctx, s, func(reply func(*maps.Edition, error)) { reply(s.sim.Core.MapEdition(), nil) })
	if err != nil {
		return nil, err
	}
	if level == nil || level.World.Hash != c.Args[0] {
		return nil, errors.New("that map is not in play")
	}
	page, err := strconv.Atoi(c.Args[1])
	if err != nil || page < 0 || page >= pagesOf(level) {
		return nil, errors.New("the map has no such page")
	}
	objects := level.Document.Objects[page*levelPage:]
	part := maps.Document{Name: level.Document.Name, Objects: objects[:min(len(objects), levelPage)]}
	return json.RawMessage(part.Encode()), nil
}
