package vm

import (
	"reflect"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

func TestOurStructsMatchTheLibrary(t *testing.T) {
	if err := CheckLayout(); err != nil {
		t.Fatal(err)
	}
}

func TestADifferentLayoutIsNoticed(t *testing.T) {
	type swapped struct {
		Metatable lua.LValue
		Keys      []lua.LValue
		Dict      map[lua.LValue]lua.LValue
		StrDict   map[string]lua.LValue
		Array     []lua.LValue
		K2I       map[lua.LValue]int
	}
	for _, ours := range []reflect.Type{reflect.TypeFor[swapped](), reflect.TypeFor[Upvalue]()} {
		if sameLayout(ours, reflect.TypeFor[lua.LTable](), map[reflect.Type]bool{}) == nil {
			t.Errorf("%v passed for an LTable", ours)
		}
	}
}
