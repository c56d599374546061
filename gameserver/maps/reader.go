package maps

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"dlmp/gameserver/spelling"
)

// reader takes typed values from a JSON text and knows where it stands. It enters only what
// the schema expects, so nesting deeper than the schema is refused at its first bracket.
type reader struct {
	data    []byte
	decoder *jsontext.Decoder
	path    []step
	// idOffsets holds where each id was first given.
	idOffsets map[string]int64
	// payloadValues counts the values of all payloads so far.
	payloadValues int
}

// step is one part of a path: a key, or an index when the key is empty.
type step struct {
	key   string
	index int
}

func newReader(data []byte) *reader {
	// readFields refuses duplicate keys itself, with a better message.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true))
	return &reader{data: data, decoder: decoder, idOffsets: map[string]int64{}}
}

func (r *reader) enter(s step) { r.path = append(r.path, s) }
func (r *reader) leave()       { r.path = r.path[:len(r.path)-1] }

func (r *reader) line(offset int64) int {
	return 1 + bytes.Count(r.data[:min(offset, int64(len(r.data)))], []byte("\n"))
}

// fail reports a fault in the token that was read last.
func (r *reader) fail(problem string) error {
	return r.failAt(r.decoder.InputOffset(), problem)
}

func (r *reader) failAt(offset int64, problem string) error {
	var path strings.Builder
	for _, s := range r.path {
		if s.key == "" {
			path.WriteString("[" + strconv.Itoa(s.index) + "]")
		} else {
			path.WriteString("." + s.key)
		}
	}
	return &Error{Line: r.line(offset), Path: strings.TrimPrefix(path.String(), "."), Problem: problem}
}

// next reads a token of one of the given kinds. The token is valid until the next read.
func (r *reader) next(kinds, expected string) (jsontext.Token, error) {
	token, err := r.decoder.ReadToken()
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return token, r.failAt(int64(len(r.data)), "not valid JSON: the text ends too early")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return token, r.failAt(syntax.ByteOffset, fmt.Sprintf("not valid JSON: %v", syntax.Err))
	}
	if err != nil || strings.IndexByte(kinds, byte(token.Kind())) < 0 {
		return token, r.fail("must be " + expected)
	}
	return token, nil
}

// seek moves to the value of a top-level key, and reports whether it got there.
func (r *reader) seek(key string) bool {
	if token, err := r.decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return false
	}
	for {
		token, err := r.decoder.ReadToken()
		if err != nil || token.Kind() != '"' {
			return false
		}
		if token.String() == key {
			r.enter(step{key: key})
			return true
		}
		if r.decoder.SkipValue() != nil {
			return false
		}
	}
}

// end checks that nothing but white space is left.
func (r *reader) end() error {
	if rest := bytes.TrimLeft(r.data[r.decoder.InputOffset():], " \t\r\n"); len(rest) > 0 {
		return r.failAt(int64(len(r.data)-len(rest)), "not valid JSON: there is more text after the map's closing brace")
	}
	return nil
}

func (r *reader) boolean(into *bool) error {
	token, err := r.next("tf", "true or false")
	if err == nil {
		*into = token.Bool()
	}
	return err
}

// number reads a number for which check returns no problem.
func (r *reader) number(check func(float64) string, into *float64) error {
	token, err := r.next("0", "a number")
	if err != nil {
		return err
	}
	value, err := strconv.ParseFloat(token.String(), 64)
	if err != nil {
		return r.fail("the number is too large")
	}
	if problem := check(value); problem != "" {
		return r.fail(problem)
	}
	*into = value
	return nil
}

func (r *reader) vector(check func(float64) string, into *[3]float64) error {
	const expected = "a list of three numbers"
	if _, err := r.next("[", expected); err != nil {
		return err
	}
	for i := range into {
		if r.decoder.PeekKind() == ']' {
			return r.fail("must be " + expected)
		}
		r.enter(step{index: i})
		if err := r.number(check, &into[i]); err != nil {
			return err
		}
		r.leave()
	}
	_, err := r.next("]", expected)
	return err
}

func (r *reader) text(into *string) error {
	token, err := r.next(`"`, "a string")
	if err != nil {
		return err
	}
	text := token.String()
	if utf8.RuneCountInString(text) > MaxTextLength {
		return r.fail(fmt.Sprintf("must be at most %d characters long", MaxTextLength))
	}
	if strings.ContainsFunc(text, unicode.IsControl) {
		return r.fail("must not contain control characters")
	}
	*into = text
	return nil
}

// word reads text that is not empty.
func (r *reader) word(into *string) error {
	if err := r.text(into); err != nil {
		return err
	}
	if *into == "" {
		return r.fail("must not be empty")
	}
	return nil
}

const usedOnLine = " on line "

func (r *reader) id(into *string) error {
	if err := r.word(into); err != nil {
		return err
	}
	if first, taken := r.idOffsets[*into]; taken {
		return r.fail(fmt.Sprintf("the id %q is already used%s%d", *into, usedOnLine, r.line(first)))
	}
	r.idOffsets[*into] = r.decoder.InputOffset()
	return nil
}

// readName reads one of a fixed set of strings.
func readName[T ~string](r *reader, known []T, into *T) error {
	var text string
	if err := r.text(&text); err != nil {
		return err
	}
	if i := slices.Index(known, T(text)); i >= 0 {
		*into = known[i]
		return nil
	}
	names := make([]string, len(known))
	for i, name := range known {
		names[i] = string(name)
	}
	return r.fail(fmt.Sprintf("unknown value %q%s", text, hint(text, names)))
}

// hint names the nearest known word, or all of them when none is near.
func hint(word string, known []string) string {
	if nearest := spelling.Suggest(word, known); nearest != "" {
		return nearest
	}
	return " (use one of " + strings.Join(known, ", ") + ")"
}
