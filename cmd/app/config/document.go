package config

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"

	"dlmp/gameserver/textfile"
)

// document is a valid TOML file under edit. Its edits are splices, so every other byte stays as it was.
type document struct {
	order   binary.AppendByteOrder // of UTF-16, or nil for UTF-8
	mark    string                 // the byte order mark, if any
	text    string                 // with the file's own line ends
	newline string                 // for new lines: that of the first
}

var lineEnd = regexp.MustCompile(`\r\n?|\n`)

// openDocument takes a file that the loader has accepted.
func openDocument(data []byte) (*document, error) {
	d := &document{text: string(data), newline: "\n"}
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		if d.text, d.order = readUTF16(data); d.order == nil {
			return nil, errors.New("its encoding is not known")
		}
	}
	body := strings.TrimLeft(d.text, "\ufeff")
	d.mark, d.text = d.text[:len(d.text)-len(body)], body
	if first := lineEnd.FindString(body); first != "" {
		d.newline = first
	}
	return d, nil
}

// readUTF16 finds the byte order in which data reads as it does to the loader.
func readUTF16(data []byte) (string, binary.AppendByteOrder) {
	want, _ := textfile.Decode(FileName, data)
	for _, order := range []interface {
		binary.ByteOrder
		binary.AppendByteOrder
	}{binary.LittleEndian, binary.BigEndian} {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		text := string(utf16.Decode(units))
		if got, err := textfile.Decode(FileName, []byte(text)); err == nil && bytes.Equal(got, want) {
			return text, order
		}
	}
	return "", nil
}

func (d *document) bytes() []byte {
	if d.order == nil {
		return []byte(d.mark + d.text)
	}
	var data []byte
	for _, unit := range utf16.Encode([]rune(d.mark + d.text)) {
		data = d.order.AppendUint16(data, unit)
	}
	return data
}

type span struct{ from, to int }

func spanOf(node *unstable.Node) span {
	return span{int(node.Raw.Offset), int(node.Raw.Offset + node.Raw.Length)}
}

func (d *document) replace(s span, text string) { d.text = d.text[:s.from] + text + d.text[s.to:] }

func (d *document) insert(at int, text string) { d.replace(span{at, at}, text) }

// line returns the line around an offset, without its end.
func (d *document) line(at int) span {
	s := span{strings.LastIndexAny(d.text[:at], "\r\n") + 1, len(d.text)}
	if n := strings.IndexAny(d.text[at:], "\r\n"); n >= 0 {
		s.to = at + n
	}
	return s
}

// addLine puts a line beneath the one around an offset, with the same indent.
func (d *document) addLine(beneath int, text string) {
	line := d.line(beneath)
	above := d.text[line.from:line.to]
	d.insert(line.to, d.newline+above[:len(above)-len(strings.TrimLeft(above, " \t"))]+text)
}

// spot is where a key is written, or else where it belongs. An offset of 0 stands for none.
type spot struct {
	value span
	items []item // of a list

	example int  // in the section's line that has the key commented out
	last    int  // in the section's last line
	dotted  bool // the section has no header, and its keys start with its name
	brace   int  // after the { of a section that is an inline table
	crowded bool // that table has other keys
}

func (d *document) find(section, name string) (at spot) {
	parser := unstable.Parser{KeepComments: true}
	// The loader takes any line ends and the parser does not. These stand-ins keep the offsets.
	parser.Reset([]byte(strings.NewReplacer("\r\n", " \n", "\r", "\n").Replace(d.text)))
	example := regexp.MustCompile(`^#\s*` + name + `\s*=`)
	var table []string
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.Comment {
			if slices.Equal(table, []string{section}) && example.Match(node.Data) {
				at.example = spanOf(node).from
			}
			continue
		}
		path, end := keyOf(node)
		if node.Kind == unstable.KeyValue {
			path, end = slices.Concat(table, path), spanOf(node).to
			d.note(&at, node, path, []string{section, name})
		} else {
			table = path
		}
		if path[0] == section {
			at.last, at.dotted = end, len(table) == 0
		}
	}
	return at
}

// note records a key and its value, if they are the wanted ones or an inline table around them.
func (d *document) note(at *spot, pair *unstable.Node, path, wanted []string) {
	parts := pair.Value().Children()
	switch {
	case slices.Equal(path, wanted):
		_, keyEnd := keyOf(pair)
		at.value = span{len(d.text) - len(strings.TrimLeft(d.text[keyEnd:], " \t=")), spanOf(pair).to}
		for parts.Next() {
			if part := parts.Node(); part.Kind == unstable.String {
				at.items = append(at.items, item{spanOf(part), string(part.Data)})
			}
		}
	case slices.Equal(path, wanted[:1]):
		at.brace = spanOf(pair.Value()).from + 1
		for parts.Next() {
			if part := parts.Node(); part.Kind == unstable.KeyValue {
				inner, _ := keyOf(part)
				at.crowded = true
				d.note(at, part, slices.Concat(path, inner), wanted)
			}
		}
	}
}

func keyOf(node *unstable.Node) (path []string, end int) {
	for parts := node.Key(); parts.Next(); {
		path, end = append(path, string(parts.Node().Data)), spanOf(parts.Node()).to
	}
	return path, end
}

// set gives a key a value, which is spelt in TOML.
func (d *document) set(section, name, value string) {
	pair := name + " = " + value
	switch at := d.find(section, name); {
	case at.value.to > 0:
		d.replace(at.value, value)
	case at.crowded:
		d.insert(at.brace, " "+pair+",")
	case at.brace > 0:
		d.insert(at.brace, " "+pair+" ")
	case at.dotted:
		d.addLine(at.last, section+"."+pair)
	case at.example > 0:
		d.addLine(at.example, pair)
	case at.last > 0:
		d.addLine(at.last, pair)
	default:
		if d.line(len(d.text)).from < len(d.text) {
			d.text += d.newline
		}
		if d.text != "" {
			d.text += d.newline
		}
		d.text += "[" + section + "]" + d.newline + pair + d.newline
	}
}

// quoted spells a text in TOML, which lacks some of Go's escapes.
func quoted(text string) string {
	spelt := []byte{'"'}
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			spelt = append(spelt, '\\', byte(r))
		case r < ' ' || r == 0x7f:
			spelt = fmt.Appendf(spelt, `\u%04X`, r)
		default:
			spelt = utf8.AppendRune(spelt, r)
		}
	}
	return string(spelt) + `"`
}
