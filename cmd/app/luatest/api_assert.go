package luatest

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"dlmp/gameserver/script/binding"
)

// maxShown is how much of a value a failure quotes.
const maxShown = 2000

func assertions() []function {
	note := binding.Field{Name: "note", Type: binding.String, Optional: true, Doc: "Added to the failure."}
	fail := func(a args, format string, values ...any) error {
		if text(a, 2) != "" {
			return fmt.Errorf("%s: "+format, append([]any{text(a, 2)}, values...)...)
		}
		return fmt.Errorf(format, values...)
	}
	search := func(name, doc, complaint string, wanted bool) function {
		return function{
			Name: name, Doc: doc, Params: fields{{Name: "text", Type: binding.String}, {Name: "part", Type: binding.String}, note},
			Run: func(_ *runner, a args) (any, error) {
				if strings.Contains(text(a, 0), text(a, 1)) != wanted {
					return nil, fail(a, "%s %s %s", show(a[1]), complaint, show(a[0]))
				}
				return nil, nil
			},
		}
	}
	return []function{{
		Name: "equal", Doc: "Fails unless two values are equal. Tables are compared by what they hold.",
		Params: fields{{Name: "got", Type: binding.Data}, {Name: "want", Type: binding.Data}, note},
		Run: func(_ *runner, a args) (any, error) {
			if !equal(a[0], a[1]) {
				return nil, fail(a, "got %s, want %s", show(a[0]), show(a[1]))
			}
			return nil, nil
		},
	},
		search("contains", "Fails unless a text holds a part, taken literally.", "is not in", true),
		search("lacks", "Fails if a text holds a part, taken literally.", "should not be in", false),
	}
}

// equal does not tell an empty list from an empty map, since Lua does not.
func equal(a, b any) bool {
	x, y := reflect.ValueOf(a), reflect.ValueOf(b)
	isEmptyTable := func(v reflect.Value) bool {
		return (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.Len() == 0
	}
	if isEmptyTable(x) && isEmptyTable(y) {
		return true
	}
	switch a := a.(type) {
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, equal)
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, equal)
	}
	return a == b
}

func show(value any) string {
	if value == nil {
		return "nil"
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil { // NaN or infinity
		fmt.Fprint(&out, value)
	}
	shown := []rune(strings.TrimSpace(out.String()))
	if len(shown) > maxShown {
		return string(shown[:maxShown]) + "…"
	}
	return string(shown)
}
