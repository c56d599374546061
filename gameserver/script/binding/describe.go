package binding

import (
	"fmt"
	"slices"
	"strings"
)

const waitsNote = "Waits: the script pauses here and the server runs on."

// declared returns the named types that the modules use, each once, in the order of first use.
func declared[R any](modules []Module[R]) []Type {
	var types []Type
	var visit func(Type)
	visit = func(t Type) {
		if t.Alias != "" || t.Fields != nil {
			if slices.ContainsFunc(types, func(seen Type) bool { return seen.Name == t.Name }) {
				return
			}
			types = append(types, t)
		}
		for _, used := range t.uses {
			visit(used)
		}
		for _, field := range t.Fields {
			visit(field.Type)
		}
	}
	for _, module := range modules {
		for _, f := range module.Functions {
			for _, field := range slices.Concat(f.Params, f.Results, slices.Concat(f.Overloads...)) {
				visit(field.Type)
			}
		}
	}
	return types
}

func (f Field) mark() string {
	if f.Optional && f.Name != "..." {
		return "?"
	}
	return ""
}

func joined(fields []Field, each func(Field) string) string {
	parts := make([]string, len(fields))
	for i, field := range fields {
		parts[i] = each(field)
	}
	return strings.Join(parts, ", ")
}

// Signature returns the LuaLS type of a function with these parameters.
func Signature(params []Field) string {
	return "fun(" + joined(params, func(f Field) string { return f.Name + f.mark() + ": " + f.Type.Name }) + ")"
}

type page struct{ strings.Builder }

func (p *page) line(format string, args ...any) {
	p.WriteString(strings.TrimRight(fmt.Sprintf(format, args...), " ") + "\n")
}

// StubsHeader starts a file of [Stubs].
const StubsHeader = `---@meta
-- Written by dlmp for editors. The server does not run this file.

dlmp = {}

---An explicit nothing, for where nil would leave no trace.
---@type userdata
dlmp.null = nil
`

// Stubs returns the LuaLS definitions of the modules.
func Stubs[R any](modules []Module[R]) string {
	var p page
	for _, t := range declared(modules) {
		p.line("\n---%s", t.Doc)
		if t.Fields == nil {
			p.line("---@alias %s %s", t.Name, t.Alias)
			continue
		}
		p.line("---@class %s", t.Name)
		for _, field := range t.Fields {
			p.line("---@field %s%s %s %s", field.Name, field.mark(), field.Type.Name, field.Doc)
		}
	}
	for _, module := range modules {
		if module.Name != "" {
			p.line("\n---%s\ndlmp.%s = {}", module.Doc, module.Name)
		}
		for _, f := range module.Functions {
			module.stub(&p, f)
		}
	}
	return p.String()
}

func (m Module[R]) stub(p *page, f Function[R]) {
	p.line("\n---%s", f.Doc)
	if f.Waits {
		p.line("---%s", waitsNote)
	}
	for _, param := range f.Params {
		p.line("---@param %s%s %s %s", param.Name, param.mark(), param.Type.Name, param.Doc)
	}
	for _, result := range f.Results {
		p.line("---@return %s%s %s %s", result.Type.Name, result.mark(), result.Name, result.Doc)
	}
	for _, params := range f.Overloads {
		p.line("---@overload %s", Signature(params))
	}
	p.line("function %s(%s) end", m.path(f), joined(f.Params, func(f Field) string { return f.Name }))
}

// Reference returns the Markdown reference of the modules.
func Reference[R any](modules []Module[R]) string {
	var p page
	item := func(prefix string, f Field) {
		p.line("- %s`%s%s`: `%s`. %s", prefix, f.Name, f.mark(), f.Type.Name, f.Doc)
	}
	for _, module := range modules {
		p.line("\n## %s\n\n%s", strings.TrimSuffix("dlmp."+module.Name, "."), module.Doc)
		for _, f := range module.Functions {
			p.line("\n### %s(%s)\n", module.path(f), joined(f.Params, func(f Field) string { return f.Name + f.mark() }))
			if f.Waits {
				f.Doc += " **Waits.**"
			}
			if p.line("%s", f.Doc); len(f.Params)+len(f.Results) > 0 {
				p.line("")
			}
			for _, param := range f.Params {
				item("", param)
			}
			for _, result := range f.Results {
				item("returns ", result)
			}
		}
	}
	p.line("\n## Types")
	for _, t := range declared(modules) {
		if p.line("\n### %s\n\n%s", t.Name, t.Doc); t.Fields != nil {
			p.line("")
		}
		for _, field := range t.Fields {
			item("", field)
		}
	}
	return p.String()
}
