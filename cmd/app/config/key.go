package config

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"dlmp/gameserver/spelling"
)

// key is one setting of one Config, as its struct field describes it.
type key struct {
	section, name string // a playlist's section is "matchmaking.playlists.ID"
	tag           reflect.StructTag
	value         reflect.Value // settable
}

// keys lists the settings in the order of their declaration.
func (c *Config) keys() []key {
	var keys []key
	for section, table := range reflect.ValueOf(c).Elem().Fields() {
		if table.Kind() == reflect.Struct && section.IsExported() {
			keys = append(keys, c.keysOf(section.Tag.Get("toml"), table)...)
		}
	}
	return keys
}

func (c *Config) keysOf(section string, table reflect.Value) (keys []key) {
	for field, value := range table.Fields() {
		name := field.Tag.Get("toml")
		if value.Kind() != reflect.Map {
			keys = append(keys, key{section, name, field.Tag, value})
			continue
		}
		for _, id := range c.ids(name) {
			keys = append(keys, c.keysOf(section+"."+name+"."+id, value.MapIndex(reflect.ValueOf(id)).Elem())...)
		}
	}
	return keys
}

func (k key) path() []string { return append(strings.Split(k.section, "."), k.name) }

// Variable returns the name of the variable that overrides a key such as "web.listen".
func Variable(key string) string { return variableOf([]string{key}) }

func variableOf(path []string) string {
	return "DLMP_" + strings.ToUpper(strings.NewReplacer(".", "_", "-", "_").Replace(strings.Join(path, "_")))
}

// parse sets into from the text of a variable. Commas part the items of a list.
func parse(text string, into reflect.Value) error {
	if !utf8.ValidString(text) {
		return fmt.Errorf("expected UTF-8, got %q", text)
	}
	switch target := into.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return target.UnmarshalText([]byte(text))
	case *string:
		*target = text
	case *bool:
		truth, err := strconv.ParseBool(text)
		if err != nil {
			return fmt.Errorf("expected true or false, got %q", text)
		}
		*target = truth
	case *int:
		number, err := strconv.Atoi(text)
		if err != nil {
			return fmt.Errorf("expected a whole number, got %q", text)
		}
		*target = number
	case *float64:
		number, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return fmt.Errorf("expected a number, got %q", text)
		}
		*target = number
	default:
		return parseList(text, into)
	}
	return nil
}

func parseList(text string, into reflect.Value) error {
	if strings.HasPrefix(text, "[") {
		return fmt.Errorf("expected items parted by commas, without brackets or quotes, got %q", text)
	}
	into.SetZero()
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		into.Set(reflect.Append(into, reflect.Zero(into.Type().Elem())))
		if err := parse(item, into.Index(into.Len()-1)); err != nil {
			return err
		}
	}
	return nil
}

// allowed says what the key's tags allow, or "" when they set no bounds.
func (k key) allowed() string {
	if words := strings.Fields(k.tag.Get("oneof")); len(words) > 0 {
		last := len(words) - 1
		return `"` + strings.Join(words[:last], `", "`) + `" or "` + words[last] + `"`
	}
	bounds := k.tag.Get("range")
	switch {
	case bounds == "":
		return ""
	case k.value.Kind() == reflect.String:
		return bounds + " characters"
	case k.value.Kind() == reflect.Slice:
		return bounds + " items"
	}
	return bounds
}

// check holds the value to the key's tags.
func (k key) check() error {
	if words := strings.Fields(k.tag.Get("oneof")); len(words) > 0 && !slices.Contains(words, k.value.String()) {
		return fmt.Errorf("expected %s, got %q%s", k.allowed(), k.value, spelling.Suggest(k.value.String(), words))
	}
	low, high, bounded := strings.Cut(k.tag.Get("range"), " to ")
	if !bounded {
		return nil
	}
	measured := k.value
	if measured.Kind() == reflect.String {
		measured = reflect.ValueOf(utf8.RuneCountInString(measured.String()))
	} else if measured.Kind() == reflect.Slice {
		measured = reflect.ValueOf(measured.Len())
	}
	if n := measured.Convert(reflect.TypeFor[float64]()).Float(); n >= bound(low) && n <= bound(high) {
		return nil
	}
	return fmt.Errorf("expected %s, got %v", k.allowed(), measured)
}

// bound reads one end of a range tag: a number or a duration.
func bound(text string) float64 {
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return number
	}
	duration, err := time.ParseDuration(text)
	if err != nil {
		panic("config: bad range tag: " + text)
	}
	return float64(duration)
}
