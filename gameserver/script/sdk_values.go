package script

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/world"
)

// The values that the world's modules share.
var (
	coordinateType = binding.Between(-protocol.MaxCoordinate, protocol.MaxCoordinate)
	poseType       = binding.Record("dlmp.Pose", "A place, in metres with Z up: a player's feet, or the middle of what something stands on.",
		need("x", coordinateType, ""), need("y", coordinateType, ""), need("z", coordinateType, ""),
		option("yaw", binding.Number, "Degrees, anticlockwise from +Y."))
	scopeType  = binding.Whole[world.Scope](0, math.MaxUint32)
	amountType = binding.Whole[int64](0, 1_000_000)
	delayType  = binding.Between(0, 24*3600)

	colorType = binding.Named("dlmp.Color", "A colour as `#rrggbb`.", binding.Type{Name: "string", Read: func(_ *binding.VM, v lua.LValue) (any, error) {
		if s, ok := v.(lua.LString); ok && len(s) == 7 && s[0] == '#' {
			if rgb, err := strconv.ParseUint(string(s[1:]), 16, 32); err == nil {
				return protocol.Color(0xff<<24 | rgb), nil
			}
		}
		return nil, errors.New(`expected a colour such as "#ff8800"`)
	}})

	poseParam     = need("pose", poseType, "")
	positionParam = need("position", poseType, "")
	amountParam   = need("amount", amountType, "")
	scopeOption   = option("scope", scopeType, "0 by default.")
	colorOption   = option("color", colorType, "By default the client chooses.")
	labelOption   = option("label", binding.String, "For players to read; cut to 96 bytes.")
	attackerParam = option("attacker", playerType, "Who is credited.")
)

func need(name string, t binding.Type, doc string) binding.Field {
	return binding.Field{Name: name, Type: t, Doc: doc}
}

func option(name string, t binding.Type, doc string) binding.Field {
	return binding.Field{Name: name, Type: t, Optional: true, Doc: doc}
}

func entityType(name, what string) binding.Type {
	return binding.Named(name, "The id of "+what+". It is never reused while the server runs.", binding.Whole[world.EntityID](1, math.MaxUint32))
}

// record is a table that a [binding.Record] has read, with its values by name. An absent table has none.
type record map[string]any

func recordOf(t binding.Type, value any) record {
	r := record{}
	values, _ := value.(args)
	for i, v := range values {
		r[t.Fields[i].Name] = v
	}
	return r
}

// or returns a value of a record, or the fallback for one that is absent.
func or[T any](r record, name string, fallback T) T {
	if value, ok := r[name].(T); ok {
		return value
	}
	return fallback
}

func (r record) seconds(name string, fallback float64) time.Duration {
	return duration(or(r, name, fallback))
}

func (r record) count(name string, fallback int64) int { return int(or(r, name, fallback)) }

func (r record) scope() world.Scope { return or[world.Scope](r, "scope", 0) }

func (r record) color() protocol.Color { return or[protocol.Color](r, "color", 0) }

func (r record) definition(owner, name string) world.Definition {
	return world.Definition{Name: name, Owner: owner, Label: or(r, "label", ""), Look: or(r, "look", "")}
}

func duration(seconds float64) time.Duration {
	return time.Duration(math.Round(seconds*1000)) * time.Millisecond
}

func count(a args, i int) int { return int(binding.Get[int64](a, i)) }

func entity(a args, i int) world.EntityID { return binding.Get[world.EntityID](a, i) }

func playerAt(a args, i int) world.PlayerID { return binding.Get[world.PlayerID](a, i) }

func poseOf(value any) world.Pose {
	values, _ := value.(args)
	n := func(i int) float64 { return binding.Get[float64](values, i) }
	return world.Pose{Position: world.Vec{n(0), n(1), n(2)}, Yaw: math.Remainder(n(3), 360) * math.Pi / 180}
}

func optionalPose(value any) *world.Pose {
	if value == nil {
		return nil
	}
	return new(poseOf(value))
}

func luaPose(p world.Pose) map[string]any {
	return map[string]any{"x": p.Position[0], "y": p.Position[1], "z": p.Position[2], "yaw": p.Yaw * 180 / math.Pi}
}

func luaColor(c protocol.Color) any { return orNil(fmt.Sprintf("#%06x", uint32(c)&0xffffff), c != 0) }

// unlessZero is nil for the id or name that means none.
func unlessZero[T comparable](value T) any {
	var zero T
	return orNil(value, value != zero)
}

func orNil[T any](value T, present bool) any {
	if present {
		return value
	}
	return nil
}

// delay returns 0 for a delay that is absent, which means never. One that is given is at least a millisecond.
func (r record) delay(name string) time.Duration {
	if r[name] == nil {
		return 0
	}
	return max(r.seconds(name, 0), time.Millisecond)
}
