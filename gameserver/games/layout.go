package games

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"dlmp/gameserver/spelling"
)

// Limits of a payload.
const (
	MaxPlaces     = 4096    // in one slot
	MaxCoordinate = 100_000 // of a centre, either side of the origin; also of a radius and a half height
	MaxText       = 128     // bytes of an option
)

// Fault is what is wrong with a payload.
type Fault struct { //nolint:errname // as a map's errors call it
	Path    string // within the payload, such as checkpoints[3].radius
	Problem string
}

func (f *Fault) Error() string { return f.Path + ": " + f.Problem }

func faultf(path, format string, args ...any) error {
	return &Fault{path, fmt.Sprintf(format, args...)}
}

// Read checks a payload against the form. Its error is a [*Fault].
func (f Form) Read(payload map[string]any) (Layout, error) {
	layout := Layout{Places: map[string][]Cylinder{}, Options: map[string]any{}}
	var keys []string
	for _, slot := range f.Slots {
		keys = append(keys, slot.Key)
	}
	for _, option := range f.Options {
		keys = append(keys, option.Key)
	}
	err := onlyKeys("", payload, keys...)
	for i := 0; err == nil && i < len(f.Slots); i++ {
		layout.Places[f.Slots[i].Key], err = f.Slots[i].read(payload[f.Slots[i].Key])
	}
	for i := 0; err == nil && i < len(f.Options); i++ {
		layout.Options[f.Options[i].Key], err = f.Options[i].read(payload[f.Options[i].Key])
	}
	return layout, err
}

// Payload is the reverse of [Form.Read]. It leaves out an option that has its default, and a single place that is missing.
func (f Form) Payload(layout Layout) map[string]any {
	payload := map[string]any{}
	for _, slot := range f.Slots {
		values := []any{}
		for _, place := range layout.Places[slot.Key] {
			values = append(values, place.Value())
		}
		if slot.Many {
			payload[slot.Key] = values
		} else if len(values) > 0 {
			payload[slot.Key] = values[0]
		}
	}
	for _, option := range f.Options {
		if value, set := layout.Options[option.Key]; set && value != option.Default {
			payload[option.Key] = value
		}
	}
	return payload
}

func onlyKeys(prefix string, object map[string]any, keys ...string) error {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if !slices.Contains(keys, key) {
			shown := fmt.Sprintf("%.*s", MaxText, key)
			return faultf(prefix+shown, "unknown key%s", spelling.Suggest(shown, keys))
		}
	}
	return nil
}

func (s Slot) read(value any) ([]Cylinder, error) {
	if !s.Many {
		place, err := readCylinder(s.Key, value)
		return []Cylinder{place}, err
	}
	values, isList := value.([]any)
	if (value != nil && !isList) || len(values) > MaxPlaces {
		return nil, faultf(s.Key, "must be a list of at most %d cylinders", MaxPlaces)
	}
	places := make([]Cylinder, len(values))
	for i, value := range values {
		var err error
		if places[i], err = readCylinder(fmt.Sprintf("%s[%d]", s.Key, i), value); err != nil {
			return nil, err
		}
	}
	return places, nil
}

func readCylinder(path string, value any) (c Cylinder, err error) {
	object, ok := value.(map[string]any)
	if !ok {
		return c, faultf(path, `must be a cylinder: {"center": [x, y, z], "radius": r, "half_z": h}`)
	}
	if err := onlyKeys(path+".", object, "center", "radius", "half_z"); err != nil {
		return c, err
	}
	center, _ := object["center"].([]any)
	if len(center) != len(c.Center) {
		return c, faultf(path+".center", "must be a list of three numbers")
	}
	for i := range center {
		if c.Center[i], ok = center[i].(float64); !ok || !(math.Abs(c.Center[i]) <= MaxCoordinate) {
			return c, faultf(fmt.Sprintf("%s.center[%d]", path, i), "must be a number between -%d and %[1]d", MaxCoordinate)
		}
	}
	if c.Radius, err = readExtent(path+".radius", object["radius"]); err == nil {
		c.HalfZ, err = readExtent(path+".half_z", object["half_z"])
	}
	return c, err
}

func readExtent(path string, value any) (float64, error) {
	if n, ok := value.(float64); ok && n > 0 && n <= MaxCoordinate {
		return n, nil
	}
	return 0, faultf(path, "must be a number above 0 and at most %d", MaxCoordinate)
}

func (o Option) read(value any) (any, error) {
	if value == nil {
		return o.Default, nil
	}
	switch o.Default.(type) {
	case float64:
		n, ok := value.(float64)
		ok = ok && n >= o.Min && n <= o.Max
		if o.Whole && (!ok || n != math.Trunc(n)) {
			return nil, faultf(o.Key, "must be a whole number from %g to %g", o.Min, o.Max)
		} else if !ok {
			return nil, faultf(o.Key, "must be a number from %g to %g", o.Min, o.Max)
		}
	case string:
		if s, ok := value.(string); !ok || len(s) > MaxText {
			return nil, faultf(o.Key, "must be text of at most %d bytes", MaxText)
		}
	default:
		if _, ok := value.(bool); !ok {
			return nil, faultf(o.Key, "must be true or false")
		}
	}
	return value, nil
}
