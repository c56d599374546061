package config

import (
	"regexp"
	"slices"
	"strings"
)

// item is a text in a list.
type item struct {
	span

	text string
}

// nextComma matches from the end of an item to its comma, over blanks and comments.
var nextComma = regexp.MustCompile(`^(?:\s|#[^\r\n]*[\r\n])*,`)

// setList changes a list of distinct texts item by item, so that its layout and the comments in it stay.
func (d *document) setList(section, name string, texts []string) {
	if d.find(section, name).value.to == 0 {
		d.set(section, name, "[]")
	}
	for i := 0; ; {
		at := d.find(section, name)
		switch {
		case i < len(at.items) && !slices.Contains(texts[i:], at.items[i].text):
			d.removeItem(at.items, i)
		case i == len(texts) || at.value.to == 0: // the latter is a fault of the editor's, which its caller finds
			return
		default:
			if i >= len(at.items) || at.items[i].text != texts[i] {
				d.insertItem(at, i, quoted(texts[i]))
			}
			i++
		}
	}
}

func (d *document) blank(s span) bool { return strings.Trim(d.text[s.from:s.to], " \t") == "" }

func (d *document) removeItem(items []item, i int) {
	gone := items[i].span
	if comma := nextComma.FindString(d.text[gone.to:]); comma != "" {
		d.replace(span{gone.to + len(comma) - 1, gone.to + len(comma)}, "")
		gone.to = len(d.text) - len(strings.TrimLeft(d.text[gone.to:], " \t"))
	} else if i > 0 && items[i-1].to > d.line(gone.from).from {
		gone.from = items[i-1].to
	}
	d.replace(gone, "")
	if line := d.line(gone.from); d.blank(line) {
		d.replace(span{line.from, line.to + len(lineEnd.FindString(d.text[line.to:]))}, "")
	}
}

func (d *document) insertItem(at spot, i int, value string) {
	if len(at.items) == 0 {
		d.insert(at.value.from+1, value)
		return
	}
	neighbour := at.items[min(i, len(at.items)-1)]
	line := d.line(neighbour.from)
	ownLine := d.blank(span{line.from, neighbour.from})
	comma := nextComma.FindString(d.text[neighbour.to:])
	switch {
	case i < len(at.items) && ownLine:
		d.insert(neighbour.from, value+","+d.newline+d.text[line.from:neighbour.from])
	case i < len(at.items):
		d.insert(neighbour.from, value+", ")
	case !ownLine || at.value.to <= line.to || neighbour.to+len(comma) > line.to:
		d.insert(neighbour.to, ", "+value)
	case comma != "":
		d.addLine(neighbour.to, value+",")
	default:
		d.addLine(neighbour.to, value)
		d.insert(neighbour.to, ",")
	}
}
