package sandbox

import (
	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox/internal/tables"
	"dlmp/gameserver/script/sandbox/internal/vm"
)

// Prices in instructions, set so that each unit takes about the same time.
const (
	callCost       = 2
	newTableCost   = 6
	closureCost    = 8
	metamethodCost = 4
	comparedBytes  = 8 // of two strings, per instruction
)

// Done is the interpreter's only hook: it asks its context before each instruction. Here the instruction is paid
// for, and carried out if vm.Link hid it from the interpreter. A limit raises, so the channel is always nil.
func (t *thread) Done() <-chan struct{} {
	s := t.state
	if s.left <= 0 || s.abort != nil {
		s.checkAbort()
		s.spend(1)
	}
	s.left--

	frame := t.vm.CurrentFrame
	switch i := frame.Current(); i.Op() {
	case lua.OP_ADD, lua.OP_SUB, lua.OP_MUL, lua.OP_DIV, lua.OP_MOD, lua.OP_POW:
		t.result(frame, i, t.arithmetic(i, t.operand(frame, i.B()), t.operand(frame, i.C())))
	case lua.OP_UNM:
		t.result(frame, i, t.arithmetic(i, t.operand(frame, i.B()), t.operand(frame, i.B())))
	case lua.OP_GETTABLE:
		t.result(frame, i, t.index(i.B(), t.operand(frame, i.B()), t.operand(frame, i.C())))
	case lua.OP_GETGLOBAL:
		t.result(frame, i, t.index(noOperand, frame.Fn.Env, frame.Fn.Proto.Constants[i.Bx()]))
	case lua.OP_SELF:
		receiver := t.operand(frame, i.B())
		t.result(frame, i, t.index(i.B(), receiver, t.operand(frame, i.C())))
		t.vm.Reg.Set(frame.LocalBase+i.A()+1, receiver)
	case lua.OP_SETTABLE:
		t.assign(i.A(), t.operand(frame, i.A()), t.operand(frame, i.B()), t.operand(frame, i.C()))
	case lua.OP_SETGLOBAL:
		t.assign(noOperand, frame.Fn.Env, frame.Fn.Proto.Constants[i.Bx()], t.operand(frame, i.A()))
	case lua.OP_LEN:
		t.result(frame, i, t.length(i.B(), t.operand(frame, i.B())))
	case lua.OP_CONCAT:
		t.result(frame, i, t.concatenate(frame, i.B(), i.C()))
	case lua.OP_NEWTABLE:
		table, bytes := tables.New(i.B())
		s.pay(tables.Cost{Instructions: newTableCost, Bytes: bytes})
		t.result(frame, i, table)
	case lua.OP_SETLIST:
		t.setList(frame, i)
	case lua.OP_EQ, lua.OP_LT, lua.OP_LE:
		if left, ok := t.operand(frame, i.B()).(lua.LString); ok && len(left) >= comparedBytes {
			right, _ := t.operand(frame, i.C()).(lua.LString)
			s.spend(int64(min(len(left), len(right)) / comparedBytes))
		}
	case lua.OP_FORLOOP:
		s.spend(1) // It boxes two numbers.
	case lua.OP_FORPREP:
		t.prepareLoop(frame, i.A())
	case lua.OP_CALL, lua.OP_TAILCALL, lua.OP_TFORLOOP, lua.OP_RETURN, lua.OP_CLOSE, lua.OP_CLOSURE, lua.OP_VARARG:
		t.payForFrames(frame, i)
	}
	return nil
}

func (t *thread) operand(frame *vm.Frame, operand int) lua.LValue {
	if operand >= vm.ConstantBit {
		return frame.Fn.Proto.Constants[operand-vm.ConstantBit]
	}
	return t.vm.Reg.Array[frame.LocalBase+operand]
}

func (t *thread) result(frame *vm.Frame, i vm.Instruction, value lua.LValue) {
	t.vm.Reg.Set(frame.LocalBase+i.A(), value)
}

func (s *State) pay(cost tables.Cost) {
	if cost.Bytes > 0 {
		s.allocate(cost.Bytes)
	}
	s.spend(cost.Instructions)
}

// payForFrames charges for the instructions whose work in the interpreter has no fixed size.
func (t *thread) payForFrames(frame *vm.Frame, i vm.Instruction) {
	s := t.state
	switch i.Op() {
	case lua.OP_CALL, lua.OP_TFORLOOP:
		t.payForCall(frame)
	case lua.OP_TAILCALL:
		t.payForCall(frame)
		s.spend(t.openUpvalues() / 8)
	case lua.OP_RETURN:
		s.spend(t.openUpvalues()/8 + int64(t.vm.Reg.Top-frame.LocalBase)/16)
	case lua.OP_CLOSE:
		s.spend(t.openUpvalues() / 8)
	case lua.OP_CLOSURE:
		upvalues := int64(frame.Fn.Proto.FunctionPrototypes[i.Bx()].NumUpvalues)
		s.allocate(functionBytes + upvalues*upvalueBytes)
		s.spend(closureCost + upvalues*(1+t.openUpvalues()/8))
	case lua.OP_VARARG:
		s.spend(int64(frame.NArgs / 2))
	}
}

func (t *thread) payForCall(frame *vm.Frame) {
	if frame.Idx >= t.depthLimit {
		t.raise("stack overflow")
	}
	if reg := t.vm.Reg; len(reg.Array) > t.registers {
		grown := len(reg.Array) - t.registers
		t.registers, reg.GrowBy = len(reg.Array), len(reg.Array) // The library would grow by a constant.
		t.state.allocate(int64(grown) * registerBytes)
	}
	t.state.spend(callCost)
}

// openUpvalues counts a list that the interpreter walks whenever it opens or closes one.
func (t *thread) openUpvalues() (count int64) {
	for u := t.vm.UVCache; u != nil; u = u.Next {
		count++
	}
	return count
}

func (t *thread) setList(frame *vm.Frame, i vm.Instruction) {
	reg, first := t.vm.Reg, frame.LocalBase+i.A()+1
	end := first + i.B()
	if i.B() == 0 {
		end = reg.Top
	}
	table, _ := reg.Array[first-1].(*lua.LTable)
	t.state.pay(tables.SetList(table, frame.Following().Ax(), reg.Array[first:end]))
}

func (t *thread) prepareLoop(frame *vm.Frame, base int) {
	for i, role := range [...]string{"initial value", "limit", "step"} {
		slot := &t.vm.Reg.Array[frame.LocalBase+base+i]
		if _, ok := (*slot).(lua.LNumber); ok {
			continue
		}
		n, ok := t.state.library.Number(*slot)
		if !ok {
			t.raise("'for' " + role + " must be a number")
		}
		*slot = lua.LNumber(n)
	}
}
