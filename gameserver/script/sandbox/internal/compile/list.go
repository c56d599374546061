package compile

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"dlmp/gameserver/script/sandbox/internal/vm"
)

const (
	itemsPerBatch = 40  // registers that a table constructor fills before it stores them
	maxSizeHint   = 511 // the range of an operand
)

// expands reports whether e gives all its values when it ends a list.
func expands(expr ast.Expr) bool {
	switch e := expr.(type) {
	case *ast.FuncCallExpr:
		return !e.AdjustRet
	case *ast.Comma3Expr:
		return !e.AdjustRet
	}
	return false
}

// pushMany pushes count values of a call or of `...`, or all for lua.MultRet.
func (f *function) pushMany(e ast.Expr, count int) {
	base := f.free
	if call, ok := e.(*ast.FuncCallExpr); ok {
		f.call(call, lua.OP_CALL, count)
	} else {
		if f.line = e.Line(); f.proto.IsVarArg == 0 {
			f.fail("cannot use '...' outside a vararg function")
		}
		f.emit(lua.OP_VARARG, base, count+1, 0)
	}
	f.free = base
	f.reserve(max(count, 0))
}

// pushAll pushes a list and returns its length, or lua.MultRet if that is known only when it runs.
func (f *function) pushAll(list []ast.Expr) int {
	for i, e := range list {
		if i == len(list)-1 && expands(e) {
			f.pushMany(e, lua.MultRet)
			return lua.MultRet
		}
		f.push(e)
	}
	return len(list)
}

// pushExactly pushes a list, cut or padded to count values, and returns the first register.
func (f *function) pushExactly(list []ast.Expr, count int) int {
	base := f.free
	for i, e := range list {
		if i == len(list)-1 && expands(e) {
			f.pushMany(e, max(count-i, 0))
		} else {
			f.push(e)
		}
	}
	if missing := base + count - f.free; missing > 0 {
		f.emit(lua.OP_LOADNIL, f.reserve(missing), base+count-1, 0)
	}
	f.free = base + count
	return base
}

func (f *function) call(e *ast.FuncCallExpr, op, results int) {
	base, self := f.free, 0
	if e.Func != nil {
		f.push(e.Func)
	} else {
		f.method(e)
		self = 1
	}
	line := f.line
	count := f.pushAll(e.Args)
	if count != lua.MultRet {
		count += self
	}
	f.line = line
	pc := f.emit(op, base, count+1, results+1)
	if e.Func != nil {
		f.note(base, e.Func)
	} else {
		vm.Note(f.proto, pc, base, "method '"+e.Method+"'")
	}
	// The interpreter takes the name for "bad argument #1 to 'name'" from here.
	name := "'?'"
	if notes := f.proto.DbgLocals; len(notes) > 0 && notes[len(notes)-1].StartPc == pc {
		_, name, _ = strings.Cut(notes[len(notes)-1].Name, " ")
	}
	f.proto.DbgCalls = append(f.proto.DbgCalls, lua.DbgCall{Name: name, Pc: pc})
}

func (f *function) method(e *ast.FuncCallExpr) {
	base := f.free
	f.line = e.Line()
	receiver := f.register(e.Receiver)
	f.emit(lua.OP_SELF, base, receiver, f.constantOperand(lua.LString(e.Method)))
	f.note(receiver, e.Receiver)
	f.free = base
	f.reserve(2)
}

// table pushes a table constructor.
func (f *function) table(e *ast.TableExpr) {
	keyed := 0
	for _, field := range e.Fields {
		keyed += bit(field.Key != nil)
	}
	table, stored := f.reserve(1), 0
	f.emit(lua.OP_NEWTABLE, table, min(len(e.Fields)-keyed, maxSizeHint), 0)
	flush := func(count int) {
		f.emit(lua.OP_SETLIST, table, count, 0)
		f.emit(lua.OP_NOP, 0, stored, 0) // how many items came before
		stored, f.free = stored+count, table+1
	}
	for i, field := range e.Fields {
		switch free := f.free; {
		case field.Key != nil:
			f.line = field.Value.Line()
			f.emit(lua.OP_SETTABLE, table, f.operand(field.Key), f.operand(field.Value))
			f.free = free
		case i == len(e.Fields)-1 && expands(field.Value):
			f.pushMany(field.Value, lua.MultRet)
			flush(0)
		default:
			if f.push(field.Value) == table+itemsPerBatch {
				flush(itemsPerBatch)
			}
		}
	}
	if pending := f.free - table - 1; pending > 0 {
		flush(pending)
	}
}
