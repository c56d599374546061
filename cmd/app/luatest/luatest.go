// Package luatest runs a resource's Lua tests against the real core, with a stepped clock and scripted players.
//
// A test file runs in a Lua state of its own, outside the game, so each of its calls can step the game until it is at rest.
// It may import the game server, and of the site only token and link.
package luatest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/script/sandbox"
	"dlmp/gameserver/storage"
	"dlmp/gameserver/world"
)

const (
	stepRate = 20
	// testInstructions is the budget of a test's own code. The resources under test keep theirs.
	testInstructions = 100_000_000
)

// epoch is the date at which every test starts.
var epoch = time.Date(2030, time.January, 1, 12, 0, 0, 0, time.UTC)

// Options say what to test.
type Options struct {
	Resource    string
	Rules       gameserver.Rules // the test gives it a log, a seed, a date and storage of its own
	PostgresURL string           // empty means SQLite
	Only        string           // runs just the cases whose names hold this
}

// Result is the outcome of one case, or of a file that could not be run.
type Result struct {
	File    string `json:"file"`
	Name    string `json:"name"`
	Failure string `json:"failure,omitempty"`
	Output  string `json:"output,omitempty"` // what a failed case and the resources printed and logged
}

// Run runs every case, and reports each as it ends. It returns an error when the tests cannot be run at all.
func Run(ctx context.Context, o Options, report func(Result)) error {
	def, err := o.Rules.Scripts.Catalog.Load(o.Resource)
	if err != nil {
		return err
	}
	var tests *resource.Tests
	if err := o.Rules.Scripts.Catalog.With(o.Resource, func(files fs.FS) (err error) {
		tests, err = def.LoadTests(files)
		return err
	}); err != nil {
		return err
	}
	for _, file := range tests.Files {
		(&runner{options: o, file: file}).runFile(ctx, tests, report)
	}
	return ctx.Err()
}

// runner is the state of one test file, and of the case of it that is running.
type runner struct {
	options Options
	file    string
	vm      *binding.VM
	cases   []testCase

	game    *gameserver.Rehearsal // nil between cases
	rules   gameserver.Rules
	catalog resource.Catalog
	actors  map[world.PlayerID]*gameserver.Actor
	tabs    map[string]*gameserver.Tab
	faults  []string // errors in resources that the case has not claimed
	output  strings.Builder
}

type testCase struct {
	name string
	body *lua.LFunction
}

func (r *runner) runFile(ctx context.Context, tests *resource.Tests, report func(Result)) {
	r.vm = binding.NewVM(sandbox.New(sandbox.Options{
		Limits: sandbox.Limits{Instructions: testInstructions}, Module: tests.Module,
		Print: func(line string) { r.output.WriteString(line + "\n") },
	}))
	defer r.vm.Close()
	binding.Install(r.vm, r, modules())
	if _, err := r.vm.Call(r.vm.Function(tests.Modules[r.file])); err != nil {
		report(Result{File: r.file, Name: "(loading the file)", Failure: err.Error()})
		return
	}
	for _, c := range r.cases {
		if ctx.Err() != nil || !strings.Contains(c.name, r.options.Only) {
			continue
		}
		result := Result{File: r.file, Name: c.name}
		if err := r.runCase(ctx, c); err != nil {
			result.Failure, result.Output = err.Error(), r.output.String()
		}
		r.output.Reset()
		report(result)
	}
}

// runCase gives a case a new game and empty databases.
func (r *runner) runCase(ctx context.Context, c testCase) error {
	dir, err := os.MkdirTemp("", "dlmp-test-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	store, err := storage.Open(ctx, storage.Options{Dir: dir, PostgresURL: r.options.PostgresURL, Server: "test " + rand.Text(), Secret: []byte(rand.Text())})
	if err != nil {
		return err
	}
	defer store.Close()

	rules := r.options.Rules
	r.catalog, r.actors, r.faults = *rules.Scripts.Catalog, map[world.PlayerID]*gameserver.Actor{}, nil
	r.tabs = map[string]*gameserver.Tab{}
	r.catalog.Settings = map[string]map[string]any{} // the operator's settings must not sway a test
	r.catalog.SettingError = func(_, key string, err error) error { return fmt.Errorf("%s: %w", key, err) }
	rules.Seed, rules.Scripts.Catalog, rules.Scripts.Storage, rules.Scripts.Epoch = 1, &r.catalog, store, epoch
	rules.Scripts.OnError = func(_ string, err error) { r.faults = append(r.faults, err.Error()) }
	rules.Log = slog.New(slog.NewTextHandler(&r.output, &slog.HandlerOptions{Level: slog.LevelDebug, ReplaceAttr: withoutTime}))
	r.rules, r.game = rules, gameserver.NewRehearsal(rules, stepRate)
	defer func() { r.game = nil }()

	if err = r.game.Start(rules.Scripts.AuthResource, r.options.Resource); err != nil {
		r.faults = nil // err says the same
	} else {
		r.output.Reset()
		_, err = r.vm.Call(c.body)
	}
	shown := r.output.Len()
	err = errors.Join(err, r.game.Close())
	if len(r.faults) == 0 { // the shutdown's log is only noise
		text := r.output.String()[:shown]
		r.output.Reset()
		r.output.WriteString(text)
	}
	for _, fault := range r.faults {
		err = errors.Join(err, errors.New("error in a resource: "+fault))
	}
	return err
}

func withoutTime(_ []string, a slog.Attr) slog.Attr {
	if a.Key == slog.TimeKey {
		return slog.Attr{}
	}
	return a
}

// configure overrides settings of a resource from its next start on.
func (r *runner) configure(name string, settings map[string]any) {
	if r.catalog.Settings[name] == nil {
		r.catalog.Settings[name] = map[string]any{}
	}
	maps.Copy(r.catalog.Settings[name], settings)
}
