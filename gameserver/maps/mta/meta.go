package mta

import (
	"strings"
	"unicode"

	"dlmp/gameserver/maps"
)

// Meta is what a resource's meta.xml says of its map.
type Meta struct {
	Name, Author string
	// Files are the maps that it names, from its folder.
	Files []string
	// others is what else it holds that bears on play.
	others []string
}

// ParseMeta reads a meta.xml, given as UTF-8. Like MTA, it lets a bare ampersand pass. Its error is a [*maps.Error].
func ParseMeta(text []byte) (meta Meta, err error) {
	err = walk(text, false, func(e, parent *element) error {
		switch {
		case parent == nil && e.name != "meta":
			return &maps.Error{Line: e.line, Problem: "must be a <meta> element"}
		case e.name == "info":
			meta.Name, meta.Author = e.take("name"), e.take("author")
			if e.has("description") {
				meta.others = append(meta.others, "description")
			}
		case (e.name == "map" || e.name == "race") && e.has("src"):
			meta.Files = append(meta.Files, strings.ReplaceAll(e.take("src"), `\`, "/"))
		case e.name == "setting":
			meta.others = append(meta.others, "setting "+oneLine(strings.TrimLeft(e.take("name"), "#*@")))
		case parent != nil && e.name != "settings":
			meta.others = append(meta.others, "<"+e.name+">")
		}
		return nil
	}, func(_, _ *element) error { return nil })
	return meta, err
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// label fits a name or an author to a map's rules for text.
func (im *importer) label(what, text string) string {
	runes := []rune(oneLine(text))
	if len(runes) > maps.MaxTextLength {
		im.warnf("the %s was cut to %d characters", what, maps.MaxTextLength)
		runes = runes[:maps.MaxTextLength]
	}
	return string(runes)
}
