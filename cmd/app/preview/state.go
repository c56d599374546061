package preview

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"dlmp/gameserver/script/resource"
)

// sampleText returns a view's sample as the JSON that the author edits.
func sampleText(view *resource.View) (string, error) {
	if len(view.Sample) == 0 {
		return "{}", nil
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(view.Sample); err != nil {
		return "", fmt.Errorf("%s/%s: views.%s.sample: %w", view.Resource, resource.ManifestName, view.Name, err)
	}
	return text.String(), nil
}

// parseState reads JSON into the values that Lua would have given.
func parseState(text string) (map[string]any, error) {
	var value any
	err := json.Unmarshal([]byte(text), &value)
	if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("state:%d: %w", 1+strings.Count(text[:max(fault.Offset-1, 0)], "\n"), err)
	}
	if err != nil {
		return nil, fmt.Errorf("state: %w", err)
	}
	state, ok := value.(map[string]any)
	if !ok {
		return nil, errors.New(`state:1: expected an object, such as {"title": "Shop"}`)
	}
	asFromLua(state)
	return state, nil
}

// asFromLua makes whole numbers int64 and an empty list an empty table, and drops keys that are null. It works in place.
func asFromLua(value any) any {
	switch v := value.(type) {
	case float64:
		if v == math.Trunc(v) && math.Abs(v) <= 1<<53 {
			return int64(v)
		}
	case []any:
		if len(v) == 0 {
			return map[string]any{}
		}
		for i, item := range v {
			v[i] = asFromLua(item)
		}
	case map[string]any:
		for key, item := range v {
			if v[key] = asFromLua(item); item == nil {
				delete(v, key)
			}
		}
	}
	return value
}
