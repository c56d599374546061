package textfile_test

import (
	"bytes"
	"regexp"
	"testing"
	"unicode/utf8"

	"dlmp/gameserver/textfile"
)

func FuzzAFileBecomesPlainUTF8OrNamesTheLineOfItsFault(f *testing.F) {
	for _, seed := range []string{"\ufeffa\r\nb\rc", "\xff\xfea\x00=\xd8\x00\xde", "\x00a\x00\n\xd8", "a\n\xe9"} {
		f.Add([]byte(seed))
	}
	placed := regexp.MustCompile(`^f:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, data []byte) {
		text, err := textfile.Decode("f", data)
		if err != nil {
			if !placed.MatchString(err.Error()) {
				t.Fatal(err)
			}
			return
		}
		if again, _ := textfile.Decode("f", text); !bytes.Equal(again, text) || !utf8.Valid(text) || bytes.ContainsAny(text, "\r\x00") {
			t.Fatalf("got %q, and from that %q", text, again)
		}
	})
}
