// Package vm opens the parts of gopher-lua's virtual machine that the sandbox
// must see and that the library does not export: frames, registers and the
// storage of a table. It is the only package of the sandbox that casts pointers.
//
// Each struct here repeats one of the library's field for field. CheckLayout
// compares them by reflection, so a release that moves a field fails the tests
// and the start instead of corrupting memory. It imports only gopher-lua.
package vm

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"unsafe"

	lua "github.com/yuin/gopher-lua"
)

// Thread is a lua.LState.
type Thread struct {
	G       *lua.Global
	Parent  *lua.LState
	Env     *lua.LTable
	Panic   func(*lua.LState)
	Dead    bool
	Options lua.Options

	Stop         int32
	Reg          *Registers
	Stack        interface{ Sp() int } // holds another interface type: reach it through CallStack
	Alloc        *Allocator
	CurrentFrame *Frame
	Wrapped      bool
	UVCache      *Upvalue // the open upvalues, by rising register
	HasErrorFunc bool     // while false, any error closes every upvalue of the thread
	MainLoop     func(*lua.LState, *Frame)
	Ctx          context.Context
	CtxCancelFn  context.CancelFunc
}

// Frame is one active call.
type Frame struct {
	Idx        int
	Fn         *lua.LFunction
	Parent     *Frame
	Pc         int // the next instruction
	Base       int // the register of the function itself
	LocalBase  int
	ReturnBase int
	NArgs      int
	NRet       int
	TailCall   int
}

// Registers is the value stack of a thread. A slot may hold Go's nil.
type Registers struct {
	Array   []lua.LValue
	Top     int
	GrowBy  int
	MaxSize int
	Alloc   *Allocator
	Handler interface{ overflow() }
}

// Allocator boxes numbers in blocks of Size.
type Allocator struct {
	Size          int
	Fptrs         []float64
	Fheader       unsafe.Pointer
	ScratchValue  lua.LValue
	ScratchValueP unsafe.Pointer
}

// Upvalue is a lua.Upvalue.
type Upvalue struct {
	Next   *Upvalue
	Reg    *Registers
	Index  int
	Value  lua.LValue
	Closed bool
}

// Table is a lua.LTable. Keys lists the keys of both maps in the order of
// insertion, deleted ones included, and K2I is its inverse, where there is one.
type Table struct {
	Metatable lua.LValue
	Array     []lua.LValue
	Dict      map[lua.LValue]lua.LValue
	StrDict   map[string]lua.LValue
	Keys      []lua.LValue
	K2I       map[lua.LValue]int
}

// OpenThread returns the inside of ls.
func OpenThread(ls *lua.LState) *Thread { return cast[Thread](ls) }

// OpenTable returns the inside of t.
func OpenTable(t *lua.LTable) *Table { return cast[Table](t) }

// OpenUpvalue returns the inside of u.
func OpenUpvalue(u *lua.Upvalue) *Upvalue { return cast[Upvalue](u) }

func cast[To, From any](p *From) *To {
	return (*To)(unsafe.Pointer(p)) //nolint:gosec // CheckLayout proves that the layouts agree.
}

// StringAddress identifies the bytes of s, so that a shared string is counted once.
func StringAddress(s string) *byte {
	return unsafe.StringData(s) //nolint:gosec // The pointer is only compared.
}

// CallStack is the stack of frames of a thread.
type CallStack interface {
	// SetSp pops down to a depth, which must be less than the present one.
	SetSp(depth int)
	Sp() int
}

// Boxer turns numbers into values with less allocation than a conversion.
type Boxer interface {
	LNumber2I(n lua.LNumber) lua.LValue
}

// OpenCallStack returns the frames of ls.
func OpenCallStack(ls *lua.LState) CallStack { return field[CallStack](ls, "stack") }

// OpenBoxer returns the number allocator of ls.
func OpenBoxer(ls *lua.LState) Boxer { return field[Boxer](ls, "alloc") }

func field[T any](ls *lua.LState, name string) T {
	f := reflect.ValueOf(ls).Elem().FieldByName(name)
	v, _ := reflect.NewAt(f.Type(), f.Addr().UnsafePointer()).Elem().Interface().(T)
	return v
}

// CheckLayout reports the first difference between our structs and the library's.
func CheckLayout() error {
	seen := map[reflect.Type]bool{}
	for ours, theirs := range map[reflect.Type]reflect.Type{
		reflect.TypeFor[Thread](): reflect.TypeFor[lua.LState](),
		reflect.TypeFor[Table]():  reflect.TypeFor[lua.LTable](),
	} {
		if err := sameLayout(ours, theirs, seen); err != nil {
			return fmt.Errorf("the Lua sandbox needs gopher-lua v1.1.2: %w", err)
		}
	}
	return nil
}

func sameLayout(ours, theirs reflect.Type, seen map[reflect.Type]bool) error {
	switch {
	case ours == theirs || seen[ours]:
		return nil
	case ours.Kind() == reflect.UnsafePointer && theirs.Kind() == reflect.Pointer:
		return nil
	case ours.Kind() != theirs.Kind() || ours.Size() != theirs.Size():
		return fmt.Errorf("%v is not laid out like %v", theirs, ours)
	case ours.Kind() == reflect.Pointer:
		return sameLayout(ours.Elem(), theirs.Elem(), seen)
	case ours.Kind() == reflect.Func || ours.Kind() == reflect.Interface:
		return nil
	case ours.Kind() != reflect.Struct || ours.NumField() != theirs.NumField():
		return fmt.Errorf("%v is not laid out like %v", theirs, ours)
	}
	seen[ours] = true
	for i := range ours.NumField() {
		a, b := ours.Field(i), theirs.Field(i)
		if !strings.EqualFold(a.Name, b.Name) {
			return fmt.Errorf("%v has the field %s in the place of %s", theirs, b.Name, a.Name)
		}
		if err := sameLayout(a.Type, b.Type, seen); err != nil {
			return err
		}
	}
	return nil
}
