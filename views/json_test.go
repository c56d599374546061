package views_test

import (
	"encoding/json"
	"math"
	"testing"

	"pgregory.net/rapid"

	"dlmp/views"
)

func stateValue(depth int) *rapid.Generator[any] {
	leaf := rapid.OneOf(rapid.Bool().AsAny(), rapid.Int64().AsAny(), rapid.Float64().AsAny(), rapid.String().AsAny(),
		rapid.SampledFrom([]any{nil, 0.0, 1e-6, 9e-7, 1e21, 9e20, math.NaN(), math.Inf(1), "plain", "<", ">", "&", `"`, `\`, "\xff", "\u2028"}))
	if depth == 0 {
		return leaf
	}
	return rapid.OneOf(leaf, rapid.SliceOfN(stateValue(depth-1), 0, 3).AsAny(), rapid.MapOfN(rapid.String(), stateValue(depth-1), 1, 10).AsAny())
}

func TestAStateIsEncodedAsEncodingJSONWould(t *testing.T) {
	values := stateValue(2)
	for seed := range 1000 {
		state := map[string]any{"value": values.Example(seed)}
		want, wantErr := json.Marshal(state)
		if got, err := views.JSON(state); got != string(want) || (err == nil) != (wantErr == nil) {
			t.Fatalf("got %s, %v; want %s, %v", got, err, want, wantErr)
		}
	}
	if got, _ := views.JSON(map[string]any{"a": []any{map[string]any{}}}); got != `{"a":[[]]}` {
		t.Errorf("an empty table became %s", got)
	}
}
