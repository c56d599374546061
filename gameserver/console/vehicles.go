package console

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"dlmp/authsite/link"
	"dlmp/gameserver/facade"
	"dlmp/gameserver/world"
)

func (c *Console) vehicleCommands() []Command {
	model := Arg{Name: "model", Kind: Word, Choices: func() (names []string) {
		for _, m := range c.core.Models() {
			names = append(names, m.Name)
		}
		return names
	}}
	vehicle := []Arg{{Name: "vehicle", Kind: Integer, Choices: func() (ids []string) {
		for _, id := range c.core.Vehicles() {
			ids = append(ids, strconv.Itoa(int(id)))
		}
		return ids
	}}}
	onVehicle := func(act func(world.EntityID) error, outcome string) func(Call) {
		return answering(func(call Call) (string, error) {
			id := Value[int64](call, 0)
			if id < 1 || id > math.MaxUint32 {
				return "", fmt.Errorf("there is no vehicle %d", id)
			}
			return fmt.Sprintf(outcome, id), act(world.EntityID(id))
		})
	}
	return []Command{
		{Name: "models", Summary: "List the vehicle models that resources define.", Permission: link.PlayersView, Run: c.listModels},
		{Name: "vehicles", Summary: "List the vehicles.", Permission: link.PlayersView, Run: c.listVehicles},
		{
			Name: "vehicle-create", Summary: "Put a new vehicle at a position.", Permission: link.WorldControl, Run: c.createVehicle,
			Args: slices.Concat([]Arg{model}, pointArgs, []Arg{{Name: "yaw", Kind: Number, Optional: true}, {Name: "scope", Kind: Integer, Optional: true}}),
		},
		{
			Name: "vehicle-give", Summary: "Put a player at the wheel of a new vehicle, where they stand.", Permission: link.WorldControl,
			Args: []Arg{playerArg, model}, Run: c.againstPlayer(c.giveVehicle),
		},
		{
			Name: "vehicle-repair", Summary: "Make a vehicle whole, also a wreck.", Permission: link.WorldControl,
			Args: vehicle, Run: onVehicle(c.core.RepairVehicle, "Repaired vehicle %d."),
		},
		{
			Name: "vehicle-remove", Summary: "Put a vehicle's occupants out and remove it.", Permission: link.WorldControl,
			Args: vehicle, Run: onVehicle(c.core.RemoveVehicle, "Removed vehicle %d."),
		},
	}
}

func (c *Console) createVehicle(call Call) {
	scope := Value[int64](call, 5)
	if scope < 0 || scope > math.MaxUint32 {
		call.Fail(fmt.Errorf("SCOPE must be from 0 to %d", uint32(math.MaxUint32)))
		return
	}
	pose := world.Pose{Position: point(call, 1), Yaw: math.Mod(Value[float64](call, 4), 360) * math.Pi / 180}
	id, err := c.core.CreateVehicle("", Value[string](call, 0), world.Placing{Pose: pose, Scope: world.Scope(scope)})
	if err != nil {
		call.Fail(err)
		return
	}
	call.Reply(Result{Text: fmt.Sprintf("Created vehicle %d.", id), Data: map[string]any{"id": id}}, nil)
}

func (c *Console) giveVehicle(call Call, p facade.Player) (string, error) {
	if p.Vehicle != 0 {
		return "", errors.New(p.Name + " is in a vehicle already")
	}
	pose := world.Pose{Position: p.Pose.Position, Yaw: p.Pose.Yaw}
	id, err := c.core.CreateVehicle("", Value[string](call, 1), world.Placing{Pose: pose, Scope: p.Scope})
	if err == nil {
		_, err = c.core.Seat(p.ID, id, 0)
	}
	return fmt.Sprintf("%s drives vehicle %d.", p.Name, id), err
}

type modelRow struct {
	Name     string  `json:"name"`
	Label    string  `json:"label"`
	Resource string  `json:"resource"`
	Seats    int     `json:"seats"`
	Health   int     `json:"health"`
	MaxSpeed float64 `json:"max_speed"`
}

func (c *Console) listModels(call Call) {
	rows, data := [][]any{{"NAME", "SEATS", "HEALTH", "SPEED", "RESOURCE"}}, []modelRow{}
	for _, m := range c.core.Models() {
		data = append(data, modelRow{m.Name, m.Label, m.Owner, len(m.Seats), m.Health, m.MaxSpeed})
		rows = append(rows, []any{m.Name, len(m.Seats), m.Health, fmt.Sprintf("%g m/s", m.MaxSpeed), m.Owner})
	}
	call.list(rows, data, "No running resource defines a vehicle model.")
}

type vehicleRow struct {
	ID        world.EntityID   `json:"id"`
	Model     string           `json:"model"`
	Resource  string           `json:"resource"` // empty for one from the console
	Health    int              `json:"health"`
	MaxHealth int              `json:"max_health"`
	Locked    bool             `json:"locked"`
	Scope     world.Scope      `json:"scope"`
	Position  world.Vec        `json:"position"`
	Occupants []world.PlayerID `json:"occupants"` // by seat; 0 is free
}

func (c *Console) listVehicles(call Call) {
	rows, data := [][]any{{"ID", "MODEL", "HEALTH", "SCOPE", "POSITION", "MADE BY", "OCCUPANTS"}}, []vehicleRow{}
	for _, id := range c.core.Vehicles() {
		v, _ := c.core.Vehicle(id)
		health := fmt.Sprintf("%d/%d", v.Health, v.Model.Health)
		if v.Health == 0 {
			health = "wreck"
		}
		var names []string
		for _, occupant := range v.Occupants {
			if p, err := c.core.Player(occupant); err == nil {
				names = append(names, p.Name)
			}
		}
		data = append(data, vehicleRow{id, v.Model.Name, v.Owner, v.Health, v.Model.Health, v.Locked, v.Scope, v.Pose.Position, v.Occupants})
		rows = append(rows, []any{
			id, v.Model.Name, health, v.Scope, fmt.Sprintf("%.1f", v.Pose.Position), cmp.Or(v.Owner, "the console"), cmp.Or(strings.Join(names, ", "), "-"),
		})
	}
	call.list(rows, data, "There are no vehicles.")
}
