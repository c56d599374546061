package script

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/binding"
)

func jsonModule() module {
	return module{Name: "json", Doc: "JSON, in which null is `dlmp.null` and whole numbers keep all 64 bits.", Functions: []function{{
		Name: "encode", Doc: "Returns JSON with its keys in order. A table with the keys 1 to n is an array; any other is an object. An empty one is an array only if it came as a list, or through `array`.",
		Params: fields{{Name: "value", Type: binding.Data}}, Results: returns("json", binding.String), Cost: 100,
		Run: func(r *instance, a args) (any, error) {
			if !allUTF8(a[0]) {
				return nil, errors.New("JSON cannot hold a string that is not UTF-8")
			}
			var out bytes.Buffer
			encoder := json.NewEncoder(&out)
			encoder.SetEscapeHTML(false)
			if err := encoder.Encode(a[0]); err != nil {
				return nil, errors.New("JSON cannot hold NaN or an infinite number")
			}
			r.vm.Charge(nil, int64(out.Len()), 0)
			return strings.TrimSuffix(out.String(), "\n"), nil
		},
	}, {
		Name: "array", Doc: "Marks a table, by its metatable, to be encoded as `[]` when it is empty.",
		Params: fields{{Name: "list", Type: binding.Table}}, Results: returns("list", binding.Table),
		Run: func(r *instance, a args) (any, error) {
			r.vm.MarkList(binding.Get[*lua.LTable](a, 0))
			return a[0], nil
		},
	}, {
		Name: "decode", Doc: "Returns the value, or nil and what is wrong with the text.", Cost: 100,
		Params:  fields{{Name: "json", Type: binding.String}},
		Results: fields{{Name: "value", Type: binding.Raw}, {Name: "problem", Type: binding.String, Optional: true}},
		Run: func(r *instance, a args) (any, error) {
			r.vm.Charge(nil, int64(len(text(a, 0))), 0)
			value, err := decodeJSON(text(a, 0))
			if err != nil {
				return binding.Values{nil, err.Error()}, nil //nolint:nilerr // bad text is a result, not a fault of the script
			}
			return value, nil
		},
	}}}
}

func allUTF8(value any) bool {
	switch v := value.(type) {
	case string:
		return utf8.ValidString(v)
	case []any:
		return !slices.ContainsFunc(v, func(item any) bool { return !allUTF8(item) })
	case map[string]any:
		for key, item := range v {
			if !utf8.ValidString(key) || !allUTF8(item) {
				return false
			}
		}
	}
	return true
}

func decodeJSON(text string) (any, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("at byte %d: %w", syntax.Offset, err)
		}
		return nil, errors.New("the JSON ends too soon")
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("there is more text after the JSON value")
	}
	return fromJSON(value), nil
}

func fromJSON(value any) any {
	switch v := value.(type) {
	case nil:
		return binding.Null{}
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return n
		}
		n, _ := v.Float64() // out of range gives infinity, as in Lua's own source text
		return n
	case []any:
		for i := range v {
			v[i] = fromJSON(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = fromJSON(v[key])
		}
	}
	return value
}
