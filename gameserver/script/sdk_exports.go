package script

import (
	"errors"
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/script/sandbox"
	"dlmp/gameserver/spelling"
)

func rootModule() module {
	return module{Doc: "Resources reach each other only through exports, and only along declared dependencies.", Functions: []function{{
		Name: "export", Doc: "Offers a function to the resources that depend on this one. It may wait.",
		Params: fields{nameParam, {Name: "handler", Type: binding.Callback("function")}},
		Run: func(r *instance, a args) (any, error) {
			t := topic{kind: exportTopic, name: text(a, 0)}
			if len(r.handlers[t]) > 0 {
				return nil, fmt.Errorf("%q is already exported", t.name)
			}
			return nil, r.listen(t, callback(a, 1))
		},
	}, {
		Name: "import", Doc: "Returns the exports of a resource in the manifest's `depends`. Arguments and results are copied, never shared, " +
			"so a function or a table that contains itself cannot cross. A call waits if the export does.",
		Params: fields{{Name: "resource", Type: binding.String}}, Results: returns("exports", binding.Type{Name: "table<string, function>"}), Cost: 200,
		Run: func(r *instance, a args) (any, error) {
			if err := r.mayReach(text(a, 0)); err != nil {
				return nil, err
			}
			if _, err := r.host.exporter(text(a, 0)); err != nil {
				return nil, err
			}
			return r.proxy(text(a, 0)), nil
		},
	}, {
		Name: "caller", Doc: "Inside an export, returns the name of the resource that called it.", Results: maybe("resource", binding.String),
		Run: func(r *instance, _ args) (any, error) { return orNil(r.task.caller, r.task.caller != ""), nil },
	}, {
		Name: "setting", Doc: "Returns a setting: the manifest's `[settings]`, overridden by `[settings.RESOURCE]` in server.toml.",
		Params: fields{nameParam}, Results: returns("value", binding.Raw),
		Run: func(r *instance, a args) (any, error) {
			value, declared := r.def.Settings[text(a, 0)]
			if !declared {
				return nil, fmt.Errorf("[settings] in %s has no %q%s", resource.ManifestName, text(a, 0), spelling.Suggest(text(a, 0), sortedKeys(r.def.Settings)))
			}
			return value, nil
		},
	}, {
		Name: "resource", Doc: "Returns this resource's name.", Results: returns("name", binding.String),
		Run: func(r *instance, _ args) (any, error) { return r.name, nil },
	}, {
		Name: "int64", Doc: "Makes a whole number of up to 64 bits from its digits. One that a Lua number holds exactly is a plain number.",
		Params: fields{{Name: "value", Type: binding.Int64}}, Results: returns("number", binding.Type{Name: "integer|dlmp.Int64"}),
		Run: func(_ *instance, a args) (any, error) { return a[0], nil },
	}}}
}

func (r *instance) mayReach(other string) error {
	if !slices.Contains(r.def.Depends, other) {
		return fmt.Errorf("%s does not depend on %q; add it to depends in %s", r.name, other, resource.ManifestName)
	}
	return nil
}

func (h *Host) exporter(name string) (*instance, error) {
	if r := h.running(name); r != nil {
		return r, nil
	}
	return nil, fmt.Errorf("%s is not running", name)
}

// proxy returns a table whose functions call whichever run of the target is up at the time.
func (r *instance) proxy(target string) *lua.LTable {
	exports, meta := r.vm.Lua().CreateTable(0, 0), r.vm.Lua().CreateTable(0, 1)
	meta.RawSetString("__index", binding.Bind(r.vm, r, target, function{
		Params: fields{{Name: "exports", Type: binding.Raw}, nameParam}, Cost: 200,
		Run: func(_ *instance, a args) (any, error) {
			name := text(a, 1)
			if callee := r.host.running(target); callee != nil && len(callee.handlers[topic{kind: exportTopic, name: name}]) == 0 {
				return nil, nil
			}
			fn := binding.Bind(r.vm, r, target+"."+name, function{
				Params: fields{{Name: "...", Type: binding.Copied}}, Cost: callCost,
				Run: func(_ *instance, a args) (any, error) { return r.callExport(target, name, a) },
			})
			sandbox.RawSet(exports, lua.LString(name), fn)
			return fn, nil
		},
	}))
	exports.Metatable = meta
	return exports
}

// export finds a running resource's exported function.
func (h *Host) export(target, name string) (*instance, *lua.LFunction, error) {
	callee, err := h.exporter(target)
	if err != nil {
		return nil, nil, err
	}
	if fns := callee.handlers[topic{kind: exportTopic, name: name}]; len(fns) > 0 {
		return callee, fns[0], nil
	}
	var names []string
	for t := range callee.handlers {
		if t.kind == exportTopic {
			names = append(names, t.name)
		}
	}
	slices.Sort(names)
	return nil, nil, fmt.Errorf("%s exports no %q%s", target, name, spelling.Suggest(name, names))
}

// CallExport calls an export in the name of a resource, with values as [binding.VM.Copy] makes them.
func (h *Host) CallExport(caller, target, name string, values []any, done func(binding.Values, error)) {
	callee, fn, err := h.export(target, name)
	if err != nil {
		done(nil, err)
		return
	}
	callee.start(&task{caller: caller}, fn, func(results []lua.LValue, err error) { done(callee.exported(results, err)) }, values...)
}

func (r *instance) callExport(target, name string, a args) (any, error) {
	callee, _, err := r.host.export(target, name)
	if err != nil {
		return nil, err
	}
	var (
		results  binding.Values
		finished bool
		resume   func(any, error)
	)
	before := callee.vm.Usage().Instructions
	r.host.CallExport(r.name, target, name, a, func(values binding.Values, failure error) {
		if results, err, finished = values, failure, true; resume != nil {
			r.host.later(func() { resume(results, err) })
		}
	})
	used := callee.vm.Usage().Instructions - before
	if err != nil && used >= r.host.options.Limits.Instructions {
		return nil, err // the export overran, and that has been counted against it
	}
	if r.vm.Charge(nil, used, 0); !finished {
		return binding.Wait(func(f func(any, error)) { resume = f }), nil
	}
	return results, err
}

// exported copies what an export returned. Its error is the caller's to handle, but an overrun counts against the exporter.
func (r *instance) exported(values []lua.LValue, err error) (binding.Values, error) {
	r.reportOverrun(err)
	if errors.Is(err, sandbox.ErrCancelled) {
		return nil, fmt.Errorf("%s stopped before it answered", r.name)
	}
	results := make(binding.Values, len(values))
	for i, value := range values {
		if results[i], err = r.vm.Copy(value); err != nil {
			return nil, fmt.Errorf("result %d: %w", i+1, err)
		}
	}
	return results, err
}
