package mta

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"

	"dlmp/gameserver/maps"
)

const (
	// MaxDepth bounds the elements that lie one within another.
	MaxDepth = 32
	// maxValues bounds the attributes and value children of one element.
	maxValues = 256
)

// element is an XML element with its values, whether they were written as attributes or as children.
// Reading a value takes it out, so that what remains was not imported. The first fault sticks.
type element struct {
	name   string
	line   int
	index  int // among the elements of its name
	values map[string]string
	text   []byte
	err    error
}

// walk calls open and done for each element, with its parent or nil. It keeps only the open elements.
func walk(text []byte, strict bool, open, done func(e, parent *element) error) error {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.Strict = strict
	// The text is UTF-8 by now, whatever it declares.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	stack := []*element{nil}
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return &maps.Error{Line: syntax.Line, Problem: fmt.Sprintf("not valid XML: %.200s", syntax.Msg)}
		} else if err != nil {
			return &maps.Error{Line: line, Problem: fmt.Sprintf("not valid XML: %.200s", err)}
		}
		top := stack[len(stack)-1]
		switch token := token.(type) {
		case xml.StartElement:
			if len(stack) > MaxDepth {
				return &maps.Error{Line: line, Problem: fmt.Sprintf("elements must be nested at most %d deep", MaxDepth)}
			}
			e := newElement(token, line)
			stack, err = append(stack, e), open(e, top)
		case xml.CharData:
			if top != nil {
				top.text = append(top.text, token...)
			}
		case xml.EndElement:
			stack = stack[:len(stack)-1]
			err = done(top, stack[len(stack)-1])
		}
		if err != nil {
			return err
		}
	}
}

func newElement(start xml.StartElement, line int) *element {
	e := &element{name: start.Name.Local, line: line, values: map[string]string{}}
	for _, attribute := range start.Attr {
		e.set(attribute.Name.Local, attribute.Value)
	}
	return e
}

// set takes an empty value for none, as MTA does.
func (e *element) set(key, value string) {
	if _, seen := e.values[key]; seen {
		e.fail(key, "is given twice")
	} else if len(e.values) == maxValues {
		e.fail(key, fmt.Sprintf("an element must have at most %d values", maxValues))
	} else if value = strings.TrimSpace(value); value != "" {
		e.values[key] = value
	}
}

func (e *element) fail(key, problem string) {
	if e.err == nil {
		e.err = &maps.Error{Line: e.line, Path: strings.TrimSuffix(fmt.Sprintf("%.64s[%d].%.64s", e.name, e.index, key), "."), Problem: problem}
	}
}

func (e *element) has(key string) bool { return e.values[key] != "" }

func (e *element) take(key string) string {
	value := e.values[key]
	delete(e.values, key)
	return value
}

// word takes a value that is fit to be an id or a name in a map.
func (e *element) word(key string) string {
	value := e.take(key)
	if len([]rune(value)) > maps.MaxTextLength || strings.ContainsFunc(value, unicode.IsControl) {
		e.fail(key, fmt.Sprintf("must have at most %d characters, and no control characters", maps.MaxTextLength))
	}
	return value
}

func (e *element) parse(key, text string, limit float64) float64 {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || !(math.Abs(n) <= limit) {
		e.fail(key, fmt.Sprintf("must be a number between -%.0f and %.0[1]f, not %.40q", limit, text))
		return 0
	}
	return n
}

// number takes a number that is at most limit from 0. An absent one is 0.
func (e *element) number(key string, limit float64) float64 {
	if !e.has(key) {
		return 0
	}
	return e.parse(key, e.take(key), limit)
}

// numbers takes a list, which spaces divide or else commas.
func (e *element) numbers(key string, limit float64) []float64 {
	text := e.take(key)
	parts := strings.SplitN(text, ",", 4)
	if len(parts) != 3 {
		parts = strings.Fields(text)
	}
	list := make([]float64, min(len(parts), 4))
	for i := range list {
		list[i] = e.parse(key, strings.TrimSpace(parts[i]), limit)
	}
	return list
}

func (e *element) position() (p [3]float64) {
	if e.has("position") {
		list := e.numbers("position", maps.MaxCoordinate)
		if copy(p[:], list); len(list) != len(p) {
			e.fail("position", "must be three numbers")
		}
		return p
	}
	for i, key := range []string{"posX", "posY", "posZ"} {
		if !e.has(key) {
			e.fail(key, "is required")
		}
		p[i] = e.number(key, maps.MaxCoordinate)
	}
	return p
}

// maxAngle is generous: editors let an angle wind on.
const maxAngle = 1e9

// rotation takes degrees about X, Y and Z. A single number is about Z. With zyxRadians, a list is in that order and unit.
func (e *element) rotation(zyxRadians bool) [3]float64 {
	r := [3]float64{e.number("rotX", maxAngle), e.number("rotY", maxAngle), e.number("rotZ", maxAngle)}
	switch list := e.numbers("rotation", maxAngle); {
	case len(list) == 3 && zyxRadians:
		r = [3]float64{list[2] * 180 / math.Pi, list[1] * 180 / math.Pi, list[0] * 180 / math.Pi}
	case len(list) == 3:
		r = [3]float64(list)
	case len(list) == 1 && zyxRadians:
		r[2] = list[0] * 180 / math.Pi
	case len(list) == 1:
		r[2] = list[0]
	case len(list) != 0:
		e.fail("rotation", "must be one number or three")
	}
	for i := range r {
		r[i] = math.Mod(r[i], 360)
	}
	return r
}
