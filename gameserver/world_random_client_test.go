package gameserver_test

import (
	"crypto/ed25519"
	"fmt"
	"hash"
	"hash/fnv"
	"maps"
	"math"
	"slices"
	"time"

	"dlmp/authsite/token"
	"dlmp/gameserver"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// brawler is a client in a [brawl]. It checks each message that it is sent, and what it sends takes a few steps to arrive.
type brawler struct {
	*gameserver.Actor
	*brawl
	name   string
	honest bool
	lag    time.Duration
	outbox []posted

	digest         hash.Hash64
	known          map[uint32]bool   // the players who have entered its view
	ceiling        map[uint32]uint32 // by weapon, the server's rounds at the last step and those granted since
	markers        []world.EntityID
	given, granted uint32 // in all: by the mode's account, and on the wire
	heading        float64
	ready          time.Duration
}

type posted struct {
	due     time.Duration
	message protocol.Message
}

func (b *brawl) enter() {
	b.joined++
	p := &brawler{brawl: b, honest: b.joined%2 == 0, lag: time.Duration(b.random.IntN(5)) * tick, digest: fnv.New64a(), known: map[uint32]bool{}}
	p.name = fmt.Sprint(map[bool]string{true: "honest", false: "liar"}[p.honest], b.joined)
	// The actor connects a second time, with the brawler between it and the server.
	p.Actor = b.ConnectFrom(p.name)
	p.Quit()
	b.Settle()
	p.Ended, p.Answers = nil, gameserver.AnswerNever
	device := make(ed25519.PublicKey, ed25519.PublicKeySize)
	copy(device, p.name)
	b.Queue(func() { p.ID = b.Core.Accept(p, device, "127.0.0.1") })
	b.Settle()
	b.players = append(b.players, p)
	p.Login(token.Login{Name: p.name})
}

// Send takes a message from the server. The actor panics at one that the codec refuses.
func (p *brawler) Send(m protocol.Message) {
	if p.Ended != nil {
		return
	}
	if p.Actor.Send(m); p.Admitted { // the login has a random nonce
		data, _ := protocol.AppendMessage(nil, m, protocol.Server)
		_, _ = p.digest.Write(data)
	}
	for _, id := range playersNamed(m) {
		if id != 0 && id != uint32(p.ID) && !p.known[id] {
			p.t.Errorf("%s was told of player %d, who is out of its view, by %T%+v", p.name, id, m, m)
		}
	}
	switch m := m.(type) {
	case *protocol.Enter:
		same(p.yard, "whether a player who enters is new and near", !p.known[m.Player] && p.within(m.Player, 100), true)
		p.known[m.Player] = true
	case *protocol.Leave:
		p.reached["out of view"]++
		delete(p.known, m.Player)
	case *protocol.Grant:
		p.granted += m.Amount
		p.ceiling[m.Weapon] += m.Amount
	case *protocol.Spawn:
		p.ceiling = map[uint32]uint32{}
	case *protocol.Prop:
		if marker, err := p.Core.Prop(world.Marker, world.EntityID(m.ID)); err == nil {
			same(p.yard, "whose marker it was sent", marker.Only, p.ID)
			p.markers = append(p.markers, marker.ID)
		}
	case *protocol.Explosion:
		p.reached["rocket"] += min(int(m.Shot), 1)
	case *protocol.Incoming:
		if p.honest || p.chance(2) {
			p.post(&protocol.Confirm{ID: m.ID, Life: m.Life, Hits: 0xffff})
		} else if p.chance(2) {
			p.post(&protocol.Confirm{ID: m.ID, Life: m.Life})
		}
	}
}

func playersNamed(m protocol.Message) (ids []uint32) {
	switch m := m.(type) {
	case *protocol.Snapshot:
		for _, p := range m.Players {
			ids = append(ids, p.Player)
		}
	case *protocol.Gunfire:
		for _, shot := range m.Shots {
			ids = append(ids, shot.Player)
		}
	case *protocol.Status:
		return []uint32{m.Player}
	case *protocol.Leave:
		return []uint32{m.Player}
	case *protocol.Incoming:
		return []uint32{m.Shooter}
	case *protocol.Hurt:
		return []uint32{m.Attacker}
	case *protocol.Hit:
		return []uint32{m.Player}
	case *protocol.Died:
		return []uint32{m.Killer}
	case *protocol.Explosion:
		return []uint32{m.Player}
	}
	return ids
}

func (p *brawler) within(id uint32, metres float64) bool {
	self, _ := p.Core.Player(p.ID)
	other, _ := p.Core.Player(world.PlayerID(id))
	return self.Spawned && other.Spawned && self.Scope == other.Scope && math.Sqrt(self.Pose.Position.DistanceSquared(other.Pose.Position)) <= metres
}

// judge compares what the client has added up with what the server has. So nothing there can rise but by a grant or a spawn.
func (p *brawler) judge() {
	body, _ := p.Core.Player(p.ID)
	same(p.yard, p.name+"'s own count", [5]any{p.Alive, int(p.Health), int(p.Armour), world.EntityID(p.Vehicle), p.Frozen && p.Alive},
		[5]any{body.Alive, body.Health, body.Armour, body.Vehicle, body.Frozen})
	same(p.yard, "all that "+p.name+" was granted", p.granted, p.given)
	for id := range p.known {
		same(p.yard, "whether a player in view is near", p.within(id, 110), true)
	}
	holdings, _ := p.Core.Inventory(p.ID)
	same(p.yard, "the number of "+p.name+"'s weapons", len(p.Rounds), len(holdings))
	unsent := uint32(0)
	for _, waiting := range p.outbox {
		if _, is := waiting.message.(*protocol.Shoot); is {
			unsent++
		}
	}
	for _, held := range holdings {
		own, has := p.Rounds[uint32(held.Weapon.ID)], uint32(held.Rounds)
		same(p.yard, "whether rounds came from nowhere", has > p.ceiling[uint32(held.Weapon.ID)], false)
		p.ceiling[uint32(held.Weapon.ID)] = has
		if p.Alive && (has > own+unsent || (p.honest && has < own)) { // a shot that death overtook cost the server's count nothing
			p.t.Errorf("%s counts %d rounds for its %s, and the server %d", p.name, own, held.Weapon.Name, has)
		}
	}
}

func (p *brawler) post(m protocol.Message) {
	p.outbox = append(p.outbox, posted{p.Core.Now() + p.lag, m})
}

func (p *brawler) act() {
	switch {
	case p.Ended != nil:
		return
	case !p.Alive:
		if p.chance(10) {
			p.post(&protocol.SpawnRequest{})
		}
	default:
		p.roam()
		p.fight()
	}
	if !p.honest && p.Placement != nil && p.chance(5) {
		p.post(p.junk())
	}
	for ; len(p.outbox) > 0 && p.outbox[0].due <= p.Core.Now(); p.outbox = p.outbox[1:] {
		m := p.outbox[0].message
		p.Queue(m)
		if _, shot := m.(*protocol.Shoot); shot && p.chance(40) {
			p.reached["quit mid-shot"]++
			p.Quit()
		}
	}
	if p.Vehicle != 0 && p.chance(150) {
		p.reached["quit in a seat"]++
		p.Quit()
	}
}

func (p *brawler) anyOf(ids []uint32) uint32 {
	if len(ids) == 0 {
		return 0
	}
	return ids[p.random.IntN(len(ids))]
}

func (p *brawler) roam() {
	at, stride := p.spot(p.Actor), 0.35
	if p.Vehicle != 0 {
		stride = 0.8
	}
	if p.chance(15) {
		p.heading = math.Atan2(float64(-at[1]), float64(10-at[0])) + p.random.NormFloat64()
	}
	if !p.Frozen {
		at[0], at[1] = at[0]+float32(stride*math.Cos(p.heading)), at[1]+float32(stride*math.Sin(p.heading))
	}
	p.post(p.pose(p.Actor, at))
	id := p.anyOf(slices.Sorted(maps.Keys(p.Vehicles)))
	switch {
	case p.Vehicle != 0 && p.chance(30):
		p.post(&protocol.Alight{Life: p.Placement.Life, Position: point{at[0] + 2, at[1], at[2]}})
	case p.Vehicle != 0 && p.Seat == 0 && p.chance(30):
		p.post(&protocol.Crash{Life: p.Placement.Life, Epoch: p.Placement.Epoch, Speed: 12})
	case p.Vehicle == 0 && id != 0 && apart(at, p.Vehicles[id].Pose.Position) < 5 && p.chance(4):
		p.post(boarding(p.Actor, id, []uint8{0, 1, protocol.AnySeat}[p.random.IntN(3)]))
	}
}

func apart(a, b point) float64 {
	return math.Hypot(math.Hypot(float64(a[0]-b[0]), float64(a[1]-b[1])), float64(a[2]-b[2]))
}

// fight fires seldom enough to have reloaded.
func (p *brawler) fight() {
	weapon := p.WeaponInfo(p.anyOf(slices.Sorted(maps.Keys(p.Rounds))))
	impact := protocol.Impact{Player: p.anyOf(slices.Sorted(maps.Keys(p.Sees))), Seen: p.clock()}
	if weapon == nil || impact.Player == 0 || p.Frozen || p.Core.Now() < p.ready || (weapon.Magazine > 0 && p.Rounds[weapon.ID] == 0) {
		return
	}
	impact.End = above(p.Sees[impact.Player].Position, 1.5)
	if ride := p.Statuses[impact.Player].Vehicle; ride != 0 {
		impact.Player, impact.Vehicle = 0, ride
	}
	far := apart(above(p.Feet(), 1.45), impact.End)
	if far > float64(weapon.Range)-2 {
		return
	}
	shot := p.shot(p.Actor, weapon.Name, p.Actor)
	shot.Impacts = slices.Repeat([]protocol.Impact{impact}, int(weapon.Pellets))
	p.post(shot)
	if weapon.Speed > 0 {
		p.post(&protocol.Detonate{Shot: shot.Shot, Flight: uint16(1000 * far / float64(weapon.Speed))})
	}
	if p.ready = p.Core.Now() + time.Duration(weapon.Interval)*time.Millisecond; weapon.Magazine > 0 {
		p.Rounds[weapon.ID]--
		p.ready += time.Duration(weapon.Reload) * time.Millisecond
	}
}

// junk returns a claim whose numbers are near enough to the truth to get past the first checks.
func (p *brawler) junk() protocol.Message {
	near := func(n uint32) uint32 {
		return n + []uint32{0, 0, 0, 0, 0, 1, math.MaxUint32, 1 << 31}[p.random.IntN(8)]
	}
	somewhere := func() (at point) {
		reach := []float32{0, 2, 30, 2 * protocol.MaxCoordinate}[p.random.IntN(4)]
		for i, v := range p.Feet() {
			at[i] = min(max(v+reach*(p.random.Float32()-0.5), -protocol.MaxCoordinate), protocol.MaxCoordinate)
		}
		return at
	}
	life, epoch, grants := near(p.Placement.Life), uint8(near(uint32(p.Placement.Epoch))), near(p.Grants)
	weapon, vehicle := near(p.anyOf(slices.Sorted(maps.Keys(p.Rounds)))), near(p.anyOf(slices.Sorted(maps.Keys(p.Vehicles))))
	impact := protocol.Impact{End: somewhere(), Player: near(p.anyOf(slices.Sorted(maps.Keys(p.Sees)))), Vehicle: vehicle, Seen: near(p.clock())}
	claims := []protocol.Message{
		&protocol.Move{Placement: protocol.Placement{Life: life, Epoch: epoch, Pose: protocol.Pose{Position: somewhere(), Flags: protocol.Airborne}}, Time: near(p.clock())},
		&protocol.Drive{Life: life, Epoch: epoch, Pose: protocol.VehiclePose{Position: somewhere()}, Time: near(p.clock())},
		&protocol.Shoot{
			Life: life, Epoch: epoch, Grants: grants, Shot: near(p.shots), Weapon: weapon, Origin: somewhere(),
			Impacts: slices.Repeat([]protocol.Impact{impact}, p.random.IntN(3)),
		},
		&protocol.Confirm{ID: near(uint32(p.random.IntN(9))), Life: life, Hits: 0xffff},
		&protocol.Detonate{Shot: near(p.shots), Flight: uint16(near(0))},
		&protocol.Inventory{Life: life, Grants: grants, Weapons: []protocol.Holding{{Weapon: weapon, Rounds: near(p.Rounds[weapon] + 1)}}},
		&protocol.Reload{Life: life, Weapon: weapon},
		&protocol.Equip{Life: life, Weapon: weapon},
		&protocol.Board{Life: life, Vehicle: vehicle, Seat: uint8(near(0))},
		&protocol.Alight{Life: life, Position: somewhere()},
		&protocol.Crash{Life: life, Epoch: epoch, Speed: somewhere()[0], Other: vehicle},
		&protocol.SpawnRequest{},
	}
	return claims[p.random.IntN(len(claims))]
}
