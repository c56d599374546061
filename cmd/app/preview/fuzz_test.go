package preview

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func FuzzATypedStateReadsBackOrNamesItsFault(f *testing.F) {
	for _, seed := range []string{`{"a":[1,2.5,[],null],"b":null}`, "{\n\"a\":", "[]", `{"a":1e999}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		state, err := parseState(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "state:") {
				t.Fatal(err)
			}
			return
		}
		written, _ := json.Marshal(state)
		if again, err := parseState(string(written)); err != nil || !reflect.DeepEqual(again, state) {
			t.Fatalf("%v came back as %v, %v", state, again, err)
		}
	})
}
