package sandbox

import (
	"fmt"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox/internal/vm"
)

// raiseCost is the price in instructions of putting an error into words.
const raiseCost = 40

// misuse words an operation on a value of the wrong type, naming the variable in an operand of the current
// instruction.
func (t *thread) misuse(action string, operand int, value lua.LValue) string {
	text := "attempt to " + action + " a " + value.Type().String() + " value"
	if variable := t.vm.CurrentFrame.Variable(operand); variable != "" {
		text += " (" + variable + ")"
	}
	return text
}

// onError is how gopher-lua raises: the value is on top of the stack, and the frames are still in place.
func (t *thread) onError(*lua.LState) {
	problem, frame := t.vm.Reg.Array[t.vm.Reg.Top-1], t.vm.CurrentFrame
	t.state.left -= raiseCost
	if message, ok := problem.(lua.LString); ok && frame != nil {
		// The library finds no position in a coroutine that is a Go function, and a wrong one after a tail call.
		if text, found := strings.CutPrefix(string(message), t.libraryPosition()); found {
			t.raise(t.reword(frame, text))
		}
	}
	throw(problem)
}

// libraryPosition returns what RaiseError puts before a message.
func (t *thread) libraryPosition() string {
	for frame := t.vm.CurrentFrame; frame != nil; frame = frame.Parent {
		if !frame.Fn.IsG {
			return t.position(0)
		}
	}
	return " "
}

// reword replaces the library's messages with Lua's.
func (t *thread) reword(frame *vm.Frame, text string) string {
	switch {
	case text == "registry overflow":
		return "stack overflow"
	case text == "attempt to call a non-function object":
		return t.rewordCall(frame)
	case strings.HasPrefix(text, "attempt to compare "):
		if left, right, _ := strings.Cut(strings.TrimPrefix(text, "attempt to compare "), " with "); left == right {
			return "attempt to compare two " + left + " values"
		}
	case frame.Fn.IsG && strings.HasPrefix(text, "bad argument #"):
		return t.rewordArgument(frame, text)
	}
	return text
}

func (t *thread) rewordCall(frame *vm.Frame) string {
	if frame.Fn.IsG {
		if t.state.protects(frame) && t.handlers == 0 {
			return "attempt to call a " + t.lua.Get(2).Type().String() + " value"
		}
	} else if i := frame.Current(); isCall(i) || i.Op() == lua.OP_TFORLOOP {
		return t.misuse("call", i.A(), t.operand(frame, i.A()))
	}
	return "attempt to call a value that is not a function"
}

// rewordArgument counts arguments as the caller wrote them: without the receiver of a method.
func (t *thread) rewordArgument(frame *vm.Frame, text string) string {
	digits, rest, _ := strings.Cut(strings.TrimPrefix(text, "bad argument #"), " ")
	_, reason, _ := strings.Cut(rest, " (")
	n, err := strconv.Atoi(digits)
	if err != nil || reason == "" {
		return text
	}
	if expected, ok := strings.CutSuffix(reason, "got nil)"); ok && n > frame.NArgs {
		reason = expected + "got no value)"
	}
	if caller := frame.Parent; caller != nil && !caller.Fn.IsG {
		t.state.left -= int64(len(caller.Fn.Proto.DbgCalls) / 16) // The library searched them for the name.
	}
	if strings.HasPrefix(callee(frame), "method ") {
		if n--; n == 0 {
			return fmt.Sprintf("calling '%s' on bad self (%s", calledAs(frame), reason)
		}
	}
	return fmt.Sprintf("bad argument #%d to '%s' (%s", n, calledAs(frame), reason)
}

func isCall(i vm.Instruction) bool { return i.Op() == lua.OP_CALL || i.Op() == lua.OP_TAILCALL }

// callee returns the variable through which a frame was called, such as "field 'f'", or "".
func callee(frame *vm.Frame) string {
	caller := frame.Parent
	if caller == nil || caller.Fn.IsG || frame.TailCall > 0 || !isCall(caller.Current()) {
		return ""
	}
	return caller.Variable(caller.Current().A())
}

// calledAs returns the name through which a frame was called, or "?".
func calledAs(frame *vm.Frame) string {
	if _, name, found := strings.Cut(callee(frame), " '"); found {
		return strings.TrimSuffix(name, "'")
	}
	return "?"
}
