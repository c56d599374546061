package views

import (
	"context"
	"errors"
	"html/template"
	"io"
	"strings"
	"text/template/parse"

	"github.com/a-h/templ"
)

// Source is the text of an HTML template, under the name by which errors and {{template}} know it.
type Source struct {
	Name, Text string
}

// ParseHTML makes a component of a Go HTML template, with contextual escaping. Errors name file and line,
// after the given folder.
func ParseHTML(folder string, main Source, partials ...Source) (Component, error) {
	root := template.New(main.Name).Funcs(templateFuncs)
	for _, source := range append([]Source{main}, partials...) {
		t := root
		if source.Name != main.Name {
			t = root.New(source.Name)
		}
		if _, err := t.Parse(source.Text); err != nil {
			return nil, plainError(folder, err)
		}
	}
	for _, t := range root.Templates() {
		if t.Tree != nil {
			meter(t.Tree.Root, true)
		}
	}
	// Escaping is worked out at the first execution, and its faults should be found now.
	if fault, ok := errors.AsType[*template.Error](root.Execute(refuseWrites{}, nil)); ok {
		if fault.Node == nil && fault.Line == 0 {
			fault.Line = 1 + strings.Count(strings.TrimRight(main.Text, "\n"), "\n")
		}
		if fault.ErrorCode == template.ErrEndContext {
			fault.Description = "the template ends inside a tag, an attribute or a comment"
		}
		return nil, plainError(folder, fault)
	}
	return func(state map[string]any) (templ.Component, error) {
		return templ.ComponentFunc(func(_ context.Context, w io.Writer) error { return plainError(folder, root.Execute(w, state)) }), nil
	}, nil
}

type refuseWrites struct{}

func (refuseWrites) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

// plainError has a message start with "file:line".
func plainError(folder string, err error) error {
	if err != nil {
		if located, ok := strings.CutPrefix(strings.TrimPrefix(err.Error(), "html/"), "template:"); ok {
			return errors.New(folder + strings.TrimSpace(located))
		}
	}
	return err
}

// meter makes every pass of a loop and every call of a template write, if only nothing,
// so that the writer's limit also ends one that would spin in silence.
func meter(list *parse.ListNode, repeats bool) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch *parse.BranchNode
		switch node := node.(type) {
		case *parse.IfNode:
			branch = &node.BranchNode
		case *parse.WithNode:
			branch = &node.BranchNode
		case *parse.RangeNode:
			branch = &node.BranchNode
		default:
			continue
		}
		meter(branch.List, branch.NodeType == parse.NodeRange)
		meter(branch.ElseList, false)
	}
	if repeats {
		list.Nodes = append([]parse.Node{&parse.TextNode{NodeType: parse.NodeText, Pos: list.Pos}}, list.Nodes...)
	}
}
