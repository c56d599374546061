package bridge

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxSimpleFields bounds the text that [simpleFields] takes, because each string in its result keeps all of it alive.
const maxSimpleFields = 256

// decodeFields returns nil for what is not a JSON object.
func decodeFields(text string) map[string]any {
	if fields := simpleFields(text); fields != nil {
		return fields
	}
	var fields map[string]any
	if json.Unmarshal([]byte(text), &fields) != nil {
		return nil
	}
	return fields
}

// simpleFields reads what a form nearly always is, several times faster than encoding/json: a short, flat object with
// no space, escape or exponent. It returns nil for anything else, right or wrong.
func simpleFields(text string) map[string]any {
	if len(text) > maxSimpleFields || !strings.HasPrefix(text, "{") || !utf8.ValidString(text) {
		return nil
	}
	fields := map[string]any{}
	if text == "{}" {
		return fields
	}
	for rest := text[1:]; ; rest = rest[1:] {
		name, after, ok := cutString(rest)
		if !ok || !strings.HasPrefix(after, ":") {
			return nil
		}
		fields[name], rest, ok = cutValue(after[1:])
		switch {
		case ok && rest == "}":
			return fields
		case !ok || !strings.HasPrefix(rest, ","):
			return nil
		}
	}
}

func cutString(text string) (inside, rest string, ok bool) {
	if !strings.HasPrefix(text, `"`) {
		return "", "", false
	}
	for i := 1; i < len(text) && text[i] >= ' ' && text[i] != '\\'; i++ {
		if text[i] == '"' {
			return text[1:i], text[i+1:], true
		}
	}
	return "", "", false
}

func cutValue(text string) (value any, rest string, ok bool) {
	if inside, rest, ok := cutString(text); ok {
		return inside, rest, true
	}
	if rest, ok := strings.CutPrefix(text, "true"); ok {
		return true, rest, true
	}
	if rest, ok := strings.CutPrefix(text, "false"); ok {
		return false, rest, true
	}
	whole, rest := cutDigits(strings.TrimPrefix(text, "-"))
	if whole == "" || (whole[0] == '0' && len(whole) > 1) {
		return nil, "", false
	}
	if after, ok := strings.CutPrefix(rest, "."); ok {
		if _, rest = cutDigits(after); rest == after {
			return nil, "", false
		}
	}
	n, err := strconv.ParseFloat(text[:len(text)-len(rest)], 64)
	return n, rest, err == nil
}

func cutDigits(text string) (digits, rest string) {
	i := 0
	for i < len(text) && text[i] >= '0' && text[i] <= '9' {
		i++
	}
	return text[:i], text[i:]
}
