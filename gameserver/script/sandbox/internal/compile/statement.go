package compile

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// loop is the innermost loop around the code being compiled.
type loop struct {
	outer  *loop
	locals int // in scope outside it
	breaks []int
}

func (f *function) statements(list []ast.Stmt) {
	for _, s := range list {
		f.line = s.Line()
		f.statement(s)
		f.free = len(f.locals)
	}
}

func (f *function) statement(stmt ast.Stmt) {
	switch s := stmt.(type) {
	case *ast.LocalAssignStmt:
		f.localAssign(s)
	case *ast.AssignStmt:
		f.assign(s)
	case *ast.FuncCallStmt:
		f.pushMany(s.Expr, 0)
	case *ast.FuncDefStmt:
		f.define(s)
	case *ast.DoBlockStmt:
		f.block(s.Stmts)
	case *ast.IfStmt:
		f.branch(s)
	case *ast.WhileStmt:
		f.whileLoop(s)
	case *ast.RepeatStmt:
		f.repeatLoop(s)
	case *ast.NumberForStmt:
		f.numericLoop(s)
	case *ast.GenericForStmt:
		f.genericLoop(s)
	case *ast.ReturnStmt:
		f.leave(s)
	case *ast.BreakStmt:
		if f.loop == nil {
			f.fail("no loop to break")
		}
		f.closeFrom(f.loop.locals)
		f.loop.breaks = append(f.loop.breaks, f.jump()...)
	default:
		f.fail("goto and labels are not part of Lua 5.1")
	}
}

// block compiles statements in a scope of their own, which begins with the given variables.
func (f *function) block(list []ast.Stmt, variables ...string) {
	outside := len(f.locals)
	f.declare(variables...)
	f.reserve(len(variables))
	f.statements(list)
	f.closeFrom(outside)
	f.dropFrom(outside)
}

func (f *function) capturedFrom(register int) bool {
	return slices.ContainsFunc(f.locals[register:], func(l local) bool { return l.captured })
}

func (f *function) closeFrom(register int) {
	if f.capturedFrom(register) {
		f.emit(lua.OP_CLOSE, register, 0, 0)
	}
}

func (f *function) dropFrom(register int) {
	f.locals, f.free = f.locals[:register], register
}

func (f *function) branch(s *ast.IfStmt) {
	var exits []int
	for {
		skip := f.jumpIf(s.Condition, false)
		f.block(s.Then)
		if len(s.Else) > 0 {
			exits = append(exits, f.jump()...)
		}
		f.land(skip)
		if len(s.Else) != 1 {
			break
		}
		elseif, ok := s.Else[0].(*ast.IfStmt)
		if !ok {
			break
		}
		s = elseif
	}
	f.block(s.Else)
	f.land(exits)
}

func (f *function) enterLoop() { f.loop = &loop{outer: f.loop, locals: len(f.locals)} }

func (f *function) leaveLoop() {
	f.land(f.loop.breaks)
	f.dropFrom(f.loop.locals)
	f.loop = f.loop.outer
}

func (f *function) whileLoop(s *ast.WhileStmt) {
	f.enterLoop()
	top := len(f.code)
	f.loop.breaks = f.jumpIf(s.Condition, false)
	f.block(s.Stmts)
	f.line = s.Line()
	f.aim(f.jump(), top)
	f.leaveLoop()
}

func (f *function) repeatLoop(s *ast.RepeatStmt) {
	f.enterLoop()
	top := len(f.code)
	f.statements(s.Stmts)
	again := f.jumpIf(s.Condition, false)
	if f.capturedFrom(f.loop.locals) {
		f.closeFrom(f.loop.locals)
		f.loop.breaks = append(f.loop.breaks, f.jump()...)
		f.land(again)
		f.closeFrom(f.loop.locals)
		again = f.jump()
	}
	f.aim(again, top)
	f.leaveLoop()
}

func (f *function) numericLoop(s *ast.NumberForStmt) {
	f.enterLoop()
	base := f.push(s.Init)
	f.push(s.Limit)
	if s.Step != nil {
		f.push(s.Step)
	} else {
		f.emit(lua.OP_LOADK, f.reserve(1), f.constant(lua.LNumber(1)), 0)
	}
	f.declare("(index)", "(limit)", "(step)")
	f.line = s.Line()
	entry := f.emit(lua.OP_FORPREP, base, 0, 0)
	f.block(s.Stmts, s.Name)
	f.line = s.Line()
	f.land([]int{entry})
	f.aim([]int{f.emit(lua.OP_FORLOOP, base, 0, 0)}, entry+1)
	f.leaveLoop()
}

func (f *function) genericLoop(s *ast.GenericForStmt) {
	f.enterLoop()
	base := f.pushExactly(s.Exprs, 3)
	f.declare("(iterator)", "(state)", "(control)")
	f.line = s.Line()
	entry := f.jump()
	f.block(s.Stmts, s.Names...)
	f.line = s.Line()
	f.land(entry)
	f.emit(lua.OP_TFORLOOP, base, 0, len(s.Names))
	f.aim(f.jump(), entry[0]+1)
	f.leaveLoop()
}

func (f *function) leave(s *ast.ReturnStmt) {
	if len(s.Exprs) == 1 && !expands(s.Exprs[0]) {
		f.emit(lua.OP_RETURN, f.register(s.Exprs[0]), 2, 0)
		return
	}
	base := f.free
	if len(s.Exprs) == 1 {
		if call, ok := s.Exprs[0].(*ast.FuncCallExpr); ok {
			f.call(call, lua.OP_TAILCALL, lua.MultRet)
			f.emit(lua.OP_RETURN, base, 0, 0)
			return
		}
	}
	f.emit(lua.OP_RETURN, base, f.pushAll(s.Exprs)+1, 0)
}
