package textfile_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"dlmp/gameserver/textfile"
)

func TestEveryEditorsFormGivesTheSameText(t *testing.T) {
	const want = "name = \"Café 東京 🎮 \ufffd\"\n\nend\n"
	for name, enc := range map[string]encoding.Encoding{
		"UTF-8":             unicode.UTF8,
		"UTF-8 with BOM":    unicode.UTF8BOM,
		"UTF-16LE":          unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"UTF-16BE":          unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		"UTF-16LE with BOM": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE with BOM": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			saved, err := enc.NewEncoder().String(strings.ReplaceAll(want, "\n", end))
			if err != nil {
				t.Fatal(err)
			}
			if got, err := textfile.Decode("f", []byte(saved)); err != nil || string(got) != want {
				t.Errorf("%s, line end %q: got %q, %v", name, end, got, err)
			}
		}
	}
}

func TestUnreadableTextIsRefusedWithItsLine(t *testing.T) {
	for data, want := range map[string]string{
		"a\r\nCaf\xe9\r\n":              "f:2: the file is not UTF-8 (byte 0xE9)",
		"one\ntwo\n\x00":                "f:3: the file is not text (it holds a NUL byte)",
		"\xff\xfea\x00\n\x00b":          "f:2: the file is damaged UTF-16",
		"\xff\xfea\x00\x00\xd8":         "f:1: the file is damaged UTF-16",
		"\xff\xfe\x00\xd8a\x00":         "f:1: the file is damaged UTF-16",
		"\xff\xfe\x00\x00a\x00\x00\x00": "f:1: the file is UTF-32",
	} {
		want += "; save it as UTF-8"
		if _, err := textfile.Decode("f", []byte(data)); err == nil || err.Error() != want {
			t.Errorf("Decode(%q): got %v, want %s", data, err, want)
		}
	}
}
