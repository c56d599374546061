package gameserver_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// meddlingMode has the yard's mode act at random in each step, and in the middle of the decisions that it is asked for.
// It prints what it gives.
const meddlingMode = `
local random, weapons = math.random, { "pistol", "shotgun", "club", "launcher" }
local function any(list) return list[random(math.max(#list, 1))] end
local function spot() return random(12) == 1 and at(random(90, 130), random(-9, 9)) or at(random(-4, 24), random(-12, 12)) end
local function gave(p, n) print("gave " .. names[p] .. " " .. n) end
local function arm(p, weapon) if W.info(weapon) then gave(p, (W.give(p, weapon, random(0, 12)))) end end
local props = {}
local function keep(module, options)
  options.position, options.radius = spot(), options.radius or random(3)
  table.insert(props, { module, module.create(options) })
  local old = #props > 12 and table.remove(props, random(#props))
  if old and old[1].exists(old[2]) then old[1].remove(old[2]) end
end
local upsets = {
  function(p) if random(4) == 1 then P.kick(p) end end,
  function(p) P.despawn(p) end,
  function(p) P.spawn(p, spot()) end,
  function(p) P.kill(p, any(P.all())) end,
  function(p) if P.is_spawned(p) then P.teleport(p, spot()) end end,
  function(p) P.set_scope(p, random(3) == 1 and 1 or 0) end,
  function(p) P.freeze(p, random(3) == 1) end,
  function(p) P.set_group(p, random(0, 3)) end,
  function(p) local w = any(W.all()) if w then W.take(p, w) arm(p, w) end end,
  function(p) gave(p, P.give_health(p, 30) + P.give_armour(p, 30)) end,
  function(p) keep(dlmp.markers, { player = p }) end,
  function() keep(dlmp.zones, { radius = random(12) }) end,
  function() keep(dlmp.pickups, { look = "health", respawn = 1 }) end,
  function() keep(dlmp.pickups, { look = "health" }) end,
  function(p) dlmp.world.explode(spot(), { attacker = p, damage = 60 }) end,
  function(p, v) if v then V.seat(p, v, random(2)) end end,
  function(_, v) if v then V.remove(v) end end,
  function(_, v) if v then V.respawn(v) end end,
  function(_, v) if v then V.teleport(v, spot()) end end,
  function(_, v) if v then V.set_scope(v, random(0, 1)) end end,
}
local function upset(p, v)
  p = p or any(P.all())
  if p then any(upsets)(p, v or P.vehicle(p) or any(V.all())) end
end
local function decide(p, v)
  if random(6) == 1 then upset(p, v) end
  return random(12) > 1
end
on.damage_proposed = function(p, d) return decide(random(2) == 1 and d.attacker or p) end
on.vehicle_damage_proposed = function(v, d) return decide(d.attacker, v) end
on.vehicle_entry_proposed = function(p, v) return decide(p, v) end
on.pickup_proposed = function(p, id)
  if random(9) == 1 then dlmp.pickups.remove(id) end
  return decide(p)
end
on.pickup_taken = function(p) gave(p, P.give_health(p, 20)) end
on.spawn_requested = function(p) P.set_scope(p, 0) P.spawn(p, spot()) end
on.player_spawned = function(p) for _, w in ipairs(weapons) do if random(4) > 1 then arm(p, w) end end end
on.player_died = function(p) if random(2) == 1 then P.respawn(p, 0.5, spot()) end end
dlmp.timers.every(7, function() for _, p in ipairs(P.all()) do P.kill(p) P.respawn(p, 0.2, spot()) end end)
dlmp.timers.every(0.05, function()
  if random(4) == 1 then upset() end
  if #V.all() < 3 and #V.models() > 0 then V.create("car", spot(), { respawn = any({ 1, 2 }), abandon = 5 }) end
end)`

// brawl is a seeded game of honest and lying players in the meddling mode.
type brawl struct {
	*yard
	random  *rand.Rand
	players []*brawler
	joined  int
	record  []string       // every event, and a digest of all that each client was sent
	reached map[string]int // how often each kind of thing happened
	gone    map[string]bool
	inside  map[string]bool // the seats and zones that the events say are occupied
}

func playBrawl(t *testing.T, seed uint64, steps int) *brawl {
	b := &brawl{
		yard:   emptyYard(t, seed, files{"yard/server.lua": yardMode + meddlingMode}),
		random: rand.New(rand.NewPCG(seed, 0)), reached: map[string]int{}, gone: map[string]bool{}, inside: map[string]bool{},
	}
	for step := range steps {
		if len(b.players) < 6 && b.chance(8) {
			b.enter()
		}
		if b.chance(400) {
			b.reached["reload"]++
			b.Queue(func() { b.Host.Restart("gear", b.must) })
		}
		for _, p := range b.players {
			p.act()
		}
		b.Advance(tick)
		b.judge()
		if t.Failed() {
			t.Fatalf("seed %d, step %d, after\n  %s", seed, step, strings.Join(b.record[max(len(b.record)-12, 0):], "\n  "))
		}
	}
	for _, p := range b.players {
		p.Quit()
	}
	b.Advance(tick)
	b.judge()
	return b
}

func (b *brawl) chance(oneIn int) bool { return b.random.IntN(oneIn) == 0 }

// judge holds the events, the clients and the server to each other.
func (b *brawl) judge() {
	for _, line := range b.events {
		b.judgeEvent(line)
	}
	b.record, b.events = append(b.record, b.events...), nil
	occupied := map[string]bool{}
	for _, id := range b.Core.Vehicles() {
		v, _ := b.Core.Vehicle(id)
		for seat, occupant := range v.Occupants {
			if p, _ := b.Core.Player(occupant); occupant != 0 {
				same(b.yard, "where an occupant sits", fmt.Sprint(p.Vehicle, p.Seat, p.Scope, p.Alive), fmt.Sprint(id, seat, v.Scope, v.Health > 0))
				occupied[fmt.Sprint("vehicle ", p.Name, " ", id, " ", seat+1)] = true
			}
		}
	}
	for place := range b.inside {
		words := strings.Fields(place)
		alive := slices.ContainsFunc(b.players, func(p *brawler) bool { return p.name == words[1] && p.Alive && p.Ended == nil })
		if !alive || (words[0] == "vehicle" && !occupied[place]) {
			b.t.Errorf("no event has ended %q", place)
		}
		delete(occupied, place)
	}
	same(b.yard, "the number of seats taken without an event", len(occupied), 0)
	b.players = slices.DeleteFunc(b.players, func(p *brawler) bool {
		if p.Ended == nil {
			p.judge()
			return false
		}
		same(b.yard, "whether "+p.name+" left by quitting or a kick", p.Ended.Cause == protocol.CauseQuit || p.Ended.Cause == protocol.CauseKicked, true)
		for _, marker := range p.markers {
			if _, err := b.Core.Prop(world.Marker, marker); err == nil {
				b.t.Errorf("%s has left its marker %d behind", p.name, marker)
			}
		}
		b.record = append(b.record, fmt.Sprintf("%s was sent %x", p.name, p.digest.Sum64()))
		return true
	})
}

func (b *brawl) judgeEvent(line string) {
	words := strings.Fields(line)
	if i := slices.IndexFunc(words, func(word string) bool { return b.gone[word] }); i >= 0 {
		b.t.Errorf("%q names a player who has left", line)
	}
	b.reached[words[0]]++
	switch kind, what, _ := strings.Cut(words[0], "_"); {
	case words[0] == "player_left":
		b.gone[words[1]] = true
	case words[0] == "player_died":
		b.reached["death by "+words[3]]++
	case kind == "suspicion" && strings.HasPrefix(words[1], "honest"):
		b.t.Errorf("an honest client raised %q", line)
	case kind == "gave":
		if i := slices.IndexFunc(b.players, func(p *brawler) bool { return p.name == words[1] }); i >= 0 {
			var n uint32
			_, _ = fmt.Sscan(words[2], &n)
			b.players[i].given += n
		}
	case what == "entered" || what == "left":
		place := kind + " " + strings.Join(words[1:], " ")
		if b.inside[place] == (what == "entered") {
			b.t.Errorf("%q is not paired", line)
		}
		if b.inside[place] = true; what == "left" {
			delete(b.inside, place)
		}
	}
}

//ci:norace
func TestRandomPlayHoldsTheWorldsInvariants(t *testing.T) {
	t.Parallel()
	for _, seed := range []uint64{1, 2} {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			b := playBrawl(t, seed, int(2*time.Minute/tick))
			t.Log(b.reached)
			for _, what := range []string{
				"death by shot", "death by explosion", "vehicle_entered", "vehicle_destroyed", "pickup_taken", "zone_entered", "scope_changed",
				"suspicion", "reload", "rocket", "quit in a seat", "quit mid-shot", "out of view",
			} {
				if b.reached[what] == 0 {
					t.Errorf("the run never reached %q", what)
				}
			}
		})
	}
}

//ci:norace
func TestTheSameRandomPlayGivesTheSameEventsAndBytes(t *testing.T) {
	t.Parallel()
	first, second := playBrawl(t, 3, 1200).record, playBrawl(t, 3, 1200).record
	for i := range min(len(first), len(second)) {
		if first[i] != second[i] {
			t.Fatalf("line %d was %q and then %q", i, first[i], second[i])
		}
	}
	if len(first) != len(second) || len(first) < 500 {
		t.Errorf("the runs have %d and %d lines", len(first), len(second))
	}
}
