package bridge

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"dlmp/gameserver/protocol"
)

func FuzzAFormFitsItsSchemaOrIsRefusedInAMessageThatFitsTheWire(f *testing.F) {
	schema := Schema{
		"item": {Type: "string", Max: new(8.0)}, "note": {Type: "string", Optional: true, Multiline: true},
		"count": {Type: "integer", Min: new(1.0), Max: new(10.0)}, "price": {Type: "number", Optional: true}, "gift": {Type: "boolean"},
	}
	for _, seed := range []string{`{"item":"hat","count":"2","gift":"on","note":"a\r\nb","price":" 1e3"}`, `{"item":[],"count":1.5,"price":"NaN","gift":{}}`, `{"\ud800":1}`, `null`, usualForm} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, fields string) {
		wantSameAsJSON(t, fields)
		form, problems := schema.Check(fields)
		if _, err := protocol.AppendMessage(nil, &protocol.ViewResult{Errors: problems}, protocol.Server); err != nil || (form == nil) == (problems == nil) {
			t.Fatalf("got %v and %v: %v", form, problems, err)
		}
		if form == nil {
			return
		}
		item, count := form["item"].(string), form["count"].(float64)
		if _, ok := form["gift"].(bool); !ok || item == "" || utf8.RuneCountInString(item) > 8 || strings.ContainsAny(item, "\r\n\x00") || count < 1 || count > 10 || count != math.Trunc(count) {
			t.Fatalf("%v passes", form)
		}
		written, _ := json.Marshal(form)
		if again, problems := schema.Check(string(written)); !reflect.DeepEqual(again, form) {
			t.Fatalf("%v came back as %v, %v", form, again, problems)
		}
	})
}
