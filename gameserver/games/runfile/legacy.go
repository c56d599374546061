package runfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"dlmp/gameserver/games"
	"dlmp/gameserver/games/race"
	"dlmp/gameserver/maps"
)

// maxEndBytes bounds the text of a time trial's end, and of a spawn.
const maxEndBytes = 4096

func hasID(id string) func(games.Definition) bool {
	return func(d games.Definition) bool { return d.ID == id }
}

func (o object) mode() (mode string) {
	_ = json.Unmarshal(o.value("mode"), &mode) // anything else is no mode of ours
	return mode
}

// spawn reads {"position": [x, y, z], "yaw": degrees}. The key is not ours, so any other form is no fault.
func (o object) spawn() (point maps.SpawnPoint, found bool) {
	var spawn struct {
		Position []float64
		Yaw      float64
	}
	raw := o.value("spawn")
	if len(raw) > maxEndBytes || json.Unmarshal(raw, &spawn) != nil || len(spawn.Position) != 3 ||
		slices.ContainsFunc(spawn.Position, func(n float64) bool { return math.Abs(n) > maps.MaxCoordinate }) {
		return point, false
	}
	return maps.SpawnPoint{Position: [3]float64(spawn.Position), Yaw: math.Mod(spawn.Yaw, 360)}, true
}

func (o object) timeTrial() (definitions []games.Definition, warnings []string, err error) {
	config, err := parse(o.value("config"))
	if err != nil {
		return nil, nil, &maps.Error{Path: "config", Problem: fmt.Sprintf("must be an object of at most %d keys, with the time trial's start and finish", MaxKeys)}
	}
	start, startKey, err := config.end(race.Start)
	if err != nil {
		return nil, nil, err
	}
	finish, finishKey, err := config.end(race.Finish)
	if err != nil {
		return nil, nil, err
	}
	if others := config.keysBut(startKey, finishKey); others != "" {
		warnings = append(warnings, "not imported from config: "+others)
	}
	payload := map[string]any{race.Start: start.Value(), race.Checkpoints: []any{}, race.Finish: finish.Value()}
	return []games.Definition{{ID: "race_001", Type: race.Form().Type, Marker: start, Payload: payload}}, warnings, nil
}

// end reads the start or the finish, and returns the key that gave it.
func (o object) end(name string) (place games.Cylinder, key string, err error) {
	circle, box := name+"_circle", name+"_aabb"
	if key = circle; o.value(key) == nil {
		key = box
	}
	var value map[string]any
	raw := o.value(key)
	if raw == nil {
		return place, key, &maps.Error{Path: "config", Problem: fmt.Sprintf("a time trial needs %s or %s", circle, box)}
	}
	if len(raw) > maxEndBytes || json.Unmarshal(raw, &value) != nil {
		return place, key, &maps.Error{Path: "config." + key, Problem: "must be a small object in braces, with no number that is too large"}
	}
	if key == box {
		place, err = cylinderRound(value, "config."+key)
		return place, key, err
	}
	layout, err := games.Form{Slots: []games.Slot{{Key: key}}}.Read(map[string]any{key: value})
	if fault, ok := errors.AsType[*games.Fault](err); ok {
		return place, key, &maps.Error{Path: "config." + fault.Path, Problem: fault.Problem}
	}
	return layout.Places[key][0], key, nil
}

// cylinderRound returns the cylinder that is as tall as a box and as wide as its longer side.
func cylinderRound(box map[string]any, path string) (c games.Cylinder, err error) {
	var corners [2][3]float64
	for i, key := range []string{"min", "max"} {
		list, _ := box[key].([]any)
		if len(list) != 3 {
			return c, &maps.Error{Path: path + "." + key, Problem: "must be a list of three numbers"}
		}
		for axis := range list {
			n, ok := list[axis].(float64)
			if corners[i][axis] = n; !ok || math.Abs(n) > maps.MaxCoordinate {
				return c, &maps.Error{Path: fmt.Sprintf("%s.%s[%d]", path, key, axis), Problem: fmt.Sprintf("must be a number between -%d and %[1]d", maps.MaxCoordinate)}
			}
		}
	}
	var half [3]float64
	for axis := range half {
		c.Center[axis], half[axis] = (corners[0][axis]+corners[1][axis])/2, (corners[1][axis]-corners[0][axis])/2
		if half[axis] < 0 {
			return c, &maps.Error{Path: fmt.Sprintf("%s.max[%d]", path, axis), Problem: "must not be below min"}
		}
	}
	if c.Radius, c.HalfZ = max(half[0], half[1]), half[2]; c.Radius == 0 || c.HalfZ == 0 {
		return c, &maps.Error{Path: path, Problem: "must have a width and a height"}
	}
	return c, nil
}
