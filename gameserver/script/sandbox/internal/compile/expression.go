package compile

import (
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"dlmp/gameserver/script/sandbox/internal/number"
	"dlmp/gameserver/script/sandbox/internal/vm"
)

var arithmetic = map[string]int{
	"+": lua.OP_ADD, "-": lua.OP_SUB, "*": lua.OP_MUL, "/": lua.OP_DIV, "%": lua.OP_MOD, "^": lua.OP_POW,
}

// push evaluates e into a new register.
func (f *function) push(e ast.Expr) int {
	to := f.reserve(1)
	f.into(e, to)
	return to
}

// register evaluates e into a new register, unless it is a local and so has one.
func (f *function) register(e ast.Expr) int {
	if register := f.localOf(e); register >= 0 {
		return register
	}
	return f.push(e)
}

func (f *function) localOf(e ast.Expr) int {
	if name, ok := e.(*ast.IdentExpr); ok {
		return f.local(name.Value)
	}
	return -1
}

// operand is like register, but may return a constant.
func (f *function) operand(e ast.Expr) int {
	if v := f.literal(e); v != nil {
		return f.constantOperand(v)
	}
	return f.register(e)
}

func (f *function) constantOperand(v lua.LValue) int {
	index := f.constant(v)
	if index < vm.ConstantBit {
		return index | vm.ConstantBit
	}
	to := f.reserve(1)
	f.emit(lua.OP_LOADK, to, index, 0)
	return to
}

// literal returns the value of a constant expression, or nil.
func (f *function) literal(expr ast.Expr) lua.LValue {
	switch e := expr.(type) {
	case *ast.NilExpr:
		return lua.LNil
	case *ast.TrueExpr:
		return lua.LTrue
	case *ast.FalseExpr:
		return lua.LFalse
	case *ast.StringExpr:
		return lua.LString(e.Value)
	case *ast.NumberExpr:
		return f.numeral(e)
	case *ast.UnaryMinusOpExpr:
		if n, ok := e.Expr.(*ast.NumberExpr); ok {
			return -f.numeral(n)
		}
	}
	return nil
}

func (f *function) numeral(e *ast.NumberExpr) lua.LNumber {
	n, ok := number.Parse(e.Value)
	if !ok {
		f.line = e.Line()
		f.fail("malformed number near '%s'", excerpt(e.Value))
	}
	return lua.LNumber(n)
}

func (f *function) descend(e ast.Expr) {
	f.line = e.Line()
	if f.depth++; f.depth > maxChain {
		f.fail("expression too long (more than %d operators); split it", maxChain)
	}
}

// into evaluates e into a register, which is the newest temporary or, if e writesOnce, a local.
func (f *function) into(e ast.Expr, to int) {
	f.descend(e)
	free := f.free
	if v := f.literal(e); v != nil {
		f.emit(lua.OP_LOADK, to, f.constant(v), 0)
	} else {
		if to >= len(f.locals) {
			f.free = to // The first operand may use it, so that a long chain needs no more registers than a short one.
		}
		f.evaluate(e, to)
	}
	f.free = free
	f.depth--
}

func (f *function) evaluate(expr ast.Expr, to int) {
	switch e := expr.(type) {
	case *ast.IdentExpr:
		f.variable(e.Value, to)
	case *ast.AttrGetExpr:
		f.index(e, to)
	case *ast.FuncCallExpr, *ast.Comma3Expr:
		f.pushMany(e, 1)
	case *ast.FunctionExpr:
		f.closure(e, false, to)
	case *ast.TableExpr:
		f.table(e)
	case *ast.ArithmeticOpExpr:
		left, right := f.operand(e.Lhs), f.operand(e.Rhs)
		f.line = e.Rhs.Line()
		f.emit(arithmetic[e.Operator], to, left, right)
		f.note(left, e.Lhs)
		f.note(right, e.Rhs)
	case *ast.StringConcatOpExpr:
		f.concatenate(e, to)
	case *ast.UnaryMinusOpExpr:
		f.unary(lua.OP_UNM, e.Expr, to)
	case *ast.UnaryLenOpExpr:
		f.unary(lua.OP_LEN, e.Expr, to)
	case *ast.UnaryNotOpExpr:
		f.emit(lua.OP_NOT, to, f.register(e.Expr), 0)
	case *ast.RelationalOpExpr:
		holds := f.compare(e, true)
		f.emit(lua.OP_LOADBOOL, to, 0, 1)
		f.land(holds)
		f.emit(lua.OP_LOADBOOL, to, 1, 0)
	case *ast.LogicalOpExpr:
		f.emit(lua.OP_TEST, f.push(e.Lhs), 0, bit(e.Operator == "or"))
		decided := f.jump()
		f.into(e.Rhs, to)
		f.land(decided)
	}
}

func (f *function) variable(name string, to int) {
	if register := f.local(name); register >= 0 {
		f.emit(lua.OP_MOVE, to, register, 0)
	} else if index := f.upvalue(name); index >= 0 {
		f.emit(lua.OP_GETUPVAL, to, index, 0)
	} else {
		f.emit(lua.OP_GETGLOBAL, to, f.constant(lua.LString(name)), 0)
	}
}

func (f *function) index(e *ast.AttrGetExpr, to int) {
	table, key := f.register(e.Object), f.operand(e.Key)
	f.line = e.Key.Line()
	f.emit(lua.OP_GETTABLE, to, table, key)
	f.note(table, e.Object)
}

func (f *function) unary(op int, e ast.Expr, to int) {
	from := f.register(e)
	f.emit(op, to, from, 0)
	f.note(from, e)
}

func (f *function) concatenate(e *ast.StringConcatOpExpr, to int) {
	parts := []ast.Expr{e.Lhs}
	for {
		rest, ok := e.Rhs.(*ast.StringConcatOpExpr)
		if !ok {
			break
		}
		parts, e = append(parts, rest.Lhs), rest
	}
	parts = append(parts, e.Rhs)
	first := f.free
	for _, part := range parts {
		f.push(part)
	}
	f.emit(lua.OP_CONCAT, to, first, f.free-1)
	for i, part := range parts {
		f.note(first+i, part)
	}
}

// jumpIf returns the jumps that are taken when the truth of e is want. Otherwise the code falls through.
func (f *function) jumpIf(expr ast.Expr, want bool) (jumps []int) {
	f.descend(expr)
	free := f.free
	switch e := expr.(type) {
	case *ast.UnaryNotOpExpr:
		jumps = f.jumpIf(e.Expr, !want)
	case *ast.RelationalOpExpr:
		jumps = f.compare(e, want)
	case *ast.LogicalOpExpr:
		decides := e.Operator == "or"
		early := f.jumpIf(e.Lhs, decides)
		jumps = f.jumpIf(e.Rhs, want)
		if decides == want {
			jumps = append(early, jumps...)
		} else {
			f.land(early)
		}
	default:
		if v := f.literal(e); v == nil {
			f.emit(lua.OP_TEST, f.register(e), 0, bit(want))
			jumps = f.jump()
		} else if lua.LVAsBool(v) == want {
			jumps = f.jump()
		}
	}
	f.free = free
	f.depth--
	return jumps
}

func (f *function) compare(e *ast.RelationalOpExpr, want bool) []int {
	left, right := f.operand(e.Lhs), f.operand(e.Rhs)
	f.line = e.Rhs.Line()
	switch e.Operator {
	case "==":
		f.emit(lua.OP_EQ, bit(want), left, right)
	case "~=":
		f.emit(lua.OP_EQ, bit(!want), left, right)
	case "<":
		f.emit(lua.OP_LT, bit(want), left, right)
	case ">":
		f.emit(lua.OP_LT, bit(want), right, left)
	case "<=":
		f.emit(lua.OP_LE, bit(want), left, right)
	case ">=":
		f.emit(lua.OP_LE, bit(want), right, left)
	}
	return f.jump()
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}
