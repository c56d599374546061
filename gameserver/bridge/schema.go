package bridge

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/spelling"
)

// Schema lists the fields of an action. Any other field is refused.
type Schema map[string]Field

// Field is one value of a form. For a string, Min and Max count characters.
type Field struct {
	Type      string   `toml:"type"`
	Min       *float64 `toml:"min"`
	Max       *float64 `toml:"max"`
	OneOf     []string `toml:"one_of"`
	Optional  bool     `toml:"optional"`
	Multiline bool     `toml:"multiline"`
}

const (
	defaultMaxLength = 256
	maxWholeNumber   = 1<<53 - 1 // Lua's numbers hold every whole number up to this
)

var fieldTypes = []string{"string", "integer", "number", "boolean"}

// Validate says what is wrong with the declaration.
func (f Field) Validate() error {
	switch {
	case !slices.Contains(fieldTypes, f.Type):
		return fmt.Errorf("type must be one of %s%s", strings.Join(fieldTypes, ", "), spelling.Suggest(f.Type, fieldTypes))
	case f.Type == "boolean" && (f.Min != nil || f.Max != nil):
		return errors.New("a boolean has no min or max")
	case f.Type != "string" && (len(f.OneOf) > 0 || f.Multiline):
		return errors.New("one_of and multiline are for strings")
	}
	if low, high := f.bounds(); !(low <= high) {
		return fmt.Errorf("min is %s, above the max of %s", plain(low), plain(high))
	}
	return nil
}

func (f Field) bounds() (low, high float64) {
	low, high = -maxWholeNumber, maxWholeNumber
	if f.Type == "string" {
		low, high = 0, defaultMaxLength
	}
	if f.Min != nil {
		low = max(*f.Min, -maxWholeNumber)
	}
	if f.Max != nil {
		high = min(*f.Max, maxWholeNumber)
	}
	return low, high
}

// Check turns the JSON that a view sent into a form of string, float64 and bool values, or says what is wrong with it.
func (s Schema) Check(fields string) (map[string]any, []protocol.FieldError) {
	form := decodeFields(fields)
	if form == nil {
		return nil, Refusal("The fields are not a JSON object.")
	}
	var unknown []string
	for name := range form {
		if _, declared := s[name]; !declared {
			unknown = append(unknown, name)
		}
	}
	if unknown != nil {
		return nil, Refusal(fmt.Sprintf("This action has no field %q.", protocol.Line(slices.Min(unknown), protocol.MaxName)))
	}
	var problems []protocol.FieldError
	for name, field := range s {
		sent := form[name]
		switch value, problem := field.coerce(sent); {
		case problem != "":
			problems = append(problems, protocol.FieldError{Field: name, Message: protocol.Line(problem, protocol.MaxText)})
		case value == nil:
			delete(form, name)
		case value != sent:
			form[name] = value
		}
	}
	if problems != nil {
		slices.SortFunc(problems, func(a, b protocol.FieldError) int { return strings.Compare(a.Field, b.Field) })
		return nil, problems
	}
	return form, nil
}

// Refusal is an error about an action as a whole.
func Refusal(message string) []protocol.FieldError {
	return []protocol.FieldError{{Message: protocol.Line(message, protocol.MaxText)}}
}

// coerce takes what JSON gave, which from an HTML form is a string whatever the type. An empty one counts as absent.
func (f Field) coerce(sent any) (value any, problem string) {
	if sent == nil || sent == "" {
		switch {
		case f.Optional:
			return nil, ""
		case f.Type == "boolean":
			return false, ""
		}
		return nil, "Fill this in."
	}
	switch f.Type {
	case "string":
		return f.text(sent)
	case "boolean":
		switch sent {
		case true, "true", "on", "1":
			return true, ""
		case false, "false", "off", "0":
			return false, ""
		}
		return nil, "This must be on or off."
	}
	return f.number(sent)
}

func (f Field) text(sent any) (value any, problem string) {
	text, ok := sent.(string)
	if !ok {
		return nil, "This must be text."
	}
	if f.Multiline {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	low, high := f.bounds()
	switch length := float64(utf8.RuneCountInString(text)); {
	case strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\t' && (r != '\n' || !f.Multiline) }):
		return nil, "This must not hold control characters."
	case len(f.OneOf) > 0 && !slices.Contains(f.OneOf, text):
		return nil, "Choose one of: " + strings.Join(f.OneOf, ", ") + "."
	case length < low:
		return nil, "Use at least " + plain(low) + " characters."
	case length > high:
		return nil, "Use at most " + plain(high) + " characters."
	}
	if !f.Multiline {
		return sent, ""
	}
	return text, ""
}

func (f Field) number(sent any) (value any, problem string) {
	n, ok := sent.(float64)
	text, isText := sent.(string)
	if isText {
		text = strings.TrimSpace(text)
		var err error
		n, err = strconv.ParseFloat(text, 64)
		ok = err == nil && strings.Trim(text, "0123456789+-.eE") == "" // ParseFloat also takes "NaN", "Inf" and hexadecimal
	}
	low, high := f.bounds()
	switch {
	case f.Type == "integer" && (!ok || n != math.Trunc(n)):
		return nil, "Enter a whole number."
	case !ok:
		return nil, "Enter a number."
	case n < low:
		return nil, "Enter " + plain(low) + " or more."
	case n > high:
		return nil, "Enter " + plain(high) + " or less."
	case isText:
		return n, ""
	}
	return sent, ""
}

func plain(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
