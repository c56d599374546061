package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"dlmp/authsite/link"
	"dlmp/gameserver/spelling"
)

// editable lists the keys that an admin may change without a shell. None holds a secret, names a file
// or an address, or can put the panel out of reach.
var editable = []string{"server.name", "server.motd", "game.max_players", "game.view_distance", link.KeyResources}

func (k key) String() string { return k.section + "." + k.name }

func (k key) label() string {
	words := strings.NewReplacer("_", " ", "motd", "message of the day").Replace(k.name)
	return strings.ToUpper(words[:1]) + words[1:]
}

// typed spells the value as [parse] reads it.
func (k key) typed() string {
	if items, ok := k.value.Interface().([]string); ok {
		return strings.Join(items, ", ")
	}
	return fmt.Sprint(k.value)
}

func (c *Config) editableKey(name string) (key, error) {
	for _, k := range c.keys() {
		if k.String() != name {
			continue
		}
		if !slices.Contains(editable, name) {
			return key{}, fmt.Errorf("%s can be changed only in %s itself", name, FileName)
		}
		return k, nil
	}
	return key{}, fmt.Errorf("unknown key %q%s", name, spelling.Suggest(name, editable))
}

// Editable describes the keys that [Edit] can change, with their values here and in the running configuration.
func (c Config) Editable(running Config) []link.Setting {
	var all []link.Setting
	for _, k := range c.keys() {
		if !slices.Contains(editable, k.String()) {
			continue
		}
		inForce, _ := running.editableKey(k.String())
		setting := link.Setting{
			Key: k.String(), Label: k.label(), Help: k.tag.Get("doc"), Allowed: k.allowed(),
			Numeric: k.value.CanInt() || k.value.CanFloat(), List: k.value.Kind() == reflect.Slice, Saved: k.typed(), Running: inForce.typed(),
		}
		if variable := variableOf(k.path()); c.variables[variable] {
			setting.Variable = variable
		}
		all = append(all, setting)
	}
	return all
}

// Edit changes one key of a server.toml, and leaves the file's other bytes as they are.
type Edit struct {
	// Dir and Environ are those of [Load].
	Dir     string
	Environ []string
	Key     string
	// Value returns the new value, written as in a variable.
	Value func(before Config) (string, error)
	// Check may refuse the result.
	Check func(before, after Config) error
	// Write replaces a file atomically.
	Write func(path string, data []byte, perm fs.FileMode) error
}

// Apply writes the file only if the result loads, and differs from what was there in that value alone.
// The caller runs one at a time.
func (e Edit) Apply() error {
	path := filepath.Join(e.Dir, FileName)
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot read %s: %w", FileName, Reason(err))
	}
	before, err := fromBytes(data, e.Environ)
	if err != nil {
		return fmt.Errorf("%s has a mistake that must be mended first: %w", FileName, err)
	}
	want := before
	k, err := e.assign(&want)
	if err != nil || reflect.DeepEqual(want, before) {
		return err
	}
	edited, err := rewrite(data, k)
	if err != nil {
		return fmt.Errorf("%s cannot be edited, because %w", FileName, err)
	}
	after, err := fromBytes(edited, e.Environ)
	if err != nil || !sameValues(after, want) {
		return fmt.Errorf("the way that %s is written keeps %s from being changed safely; edit the file itself", FileName, k)
	}
	if err := e.Check(before, after); err != nil {
		return err
	}
	if now, _ := os.ReadFile(path); !slices.Equal(now, data) {
		return fmt.Errorf("nothing was saved, because something else has just changed %s; try again", FileName)
	}
	if err := e.replace(path, edited); err != nil {
		return fmt.Errorf("nothing was saved, because the server cannot write %s or its folder: %w", FileName, Reason(err))
	}
	return nil
}

// assign puts the new value in c, if it is allowed.
func (e Edit) assign(c *Config) (key, error) {
	k, err := c.editableKey(e.Key)
	if err != nil {
		return k, err
	}
	if variable := variableOf(k.path()); c.variables[variable] {
		return k, fmt.Errorf("the variable %s overrides %s, so a change in %s would have no effect", variable, k, FileName)
	}
	text, err := e.Value(*c)
	if err != nil {
		return k, err
	}
	if err := parse(strings.TrimSpace(text), k.value); err != nil {
		return k, err
	}
	return k, Reason(c.validate())
}

// Reason returns what an error says without its place, such as the line from [Config.Errorf] or a file's path.
func Reason(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// fromBytes is [Load] for a file that is not on the disk, and leaves its paths relative.
func fromBytes(data []byte, environ []string) (c Config, err error) {
	c = Default()
	if err := c.decode(data); err != nil {
		return c, err
	}
	if err := c.readEnvironment(environ); err != nil {
		return c, err
	}
	err = c.validate()
	return c, err
}

// sameValues compares printed forms, in which an empty list equals none and a resource's nan equals itself.
func sameValues(a, b Config) bool {
	printed := func(c Config) string {
		text := fmt.Appendf(nil, "%#v", c.Settings)
		for _, k := range c.keys() {
			text = fmt.Appendf(text, "\n%q", literal(k.value))
		}
		return string(text)
	}
	return printed(a) == printed(b)
}

func rewrite(data []byte, k key) ([]byte, error) {
	d, err := openDocument(data)
	if err != nil {
		return nil, err
	}
	switch value := k.value.Interface().(type) {
	case []string:
		d.setList(k.section, k.name, value)
	case string:
		d.set(k.section, k.name, quoted(value))
	default:
		d.set(k.section, k.name, literal(k.value))
	}
	return d.bytes(), nil
}

// replace writes through a symbolic link and keeps the file's mode. A rename would get past a read-only file,
// so that is tried first.
func (e Edit) replace(path string, edited []byte) error {
	target, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return e.Write(path, edited, 0o644)
	}
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	if info.Mode().Perm()&0o222 == 0 {
		return errors.New("the file is read-only")
	}
	file, err := os.OpenFile(target, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_ = file.Close()
	return e.Write(target, edited, info.Mode().Perm())
}
