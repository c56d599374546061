package protocol

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
)

// Snapshot gives the poses of players in view. Only [Enter] and [Leave] change who is in view:
// a client ignores a player whom it does not know, and keeps one who is not listed.
//
// The wire rounds positions to [PositionUnit], a player's angles to 1,024ths of a turn and a vehicle's to 4,096ths.
// Lists in the order of their ids pack best.
type Snapshot struct {
	Step     uint32
	Time     uint32 // the server's clock, in milliseconds
	Players  []PlayerPose
	Vehicles []DrivenPose
}

// PlayerPose is one player in a [Snapshot].
type PlayerPose struct {
	Player uint32
	Epoch  uint8 // when it changes, the player jumped there and did not walk
	Age    uint8 // milliseconds between the pose's time and the snapshot's, at most 255
	Pose   Pose
}

// DrivenPose is a vehicle with a driver in a [Snapshot]. Its fields are as in [PlayerPose].
type DrivenPose struct {
	Vehicle    uint32
	Epoch, Age uint8
	Pose       VehiclePose
}

// PositionUnit is the grid of a [Snapshot], in metres. Rounding to it moves a point by 1.4 cm at most.
const PositionUnit = 1.0 / 64

const (
	playerAngleBits, vehicleAngleBits = 10, 12

	farEdge = 2 * MaxCoordinate / PositionUnit
)

// The highest value of each column: the id's step, epoch, age, flags, x, y, z and the angles.
var (
	playerColumns  = []uint32{math.MaxUint32, 255, 255, 255, farEdge, farEdge, farEdge, 1<<playerAngleBits - 1, 1<<playerAngleBits - 1}
	vehicleColumns = []uint32{math.MaxUint32, 255, 255, 255, farEdge, farEdge, farEdge,
		1<<vehicleAngleBits - 1, 1<<vehicleAngleBits - 1, 1<<vehicleAngleBits - 1, 1<<vehicleAngleBits - 1}
)

// toGrid counts units from the world's near edge. What is outside the world, or NaN, comes out past the far one.
func toGrid(v float32) uint32 {
	if v >= -MaxCoordinate && v <= MaxCoordinate {
		return uint32(int32(float64(v)/PositionUnit + (farEdge/2 + 0.5)))
	}
	return math.MaxUint32
}

func fromGrid(units uint32) float32 { return float32(int32(units)-farEdge/2) * PositionUnit }

// coarse counts from half a turn, so that angles near zero are near each other.
func (a Angle) coarse(bits uint) uint32 { return uint32((a + 1<<15 + 1<<(15-bits)) >> (16 - bits)) }

func fine(v uint32, bits uint) Angle { return Angle(v<<(16-bits)) + 1<<15 }

// tables are a snapshot on its way to or from the wire.
type tables struct{ players, vehicles table }

var spareTables = sync.Pool{New: func() any { return new(tables) }}

func borrowTables() *tables {
	t, _ := spareTables.Get().(*tables)
	return t
}

// fill takes a snapshot's rows, and measures them all.
func (t *tables) fill(m *Snapshot) error {
	if most := max(len(m.Players), len(m.Vehicles)); most > MaxSnapshotPlayers {
		return tooManyRows(most)
	}
	t.players.resize(len(playerColumns), len(m.Players))
	c := (*[9]column)(t.players.columns)
	for i := range m.Players {
		p := &m.Players[i]
		t.players.ids[i], c[1].values[i], c[2].values[i], c[3].values[i] = p.Player, uint32(p.Epoch), uint32(p.Age), uint32(p.Pose.Flags)
		c[4].values[i], c[5].values[i], c[6].values[i] = toGrid(p.Pose.Position[0]), toGrid(p.Pose.Position[1]), toGrid(p.Pose.Position[2])
		c[7].values[i], c[8].values[i] = p.Pose.Yaw.coarse(playerAngleBits), p.Pose.Pitch.coarse(playerAngleBits)
	}
	t.vehicles.resize(len(vehicleColumns), len(m.Vehicles))
	for i := range m.Vehicles {
		v, p := &m.Vehicles[i], &m.Vehicles[i].Pose
		t.vehicles.ids[i] = v.Vehicle
		for j, value := range [...]uint32{
			uint32(v.Epoch), uint32(v.Age), uint32(p.Flags), toGrid(p.Position[0]), toGrid(p.Position[1]), toGrid(p.Position[2]),
			p.Yaw.coarse(vehicleAngleBits), p.Pitch.coarse(vehicleAngleBits), p.Roll.coarse(vehicleAngleBits), p.Steer.coarse(vehicleAngleBits),
		} {
			t.vehicles.columns[j+1].values[i] = value
		}
	}
	for _, table := range [...]*table{&t.players, &t.vehicles} {
		c, ids := table.columns, table.ids
		for i := 1; i < len(ids); i++ {
			c[0].values[i] = ids[i] - ids[i-1]
		}
		if table.measure(len(ids)); len(ids) > 0 && max(c[4].top, c[5].top, c[6].top) > farEdge {
			return errors.New("has a position outside the world")
		}
	}
	return nil
}

// pour reverses fill, into the memory that the snapshot has.
func (t *tables) pour(m *Snapshot) {
	m.Players = slices.Grow(m.Players[:0], len(t.players.ids))[:len(t.players.ids)]
	c := (*[9]column)(t.players.columns)
	for i, id := range t.players.ids {
		p := &m.Players[i]
		p.Player, p.Epoch, p.Age, p.Pose.Flags = id, uint8(c[1].values[i]), uint8(c[2].values[i]), uint8(c[3].values[i])
		p.Pose.Position[0], p.Pose.Position[1], p.Pose.Position[2] = fromGrid(c[4].values[i]), fromGrid(c[5].values[i]), fromGrid(c[6].values[i])
		p.Pose.Yaw, p.Pose.Pitch = fine(c[7].values[i], playerAngleBits), fine(c[8].values[i], playerAngleBits)
	}
	m.Vehicles = slices.Grow(m.Vehicles[:0], len(t.vehicles.ids))
	for i, id := range t.vehicles.ids {
		at := func(column int) uint32 { return t.vehicles.columns[column].values[i] }
		m.Vehicles = append(m.Vehicles, DrivenPose{Vehicle: id, Epoch: uint8(at(1)), Age: uint8(at(2)), Pose: VehiclePose{
			Flags: uint8(at(3)), Position: Point{fromGrid(at(4)), fromGrid(at(5)), fromGrid(at(6))},
			Yaw: fine(at(7), vehicleAngleBits), Pitch: fine(at(8), vehicleAngleBits), Roll: fine(at(9), vehicleAngleBits), Steer: fine(at(10), vehicleAngleBits),
		}})
	}
}

func (m *Snapshot) code(c *coder) {
	c.u32(&m.Step)
	c.u32(&m.Time)
	t := borrowTables()
	defer spareTables.Put(t)
	if c.reading {
		t.players.read(c, playerColumns)
		t.vehicles.read(c, vehicleColumns)
		t.pour(m)
	} else if c.fail(t.fill(m)); c.err == nil {
		c.buf = t.vehicles.write(t.players.write(c.buf))
	}
}

// appendParts appends the snapshot as messages whose tables take at most room bytes together.
func (m *Snapshot) appendParts(buf []byte, room int) ([]byte, error) {
	t, kind := borrowTables(), KindOf(m)
	defer spareTables.Put(t)
	if err := t.fill(m); err != nil {
		return buf, fmt.Errorf("%v %w", kind, err)
	}
	for more := true; more; more = t.players.left()+t.vehicles.left() > 0 {
		start := len(buf)
		t.vehicles.fit(room - t.players.fit(room-t.vehicles.size(0)))
		buf = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(append(buf, byte(kind)), m.Step), m.Time)
		buf = prefixLength(t.vehicles.write(t.players.write(buf)), start)
	}
	return buf, nil
}
