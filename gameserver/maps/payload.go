package maps

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// payload reads any JSON object within the limits of a payload, into the types that encoding/json would give.
func (r *reader) payload(into *map[string]any) (err error) {
	if _, err := r.next("{", "an object in braces"); err != nil {
		return err
	}
	*into, err = r.members(1)
	return err
}

// value reads a value that lies within depth lists and objects.
func (r *reader) value(depth int) (any, error) {
	if r.payloadValues++; r.payloadValues > MaxPayloadValues {
		return nil, r.fail(fmt.Sprintf("the games' payloads must have at most %d values in all", MaxPayloadValues))
	}
	if r.decoder.PeekKind() == '0' {
		var number float64
		err := r.number(func(float64) string { return "" }, &number)
		return number, err
	}
	token, err := r.next(`{["tfn`, "a value")
	if err != nil {
		return nil, err
	}
	switch kind := token.Kind(); {
	case kind == 'n':
		return nil, nil
	case kind == 't' || kind == 'f':
		return token.Bool(), nil
	case kind == '"' && len(token.String()) > MaxPayloadText:
		return nil, r.fail(fmt.Sprintf("must be at most %d bytes long", MaxPayloadText))
	case kind == '"':
		return token.String(), nil
	case depth == MaxPayloadDepth:
		return nil, r.fail(fmt.Sprintf("a payload must be nested at most %d deep", MaxPayloadDepth))
	case kind == '{':
		return r.members(depth + 1)
	default:
		return r.items(depth + 1)
	}
}

// members reads the rest of an object, after its opening brace.
func (r *reader) members(depth int) (map[string]any, error) {
	object := map[string]any{}
	for {
		token, err := r.next(`"}`, "a key")
		if err != nil || token.Kind() == '}' {
			return object, err
		}
		key := token.String()
		if key == "" || utf8.RuneCountInString(key) > MaxTextLength || strings.ContainsFunc(key, unicode.IsControl) {
			return nil, r.fail(fmt.Sprintf("a key must have 1 to %d characters, and no control characters", MaxTextLength))
		}
		r.enter(step{key: key})
		if _, seen := object[key]; seen {
			return nil, r.fail("the key is given twice")
		}
		if object[key], err = r.value(depth); err != nil {
			return nil, err
		}
		r.leave()
	}
}

// items reads the rest of a list, after its opening bracket.
func (r *reader) items(depth int) ([]any, error) {
	list := []any{}
	for r.decoder.PeekKind() != ']' {
		r.enter(step{index: len(list)})
		item, err := r.value(depth)
		if err != nil {
			return nil, err
		}
		list = append(list, item)
		r.leave()
	}
	_, err := r.next("]", "a list")
	return list, err
}

// appendValue writes a payload's value with its keys sorted.
func appendValue(b []byte, value any) []byte {
	switch value := value.(type) {
	case bool:
		return strconv.AppendBool(b, value)
	case float64:
		return appendNumber(b, value)
	case string:
		return appendText(b, value)
	case []any:
		b = append(b, '[')
		for i, item := range value {
			if i > 0 {
				b = append(b, ',')
			}
			b = appendValue(b, item)
		}
		return append(b, ']')
	case map[string]any:
		b = append(b, '{')
		for i, key := range slices.Sorted(maps.Keys(value)) {
			if i > 0 {
				b = append(b, ',')
			}
			b = appendValue(append(appendText(b, key), ':'), value[key])
		}
		return append(b, '}')
	default:
		return append(b, "null"...)
	}
}
