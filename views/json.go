package views

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
)

// JSON encodes the state of a static view. An empty table inside it becomes [], which serves a script as either.
func JSON(state map[string]any) (string, error) {
	if len(state) == 0 {
		return "{}", nil
	}
	data, err := appendJSON(make([]byte, 0, 128), state, "[]")
	return string(data), err
}

// appendJSON writes what encoding/json would, but without reflection for what is common, and with a stand-in for each
// empty table, since Lua does not say whether that is a list or a map.
func appendJSON(b []byte, value any, empty string) (_ []byte, err error) {
	switch v := value.(type) {
	case bool:
		return strconv.AppendBool(b, v), nil
	case int64:
		return strconv.AppendInt(b, v, 10), nil
	case float64:
		if size := math.Abs(v); size >= 1e-6 && size < 1e21 {
			return strconv.AppendFloat(b, v, 'f', -1, 64), nil
		}
	case string:
		return appendQuoted(b, v), nil
	case []any:
		b = append(b, '[')
		for i, item := range v {
			if i > 0 {
				b = append(b, ',')
			}
			if b, err = appendJSON(b, item, empty); err != nil {
				return nil, err
			}
		}
		return append(b, ']'), nil
	case map[string]any:
		return appendObject(b, v, empty)
	}
	data, err := json.Marshal(value)
	return append(b, data...), err
}

func appendObject(b []byte, object map[string]any, empty string) (_ []byte, err error) {
	if len(object) == 0 {
		return append(b, empty...), nil
	}
	keys := make([]string, 0, 8)
	for key := range object {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	before := byte('{')
	for _, key := range keys {
		b, before = append(appendQuoted(append(b, before), key), ':'), ','
		if b, err = appendJSON(b, object[key], empty); err != nil {
			return nil, err
		}
	}
	return append(b, '}'), nil
}

func appendQuoted(b []byte, text string) []byte {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' || c == '<' || c == '>' || c == '&' {
			data, _ := json.Marshal(text) // every string encodes
			return append(b, data...)
		}
	}
	return append(append(append(b, '"'), text...), '"')
}
