package protocol

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"
)

var errTruncated = errors.New("is cut short")

// A coder either reads or writes, so that one list of fields describes a message in both directions
// and the encoder cannot produce what the decoder refuses. After the first error it does nothing.
type coder struct {
	buf     []byte // what is left to read, or what has been written
	reading bool
	err     error
}

func (c *coder) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// take returns the next n bytes to read, or nil after an error.
func (c *coder) take(n int) []byte {
	if len(c.buf) < n {
		c.fail(errTruncated)
	}
	if c.err != nil {
		return nil
	}
	taken := c.buf[:n:n]
	c.buf = c.buf[n:]
	return taken
}

func (c *coder) fixed(v []byte) {
	if c.reading {
		copy(v, c.take(len(v)))
	} else {
		c.buf = append(c.buf, v...)
	}
}

func (c *coder) u8(v *uint8) {
	if !c.reading {
		c.buf = append(c.buf, *v)
	} else if b := c.take(1); b != nil {
		*v = b[0]
	}
}

func (c *coder) u16(v *uint16) {
	if !c.reading {
		c.buf = binary.LittleEndian.AppendUint16(c.buf, *v)
	} else if b := c.take(2); b != nil {
		*v = binary.LittleEndian.Uint16(b)
	}
}

func (c *coder) u32(v *uint32) {
	if !c.reading {
		c.buf = binary.LittleEndian.AppendUint32(c.buf, *v)
	} else if b := c.take(4); b != nil {
		*v = binary.LittleEndian.Uint32(b)
	}
}

func (c *coder) varint(v *uint32) {
	if !c.reading {
		c.buf = binary.AppendUvarint(c.buf, uint64(*v))
		return
	}
	value, n, err := readVarint(c.buf)
	if err != nil {
		c.fail(err)
	} else if c.take(n) != nil {
		*v = value
	}
}

// readVarint accepts only the shortest form, so that every value has one encoding.
func readVarint(b []byte) (value uint32, size int, err error) {
	wide, n := binary.Uvarint(b[:min(len(b), binary.MaxVarintLen32)])
	switch {
	case n == 0 && len(b) < binary.MaxVarintLen32:
		return 0, 0, errTruncated
	case n <= 0 || wide > math.MaxUint32 || (n > 1 && b[n-1] == 0):
		return 0, 0, errors.New("has a malformed varint")
	}
	return uint32(wide), n, nil
}

// upTo codes a byte that must not exceed last.
func (c *coder) upTo(v *uint8, last uint8) {
	if c.u8(v); *v > last {
		c.fail(fmt.Errorf("has the value %d where %d is the highest", *v, last))
	}
}

func (c *coder) flag(v *bool) {
	var b uint8
	if *v {
		b = 1
	}
	if c.upTo(&b, 1); c.reading {
		*v = b == 1
	}
}

func (c *coder) coordinate(v *float32) {
	bits := math.Float32bits(*v)
	if c.u32(&bits); c.reading {
		*v = math.Float32frombits(bits)
	}
	if !(*v >= -MaxCoordinate && *v <= MaxCoordinate) { // also true of NaN
		c.fail(fmt.Errorf("has the coordinate %v, outside ±%d", *v, MaxCoordinate))
	}
}

// length codes the size of what follows. It returns 0 after an error.
func (c *coder) length(have, limit int) int {
	n := uint32(min(have, math.MaxInt32))
	if c.varint(&n); int64(n) > int64(limit) {
		c.fail(fmt.Errorf("has a field of length %d, over the limit of %d", n, limit))
	}
	if c.reading && int(n) > len(c.buf) { // every item takes a byte at least, so a short packet cannot cause a large allocation
		c.fail(errTruncated)
	}
	if c.err != nil {
		return 0
	}
	return int(n)
}

func (c *coder) text(v *string, limit int) {
	n := c.length(len(*v), limit)
	if c.reading {
		*v = string(c.take(n))
	} else {
		c.buf = append(c.buf, (*v)[:n]...)
	}
	if !utf8.ValidString(*v) {
		c.fail(errors.New("has text that is not UTF-8"))
	}
}

func list[T any](c *coder, v *[]T, limit int, item func(*T, *coder)) {
	n := c.length(len(*v), limit)
	if c.reading && n > 0 {
		*v = make([]T, n)
	}
	for i := 0; i < n && c.err == nil; i++ {
		item(&(*v)[i], c)
	}
}
