package sandbox

import (
	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox/internal/tables"
	"dlmp/gameserver/script/sandbox/internal/vm"
)

// What Go allocates for each kind of value, in bytes.
const (
	numberBytes   = 24 // boxed in a block whose other numbers are often garbage
	stringBytes   = 24 // besides the text
	functionBytes = 64
	upvalueBytes  = 56
	userDataBytes = 64
	holdBytes     = 64
	registerBytes = 16
	frameBytes    = 88
	threadBytes   = 9000 // with its first registers and frames

	// sharedString is the length from which a string is worth counting only once.
	sharedString = 48
)

// census adds up the values that can be reached. It keeps its own stack, since data may nest without bound.
type census struct {
	bytes   int64
	seen    map[any]struct{}
	strings map[*byte]int
	pending []lua.LValue
}

// Footprint estimates the bytes that an idle State keeps alive, for showing to people. The estimate in [Usage]
// lags by up to a megabyte, which is all of a small State, so this walks a small one afresh. So it does one whose
// estimate owed much to tasks that have ended, since it may allocate too little to renew that. It changes no budget.
func (s *State) Footprint() int64 {
	ended := int64(s.memory.waiting-len(s.waiting)) * threadBytes
	if s.closed || s.root != nil || s.memory.live >= minAllowance && ended < s.memory.live/4 {
		return s.memory.live
	}
	return s.estimate()
}

// estimate returns the bytes that s keeps alive.
func (s *State) estimate() int64 {
	c := census{seen: make(map[any]struct{}, s.memory.live/1024), strings: map[*byte]int{}}
	c.add(s.main.G.Global)
	c.add(s.main.G.Registry)
	c.add(s.main.GetMetatable(lua.LString("")))
	if s.root != nil {
		c.add(s.root.lua)
	}
	for task := range s.waiting {
		c.add(task.root.lua)
	}
	for v := range s.held {
		c.bytes += holdBytes
		c.add(*v)
	}
	for len(c.pending) > 0 {
		v := c.pending[len(c.pending)-1]
		c.pending = c.pending[:len(c.pending)-1]
		c.visit(v)
	}
	return c.bytes
}

func (c *census) first(object any) bool {
	before := len(c.seen)
	c.seen[object] = struct{}{}
	return len(c.seen) > before
}

func (c *census) add(value lua.LValue) {
	switch v := value.(type) {
	case lua.LNumber:
		c.bytes += numberBytes
	case lua.LString:
		c.addString(string(v))
	case *lua.LTable, *lua.LFunction, *lua.LState, *lua.LUserData:
		if c.first(v) {
			c.pending = append(c.pending, v)
		}
	}
}

func (c *census) addString(text string) {
	c.bytes += stringBytes
	counted := 0
	if len(text) >= sharedString {
		address := vm.StringAddress(text)
		counted = c.strings[address]
		c.strings[address] = max(counted, len(text))
	}
	c.bytes += int64(max(len(text)-counted, 0))
}

func (c *census) addAll(values []lua.LValue) {
	for _, v := range values {
		c.add(v)
	}
}

func (c *census) visit(value lua.LValue) {
	switch v := value.(type) {
	case *lua.LTable:
		c.visitTable(v)
	case *lua.LFunction:
		c.visitFunction(v)
	case *lua.LState:
		c.visitThread(threadOf(v))
	case *lua.LUserData:
		c.bytes += userDataBytes
		c.add(v.Metatable)
	}
}

func (c *census) visitTable(table *lua.LTable) {
	c.bytes += tables.Size(table)
	t := vm.OpenTable(table)
	c.add(t.Metatable)
	c.addAll(t.Array)
	c.addAll(t.Keys)
	for _, v := range t.StrDict {
		c.add(v)
	}
	for _, v := range t.Dict {
		c.add(v)
	}
}

func (c *census) visitFunction(fn *lua.LFunction) {
	c.bytes += functionBytes + 8*int64(len(fn.Upvalues))
	for _, upvalue := range fn.Upvalues {
		if upvalue != nil && c.first(upvalue) {
			c.bytes += upvalueBytes
			c.add(upvalue.Value())
			c.addRegisters(vm.OpenUpvalue(upvalue))
		}
	}
	if fn.Proto != nil {
		c.addProto(fn.Proto)
	}
}

// addRegisters counts the stack that an open upvalue keeps alive, even when its coroutine is lost.
func (c *census) addRegisters(upvalue *vm.Upvalue) {
	if !upvalue.Closed && upvalue.Reg != nil {
		c.addStack(upvalue.Reg)
	}
}

func (c *census) addStack(reg *vm.Registers) {
	if c.first(reg) {
		c.bytes += threadBytes + registerBytes*int64(len(reg.Array)-initialRegisters)
		c.addAll(reg.Array[:reg.Top])
	}
}

func (c *census) addProto(proto *lua.FunctionProto) {
	if !c.first(proto) {
		return
	}
	c.bytes += int64(256 + 8*len(proto.Code) + 32*len(proto.Constants) + 24*len(proto.DbgCalls) + 64*len(proto.DbgLocals))
	c.addAll(proto.Constants)
	for _, inner := range proto.FunctionPrototypes {
		c.addProto(inner)
	}
}

func (c *census) visitThread(t *thread) {
	if t == nil {
		return
	}
	c.addStack(t.vm.Reg)
	for frame := t.vm.CurrentFrame; frame != nil; frame = frame.Parent {
		c.bytes += frameBytes
		c.add(frame.Fn)
	}
	if t.body != nil {
		c.add(t.body)
	}
	if t.child != nil {
		c.add(t.child.lua)
	}
}

// shallowSize guesses the bytes of a value that Go hands in, without walking it.
func shallowSize(value lua.LValue) int64 {
	switch v := value.(type) {
	case lua.LString:
		return stringBytes + int64(len(v))
	case *lua.LTable:
		return 2 * tables.Size(v)
	}
	return numberBytes
}
