package vm

import (
	"sort"

	lua "github.com/yuin/gopher-lua"
)

// Instruction is one word of gopher-lua's bytecode.
type Instruction uint32

// The ranges of operands. An "RK" operand is a register, or ConstantBit plus the index of a constant.
const (
	ConstantBit = 1 << 8
	MaxBx       = 1<<18 - 1
	MaxJump     = MaxBx >> 1
)

// Op returns the lua.OP_ code.
func (i Instruction) Op() int { return int(i >> 26) }

// A returns the first operand.
func (i Instruction) A() int { return int(i>>18) & 0xff }

// B returns the second operand.
func (i Instruction) B() int { return int(i) & 0x1ff }

// C returns the third operand.
func (i Instruction) C() int { return int(i>>9) & 0x1ff }

// Bx returns B and C as one operand.
func (i Instruction) Bx() int { return int(i) & MaxBx }

// Encode builds an instruction. For the forms with Bx, pass it as b and zero as c.
func Encode(op, a, b, c int) Instruction {
	return Instruction(op<<26 | a<<18 | c<<9 | b)
}

// Ax returns A, B and C as one operand.
func (i Instruction) Ax() int { return int(i) & (1<<26 - 1) }

// Link returns the Code of a function. It holds the instructions twice: first as the interpreter gets them, with
// a no-op in place of each that the sandbox carries out itself, then unchanged, for Current.
func Link(code []Instruction) []uint32 {
	linked := make([]uint32, 2*len(code))
	for pc, i := range code {
		linked[len(code)+pc] = uint32(i)
		switch i.Op() {
		case lua.OP_GETTABLE, lua.OP_SETTABLE, lua.OP_GETGLOBAL, lua.OP_SETGLOBAL, lua.OP_SELF,
			lua.OP_NEWTABLE, lua.OP_SETLIST, lua.OP_LEN, lua.OP_CONCAT,
			lua.OP_ADD, lua.OP_SUB, lua.OP_MUL, lua.OP_DIV, lua.OP_MOD, lua.OP_POW, lua.OP_UNM:
			i = Encode(lua.OP_NOP, 0, 0, 0)
		}
		linked[pc] = uint32(i)
	}
	return linked
}

// Current returns the instruction that a Lua frame is executing.
func (f *Frame) Current() Instruction {
	code := f.Fn.Proto.Code
	return Instruction(code[len(code)/2+f.Pc-1])
}

// Following returns the instruction after the current one.
func (f *Frame) Following() Instruction {
	code := f.Fn.Proto.Code
	return Instruction(code[len(code)/2+f.Pc])
}

// Note records that the instruction at pc reads a variable, such as "field 'x'", from a register. Notes are kept
// in the order of pc, in DbgLocals, which only the absent debug library would read.
func Note(p *lua.FunctionProto, pc, register int, variable string) {
	p.DbgLocals = append(p.DbgLocals, &lua.DbgLocalInfo{Name: variable, StartPc: pc, EndPc: register})
}

// Variable returns the Note for a register of the current instruction, or "".
func (f *Frame) Variable(register int) string {
	notes, pc := f.Fn.Proto.DbgLocals, f.Pc-1
	i := sort.Search(len(notes), func(i int) bool { return notes[i].StartPc >= pc })
	for ; i < len(notes) && notes[i].StartPc == pc; i++ {
		if notes[i].EndPc == register {
			return notes[i].Name
		}
	}
	return ""
}

// Line returns the source line that a Lua frame is executing.
func (f *Frame) Line() int {
	return f.Fn.Proto.DbgSourcePositions[max(f.Pc-1, 0)]
}

// CloseUpvalues detaches the variables at and above a register from the stack.
func (t *Thread) CloseUpvalues(from int) {
	link := &t.UVCache
	for *link != nil && (*link).Index < from {
		link = &(*link).Next
	}
	for u := *link; u != nil; {
		next := u.Next
		*u = Upvalue{Value: u.Reg.Array[u.Index], Closed: true}
		if u.Value == nil {
			u.Value = lua.LNil
		}
		u = next
	}
	*link = nil
}

// Truncate drops the registers at and above top.
func (r *Registers) Truncate(top int) {
	if top < r.Top {
		clear(r.Array[top:r.Top])
	}
	r.Top = top
}

// Set writes a register of the current frame, for which there is always room.
func (r *Registers) Set(index int, v lua.LValue) {
	r.Array[index] = v
	r.Top = max(r.Top, index+1)
}
