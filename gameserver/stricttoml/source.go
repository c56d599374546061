package stricttoml

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Source remembers where a decoded document wrote each key. A key is the path of
// names from the top; an item of a list is named by its index, from "0".
type Source struct {
	name string
	root *place
}

// Errorf returns "name:line: dotted.key: message". When the document lacks the
// key, the line is that of the nearest table around it, or else 1. The format
// may wrap errors with %w.
func (s *Source) Errorf(key []string, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if len(key) > 0 {
		err = fmt.Errorf("%s: %w", s.dotted(key), err)
	}
	return fmt.Errorf("%s:%d: %w", s.name, s.line(key), err)
}

// Has reports whether the document sets key.
func (s *Source) Has(key []string) bool {
	_, exact := s.find(key)
	return exact
}

// Names lists what the table at key holds, in the document's order.
func (s *Source) Names(key []string) []string {
	table, exact := s.find(key)
	if !exact {
		return nil
	}
	return slices.SortedFunc(maps.Keys(table.inside), func(a, b string) int { return table.inside[a].order - table.inside[b].order })
}

func (s *Source) line(key []string) int {
	nearest, _ := s.find(key)
	return nearest.line
}

func (s *Source) find(key []string) (nearest *place, exact bool) {
	nearest = s.root
	for _, name := range key {
		next, ok := nearest.inside[name]
		if !ok {
			return nearest, false
		}
		nearest = next
	}
	return nearest, true
}

var bareKey = regexp.MustCompile(`^[\w-]+$`)

// dotted spells key as TOML does. It leaves out list indexes: the line tells them.
func (s *Source) dotted(key []string) string {
	var names []string
	for i, name := range key {
		if parent, exact := s.find(key[:i]); exact && parent.list {
			continue
		}
		if !bareKey.MatchString(name) {
			name = strconv.Quote(name)
		}
		names = append(names, name)
	}
	return strings.Join(names, ".")
}

// place is where a value is first written, with the places of its parts.
type place struct {
	line   int
	order  int // among its siblings
	list   bool
	inside map[string]*place
}

func (p *place) child(name string, line int) *place {
	if p.inside == nil {
		p.inside = map[string]*place{}
	}
	if p.inside[name] == nil {
		p.inside[name] = &place{line: line, order: len(p.inside)}
	}
	return p.inside[name]
}

func (p *place) addItem(line int) *place {
	p.list = true
	return p.child(strconv.Itoa(len(p.inside)), line)
}

// locator walks the syntax tree of a document that is known to be valid.
type locator struct {
	lineStarts []int
}

func locate(text []byte) *place {
	l := locator{lineStarts: []int{0}}
	for i, c := range text {
		if c == '\n' {
			l.lineStarts = append(l.lineStarts, i+1)
		}
	}
	root := &place{line: 1}
	table := root
	var parser unstable.Parser
	parser.Reset(text)
	for parser.NextExpression() {
		expression := parser.Expression()
		if expression.Kind == unstable.KeyValue {
			l.keyValue(table, expression)
			continue
		}
		var line int
		if table, line = l.follow(root, expression.Key()); expression.Kind == unstable.ArrayTable {
			table = table.addItem(line)
		}
		table.line = line
	}
	return root
}

// follow descends along a dotted key. A list on the way stands for its last item.
func (l locator) follow(from *place, key unstable.Iterator) (to *place, line int) {
	to = from
	for key.Next() {
		if to.list {
			to = to.inside[strconv.Itoa(len(to.inside)-1)]
		}
		line = l.line(key.Node(), to.line)
		to = to.child(string(key.Node().Data), line)
	}
	return to, line
}

func (l locator) keyValue(table *place, pair *unstable.Node) {
	at, _ := l.follow(table, pair.Key())
	l.value(at, pair.Value())
}

func (l locator) value(at *place, value *unstable.Node) {
	for parts := value.Children(); parts.Next(); {
		if part := parts.Node(); value.Kind == unstable.Array {
			l.value(at.addItem(l.line(part, at.line)), part)
		} else {
			l.keyValue(at, part)
		}
	}
}

// line returns the node's line, or fallback for the kinds that carry no position.
func (l locator) line(node *unstable.Node, fallback int) int {
	if node.Raw.Length == 0 {
		return fallback
	}
	line, _ := slices.BinarySearch(l.lineStarts, int(node.Raw.Offset)+1)
	return line
}
