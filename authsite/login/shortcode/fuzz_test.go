package shortcode

import (
	"regexp"
	"testing"
)

func FuzzACleanCodeIsAsItIsShown(f *testing.F) {
	for _, seed := range []string{"bcdf ghjk", "ＢＣＤＦ–ＧＨＪＫ", "BCDA-GHJK", "BCDF-GHJ"} {
		f.Add(seed)
	}
	shown := regexp.MustCompile(`^[` + alphabet + `]{4}-[` + alphabet + `]{4}$`)
	f.Fuzz(func(t *testing.T, typed string) {
		code, ok := Clean(typed)
		if again, _ := Clean(code); ok != shown.MatchString(code) || again != code {
			t.Fatalf("%q gives %q, %v, and that gives %q", typed, code, ok, again)
		}
	})
}
