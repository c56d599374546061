package script

import (
	"encoding/json"
	"testing"
)

func FuzzLuaIsGivenOnlyValidJSONAsUTF8(f *testing.F) {
	for _, seed := range []string{`{"a":[1,-0,1e999,null,"\ud800"]}`, `9007199254740993 `, `[] []`, `{}}`, ``} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if value, err := decodeJSON(text); (err == nil) != json.Valid([]byte(text)) || !allUTF8(value) {
			t.Fatalf("%q gives %v, %v", text, value, err)
		}
	})
}
