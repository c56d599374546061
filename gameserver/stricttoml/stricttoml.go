// Package stricttoml decodes TOML that people write. It refuses what it does not
// know, and its errors give the file, the line, the key and the likely fix.
// Of Downlink it imports only spelling and textfile.
package stricttoml

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"dlmp/gameserver/textfile"
)

// Decode reads the document data, called name in errors, into the struct or map
// that into points to, and stops at the first fault.
//
// A field's key is its `toml` tag, or else its name in lower case, and must
// match exactly. What the document leaves out keeps its value, so into may hold
// defaults; a list is replaced whole. An [encoding.TextUnmarshaler] takes a
// string. An empty interface takes string, int64, float64, bool, []any,
// map[string]any or one of go-toml's dates.
func Decode(name string, data []byte, into any) (*Source, error) {
	target := reflect.ValueOf(into)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return nil, fmt.Errorf("stricttoml: cannot decode %s into %T: it needs a pointer", name, into)
	}
	text, err := textfile.Decode(name, data)
	if err != nil {
		return nil, err
	}
	document := map[string]any{}
	if err := toml.Unmarshal(text, &document); err != nil {
		return nil, syntaxError(name, text, err)
	}
	source := &Source{name: name, root: locate(text)}
	b := binder{source: source, root: target.Type()}
	if err := b.bind(nil, document, target.Elem()); err != nil {
		return nil, err
	}
	return source, nil
}

// slips are the usual causes of a line that does not parse, most specific first.
var slips = []struct {
	line   *regexp.Regexp
	advice string
}{
	{regexp.MustCompile(`^[^"'#]*[“”‘’„]`), `use straight quotes (")`},
	{regexp.MustCompile(`^[^"'#]*[\x{a0}\x{200b}\x{202f}\x{3000}]`), "the line holds a special space; type it again"},
	{regexp.MustCompile(`^[^"'#]*"[^"]*\\[^"\\nt]`), `write a path with forward slashes, or in 'single quotes'`},
	{regexp.MustCompile(`^\s*(//|;|--)`), "a comment starts with #"},
	{regexp.MustCompile(`^\s*[\w.-]+\s*:`), "write key = value"},
	{regexp.MustCompile(`=\s*(?i:true|false|yes|no|on)\s*(#|$)`), "write true or false, or put text in quotes"},
	{regexp.MustCompile(`=\s*\[?\s*([\pL:/]|\d[\d.]*[\pL:])[^"']*$`), "put text in quotes"},
}

// firstByte matches where go-toml names a character outside ASCII by its first
// byte, which is a character that the file does not hold.
var firstByte = regexp.MustCompile(`:? U\+00[C-F][0-9A-F] '.'`)

func syntaxError(name string, text []byte, err error) error {
	located, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", name, err)
	}
	line, _ := located.Position()
	message := firstByte.ReplaceAllString(strings.TrimPrefix(located.Error(), "toml: "), "")
	lines := strings.Split(string(text), "\n")
	if line <= len(lines) && !strings.Contains(message, "already") {
		for _, slip := range slips {
			if slip.line.MatchString(lines[line-1]) {
				message += " (" + slip.advice + ")"
				break
			}
		}
	}
	if first := firstHeader(lines, line); first > 0 && strings.Contains(message, "already") {
		message += fmt.Sprintf(" (move these keys under its header on line %d)", first)
	}
	return fmt.Errorf("%s:%d: %s", name, line, message)
}

var header = regexp.MustCompile(`^\s*\[([^\[\]]+)\]`)

// firstHeader returns the number of the earlier line that has the same table header as this one, or 0.
func firstHeader(lines []string, line int) int {
	table := func(text string) string {
		if match := header.FindStringSubmatch(text); match != nil {
			return strings.TrimSpace(match[1])
		}
		return ""
	}
	if line < 1 || line > len(lines) || table(lines[line-1]) == "" {
		return 0
	}
	return 1 + slices.IndexFunc(lines[:line-1], func(text string) bool { return table(text) == table(lines[line-1]) })
}
