// Package resource reads a resource's folder into memory: its manifest, compiled scripts, views and map.
// All file access and compiling happens here, off the step's goroutine, and `dlmp check` is no more than this.
// It imports what a manifest declares things for (facade, bridge, storage, views and maps), and nothing of script but the sandbox.
package resource

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"dlmp/gameserver/facade"
	"dlmp/gameserver/mapfile"
	"dlmp/gameserver/maps"
	"dlmp/gameserver/script/sandbox"
	"dlmp/gameserver/storage"
	"dlmp/gameserver/stricttoml"
	"dlmp/views"
)

// TestFolder holds a resource's Lua tests, which the server does not load.
const TestFolder = "tests"

const migrationFolder = "migrations"

// Resource is one version of a resource. It never changes, so any goroutine may read it.
type Resource struct {
	Name        string
	Description string
	Depends     []string
	Scripts     []*sandbox.Chunk
	Modules     map[string]*sandbox.Chunk // every Lua file, by its path in the folder
	Settings    map[string]any
	Permissions map[string]string // what each that it checks allows, for the panel's role form
	Actions     []facade.Action
	Views       map[string]*View                        // for players
	Pages       map[string]*View                        // for admins: apart, so that nothing which serves players can come upon one
	Map         *Map                                    // nil when it has none
	Migrations  map[storage.Backend][]storage.Migration // empty when it has no storage

	// Warnings are likely mistakes that do not keep it from running.
	Warnings []error

	// Code is a digest of all but the files of its views. Two versions with the same code need no restart between them.
	Code string
	// Digest covers those files too.
	Digest string

	load func(file string) (*sandbox.Chunk, error) // finds modules on demand, for a resource made by FromFile
}

// Map is a resource's map.
type Map struct {
	*maps.Edition
	// Notes say what a conversion left out, and which games need a type that is not built in. They are no mistakes.
	Notes []string
}

// loader reads one resource.
type loader struct {
	*folder
	manifest   manifest
	source     *stricttoml.Source
	components views.Components
	warnings   []error
}

// Load reads the resource in files. Errors start with the path of the faulty file, from the resource's name on.
func Load(name string, files fs.FS, components views.Components) (*Resource, error) {
	l := &loader{folder: newFolder(name, files), components: components}
	if err := l.readManifest(); err != nil {
		return nil, err
	}
	r := &Resource{Name: name, Description: l.manifest.Description, Depends: l.manifest.Depends, Settings: l.manifest.Settings}
	for _, load := range []func(*Resource) error{l.loadScripts, l.loadPermissions, l.loadActions, l.loadMap, l.loadMigrations} {
		if err := load(r); err != nil {
			return nil, err
		}
	}
	r.Code = l.digest()
	if err := l.loadViews(r); err != nil {
		return nil, err
	}
	r.Digest, r.Warnings = l.digest(), l.warnings
	return r, nil
}

func (l *loader) loadScripts(r *Resource) error {
	names, err := l.list(".")
	if err != nil {
		return err
	}
	r.Modules = map[string]*sandbox.Chunk{}
	for _, name := range names {
		if path.Ext(name) != ".lua" || strings.HasPrefix(name, TestFolder+"/") {
			continue
		}
		if r.Modules[name], err = l.compile(name); err != nil {
			return err
		}
	}
	for i, written := range l.manifest.Scripts {
		name, err := l.resolve(written)
		if err == nil && r.Modules[name] == nil {
			err = fmt.Errorf("%s must be a .lua file outside %s/", written, TestFolder)
		}
		if err != nil {
			return l.source.Errorf([]string{"scripts", strconv.Itoa(i)}, "%w", err)
		}
		r.Scripts = append(r.Scripts, r.Modules[name])
	}
	return nil
}

func (l *loader) loadMap(r *Resource) error {
	if l.manifest.Map == "" {
		return nil
	}
	name, err := l.resolve(l.manifest.Map)
	if err != nil {
		return l.source.Errorf([]string{"map"}, "%w", err)
	}
	data, err := l.read(name)
	if err != nil {
		return err
	}
	var options mapfile.Options
	if !strings.EqualFold(path.Ext(name), ".json") {
		options.Meta, _ = l.read(path.Join(path.Dir(name), mapfile.MetaFile)) // an MTA map needs none
	}
	loaded, err := mapfile.Load(data, options)
	if err != nil {
		return mapfile.Named(l.label(name), err)
	}
	r.Map = &Map{Edition: maps.NewEdition(loaded.Document, nil)}
	for _, warning := range loaded.Warnings {
		r.Map.Notes = append(r.Map.Notes, l.label(name)+": "+warning)
	}
	return nil
}

func (l *loader) loadMigrations(r *Resource) error {
	if _, err := fs.Stat(l.files, migrationFolder); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	names, err := l.list(migrationFolder)
	if err != nil {
		return err
	}
	r.Migrations = map[storage.Backend][]storage.Migration{}
	for _, name := range names {
		if !strings.EqualFold(path.Ext(name), ".sql") {
			continue
		}
		backend := storage.Backend(strings.TrimPrefix(path.Dir(name), migrationFolder+"/"))
		if backend != storage.SQLite && backend != storage.Postgres {
			return fmt.Errorf("%s: a migration belongs in migrations/sqlite or migrations/postgres", l.label(name))
		}
		text, err := l.readText(name)
		if err != nil {
			return err
		}
		r.Migrations[backend] = append(r.Migrations[backend], storage.Migration{Name: path.Base(name), SQL: string(text)})
	}
	for _, backend := range []storage.Backend{storage.SQLite, storage.Postgres} {
		if err := storage.CheckMigrations(backend, r.Migrations[backend]); err != nil {
			return r.MigrationError(backend, err)
		}
	}
	return nil
}

// CheckBackend says when the resource has storage, but not on this backend.
func (r *Resource) CheckBackend(backend storage.Backend) error {
	if len(r.Migrations) > 0 && len(r.Migrations[backend]) == 0 {
		return fmt.Errorf("%s has no %s/%s, and that is the database which this server uses", r.Name, migrationFolder, backend)
	}
	return nil
}

// MigrationError completes the path with which an error of package storage starts.
func (r *Resource) MigrationError(backend storage.Backend, err error) error {
	if first, _, _ := strings.Cut(err.Error(), ":"); strings.EqualFold(path.Ext(first), ".sql") {
		return fmt.Errorf("%s/%s/%s/%w", r.Name, migrationFolder, backend, err)
	}
	return fmt.Errorf("the storage of %s: %w", r.Name, err)
}

// Module finds the file for require: "a.b" is a/b.lua, or a/b/init.lua.
func (r *Resource) Module(name string) (*sandbox.Chunk, error) {
	file := strings.ReplaceAll(compose(name), ".", "/")
	for _, candidate := range []string{file + ".lua", file + "/init.lua"} {
		if chunk := r.Modules[candidate]; chunk != nil {
			return chunk, nil
		}
		if r.load != nil && fs.ValidPath(candidate) {
			if chunk, err := r.load(candidate); !errors.Is(err, fs.ErrNotExist) {
				return chunk, err
			}
		}
	}
	return nil, fmt.Errorf("%s has no module %q: require finds only the resource's own files, and \"a.b\" means a/b.lua", r.Name, name)
}
