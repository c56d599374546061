package resource

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"dlmp/gameserver/spelling"
	"dlmp/views"
)

// Own stands, in a list of resources, for all that are in the operator's folder.
const Own = "*"

// Catalog finds resources by name. One in the operator's folder takes the place of a bundled one of that name.
type Catalog struct {
	Dir        string // the operator's resources/, or "" for none
	Bundled    fs.FS
	Components views.Components

	// Settings are the operator's, by resource. SettingError words a fault in one with the place where it was written.
	Settings     map[string]map[string]any
	SettingError func(resource, key string, err error) error
}

func namesIn(files fs.FS) []string {
	entries, _ := fs.ReadDir(files, ".") // a missing folder holds none
	var names []string
	for _, entry := range entries {
		// A name that is not UTF-8 cannot be looked into. It is kept, so that loading it says what is wrong.
		_, err := fs.Stat(files, entry.Name()+"/"+ManifestName)
		if (err == nil || entry.IsDir() && !fs.ValidPath(entry.Name())) && !Ignored(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Names returns every resource that there is, in order.
func (c *Catalog) Names() []string {
	names := append(namesIn(os.DirFS(c.Dir)), namesIn(c.Bundled)...)
	slices.Sort(names)
	return slices.Compact(names)
}

// Expand replaces [Own] in a list of names.
func (c *Catalog) Expand(names []string) []string {
	var expanded []string
	for _, name := range names {
		if name == Own {
			expanded = append(expanded, namesIn(os.DirFS(c.Dir))...)
		} else {
			expanded = append(expanded, name)
		}
	}
	return expanded
}

// ErrUnknown is wrapped by the error for a name that no resource has.
var ErrUnknown = errors.New("there is no resource")

// ErrSetting is wrapped by the error for a fault in the operator's settings.
var ErrSetting = errors.New("bad setting")

// With calls use with a resource's folder, from which no path and no link leads out.
func (c *Catalog) With(name string, use func(fs.FS) error) error {
	if err := CheckName(name); err != nil {
		return err
	}
	if c.Dir != "" {
		root, err := os.OpenRoot(filepath.Join(c.Dir, name))
		if err == nil {
			defer root.Close()
			return use(root.FS())
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if !slices.Contains(namesIn(c.Bundled), name) {
		return fmt.Errorf("%w %q%s", ErrUnknown, name, spelling.Suggest(name, c.Names()))
	}
	files, err := fs.Sub(c.Bundled, name)
	if err != nil {
		return err
	}
	return use(files)
}

// Load reads a resource and applies the operator's settings to it.
func (c *Catalog) Load(name string) (r *Resource, err error) {
	err = c.With(name, func(files fs.FS) (err error) {
		r, err = Load(name, files, c.Components)
		return err
	})
	if err != nil {
		return nil, err
	}
	defaults := r.Settings
	r.Settings = maps.Clone(defaults)
	for _, key := range sortedKeys(c.Settings[name]) {
		value := c.Settings[name][key]
		switch usual, declared := defaults[key]; {
		case !declared:
			return nil, c.SettingError(name, key, unknownSetting(name, key, sortedKeys(defaults)))
		case kindOf(value) != kindOf(usual):
			return nil, c.SettingError(name, key, fmt.Errorf("%w: expected %s, got %s", ErrSetting, kindOf(usual), kindOf(value)))
		}
		r.Settings[key] = value
	}
	return r, nil
}

func unknownSetting(name, key string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("%w: %s declares none", ErrSetting, name)
	}
	hint := cmp.Or(spelling.Suggest(key, known), ", only "+strings.Join(known, ", "))
	return fmt.Errorf("%w: %s does not declare it%s", ErrSetting, name, hint)
}

func kindOf(setting any) string {
	switch setting.(type) {
	case bool:
		return "true or false"
	case int64, float64:
		return "a number"
	case []any:
		return "a list"
	case map[string]any:
		return "a table"
	}
	return "text"
}

// Entry is a step of a plan: a resource, or why it cannot start.
type Entry struct {
	Name     string
	Resource *Resource
	Err      error
}

// Plan loads the named resources and all that they depend on, each after its dependencies.
// A resource that is in running is taken from there instead.
func (c *Catalog) Plan(names []string, running map[string]*Resource) []Entry {
	p := planner{catalog: c, running: running, outcome: map[string]error{}}
	for _, name := range c.Expand(names) {
		_ = p.visit(name) // the entry holds the error
	}
	return p.plan
}

type planner struct {
	catalog *Catalog
	running map[string]*Resource
	outcome map[string]error
	path    []string
	plan    []Entry
}

// cycleError is passed on as it is, so that each resource in a cycle names the whole of it.
type cycleError []string

func (e cycleError) Error() string {
	return "resources depend on each other in a cycle: " + strings.Join(e, " → ")
}

func (p *planner) visit(name string) error {
	if err, done := p.outcome[name]; done {
		return err
	}
	if i := slices.Index(p.path, name); i >= 0 {
		return cycleError(append(slices.Clone(p.path[i:]), name))
	}
	entry := Entry{Name: name, Resource: p.running[name]}
	if entry.Resource == nil {
		entry.Resource, entry.Err = p.catalog.Load(name)
	}
	if entry.Err == nil {
		p.path = append(p.path, name)
		entry.Err = p.visitDependencies(entry.Resource)
		p.path = p.path[:len(p.path)-1]
	} else if errors.Is(entry.Err, ErrUnknown) && len(p.path) > 0 {
		return entry.Err // its dependant reports it
	}
	p.outcome[name] = entry.Err
	p.plan = append(p.plan, entry)
	return entry.Err
}

func (p *planner) visitDependencies(r *Resource) error {
	for _, name := range r.Depends {
		err := p.visit(name)
		if _, cycle := errors.AsType[cycleError](err); cycle {
			return err
		}
		if errors.Is(err, ErrUnknown) {
			return fmt.Errorf("%s/%s: depends on %s, but %s", r.Name, ManifestName, name, err.Error())
		}
		if err != nil {
			return fmt.Errorf("%s depends on %s, which cannot start", r.Name, name)
		}
	}
	return nil
}
