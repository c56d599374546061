package stricttoml

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"dlmp/gameserver/spelling"
)

// fields returns a struct's fields by key, with those of embedded structs.
func fields(table reflect.Type) map[string]reflect.StructField {
	byKey := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(table) {
		tag, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		if field.IsExported() && !field.Anonymous && tag != "-" {
			byKey[cmp.Or(tag, strings.ToLower(field.Name))] = field
		}
	}
	return byKey
}

// unknown reports the last name of key, which table does not have.
func (b binder) unknown(key []string, table reflect.Type) error {
	name := key[len(key)-1]
	known := slices.Sorted(maps.Keys(fields(table)))
	hint := spelling.Suggest(name, known)
	if homes := homes(name, b.root, nil, nil); len(homes) > 0 && !slices.Contains(known, strings.ToLower(name)) {
		hint = " (it belongs " + strings.Join(homes, " or ") + ")"
	}
	if hint == "" && len(known) > 0 {
		hint = " (known keys: " + strings.Join(known, ", ") + ")"
	}
	return fmt.Errorf("%s:%d: unknown key %s%s", b.source.name, b.source.line(key), b.source.dotted(key), hint)
}

// homes lists the tables, at or below path, that have a key called name. outer
// holds the types on the way there, and ends the descent of a recursive one.
func homes(name string, table reflect.Type, path []string, outer []reflect.Type) []string {
	if slices.Contains(outer, table) {
		return nil
	}
	outer = append(slices.Clip(outer), table)
	switch table.Kind() {
	case reflect.Pointer, reflect.Slice:
		return homes(name, table.Elem(), path, outer)
	case reflect.Map:
		return homes(name, table.Elem(), within(path, "NAME"), outer)
	case reflect.Struct:
		var found []string
		byKey := fields(table)
		if _, ok := byKey[name]; ok && len(path) == 0 {
			found = append(found, "at the top level, above the first [section]")
		} else if ok {
			found = append(found, "under ["+strings.Join(path, ".")+"]")
		}
		for _, key := range slices.Sorted(maps.Keys(byKey)) {
			found = append(found, homes(name, byKey[key].Type, within(path, key), outer)...)
		}
		return found
	default:
		return nil
	}
}
