package vm

import lua "github.com/yuin/gopher-lua"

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
	return Instruction(op<<26 | a<<18 | c<<9 | b) //nolint:gosec // The compiler bounds every operand.
}

// Current returns the instruction that a Lua frame is executing.
func (f *Frame) Current() Instruction {
	return Instruction(f.Fn.Proto.Code[f.Pc-1])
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
