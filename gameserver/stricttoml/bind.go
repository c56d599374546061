package stricttoml

import (
	"cmp"
	"encoding"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// binder copies go-toml's untyped values into the caller's types.
type binder struct {
	source *Source
	root   reflect.Type
}

func (b binder) bind(key []string, value any, into reflect.Value) error {
	if unmarshaler, ok := reflect.TypeAssert[encoding.TextUnmarshaler](into.Addr()); ok {
		return b.bindText(key, value, unmarshaler)
	}
	switch into.Kind() {
	case reflect.Pointer:
		if into.IsNil() {
			into.Set(reflect.New(into.Type().Elem()))
		}
		return b.bind(key, value, into.Elem())
	case reflect.Interface:
		into.Set(reflect.ValueOf(value))
		return nil
	case reflect.Struct, reflect.Map:
		return b.bindTable(key, value, into)
	case reflect.Slice, reflect.Array:
		return b.bindList(key, value, into)
	default:
		if expected := setScalar(value, into); expected != "" {
			return b.mismatch(key, expected, value)
		}
		return nil
	}
}

func (b binder) bindText(key []string, value any, into encoding.TextUnmarshaler) error {
	switch value.(type) {
	case string, int64, float64:
		// The type knows best what to say of a bare number, such as "add a unit".
		if err := into.UnmarshalText(fmt.Append(nil, value)); err != nil {
			return b.source.Errorf(key, "%w", err)
		}
	}
	if _, ok := value.(string); !ok {
		return b.mismatch(key, "text in quotes", value)
	}
	return nil
}

func (b binder) bindTable(key []string, value any, into reflect.Value) error {
	table, ok := value.(map[string]any)
	if !ok {
		return b.mismatch(key, "a table", value)
	}
	if into.Kind() == reflect.Map && into.IsNil() {
		into.Set(reflect.MakeMap(into.Type()))
	}
	inFileOrder := slices.SortedFunc(maps.Keys(table), func(x, y string) int {
		return cmp.Or(b.source.line(within(key, x))-b.source.line(within(key, y)), cmp.Compare(x, y))
	})
	bindEntry := b.bindField
	if into.Kind() == reflect.Map {
		bindEntry = b.bindMapEntry
	}
	for _, name := range inFileOrder {
		if err := bindEntry(within(key, name), table[name], into); err != nil {
			return err
		}
	}
	return nil
}

func (b binder) bindField(key []string, value any, into reflect.Value) error {
	field, ok := fields(into.Type())[key[len(key)-1]]
	if !ok {
		return b.unknown(key, into.Type())
	}
	return b.bind(key, value, into.FieldByIndex(field.Index))
}

func (b binder) bindMapEntry(key []string, value any, into reflect.Value) error {
	name := reflect.New(into.Type().Key()).Elem()
	if err := b.bind(key, key[len(key)-1], name); err != nil {
		return err
	}
	entry := reflect.New(into.Type().Elem()).Elem()
	if before := into.MapIndex(name); before.IsValid() {
		entry.Set(before)
	}
	if err := b.bind(key, value, entry); err != nil {
		return err
	}
	into.SetMapIndex(name, entry)
	return nil
}

func (b binder) bindList(key []string, value any, into reflect.Value) error {
	items, ok := value.([]any)
	if !ok {
		return b.mismatch(key, "a list in [brackets]", value)
	}
	if into.Kind() == reflect.Slice {
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	}
	if into.Len() != len(items) {
		return b.source.Errorf(key, "expected a list of %d, got %d", into.Len(), len(items))
	}
	for i, item := range items {
		if err := b.bind(within(key, strconv.Itoa(i)), item, into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

// setScalar stores value, or returns what it should have been.
func setScalar(value any, into reflect.Value) (expected string) {
	switch {
	case into.Kind() == reflect.String:
		text, ok := value.(string)
		if !ok {
			return "text in quotes"
		}
		into.SetString(text)
	case into.Kind() == reflect.Bool:
		truth, ok := value.(bool)
		if !ok {
			return "true or false"
		}
		into.SetBool(truth)
	case into.CanFloat():
		if whole, ok := value.(int64); ok {
			value = float64(whole)
		}
		number, ok := value.(float64)
		if !ok || math.IsNaN(number) || math.IsInf(number, 0) || into.OverflowFloat(number) {
			return "a number"
		}
		into.SetFloat(number)
	default:
		return setInteger(value, into)
	}
	return ""
}

func setInteger(value any, into reflect.Value) (expected string) {
	number, ok := value.(int64)
	if !ok {
		return "a whole number"
	}
	spare := 64 - into.Type().Bits()
	if into.CanUint() {
		if number < 0 || into.OverflowUint(uint64(number)) {
			return fmt.Sprintf("a whole number from 0 to %d", uint64(math.MaxUint64)>>spare)
		}
		into.SetUint(uint64(number))
		return ""
	}
	if into.OverflowInt(number) {
		return fmt.Sprintf("a whole number from %d to %d", int64(math.MinInt64)>>spare, int64(math.MaxInt64)>>spare)
	}
	into.SetInt(number)
	return ""
}

func (b binder) mismatch(key []string, expected string, value any) error {
	return b.source.Errorf(key, "expected %s, got %s", expected, describe(value))
}

func describe(value any) string {
	switch value := value.(type) {
	case string:
		return fmt.Sprintf("%.60q", value)
	case int64, bool:
		return fmt.Sprint(value)
	case float64:
		text := strings.ToLower(fmt.Sprint(value))
		if !strings.ContainsAny(text, ".en") { // a fraction, an exponent, inf or nan
			text += ".0"
		}
		return text
	case []any:
		return "a list"
	case map[string]any:
		return "a table"
	}
	return "a date or time"
}

func within(key []string, name string) []string {
	return append(slices.Clip(key), name)
}
