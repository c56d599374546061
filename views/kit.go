package views

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/a-h/templ"
)

// Kit holds the ready-made views that Lua fills in. A manifest picks one with `kit = "name"`.
var Kit = Components{
	"dialog": Typed(kitDialog),
	"form":   Typed(kitForm),
	"list":   Typed(kitList),
	"table":  Typed(kitTable),
	"toast":  Typed(kitToast),
}

// shown is text that Lua may also give as a number or a boolean.
type shown string

func (s *shown) UnmarshalJSON(data []byte) error {
	switch {
	case bytes.ContainsAny(data[:1], `"[{n`):
		return json.Unmarshal(data, (*string)(s))
	default:
		*s = shown(data)
		return nil
	}
}

type kitHeading struct {
	Title shown `json:"title"`
	Text  shown `json:"text"`
}

// kitButton submits its action, with the field "value" if it has one. Without an action it closes the view.
type kitButton struct {
	Label    shown  `json:"label"`
	Action   string `json:"action"`
	Value    shown  `json:"value"`
	Style    string `json:"style"` // primary, danger or quiet
	Disabled bool   `json:"disabled"`
}

type dialogState struct {
	kitHeading
	Buttons []kitButton `json:"buttons"`
}

type formState struct {
	kitHeading
	Action string     `json:"action"`
	Submit shown      `json:"submit"`
	Fields []kitField `json:"fields"`
}

// attributes returns those that the control of a field has whatever its type. The first that shows takes the focus.
func (s formState) attributes(i int) templ.Attributes {
	f := s.Fields[i]
	first := slices.IndexFunc(s.Fields, func(f kitField) bool { return f.Type != "hidden" })
	attributes := templ.Attributes{"id": "field-" + f.Name, "name": f.Name, "autofocus": i == first}
	if f.Hint != "" {
		attributes["aria-describedby"] = "hint-" + f.Name
	}
	return attributes
}

type kitField struct {
	Name        string  `json:"name"`
	Label       shown   `json:"label"`
	Type        string  `json:"type"` // text, number, checkbox, textarea or hidden
	Value       shown   `json:"value"`
	Options     []shown `json:"options"` // makes it a list to choose from
	Hint        shown   `json:"hint"`
	Placeholder shown   `json:"placeholder"`
}

type listState struct {
	kitHeading
	Items []kitItem `json:"items"`
	Empty shown     `json:"empty"`
}

type kitItem struct {
	kitHeading
	ID      shown       `json:"id"`
	Badge   shown       `json:"badge"`
	Buttons []kitButton `json:"buttons"`
}

type tableState struct {
	kitHeading
	Columns []shown   `json:"columns"`
	Rows    [][]shown `json:"rows"`
	Empty   shown     `json:"empty"`
}

// numberColumns tells, by index, which columns hold numbers and nothing else.
func (s tableState) numberColumns() map[int]bool {
	numbers := map[int]bool{}
	for _, row := range s.Rows {
		for i, cell := range row {
			if soFar, seen := numbers[i]; cell != "" && (soFar || !seen) {
				_, err := strconv.ParseFloat(string(cell), 64)
				numbers[i] = err == nil
			}
		}
	}
	return numbers
}

type toastState struct {
	kitHeading
	Tone string `json:"tone"` // success, warning or danger
}
