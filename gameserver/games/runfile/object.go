package runfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"dlmp/gameserver/maps"
)

const (
	// MaxDepth bounds the lists and objects that lie one within another.
	MaxDepth = 64
	// MaxKeys bounds the keys at the top level, and under config.
	MaxKeys = 1024
)

// object is a JSON object's members in their order, each with its own text.
type object []member

type member struct {
	key   string
	value jsontext.Value
}

func parse(text []byte) (object, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	fail := func(offset int64, path jsontext.Pointer, problem string) (object, error) {
		line := 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n"))
		return nil, &maps.Error{Line: line, Path: pathOf(path), Problem: problem}
	}
	if kind := decoder.PeekKind(); kind != '{' {
		return fail(0, "", "must be a JSON object in braces")
	}
	var file object
	for start := int64(0); ; {
		token, err := decoder.ReadToken()
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
			return fail(syntax.ByteOffset, syntax.JSONPointer, fmt.Sprintf("not valid JSON: %v", syntax.Err))
		} else if err != nil {
			return fail(int64(len(text)), decoder.StackPointer(), "not valid JSON: the text ends too early")
		}
		depth, end := decoder.StackDepth(), decoder.InputOffset()
		_, count := decoder.StackIndex(min(depth, 1))
		switch {
		case depth == 0 && len(bytes.TrimSpace(text[end:])) > 0:
			return fail(end, "", "not valid JSON: there is more text after the closing brace")
		case depth == 0:
			return file, nil
		case depth > MaxDepth:
			return fail(end, decoder.StackPointer(), fmt.Sprintf("must be nested at most %d deep", MaxDepth))
		case depth > 1 || count == 0:
		case len(file) == MaxKeys && count%2 == 1:
			return fail(end, "", fmt.Sprintf("an object must have at most %d keys", MaxKeys))
		case count%2 == 1:
			file, start = append(file, member{key: token.String()}), end
		default:
			file[len(file)-1].value = bytes.TrimLeft(text[start:end], ": \t\r\n")
		}
	}
}

func pathOf(pointer jsontext.Pointer) string {
	var path strings.Builder
	for token := range pointer.Tokens() {
		if token != "" && strings.Trim(token, "0123456789") == "" {
			path.WriteString("[" + token + "]")
		} else {
			path.WriteString("." + shown(token))
		}
	}
	return fmt.Sprintf("%.200s", strings.TrimPrefix(path.String(), "."))
}

// shown makes a key of the file's fit to print.
func shown(key string) string {
	quoted := fmt.Sprintf("%.64q", key)
	return quoted[1 : len(quoted)-1]
}

func (o object) index(key string) int {
	return slices.IndexFunc(o, func(m member) bool { return m.key == key })
}

// value returns nil for a key that is absent or null.
func (o object) value(key string) jsontext.Value {
	if i := o.index(key); i >= 0 && o[i].value.Kind() != 'n' {
		return o[i].value
	}
	return nil
}

// keysBut lists the other keys that have a value.
func (o object) keysBut(used ...string) string {
	const most = 40
	var keys []string
	for _, m := range o {
		if !slices.Contains(used, m.key) && m.value.Kind() != 'n' {
			keys = append(keys, shown(m.key))
		}
	}
	if len(keys) > most {
		keys = append(keys[:most], fmt.Sprintf("and %d more", len(keys)-most))
	}
	return strings.Join(keys, ", ")
}
