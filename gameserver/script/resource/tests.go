package resource

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"dlmp/gameserver/script/sandbox"
)

// Tests are a resource's test files, with all that they may require.
type Tests struct {
	*Resource          // with the tests among its modules
	Files     []string // in order
}

// LoadTests compiles the Lua in the resource's tests/. Files whose names end in _test.lua are tests; the rest are helpers.
func (r *Resource) LoadTests(files fs.FS) (*Tests, error) {
	f := newFolder(r.Name, files)
	t := &Tests{Resource: &Resource{Name: r.Name, Modules: maps.Clone(r.Modules)}}
	if _, err := fs.Stat(files, TestFolder); err != nil {
		return t, nil //nolint:nilerr // a resource need not have tests
	}
	names, err := f.list(TestFolder)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if path.Ext(name) != ".lua" {
			continue
		}
		if t.Modules[name], err = f.compile(name); err != nil {
			return nil, err
		}
		if strings.HasSuffix(name, "_test.lua") {
			t.Files = append(t.Files, name)
		}
	}
	return t, nil
}

// FromFile makes a resource of one Lua file, which may require those in its folder. Errors name files as they were given.
func FromFile(file string) (*Resource, error) {
	load := func(name string) (*sandbox.Chunk, error) {
		root, err := os.OpenRoot(filepath.Dir(file))
		if err != nil {
			return nil, err
		}
		defer root.Close()
		return newFolder(filepath.ToSlash(filepath.Dir(file)), root.FS()).compile(name)
	}
	chunk, err := newFolder(filepath.ToSlash(filepath.Dir(file)), os.DirFS(filepath.Dir(file))).compile(filepath.Base(file))
	return &Resource{Name: "script", Scripts: []*sandbox.Chunk{chunk}, load: load}, err
}
