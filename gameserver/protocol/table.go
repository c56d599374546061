package protocol

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// A table holds a snapshot's poses as whole numbers, column by column. On the wire a column gives its lowest value once
// and each row's excess in as few bits as the largest needs, so what a viewer's neighbours have in common costs nothing.
// It refers to no earlier snapshot, so a lost one spoils no other.
type table struct {
	ids     []uint32
	columns []column // the first holds what each id adds to the one before, and so means nothing in the first row
	// The rows from next on have yet to be written, and the columns' ranges are those of the first measured of them.
	next, measured int
}

type column struct {
	values    []uint32
	base, top uint32
}

func (c *column) width() int { return bits.Len32(c.top - c.base) }

// resize makes room for values that the caller then sets. It keeps its memory.
func (t *table) resize(columns, rows int) {
	if t.columns == nil {
		t.columns = make([]column, columns)
	}
	t.ids, t.next, t.measured = slices.Grow(t.ids[:0], rows)[:rows], 0, 0
	for i := 0; i < columns && rows > 0; i++ {
		t.columns[i].values = slices.Grow(t.columns[i].values[:0], rows)[:rows]
	}
}

func (t *table) left() int { return len(t.ids) - t.next }

// part returns a column's values for the measured rows.
func (t *table) part(column int) []uint32 {
	values := t.columns[column].values[t.next:][:t.measured]
	if column == 0 {
		return values[1:]
	}
	return values
}

// measure finds each column's range in the next so many rows.
func (t *table) measure(rows int) {
	if rows == t.measured {
		return
	}
	t.measured = rows
	for i := 0; i < len(t.columns) && rows > 0; i++ {
		t.columns[i].base, t.columns[i].top = bounds(t.part(i))
	}
}

func bounds(values []uint32) (low, high uint32) {
	if len(values) == 0 {
		return 0, 0
	}
	for low = math.MaxUint32; len(values) >= 4; values = values[4:] { // four at a time wait less for each other
		a, b, c, d := values[0], values[1], values[2], values[3]
		low, high = min(low, min(min(a, b), min(c, d))), max(high, max(max(a, b), max(c, d)))
	}
	for _, v := range values {
		low, high = min(low, v), max(high, v)
	}
	return low, high
}

// size returns at least the bytes that so many of the measured rows take.
func (t *table) size(rows int) int {
	if rows == 0 {
		return 1
	}
	size := varintSize(uint32(rows)) + varintSize(t.ids[t.next])
	for i := range t.columns {
		size += varintSize(t.columns[i].top) + 1 + (rows*t.columns[i].width()+7)/8
	}
	return size
}

func varintSize(v uint32) int { return (bits.Len32(v|1) + 6) / 7 }

// fit measures as many of the rows that are left as fit in room, and returns at least the bytes that they take.
func (t *table) fit(room int) int {
	if t.measure(t.left()); t.size(t.measured) > room {
		rows := max(t.measured*room/t.size(t.measured), 0)
		for rows > 0 && t.size(rows) > room {
			rows--
		}
		t.measure(rows)
	}
	return t.size(t.measured)
}

// write appends the measured rows.
func (t *table) write(buf []byte) []byte {
	if buf = binary.AppendUvarint(buf, uint64(t.measured)); t.measured == 0 {
		return buf
	}
	buf = binary.AppendUvarint(buf, uint64(t.ids[t.next]))
	for i := range t.columns {
		c := &t.columns[i]
		if buf = append(binary.AppendUvarint(buf, uint64(c.base)), byte(c.width())); c.top > c.base {
			buf = pack(buf, t.part(i), c.base, uint(c.width()))
		}
	}
	t.next, t.measured = t.next+t.measured, 0
	return buf
}

// pack appends each value's excess over base, lowest bit first. It writes eight bytes for each and keeps the full ones, which needs no branch.
func pack(buf []byte, values []uint32, base uint32, width uint) []byte {
	size := len(buf) + (len(values)*int(width)+7)/8
	out := slices.Grow(buf, size+8-len(buf))[:size+8]
	at, waiting, count := uint(len(buf)), uint64(0), uint(0)
	put := func(excess uint64, width uint) {
		waiting, count = waiting|excess<<(count&7), count+width
		binary.LittleEndian.PutUint64(out[at:at+8], waiting)
		at, waiting, count = at+count/8, waiting>>(count&56), count&7
	}
	for ; width <= 14 && len(values) >= 4; values = values[4:] {
		w := width & 15
		put(uint64(values[0]-base)|uint64(values[1]-base)<<w|uint64(values[2]-base)<<(2*w)|uint64(values[3]-base)<<(3*w), 4*w)
	}
	for _, v := range values {
		put(uint64(v-base), width)
	}
	return out[:size]
}

// read fills the table, which has a column for each of highest. After an error it has no rows.
func (t *table) read(c *coder, highest []uint32) {
	var rows, id uint32
	if c.varint(&rows); rows > MaxSnapshotPlayers {
		c.fail(tooManyRows(int(rows)))
	}
	if t.resize(len(highest), 0); rows == 0 || c.err != nil {
		return
	}
	c.varint(&id)
	t.resize(len(highest), int(rows))
	t.measured = int(rows)
	for i := range t.columns {
		readColumn(c, t.part(i), highest[i])
	}
	if c.err != nil {
		t.ids = t.ids[:0]
		return
	}
	t.ids[0] = id
	for i, step := range t.part(0) {
		id += step
		t.ids[i+1] = id
	}
}

func tooManyRows(rows int) error {
	return fmt.Errorf("has %d rows, over the limit of %d", rows, MaxSnapshotPlayers)
}

// readColumn accepts only the tightest form, so that every table has one encoding.
func readColumn(c *coder, values []uint32, highest uint32) {
	var (
		base  uint32
		width uint8
	)
	c.varint(&base)
	c.upTo(&width, 32)
	packed := c.take((len(values)*int(width) + 7) / 8)
	if c.err != nil {
		return
	}
	least, most, spare := unpack(values, packed, base, uint(width))
	if top := uint64(base) + uint64(most); top > uint64(highest) {
		c.fail(fmt.Errorf("has the value %d where %d is the highest", top, highest))
	}
	if least != 0 || spare != 0 || bits.Len32(most) != int(width) || (len(values) == 0 && base != 0) {
		c.fail(errors.New("has a column that is not in its tightest form"))
	}
}

// unpack reverses pack. It returns the least and the greatest excess, and the bits that were left over.
func unpack(values []uint32, packed []byte, base uint32, width uint) (least, most uint32, spare uint64) {
	var count uint
	mask := uint32(uint64(1)<<width - 1)
	if len(values) > 0 {
		least = mask
	}
	for i := range values {
		if count < width && len(packed) >= 4 {
			spare, count, packed = spare|uint64(binary.LittleEndian.Uint32(packed))<<(count&63), count+32, packed[4:]
		}
		for ; count < width; count += 8 {
			spare, packed = spare|uint64(packed[0])<<(count&63), packed[1:]
		}
		excess := uint32(spare) & mask
		values[i], least, most = base+excess, min(least, excess), max(most, excess)
		spare, count = spare>>(width&63), count-width
	}
	return least, most, spare
}
