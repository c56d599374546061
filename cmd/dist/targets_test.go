package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/packages"
)

// declarations parses each file once for all targets, and drops the function bodies of other people's.
type declarations struct {
	ours   string
	parsed sync.Map
}

func (d *declarations) parse(files *token.FileSet, name string, source []byte) (*ast.File, error) {
	once, _ := d.parsed.LoadOrStore(name, sync.OnceValues(func() (*ast.File, error) {
		file, err := parser.ParseFile(files, name, source, parser.SkipObjectResolution)
		if err == nil && !strings.HasPrefix(name, d.ours) {
			for _, declaration := range file.Decls {
				if function, ok := declaration.(*ast.FuncDecl); ok {
					function.Body = nil
				}
			}
		}
		return file, err
	}))
	return once.(func() (*ast.File, error))()
}

// Compiling for another system takes minutes. Checking our types against its declarations takes seconds.
//
//ci:norace
func TestTheProgramTypeChecksForEveryTarget(t *testing.T) {
	root := must(filepath.Abs("../.."))
	files, source := token.NewFileSet(), &declarations{ours: root + string(filepath.Separator)}
	for _, target := range targets {
		if target == here {
			continue // the other tests compile it
		}
		program := must(packages.Load(&packages.Config{
			Mode: packages.LoadSyntax&^packages.NeedTypesInfo | packages.NeedDeps | packages.NeedModule,
			Dir:  root, Env: target.environ(), Fset: files, ParseFile: source.parse,
		}, mainPackage))
		checked := 0
		for p := range packages.Postorder(program) {
			if p.Module == nil || !p.Module.Main {
				continue
			}
			checked += len(p.Syntax)
			for _, fault := range p.Errors {
				t.Errorf("%s: %v", target, fault)
			}
		}
		if checked == 0 {
			t.Errorf("%s: no file was checked", target)
		}
	}
}
