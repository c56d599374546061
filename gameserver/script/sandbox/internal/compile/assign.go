package compile

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// target is the left side of an assignment, with its table and key evaluated.
type target struct {
	expr       ast.Expr
	table, key int
}

func (f *function) localAssign(s *ast.LocalAssignStmt) {
	// The parser gives `local function f` a last line and `local f = function` none. Only the first sees itself.
	if s.LastLine() != 0 {
		f.declare(s.Names...)
		f.push(s.Exprs[0])
		return
	}
	f.pushExactly(s.Exprs, len(s.Names))
	f.declare(s.Names...)
}

func (f *function) assign(s *ast.AssignStmt) {
	if len(s.Lhs) == 1 && len(s.Rhs) == 1 {
		f.assignOne(s.Lhs[0], s.Rhs[0])
		return
	}
	if len(s.Lhs) > maxLocals {
		f.fail("more than %d variables in one assignment", maxLocals)
	}
	targets := make([]target, len(s.Lhs))
	for i, e := range s.Lhs {
		targets[i].expr = e
		if index, ok := e.(*ast.AttrGetExpr); ok {
			targets[i].table = f.settled(index.Object, s.Lhs[i:], f.register)
			targets[i].key = f.settled(index.Key, s.Lhs[i:], f.operand)
		}
	}
	base := f.pushExactly(s.Rhs, len(targets))
	for i, t := range slices.Backward(targets) {
		f.store(t, base+i)
	}
}

// settled evaluates the table or the key of a target. It copies a local that a later target, which is stored
// first, would change.
func (f *function) settled(e ast.Expr, later []ast.Expr, evaluate func(ast.Expr) int) int {
	register := f.localOf(e)
	if register >= 0 && slices.ContainsFunc(later, func(t ast.Expr) bool { return f.localOf(t) == register }) {
		return f.push(e)
	}
	return evaluate(e)
}

func (f *function) assignOne(left, right ast.Expr) {
	if index, ok := left.(*ast.AttrGetExpr); ok {
		f.store(target{left, f.register(index.Object), f.operand(index.Key)}, f.operand(right))
	} else if register := f.localOf(left); register >= 0 && writesOnce(right) {
		f.into(right, register)
	} else {
		f.store(target{expr: left}, f.register(right))
	}
}

// writesOnce reports whether e touches its destination only with its last instruction, so that it may read it too.
func writesOnce(e ast.Expr) bool {
	switch e.(type) {
	case *ast.LogicalOpExpr, *ast.TableExpr, *ast.FuncCallExpr, *ast.Comma3Expr:
		return false
	}
	return true
}

func (f *function) store(t target, value int) {
	switch e := t.expr.(type) {
	case *ast.AttrGetExpr:
		f.line = e.Key.Line()
		f.emit(lua.OP_SETTABLE, t.table, t.key, value)
		f.note(t.table, e.Object)
	case *ast.IdentExpr:
		f.line = e.Line()
		if register := f.local(e.Value); register >= 0 {
			f.emit(lua.OP_MOVE, register, value, 0)
		} else if index := f.upvalue(e.Value); index >= 0 {
			f.emit(lua.OP_SETUPVAL, value, index, 0)
		} else {
			f.emit(lua.OP_SETGLOBAL, value, f.constant(lua.LString(e.Value)), 0)
		}
	}
}

func (f *function) define(s *ast.FuncDefStmt) {
	if s.Name.Func != nil {
		f.assignOne(s.Name.Func, s.Func)
		return
	}
	key := &ast.StringExpr{Value: s.Name.Method}
	key.SetLine(s.Line())
	t := target{&ast.AttrGetExpr{Object: s.Name.Receiver, Key: key}, f.register(s.Name.Receiver), f.operand(key)}
	value := f.reserve(1)
	f.closure(s.Func, true, value)
	f.store(t, value)
}
