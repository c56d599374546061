package sandbox

import (
	"math"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox/internal/number"
	"dlmp/gameserver/script/sandbox/internal/tables"
	"dlmp/gameserver/script/sandbox/internal/vm"
)

const (
	// noOperand stands for a value that did not come from a register, and so has no name.
	noOperand = -1
	// maxDelegates bounds a chain of __index or __newindex tables.
	maxDelegates = 100
)

var arithmeticEvents = [...]string{
	lua.OP_ADD: "__add", lua.OP_SUB: "__sub", lua.OP_MUL: "__mul", lua.OP_DIV: "__div",
	lua.OP_MOD: "__mod", lua.OP_POW: "__pow", lua.OP_UNM: "__unm",
}

// metamethod returns the handler of an event, or nil.
func (t *thread) metamethod(v lua.LValue, event string) lua.LValue {
	if table, ok := v.(*lua.LTable); ok && table.Metatable == lua.LNil {
		return nil
	}
	if method := t.lua.GetMetaField(v, event); method != lua.LNil {
		return method
	}
	return nil
}

// callMetamethod returns the first result of a handler.
func (t *thread) callMetamethod(method lua.LValue, args ...lua.LValue) lua.LValue {
	t.payForCall(t.vm.CurrentFrame)
	t.state.spend(metamethodCost)
	t.lua.Push(method)
	t.lua.Call(t.push(args), 1)
	result := t.lua.Get(-1)
	t.lua.Pop(1)
	return result
}

// binaryMetamethod returns the result of either operand's handler, or nil if neither has one.
func (t *thread) binaryMetamethod(event string, left, right lua.LValue) lua.LValue {
	method := t.metamethod(left, event)
	if method == nil {
		method = t.metamethod(right, event)
	}
	if method == nil {
		return nil
	}
	return t.callMetamethod(method, left, right)
}

func (t *thread) arithmetic(i vm.Instruction, left, right lua.LValue) lua.LValue {
	a, leftOK := left.(lua.LNumber)
	b, rightOK := right.(lua.LNumber)
	if !leftOK || !rightOK {
		return t.mixedArithmetic(i, left, right)
	}
	switch i.Op() {
	case lua.OP_ADD:
		a += b
	case lua.OP_SUB:
		a -= b
	case lua.OP_MUL:
		a *= b
	case lua.OP_DIV:
		a /= b
	case lua.OP_MOD:
		a = lua.LNumber(number.Mod(float64(a), float64(b)))
	case lua.OP_POW:
		a = lua.LNumber(math.Pow(float64(a), float64(b)))
	default:
		a = -a
	}
	return t.boxer.LNumber2I(a)
}

func (t *thread) mixedArithmetic(i vm.Instruction, left, right lua.LValue) lua.LValue {
	a, leftOK := t.state.library.Number(left)
	b, rightOK := t.state.library.Number(right)
	if leftOK && rightOK {
		return t.arithmetic(i, lua.LNumber(a), lua.LNumber(b))
	}
	result := t.binaryMetamethod(arithmeticEvents[i.Op()], left, right)
	if result == nil && leftOK {
		t.raise(t.misuse("perform arithmetic on", i.C(), right))
	} else if result == nil {
		t.raise(t.misuse("perform arithmetic on", i.B(), left))
	}
	return result
}

func (t *thread) index(operand int, object, key lua.LValue) lua.LValue {
	for range maxDelegates {
		table, isTable := object.(*lua.LTable)
		if isTable {
			t.state.spend(tables.KeyCost(key))
			if value := tables.Get(table, key); value != lua.LNil {
				return value
			}
		}
		switch method := t.metamethod(object, "__index"); {
		case method == nil && isTable:
			return lua.LNil
		case method == nil:
			t.raise(t.misuse("index", operand, object))
		case method.Type() == lua.LTFunction:
			return t.callMetamethod(method, object, key)
		default:
			t.state.spend(2)
			object, operand = method, noOperand
		}
	}
	t.raise("loop in gettable")
	return nil
}

func (t *thread) assign(operand int, object, key, value lua.LValue) {
	for range maxDelegates {
		table, isTable := object.(*lua.LTable)
		switch method := t.metamethod(object, "__newindex"); {
		case isTable && (method == nil || tables.Get(table, key) != lua.LNil):
			t.state.library.Set(t.lua, table, key, value)
			return
		case method == nil:
			t.raise(t.misuse("index", operand, object))
		case method.Type() == lua.LTFunction:
			t.state.spend(tables.KeyCost(key))
			t.callMetamethod(method, object, key, value)
			return
		default:
			t.state.spend(2 + tables.KeyCost(key))
			object, operand = method, noOperand
		}
	}
	t.raise("loop in settable")
}

func (t *thread) length(operand int, value lua.LValue) lua.LValue {
	switch v := value.(type) {
	case lua.LString:
		return t.boxer.LNumber2I(lua.LNumber(len(v)))
	case *lua.LTable:
		return t.boxer.LNumber2I(lua.LNumber(len(tables.Items(v))))
	}
	method := t.metamethod(value, "__len")
	if method == nil {
		t.raise(t.misuse("get length of", operand, value))
	}
	return t.callMetamethod(method, value)
}

// concatenate joins a range of temporary registers, from the right.
func (t *thread) concatenate(frame *vm.Frame, first, last int) lua.LValue {
	for last > first {
		values := t.vm.Reg.Array[frame.LocalBase:]
		from := last + 1
		for from > first && lua.LVCanConvToString(values[from-1]) {
			from--
		}
		if from < last {
			values[from] = t.join(values[from : last+1])
			last = from
			continue
		}
		result := t.binaryMetamethod("__concat", values[last-1], values[last])
		if result == nil {
			if !lua.LVCanConvToString(values[last-1]) {
				last--
			}
			t.raise(t.misuse("concatenate", last, values[last]))
		}
		last--
		t.vm.Reg.Set(frame.LocalBase+last, result)
	}
	return t.operand(frame, first)
}

func (t *thread) join(values []lua.LValue) lua.LValue {
	parts, size := make([]string, 0, 8), int64(stringBytes)
	for _, v := range values {
		text, _ := t.state.library.Text(v)
		parts, size = append(parts, text), size+int64(len(text))
	}
	t.state.pay(tables.Cost{Instructions: int64(3 + len(values)), Bytes: size})
	return lua.LString(strings.Join(parts, ""))
}
