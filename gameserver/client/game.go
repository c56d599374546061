package client

import (
	"errors"
	"math"
	"math/rand/v2"
	"time"

	"dlmp/gameserver/maps"
	"dlmp/gameserver/protocol"
)

// errOutsideWorld is what a pose, an aim or a speed gets when the wire cannot carry it.
var errOutsideWorld = errors.New("a position, angle or speed is not a number, or is beyond 131,072")

// Game is the world as one player knows it, and all that the player can do there. It keeps the rules that the
// server expects of a client, so an action that they forbid does nothing and reports false.
//
// It has no socket and reads no clock. A [Client] feeds it, and lends it out in [Client.Play].
type Game struct {
	now      time.Duration
	interval time.Duration // between the server's steps
	random   *rand.Rand
	out      []protocol.Message // what is to be sent, in order
	misuse   error              // of an action since the last drain

	solids  *maps.Solids
	loading bool // solids is not yet the map that the server has named

	self  Self
	tally Tally
	life  life
	arms  arms

	clock    serverClock
	step     uint32        // of the newest snapshot
	watching time.Duration // until when the poses of others are kept for playback
	others   []other       // ordered by id, as are vehicles and props
	vehicles []vehicle
	props    []Prop
	models   map[uint32]*Model
	sky      sky
	missions missions
	events   []Event // nil until somebody asks for them
	onPose   func(uint32, Pose)
}

// Tally counts what has happened in a session.
type Tally struct {
	// Poses counts the moves on foot that this player has sent.
	Poses int `json:"poses_sent"`
	Shots int `json:"shots"`
	// Hits counts the times that the server said that this player did damage to another or to a vehicle.
	Hits         int     `json:"hits"`
	Kills        int     `json:"kills"`
	Deaths       int     `json:"deaths"`
	MetresDriven float64 `json:"metres_driven"`
	// Corrections counts the times that the server put the player back for moving too fast.
	Corrections int `json:"corrections"`
}

func newGame(interval time.Duration, seed uint64) *Game {
	return &Game{interval: interval, random: rand.New(rand.NewPCG(seed, 0)), sky: sky{from: defaultSky, to: defaultSky}}
}

// Now is the time since the session began. It stands still within one [Client.Play].
func (g *Game) Now() time.Duration { return g.now }

// Tally returns the session's counts.
func (g *Game) Tally() Tally { return g.tally }

// Command sends a command, without its slash: one line of at most 1,024 bytes.
func (g *Game) Command(line string) bool {
	if g.self.Player == 0 || protocol.Line(line, protocol.MaxText) != line {
		return false
	}
	g.send(&protocol.Command{Line: line})
	return true
}

// advance moves the clock on, and finishes what has come due.
func (g *Game) advance(now time.Duration) {
	g.now = max(g.now, now)
	g.finishReload()
	g.flyProjectiles()
}

// busy reports whether something will come due by itself.
func (g *Game) busy() bool { return g.arms.reloading != nil || len(g.arms.projectiles) > 0 }

func (g *Game) send(m protocol.Message) { g.out = append(g.out, m) }

// drain returns what is to be sent, which is valid until the game is next used.
func (g *Game) drain() (out []protocol.Message, misuse error) {
	out, misuse = g.out, g.misuse
	g.out, g.misuse = g.out[:0], nil
	return out, misuse
}

// receive applies a message, and reports whether it was the game's. What must be answered is answered here.
func (g *Game) receive(m protocol.Message) bool {
	switch m := m.(type) {
	case *protocol.Ping:
		g.send(&protocol.Pong{Echo: m.Time, Time: millis(g.now)})
		g.repeatPose()
	case *protocol.Admitted:
		g.self.Player, g.self.Name = m.Player, m.Name
	default:
		return g.receiveOthers(m) || g.receiveLife(m) || g.receiveArms(m) || g.receiveVehicles(m) || g.receiveScenery(m) || g.receiveMissions(m)
	}
	return true
}

// carries reports whether the wire can carry a point and some numbers, and notes the misuse if not.
func (g *Game) carries(point [3]float64, numbers ...float64) bool {
	most := max(math.Abs(point[0]), math.Abs(point[1]), math.Abs(point[2]))
	for _, n := range numbers {
		most = max(most, math.Abs(n))
	}
	if most <= protocol.MaxCoordinate {
		return true
	}
	g.misuse = errOutsideWorld
	return false
}

func millis(d time.Duration) uint32 { return uint32(d.Milliseconds()) }

func fromMillis[N uint16 | uint32 | uint8 | int32](ms N) time.Duration {
	return time.Duration(ms) * time.Millisecond
}

func pointFromWire(p protocol.Point) [3]float64 {
	return [3]float64{float64(p[0]), float64(p[1]), float64(p[2])}
}

// pointToWire holds the point within the world, which a shot from its edge would leave.
func pointToWire(p [3]float64) (wire protocol.Point) {
	for i := range p {
		wire[i] = float32(max(-protocol.MaxCoordinate, min(p[i], protocol.MaxCoordinate)))
	}
	return wire
}

func bitIf(on bool, bit uint8) uint8 {
	if on {
		return bit
	}
	return 0
}
