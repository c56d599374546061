package console

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func FuzzALineSplitsIntoWordsThatCanBeTypedAgain(f *testing.F) {
	for _, seed := range []string{`"Ada \"L\"" -7 1e3 the  rest "`, `a 9007199254740993 NaN`, `"open`, "\t\"\"\u00a0x"} {
		f.Add(seed)
	}
	args := []Arg{{Name: "name", Kind: Word}, {Name: "count", Kind: Integer}, {Name: "size", Kind: Number}, {Name: "reason", Kind: Text, Optional: true}}
	f.Fuzz(func(t *testing.T, line string) {
		if words, err := Split(line, nil); err == nil {
			var typed []string
			for _, word := range words {
				typed = append(typed, strconv.Quote(word))
			}
			if again, err := Split(strings.Join(typed, " "), nil); err != nil || !slices.Equal(again, words) {
				t.Fatalf("%q came back as %q, %v", words, again, err)
			}
		}
		words, err := Split(line, args)
		if err != nil {
			return
		}
		if len(words) > len(args) || len(words) == len(args) && !strings.HasSuffix(strings.TrimSpace(line), words[3]) {
			t.Fatalf("the text is not the rest of the line: %q", words)
		}
		if values, err := Parse(nil, args, words); err == nil {
			if count, size := values[1].(int64), values[2].(float64); int64(float64(count)) != count || math.IsNaN(size) || math.IsInf(size, 0) {
				t.Fatalf("%v passes", values)
			}
		}
	})
}
