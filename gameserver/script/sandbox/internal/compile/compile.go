// Package compile turns Lua 5.1 source into bytecode for gopher-lua's interpreter.
//
// It uses the library's parser but not its code generator, which miscompiles
// multiple assignment, assignment to a parameter, closures in a loop left by
// break, long table constructors and more, and takes quadratic time. The code
// is linked by vm.Link, so it runs only in the sandbox. The package imports
// gopher-lua, vm and number.
package compile

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"

	"dlmp/gameserver/script/sandbox/internal/vm"
)

// The limits on source.
const (
	MaxSource    = 1 << 20 // bytes
	maxNesting   = 200     // blocks and brackets
	maxChain     = 2000    // operators or suffixes in one expression
	maxName      = 255     // bytes
	maxLocals    = 200
	maxUpvalues  = 255
	maxRegisters = 250
)

// Error is a fault in the source.
type Error struct {
	Line int
	Text string
}

func (e *Error) Error() string { return fmt.Sprintf("%d: %s", e.Line, e.Text) }

// Source compiles one file. Its error is an *Error.
func Source(name string, source []byte) (proto *lua.FunctionProto, err error) {
	if len(source) > MaxSource {
		return nil, &Error{1, fmt.Sprintf("the source has %d bytes and the limit is %d; split it", len(source), MaxSource)}
	}
	if source, err = prepare(source); err != nil {
		return nil, err
	}
	outline := scan(source)
	if outline.excess != nil {
		return nil, outline.excess
	}
	tree, err := parse.Parse(bytes.NewReader(source), name)
	if err != nil {
		return nil, outline.explain(err)
	}
	defer func() {
		if cause := recover(); cause != nil {
			fault, ok := cause.(*Error)
			if !ok {
				panic(cause)
			}
			err = fault
		}
	}()
	main := &ast.FunctionExpr{ParList: &ast.ParList{HasVargs: true}, Stmts: tree}
	main.SetLastLine(outline.lastLine)
	return newFunction(&unit{name: name}, nil).compile(main, false), nil
}

// unit is what the functions of one file share.
type unit struct {
	name  string
	line  int // of the code being emitted
	depth int // of the expression being compiled
}

// function is a function being compiled. Its locals fill the first registers, and temporaries are stacked above.
type function struct {
	*unit
	outer     *function
	proto     *lua.FunctionProto
	code      []vm.Instruction
	constants map[any]int
	locals    []local
	free      int // the first unused register
	loop      *loop
}

type local struct {
	name     string
	captured bool
}

func newFunction(u *unit, outer *function) *function {
	return &function{unit: u, outer: outer, proto: &lua.FunctionProto{SourceName: u.name}, constants: map[any]int{}}
}

func (f *function) compile(e *ast.FunctionExpr, method bool) *lua.FunctionProto {
	p := f.proto
	p.LineDefined, p.LastLineDefined = e.Line(), e.LastLine()
	names := e.ParList.Names
	if method {
		names = append([]string{"self"}, names...)
	}
	f.declare(names...)
	f.reserve(len(names))
	p.NumParameters = uint8(len(names))
	if e.ParList.HasVargs {
		p.IsVarArg = lua.VarArgIsVarArg
	}
	f.statements(e.Stmts)
	f.line = e.LastLine()
	f.emit(lua.OP_RETURN, 0, 1, 0)
	p.Code = vm.Link(f.code)
	p.NumUpvalues = uint8(len(p.DbgUpvalues))
	return p
}

func (f *function) fail(format string, args ...any) {
	panic(&Error{max(f.line, 1), fmt.Sprintf(format, args...)})
}

func (f *function) emit(op, a, b, c int) int {
	f.code = append(f.code, vm.Encode(op, a, b, c))
	f.proto.DbgSourcePositions = append(f.proto.DbgSourcePositions, f.line)
	return len(f.code) - 1
}

// jump emits a jump whose target is set later.
func (f *function) jump() []int { return []int{f.emit(lua.OP_JMP, 0, 0, 0)} }

func (f *function) aim(jumps []int, target int) {
	for _, pc := range jumps {
		distance := target - pc - 1
		if distance < -vm.MaxJump || distance > vm.MaxJump {
			f.fail("control structure too long")
		}
		f.code[pc] = vm.Encode(f.code[pc].Op(), f.code[pc].A(), distance+vm.MaxJump, 0)
	}
}

func (f *function) land(jumps []int) { f.aim(jumps, len(f.code)) }

// reserve takes count registers and returns the first.
func (f *function) reserve(count int) int {
	f.free += count
	if f.free > maxRegisters {
		f.fail("function or expression too complex")
	}
	// The interpreter loses the last register in a tail call, so there is always a spare.
	f.proto.NumUsedRegisters = max(f.proto.NumUsedRegisters, uint8(f.free+1))
	return f.free - count
}

func (f *function) constant(v lua.LValue) int {
	var key any = v
	if n, ok := v.(lua.LNumber); ok {
		key = math.Float64bits(float64(n)) // 0 and -0 are equal, but are not the same constant
	}
	index, known := f.constants[key]
	if !known {
		index = len(f.constants)
		if index > vm.MaxBx {
			f.fail("too many constants in one function")
		}
		f.constants[key] = index
		f.proto.Constants = append(f.proto.Constants, v)
	}
	return index
}

// declare brings locals into scope, in the registers after those of the present ones.
func (f *function) declare(names ...string) {
	if len(f.locals)+len(names) > maxLocals {
		f.fail("more than %d local variables in one function", maxLocals)
	}
	for _, name := range names {
		f.locals = append(f.locals, local{name: name})
	}
}

// local returns the register of a local variable, or -1.
func (f *function) local(name string) int {
	for register, l := range slices.Backward(f.locals) {
		if l.name == name {
			return register
		}
	}
	return -1
}

// upvalue returns the index of a variable of an enclosing function, or -1. While f is being compiled, the scopes
// around it stand still, so a name means one variable.
func (f *function) upvalue(name string) int {
	p := f.proto
	if index := slices.Index(p.DbgUpvalues, name); index >= 0 {
		return index
	}
	if f.outer == nil || f.outer.local(name) < 0 && f.outer.upvalue(name) < 0 {
		return -1
	}
	if len(p.DbgUpvalues) == maxUpvalues {
		f.fail("more than %d upvalues in one function", maxUpvalues)
	}
	p.DbgUpvalues = append(p.DbgUpvalues, name)
	return len(p.DbgUpvalues) - 1
}

func (f *function) closure(e *ast.FunctionExpr, method bool, to int) {
	inner := newFunction(f.unit, f).compile(e, method)
	f.line = e.Line()
	f.emit(lua.OP_CLOSURE, to, len(f.proto.FunctionPrototypes), 0)
	f.proto.FunctionPrototypes = append(f.proto.FunctionPrototypes, inner)
	for _, name := range inner.DbgUpvalues {
		if register := f.local(name); register >= 0 {
			f.locals[register].captured = true
			f.emit(lua.OP_MOVE, 0, register, 0)
		} else {
			f.emit(lua.OP_GETUPVAL, 0, f.upvalue(name), 0)
		}
	}
}

// note names, for error messages, the variable that the last instruction reads from an operand.
func (f *function) note(operand int, e ast.Expr) {
	var kind, name string
	switch e := e.(type) {
	case *ast.IdentExpr:
		kind, name = "global", e.Value
		if f.local(name) >= 0 {
			kind = "local"
		} else if f.upvalue(name) >= 0 {
			kind = "upvalue"
		}
	case *ast.AttrGetExpr:
		kind, name = "field", "?"
		if key, ok := e.Key.(*ast.StringExpr); ok {
			name = excerpt(key.Value)
		}
	default:
		return
	}
	vm.Note(f.proto, len(f.code)-1, operand, kind+" '"+name+"'")
}
