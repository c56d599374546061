package bridge

import (
	"encoding/json"
	"reflect"
	"testing"
)

const usualForm = `{"item":"épée","count":-10,"x":0.5,"ok":true,"no":false,"":"","x":2}`

func wantSameAsJSON(t *testing.T, text string) {
	t.Helper()
	var want map[string]any
	if json.Unmarshal([]byte(text), &want) != nil {
		want = nil
	}
	if got := decodeFields(text); !reflect.DeepEqual(got, want) {
		t.Fatalf("%q was read as %#v, want %#v", text, got, want)
	}
}

func TestEveryCutAndEveryChangeOfOneByteInAFormIsReadAsJSONWould(t *testing.T) {
	if simpleFields(usualForm) == nil {
		t.Fatal("the usual form takes the slow way")
	}
	for i := range len(usualForm) + 1 {
		before, after := usualForm[:i], usualForm[i:]
		wantSameAsJSON(t, before)
		for _, b := range []byte("\x00\n \"\\{}[]:,-+.019eEx_\x7f\xff") {
			for _, rest := range []string{"", after, after[min(1, len(after)):]} {
				wantSameAsJSON(t, before+string([]byte{b})+rest)
			}
		}
	}
}
