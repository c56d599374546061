package passkeys_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"dlmp/authsite/passkeys"
)

func FuzzACleanNameIsOneShortLine(f *testing.F) {
	for _, seed := range []string{"  My\tphone ", "a\x00b", "\xff", strings.Repeat("é", passkeys.MaxNameLength)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		name, err := passkeys.CleanName(typed)
		if err != nil {
			return
		}
		again, _ := passkeys.CleanName(name)
		if again != name || !utf8.ValidString(name) || utf8.RuneCountInString(name) > passkeys.MaxNameLength || strings.ContainsFunc(name, unicode.IsControl) {
			t.Fatalf("%q gives %q, and that gives %q", typed, name, again)
		}
	})
}
