package console

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// Result is a command's answer, for a person and for a program.
type Result struct {
	Text string `json:"text"`
	Data any    `json:"data"` // encodes as JSON; nil when the text says it all
}

// Reply takes a command's outcome. It is called once, perhaps in a later step.
type Reply func(Result, error)

// Call is one use of a command.
type Call struct {
	Caller Caller
	Args   []any // one for each [Arg], of the type that its kind names; nil when an optional one is absent
	Reply  Reply
}

// Done answers with a sentence.
func (c Call) Done(format string, args ...any) {
	c.Reply(Result{Text: fmt.Sprintf(format, args...)}, nil)
}

// Fail answers with an error.
func (c Call) Fail(err error) { c.Reply(Result{}, err) }

// list answers with a table under its first row, or with a sentence if that is the only one.
func (c Call) list(rows [][]any, data any, empty string) {
	if len(rows) > 1 {
		empty = Table(rows)
	}
	c.Reply(Result{Text: empty, Data: data}, nil)
}

// Value returns an argument, or the zero value of an optional one that is absent.
func Value[T any](call Call, i int) T {
	value, _ := call.Args[i].(T)
	return value
}

var (
	playerArg = Arg{Name: "player", Kind: Player}
	pointArgs = []Arg{{Name: "x", Kind: Number}, {Name: "y", Kind: Number}, {Name: "z", Kind: Number}}
)

// point reads pointArgs from an argument on.
func point(call Call, i int) world.Vec {
	return world.Vec{Value[float64](call, i), Value[float64](call, i+1), Value[float64](call, i+2)}
}

// answering adapts a command that has its sentence at once.
func answering(run func(Call) (string, error)) func(Call) {
	return func(call Call) {
		if text, err := run(call); err != nil {
			call.Fail(err)
		} else {
			call.Reply(Result{Text: text}, nil)
		}
	}
}

// amount reads an optional count, which is most unless given and never more.
func amount(call Call, i int, name string, most int) (int, error) {
	n, given := call.Args[i].(int64)
	if !given {
		return most, nil
	}
	if n < 0 {
		return 0, fmt.Errorf("%s must be 0 or more", name)
	}
	return int(min(n, int64(most))), nil
}

// Table lines rows up in columns. No cell can break its row or steer the terminal.
func Table(rows [][]any) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = protocol.Line(fmt.Sprint(cell), protocol.MaxText)
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	_ = w.Flush()
	return strings.TrimRight(text.String(), "\n")
}
