package api

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// decode reads one JSON object, or nothing for an empty one. It refuses what could be read in two ways:
// unknown, repeated and wrongly cased names, nulls, and text that is not Unicode.
func decode(data []byte, into any, required ...string) error {
	if len(data) == 0 {
		data = []byte("{}")
	}
	if err := json.Unmarshal(data, into, json.RejectUnknownMembers(true)); err != nil {
		wrong, ok := errors.AsType[*json.SemanticError](err)
		switch {
		case !ok || wrong.JSONPointer == "":
			return malformed("The request must be one JSON object in UTF-8, with each name once.")
		case errors.Is(err, json.ErrUnknownName):
			return unknownField(wrong.JSONPointer.LastToken())
		}
		return malformed("The value at %.64q has the wrong type, or is out of range.", wrong.JSONPointer)
	}
	missing := slices.Clone(required)
	for reader := jsontext.NewDecoder(bytes.NewReader(data)); ; {
		token, err := reader.ReadToken()
		switch {
		case errors.Is(err, io.EOF) && len(missing) > 0:
			return malformed("The request lacks the field %q.", missing[0])
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case token.Kind() == 'n':
			return malformed("The value at %.64q is null. Leave it out, or give one.", reader.StackPointer())
		case reader.StackDepth() == 1:
			name := reader.StackPointer().LastToken()
			missing = slices.DeleteFunc(missing, func(field string) bool { return field == name })
		}
	}
}
