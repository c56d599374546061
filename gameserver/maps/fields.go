package maps

import (
	"fmt"
	"slices"
)

// field describes one key of the JSON object that becomes a T. An object has at most 64 fields.
type field[T any] struct {
	key      string
	required bool
	read     func(*reader, *T) error
}

const (
	required = true
	optional = false
)

// readFields reads a JSON object that has only the given keys, each at most once.
func readFields[T any](r *reader, fields []field[T], into *T) error {
	if _, err := r.next("{", "an object in braces"); err != nil {
		return err
	}
	start := r.decoder.InputOffset()
	var seen uint64
	for {
		token, err := r.next(`"}`, "a key")
		if err != nil {
			return err
		}
		if token.Kind() == '}' {
			break
		}
		key := token.String()
		i := slices.IndexFunc(fields, func(f field[T]) bool { return f.key == key })
		if i < 0 {
			return unknownKey(r, key, fields)
		}
		r.enter(step{key: key})
		if seen&(1<<i) != 0 {
			return r.fail("the key is given twice")
		}
		seen |= 1 << i
		if err := fields[i].read(r, into); err != nil {
			return err
		}
		r.leave()
	}
	for i, f := range fields {
		if f.required && seen&(1<<i) == 0 {
			r.enter(step{key: f.key})
			return r.failAt(start, "is required")
		}
	}
	return nil
}

func unknownKey[T any](r *reader, key string, fields []field[T]) error {
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.key
	}
	shown := fmt.Sprintf("%.*s", MaxTextLength, key)
	return r.fail(fmt.Sprintf("unknown key %q%s", shown, hint(shown, keys)))
}

// readList reads a JSON array of at most limit objects, each of which starts as a copy of defaults.
func readList[T any](r *reader, limit int, fields []field[T], defaults T, into *[]T) error {
	if _, err := r.next("[", "a list"); err != nil {
		return err
	}
	for i := 0; r.decoder.PeekKind() != ']'; i++ {
		if i == limit {
			return r.fail(fmt.Sprintf("must have at most %d entries", limit))
		}
		r.enter(step{index: i})
		*into = append(*into, defaults)
		if err := readFields(r, fields, &(*into)[i]); err != nil {
			return err
		}
		r.leave()
	}
	_, err := r.next("]", "a list")
	return err
}
