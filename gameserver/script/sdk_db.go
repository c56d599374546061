package script

import (
	"errors"
	"fmt"
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/storage"
)

// SQLParameter is a value for a statement's placeholder.
var SQLParameter = binding.Type{Name: "string|number|boolean|userdata|nil", Read: func(vm *binding.VM, v lua.LValue) (any, error) {
	if v.Type() == lua.LTTable || v.Type() == lua.LTFunction {
		return nil, fmt.Errorf("a %s cannot be stored; give each value as its own argument, or use dlmp.json.encode", v.Type())
	}
	value, err := vm.Copy(v)
	switch value := value.(type) {
	case binding.Null:
		return nil, nil
	case binding.Bytes:
		return []byte(value), nil
	case float64:
		if math.IsNaN(value) {
			return nil, errors.New("NaN cannot be stored")
		}
	}
	return value, err
}}

func dbModule() module {
	rowType := binding.Type{Name: "table<string, any>"}
	statement := func(name, doc string, results fields, shape func(storage.Result) any) function {
		return function{
			Name: name, Doc: doc, Results: results, Waits: true, Cost: 200,
			Params: fields{{Name: "sql", Type: binding.String, Doc: "One statement, with a `?` for each value."}, {Name: "...", Type: SQLParameter}},
			Run: func(r *instance, a args) (any, error) {
				if r.db == nil {
					return nil, errNoStorage
				}
				return binding.Wait(func(resume func(any, error)) { r.query(text(a, 0), a[1:], shape, resume) }), nil
			},
		}
	}
	return module{Name: "db", Doc: "This resource's own database. See [storage](storage.md).", Functions: []function{
		statement("query", "Returns the rows, each a table by column name. NULL is nil.", returns("rows", binding.List(rowType)), allRows),
		statement("one", "Returns the first row, or nil.", maybe("row", rowType), func(result storage.Result) any {
			if len(result.Rows) == 0 {
				return nil
			}
			return row(result, 0)
		}),
		statement("exec", "Returns how many rows the statement changed.", returns("changed", integerType), func(result storage.Result) any { return result.Changed }),
		{
			Name: "transaction", Doc: "Runs a function so that all its statements take effect or none does, and no others come between them. " +
				"An error rolls it back and is raised again. Returns what the function returns.",
			Params: fields{{Name: "body", Type: binding.Callback("fun(): ...")}}, Results: returns("...", binding.Raw), Waits: true, Cost: 200,
			Run: func(r *instance, a args) (any, error) {
				if r.db == nil {
					return nil, errNoStorage
				}
				if r.task.tx != nil {
					return nil, errors.New("a transaction is open already, and they do not nest")
				}
				return binding.Wait(func(resume func(any, error)) { r.transact(callback(a, 0), resume) }), nil
			},
		}, {
			Name: "bytes", Doc: "Marks a string as binary data, for a BLOB or BYTEA column. It is read back as a plain string.",
			Params: fields{{Name: "data", Type: binding.String}}, Results: returns("bytes", binding.Type{Name: "userdata"}),
			Run: func(_ *instance, a args) (any, error) { return binding.Bytes(text(a, 0)), nil },
		}, {
			Name: "backend", Doc: "Says which database this server uses.", Results: returns("backend", binding.OneOf(string(storage.SQLite), string(storage.Postgres))),
			Run: func(r *instance, _ args) (any, error) {
				if r.db == nil {
					return nil, errNoStorage
				}
				return string(r.host.options.Storage.Backend()), nil
			},
		},
	}}
}

// transact runs body as a task of its own, which carries the transaction through each of its waits.
func (r *instance) transact(body *lua.LFunction, resume func(any, error)) {
	release, outer := r.vm.Hold(body), r.task
	deliver := r.host.options.Expect()
	r.db.Begin(func(tx *storage.Tx, err error) {
		deliver(func() {
			if release(); err != nil {
				resume(nil, err)
				return
			}
			inner := &task{tx: tx, caller: outer.caller, stopping: outer.stopping}
			r.start(inner, r.vm.PCall, func(results []lua.LValue, err error) {
				r.endTransaction(tx, results, err, func(result any, err error) {
					if _, thrown := result.(binding.Thrown); err == nil && !thrown {
						outer.admits = append(outer.admits, inner.admits...)
					}
					resume(result, err)
				})
			}, body)
		})
	})
}

// endTransaction takes what pcall made of the body. Only an overrun or a stop gets past that, and ends the whole handler.
func (r *instance) endTransaction(tx *storage.Tx, results []lua.LValue, fatal error, resume func(any, error)) {
	commit := fatal == nil && results[0] == lua.LTrue
	if fatal != nil {
		r.report(fatal)
	}
	results = slices.Clone(results)
	deliver := r.host.options.Expect()
	tx.End(commit, func(err error) {
		deliver(func() {
			switch {
			case fatal != nil:
				resume(nil, binding.ErrDrop)
			case !commit:
				resume(binding.Thrown{Value: results[1]}, nil)
			default:
				var values binding.Values
				for _, result := range results[1:] {
					values = append(values, result)
				}
				resume(values, err)
			}
		})
	})
}
