package sandbox

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox/internal/vm"
)

var (
	// ErrCancelled ends a task that was cancelled, or whose State was closed.
	ErrCancelled = errors.New("the Lua task was cancelled")
	// ErrClosed is the result of calling into a closed State.
	ErrClosed = errors.New("the Lua state is closed")
)

// Limit names a budget that a script overran.
type Limit uint8

// The budgets.
const (
	NoLimit Limit = iota
	InstructionLimit
	MemoryLimit
)

func (l Limit) String() string {
	return [...]string{"none", "instructions", "memory"}[l]
}

// Error is the failure of a script.
type Error struct {
	// Message reads "file:line: text".
	Message string
	// Traceback lists the calls in progress, innermost first. A compile error has none.
	Traceback string
	// Limit is the budget that was overrun, or zero for an ordinary error.
	Limit Limit
}

func (e *Error) Error() string { return e.Message }

const (
	maxMessage    = 8 << 10 // bytes of an Error's message
	tracebackEnds = 10      // calls shown at each end of a long traceback
)

func throw(problem lua.LValue) {
	panic(&lua.ApiError{Type: lua.ApiErrorRun, Object: problem})
}

// raise throws text with the position of the innermost Lua code.
func (t *thread) raise(text string) {
	throw(lua.LString(t.position(0) + text))
}

// position returns "file:line: " for a level as error counts them, or "" if no Lua code is there. Level 0 is the
// innermost Lua code, wherever it is.
func (t *thread) position(level int) string {
	frame := t.vm.CurrentFrame
	if level == 0 {
		for frame != nil && frame.Fn.IsG {
			frame = frame.Parent
		}
		if frame == nil && t.parent != nil {
			return t.parent.position(0)
		}
	}
	for ; level > 0 && frame != nil; frame = frame.Parent {
		level -= 1 + frame.TailCall
	}
	if level < 0 || frame == nil || frame.Fn.IsG {
		return ""
	}
	return frame.Fn.Proto.SourceName + ":" + strconv.Itoa(frame.Line()) + ": "
}

func (t *thread) newError(text string, limit Limit) *Error {
	return &Error{Message: t.position(0) + text, Traceback: t.traceback(), Limit: limit}
}

// describe turns the value of an uncaught error into an Error. The frames that failed must still be in place.
func (t *thread) describe(problem lua.LValue) *Error {
	err := t.newError("", NoLimit)
	text := t.problemText(problem)
	if len(text) > maxMessage {
		text = strings.ToValidUTF8(text[:maxMessage], "") + "..."
	}
	if hasPosition(text) {
		err.Message = ""
	}
	err.Message += text
	return err
}

func (t *thread) problemText(problem lua.LValue) string {
	if n, ok := problem.(lua.LNumber); ok {
		return FormatNumber(n)
	}
	if text, ok := problem.(lua.LString); ok {
		return string(text)
	}
	if method := t.lua.GetMetaField(problem, "__tostring"); method != lua.LNil {
		t.reset()
		out := t.try(true, func() {
			t.handlers++
			t.lua.Push(method)
			t.lua.Push(problem)
			t.lua.Call(1, 1)
		})
		if out.kind == returned && lua.LVCanConvToString(t.lua.Get(-1)) {
			return t.lua.Get(-1).String()
		}
	}
	return "(error object is a " + problem.Type().String() + " value)"
}

// hasPosition reports whether text begins with "file:line: ".
func hasPosition(text string) bool {
	head, _, found := strings.Cut(text, ": ")
	colon := strings.LastIndexByte(head, ':')
	_, err := strconv.Atoi(head[colon+1:])
	return found && colon > 0 && err == nil
}

func (t *thread) traceback() string {
	var frames []*vm.Frame
	for ; t != nil; t = t.parent {
		for frame := t.vm.CurrentFrame; frame != nil; frame = frame.Parent {
			frames = append(frames, frame)
		}
	}
	var out strings.Builder
	out.WriteString("stack traceback:")
	for i, frame := range frames {
		switch {
		case i < tracebackEnds || i >= len(frames)-tracebackEnds:
			out.WriteString("\n\t" + describeFrame(frame))
		case i == tracebackEnds:
			fmt.Fprintf(&out, "\n\t... (%d more)", len(frames)-2*tracebackEnds)
		}
	}
	return out.String()
}

func describeFrame(frame *vm.Frame) string {
	name := calledAs(frame)
	if frame.Fn.IsG {
		return "[Go]: in function '" + name + "'"
	}
	proto := frame.Fn.Proto
	at := fmt.Sprintf("%s:%d: in ", proto.SourceName, frame.Line())
	switch {
	case proto.LineDefined == 0:
		return at + "main chunk"
	case name == "?":
		return fmt.Sprintf("%sfunction <%s:%d>", at, proto.SourceName, proto.LineDefined)
	}
	return at + "function '" + name + "'"
}
