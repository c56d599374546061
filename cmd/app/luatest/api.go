package luatest

import (
	"errors"
	"fmt"
	"slices"
	"time"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script"
	"dlmp/gameserver/script/binding"
)

//go:generate go test -run TestTheReferenceIsCurrent . -update

type (
	function = binding.Function[*runner]
	fields   = []binding.Field
	args     = binding.Args
)

const maxAdvance = 24 * time.Hour

var resourceParam = binding.Field{Name: "resource", Type: binding.String}

func text(a args, i int) string { return binding.Get[string](a, i) }

func modules() []binding.Module[*runner] {
	functions := slices.Concat(playerFunctions(), clientFunctions(), movementFunctions(), missionFunctions(), combatFunctions(), voiceFunctions(), viewFunctions(), pageFunctions(), matchFunctions(), rankedFunctions(), gameFunctions())
	for i, f := range functions {
		functions[i].Run = func(r *runner, a args) (any, error) {
			if r.game == nil {
				return nil, errors.New("there is a game only inside dlmp.test.case")
			}
			return f.Run(r, a)
		}
	}
	return []binding.Module[*runner]{{
		Name: "test", Doc: "Exists only in a test file. A function that acts lets one step's time pass, and returns when the game is at rest.",
		Functions: slices.Concat([]function{caseFunction()}, assertions(), functions),
	}}
}

// Stubs returns the LuaLS definitions of dlmp.test, to follow those of the SDK.
func Stubs() string { return binding.Stubs(modules()) }

// Reference returns the text of docs/sdk-test.md.
func Reference() string {
	return "# Test API\n\n<!-- Generated from the description that the bindings use: `make generate`. -->\n\n" +
		"[Tools](tools.md#tests) explains how tests run.\n" + binding.Reference(modules())
}

func caseFunction() function {
	return function{
		Name: "case", Doc: "Declares a test. It gets a new game, with empty databases, in which the auth resource, the resource and its dependencies run.",
		Params: fields{{Name: "name", Type: binding.String}, {Name: "body", Type: binding.Callback("fun()")}},
		Run: func(r *runner, a args) (any, error) {
			if r.game != nil {
				return nil, errors.New("a case cannot be declared inside another")
			}
			r.cases = append(r.cases, testCase{text(a, 0), binding.Get[*lua.LFunction](a, 1)})
			return nil, nil
		},
	}
}

func gameFunctions() []function {
	return []function{{
		Name: "advance", Doc: "Lets time pass, a step at a time.", Params: fields{{Name: "seconds", Type: binding.Number}},
		Run: func(r *runner, a args) (any, error) {
			seconds := binding.Get[float64](a, 0)
			if seconds < 0 || seconds > maxAdvance.Seconds() {
				return nil, fmt.Errorf("seconds must be from 0 to %.0f", maxAdvance.Seconds())
			}
			r.game.Advance(time.Duration(seconds * float64(time.Second)))
			return nil, nil
		},
	}, {
		Name: "step", Doc: "Runs a single step with the clock standing still, and with at most one answer from a database. " +
			"After `post`, this stops a handler between any two of its waits.",
		Run: func(r *runner, _ args) (any, error) {
			r.game.StepOnce()
			return nil, nil
		},
	}, {
		Name: "console", Doc: "Runs a console command, such as `start freeroam` or `restart shop`. Its failure is an error.",
		Params: fields{{Name: "line", Type: binding.String}}, Results: fields{{Name: "text", Type: binding.String}},
		Run: func(r *runner, a args) (any, error) {
			result, err := r.game.Command(text(a, 0))
			return result.Text, err
		},
	}, {
		Name: "crash", Doc: "Ends resources at once, as the death of the server would: no handler goes on, and open transactions roll back. " +
			"Their databases stay for the next `start`.",
		Params: fields{{Name: "...", Type: binding.String, Doc: "Their names."}},
		Run: func(r *runner, a args) (any, error) {
			for i := range a {
				r.game.Host.Kill(text(a, i))
			}
			r.game.Settle()
			return nil, nil
		},
	}, {
		Name: "delete_account", Doc: "Deletes an account at the site: its player leaves, and resources get `account_deleted`. " +
			"One that is stopped or fails gets it later, as time passes.",
		Params: fields{{Name: "account", Type: binding.String}},
		Run: func(r *runner, a args) (any, error) {
			r.game.DeleteAccount(text(a, 0))
			return nil, nil
		},
	}, {
		Name: "configure", Doc: "Overrides settings of a resource, and restarts it.",
		Params: fields{resourceParam, {Name: "settings", Type: binding.Object}},
		Run: func(r *runner, a args) (any, error) {
			r.configure(text(a, 0), binding.Get[map[string]any](a, 1))
			return nil, r.game.Await(func(done func(error)) { r.game.Host.Restart(text(a, 0), done) })
		},
	}, {
		Name: "call", Doc: "Calls a resource's export in the name of the resource under test, and returns its results.",
		Params: fields{resourceParam, {Name: "export", Type: binding.String}, {Name: "...", Type: binding.Copied}}, Results: fields{{Name: "...", Type: binding.Raw}},
		Run: func(r *runner, a args) (any, error) {
			var results binding.Values
			err := r.game.Await(func(done func(error)) {
				r.game.Host.CallExport(r.options.Resource, text(a, 0), text(a, 1), a[2:], func(values binding.Values, err error) {
					results = values
					done(err)
				})
			})
			return results, err
		},
	}, {
		Name: "query", Doc: "Runs a statement in a resource's database, and returns the rows.",
		Params:  fields{resourceParam, {Name: "sql", Type: binding.String}, {Name: "...", Type: script.SQLParameter}},
		Results: fields{{Name: "rows", Type: binding.Type{Name: "table<string, any>[]"}}},
		Run: func(r *runner, a args) (rows any, err error) {
			err = r.game.Await(func(done func(error)) {
				r.game.Host.Query(text(a, 0), text(a, 1), a[2:], func(result any, err error) {
					rows = result
					done(err)
				})
			})
			return rows, err
		},
	}, {
		Name: "errors", Doc: "Returns and forgets the errors in resources so far. Any that a case leaves unclaimed fail it.",
		Results: fields{{Name: "messages", Type: binding.List(binding.String)}},
		Run: func(r *runner, _ args) (any, error) {
			faults := r.faults
			r.faults = nil
			return faults, nil
		},
	}}
}
