package gameserver_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/gameserver"
	"dlmp/gameserver/protocol"
)

// yardMap is flat ground with a thin wall across the X axis at 20, and a solid block around (-30, 0).
const yardMap = `{"version": 1, "name": "Yard",
"spawn_points": [{"id": "a", "position": [0, 0, 0], "yaw": 0}, {"id": "b", "position": [10, 0, 0], "yaw": 90}],
"objects": [
  {"id": "ground", "shape": "box", "position": [0, 0, -1], "size": [1000, 1000, 2], "color": "#808080"},
  {"id": "wall", "shape": "box", "position": [20, 0, 2], "size": [0.15, 20, 4], "color": "#808080"},
  {"id": "block", "shape": "box", "position": [-30, 0, 2], "size": [4, 4, 4], "color": "#808080"}
]}`

const yardGear = `
local define = dlmp.weapons.define
define("pistol", { damage = 20, head_factor = 2, range = 50, interval = 0.25, magazine = 6, reload = 1 })
define("shotgun", { label = "Old faithful", damage = 10, pellets = 4, falloff = 0.5, vehicle_factor = 3, range = 20, interval = 0.5, magazine = 2 })
define("club", { damage = 1, range = 15, interval = 0.05 })
define("launcher", { damage = 60, vehicle_factor = 2, range = 60, interval = 1, magazine = 1, reload = 1, projectile = { speed = 20, radius = 4, burn = 1 } })
dlmp.vehicles.define("car", {
  size = { x = 2, y = 4, z = 1.5 }, seats = { { x = -0.5, y = 0, z = 0.3 }, { x = 0.5, y = 0, z = 0.3 } },
  health = 300, max_speed = 24, acceleration = 8,
})`

// yardMode prints each event as a line, with players by name. A test replaces or adds to that by setting on.EVENT.
const yardMode = `
P, W, V, on, names = dlmp.players, dlmp.weapons, dlmp.vehicles, {}, {}
function at(x, y, z) return { x = x, y = y or 0, z = z or 0 } end

local function word(value, kind)
  if kind == "p" then return names[value] or "nobody" end
  if kind == "x" then return string.format("%.1f,%.1f,%.1f", value.x, value.y, value.z) end
  if kind ~= "d" then return tostring(value) end
  return value.amount .. " " .. value.cause .. (value.attacker and " by " .. names[value.attacker] or "")
    .. (value.weapon and " with " .. value.weapon or "") .. (value.head and " head" or "")
end
function where(p) return word(P.pose(p), "x") end
function parked(v) return word(V.info(v).pose, "x") end

dlmp.events.on("player_joined", function(p) names[p] = P.name(p) _G[names[p]] = p end)
on.spawn_requested = function(p) P.spawn(p) end
for _, row in ipairs({
  "player_left p", "player_spawned p-", "player_damaged pd", "player_died pd", "scope_changed p--", "explosion x--p", "suspicion p-",
  "vehicle_entered p--", "vehicle_left p--", "vehicle_damaged -d", "vehicle_destroyed -d", "vehicle_respawned -", "vehicle_removed -",
  "pickup_taken p-", "zone_entered p-", "zone_left p-", "spawn_requested", "weapon_fired", "vitals_changed",
  "damage_proposed", "vehicle_damage_proposed", "vehicle_entry_proposed", "pickup_proposed",
}) do
  local event, kinds = row:match("^(%S+) ?(.*)$")
  dlmp.events.on(event, function(...)
    local line = event
    for i = 1, #kinds do line = line .. " " .. word(select(i, ...), kinds:sub(i, i)) end
    if kinds ~= "" then print(line) end
    if on[event] then return on[event](...) end
  end)
end

local function show(ok, ...)
  local words = {}
  for i = 1, select("#", ...) do
    local value = select(i, ...)
    words[i] = type(value) == "table" and dlmp.json.encode(value) or tostring(value)
  end
  return (ok and "" or "error: ") .. table.concat(words, " ")
end
dlmp.console.add("lua", { help = "Run Lua.", args = { { name = "code", type = "text" } } }, function(code)
  return "=" .. show(pcall(loadstring("return " .. code) or assert(loadstring(code))))
end)`

const tick = 50 * time.Millisecond

// yard is a game of the fixture's mode, in which Ann stands at the origin with a pistol and 12 rounds, and Bob 10 m to the east.
type yard struct {
	*game
	ann, bob *gameserver.Actor
	events   []string
	shots    uint32
}

func emptyYard(t *testing.T, seed uint64, more files) *yard {
	t.Helper()
	y := &yard{}
	y.game = newGame(t, files{
		"gear/server.lua": yardGear, "yard/server.lua": yardMode, "yard/yard.json": yardMap, "yard/resource.toml": `map = "yard.json"`,
	}, func(r *gameserver.Rules) {
		r.Seed, r.Scripts.Print = seed, func(line string) { y.events = append(y.events, line) }
	})
	y.write(more)
	if err := y.Start("login", "gear", "yard"); err != nil {
		t.Fatal(err)
	}
	return y
}

func newYard(t *testing.T) *yard {
	t.Helper()
	t.Parallel()
	y := emptyYard(t, 1, nil)
	y.ann, y.bob = y.join("ann"), y.join("bob")
	y.lua(`P.teleport(ann, at(0)) P.teleport(bob, at(10)) W.give(ann, "pistol", 12)`)
	y.stand(1200*time.Millisecond, y.ann, y.bob)
	y.events = nil
	return y
}

// lua runs an expression or some statements in the mode, with the clock standing still, and returns the values as words.
func (y *yard) lua(code string) string {
	y.t.Helper()
	result := y.try(code)
	if strings.HasPrefix(result, "error: ") {
		y.t.Fatalf("%s: %s", code, result)
	}
	return result
}

func (y *yard) try(code string) string {
	y.t.Helper()
	return y.console("lua " + strings.Join(strings.Fields(code), " "))[1:]
}

func (y *yard) is(code, want string) {
	y.t.Helper()
	if got := y.lua(code); got != want {
		y.t.Errorf("%s is %s, want %s", code, got, want)
	}
}

// heard compares and forgets the events so far.
func (y *yard) heard(want ...string) {
	y.t.Helper()
	if !slices.Equal(y.events, want) {
		y.t.Errorf("the events are\n  %s\nwant\n  %s", strings.Join(y.events, "\n  "), strings.Join(want, "\n  "))
	}
	y.events = nil
}

func (y *yard) must(err error) {
	y.t.Helper()
	if err != nil {
		y.t.Fatal(err)
	}
}

func (y *yard) clock() uint32 { return uint32(y.Core.Now().Milliseconds()) }

// stand lets time pass while some actors report that they have not moved. The others are as in a background tab.
func (y *yard) stand(d time.Duration, actors ...*gameserver.Actor) {
	for end := y.Core.Now() + d; y.Core.Now() < end; y.Advance(tick) {
		for _, a := range actors {
			a.Queue(y.pose(a, y.spot(a)))
		}
	}
}

// stall lets time pass in which nothing at all comes from an actor.
func (y *yard) stall(a *gameserver.Actor, d time.Duration) {
	a.Deaf = true
	y.Advance(d)
	a.Deaf = false
}

// spot returns where an actor, or the vehicle that it drives, last was by its own account.
func (y *yard) spot(a *gameserver.Actor) protocol.Point {
	if v := a.Vehicles[a.Vehicle]; v != nil && a.Seat == 0 {
		return v.Pose.Position
	}
	return a.Feet()
}

// pose returns the message that puts an actor, or the vehicle that it drives, somewhere.
func (y *yard) pose(a *gameserver.Actor, to protocol.Point) protocol.Message {
	at := *a.Placement
	if v := a.Vehicles[a.Vehicle]; v != nil && a.Seat == 0 {
		v.Pose.Position = to
		return &protocol.Drive{Life: at.Life, Epoch: at.Epoch, Pose: v.Pose, Time: y.clock()}
	}
	at.Pose.Position = to
	a.Placement = &at
	return &protocol.Move{Placement: at, Time: y.clock()}
}

// shot returns an honest shot from an actor's chest at another's body, as it sees things now.
func (y *yard) shot(a *gameserver.Actor, weapon string, target *gameserver.Actor) *protocol.Shoot {
	y.shots++
	info, impact := a.WeaponNamed(weapon), protocol.Impact{End: above(target.Feet(), 1), Player: uint32(target.ID), Seen: y.clock()}
	return &protocol.Shoot{
		Life: a.Placement.Life, Epoch: a.Placement.Epoch, Grants: a.Grants, Shot: y.shots, Weapon: info.ID,
		Origin: above(a.Feet(), 1.45), Impacts: slices.Repeat([]protocol.Impact{impact}, int(info.Pellets)),
	}
}

// fire has Ann shoot at Bob so many times, at a pistol's rate, with each shot altered.
func (y *yard) fire(weapon string, times int, alter ...func(*protocol.Shoot)) {
	for range times {
		shot := y.shot(y.ann, weapon, y.bob)
		for _, f := range alter {
			f(shot)
		}
		y.ann.Queue(shot)
		y.stand(250*time.Millisecond, y.ann)
	}
}

// crossing has a message that was sent before some Lua ran arrive after it.
func (y *yard) crossing(a *gameserver.Actor, m protocol.Message, code string) {
	y.t.Helper()
	y.lua(code)
	y.Advance(2 * tick)
	a.Do(m)
}

func boarding(a *gameserver.Actor, vehicle uint32, seat uint8) *protocol.Board {
	return &protocol.Board{Life: a.Placement.Life, Vehicle: vehicle, Seat: seat}
}

func above(p protocol.Point, metres float32) protocol.Point {
	return protocol.Point{p[0], p[1], p[2] + metres}
}

// received returns the reliable messages of one type that an actor has had.
func received[M protocol.Message](a *gameserver.Actor) (found []M) {
	for _, m := range a.Received {
		if m, ok := m.(M); ok {
			found = append(found, m)
		}
	}
	return found
}

func lastReceived[M any, P interface {
	*M
	protocol.Message
}](a *gameserver.Actor) M {
	var last P
	for _, m := range received[P](a) {
		last = m
	}
	return *cmp.Or(last, new(M))
}

func same[T comparable](y *yard, what string, got, want T) {
	y.t.Helper()
	if got != want {
		y.t.Errorf("%s is %+v, want %+v", what, got, want)
	}
}

// trial is a lie, or the honest race that looks like it.
type trial struct {
	name        string
	given       string // Lua
	play        func(*yard)
	facts, want string // a Lua expression, and its values once all has settled
	suspected   string // each "player kind" that was raised, in order and with commas between; a run of the same counts once
}

func runTrials(t *testing.T, trials []trial) {
	t.Parallel()
	for _, c := range trials {
		t.Run(c.name, func(t *testing.T) {
			y := newYard(t)
			y.lua(cmp.Or(c.given, "nil"))
			c.play(y)
			y.Advance(600 * time.Millisecond)
			y.is(c.facts, c.want)
			var raised []string
			for _, line := range y.events {
				if who, ok := strings.CutPrefix(line, "suspicion "); ok {
					raised = append(raised, who)
				}
			}
			same(y, "suspicion", strings.Join(slices.Compact(raised), ", "), c.suspected)
			if y.bob.Ended != nil {
				t.Errorf("Bob was disconnected: %v", y.bob.Ended)
			}
		})
	}
}
