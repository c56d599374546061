// Package mapfile loads a map from a file of any known format, which it tells by the content.
// Resources, uploads and the command line all load through it. It imports maps and games, and the packages beneath them.
package mapfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"dlmp/gameserver/games"
	"dlmp/gameserver/games/builtin"
	"dlmp/gameserver/games/race"
	"dlmp/gameserver/games/runfile"
	"dlmp/gameserver/maps"
	"dlmp/gameserver/maps/mta"
	"dlmp/gameserver/maps/road"
	"dlmp/gameserver/textfile"
)

// Format names a kind of map file.
type Format string

// The formats.
const (
	Native Format = "dlmp"
	Run    Format = "run.json"
	MTA    Format = "mta"
)

// Options change how a file is loaded.
type Options struct {
	// Meta is the meta.xml of an MTA map, or nil.
	Meta []byte
	// Road lays a road along each race.
	Road bool
	// Forms are the types of game whose payloads are checked. Nil means those that are built in.
	Forms []games.Form
}

// Loaded is a valid map.
type Loaded struct {
	Document *maps.Document
	Format   Format
	// Warnings say what was changed or left out on the way.
	Warnings []string
}

// Load reads a map file's bytes. It stops at the first fault, which it returns as a [*maps.Error].
func Load(data []byte, o Options) (l Loaded, err error) {
	text, err := Decode(data)
	if err != nil {
		return l, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return l, &maps.Error{Problem: "the file is empty"}
	}
	switch l.Format = FormatOf(text); l.Format {
	case MTA:
		l.Document, l.Warnings, err = importMTA(text, o.Meta)
	case Run:
		l.Document, l.Warnings, err = runfile.Read(text)
	case Native:
		l.Document, err = maps.Parse(text)
	}
	if err != nil {
		return Loaded{}, err
	}
	if o.Forms == nil {
		o.Forms = builtin.Forms()
	}
	warnings, err := l.Document.CheckGames(o.Forms)
	l.Warnings = append(l.Warnings, warnings...)
	if err == nil && o.Road {
		warnings, err = road.Lay(l.Document, race.Form())
		l.Warnings = append(l.Warnings, warnings...)
	} else if l.Format == MTA {
		l.Warnings = append(l.Warnings, "the map has no ground but a plain at height 0; dlmp import --road lays a road along its course")
	}
	if err == nil && (o.Road || l.Format != Native) {
		err = l.Document.Validate()
	}
	if err != nil {
		return Loaded{}, err
	}
	return l, nil
}

// Decode returns a file of at most [maps.MaxBytes] as UTF-8. Its error is a [*maps.Error].
func Decode(data []byte) ([]byte, error) {
	if len(data) > maps.MaxBytes {
		return nil, &maps.Error{Problem: fmt.Sprintf("the map is larger than %d MiB", maps.MaxBytes>>20)}
	}
	text, err := textfile.Decode("", data)
	if err != nil {
		number, problem, _ := strings.Cut(strings.TrimPrefix(err.Error(), ":"), ": ")
		line, _ := strconv.Atoi(number)
		return nil, &maps.Error{Line: line, Problem: problem}
	}
	return text, nil
}

func importMTA(text, metaFile []byte) (*maps.Document, []string, error) {
	meta, unread := parseMeta(metaFile)
	doc, warnings, err := mta.Import(text, meta)
	if unread != nil {
		warnings = append(warnings, fmt.Sprintf("meta.xml was not read, so the name and author may be missing: %v", unread))
	}
	return doc, warnings, err
}

func parseMeta(data []byte) (mta.Meta, error) {
	text, err := Decode(data)
	if err != nil {
		return mta.Meta{}, err
	}
	return mta.ParseMeta(text)
}

// FormatOf tells the format of UTF-8 text by its first character and its top-level keys.
// Whatever is neither XML nor a run.json is taken for our own, whose errors then say what is wrong.
func FormatOf(text []byte) Format {
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) {
		return MTA
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return Native
	}
	var versioned, world, foreign, hasGames bool
	for more := true; more; more = decoder.SkipValue() == nil {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() != '"' {
			break
		}
		key := token.String()
		versioned, hasGames = versioned || key == "version", hasGames || key == "games"
		world = world || slices.Contains([]string{"objects", "spawn_points", "pickups", "vehicles"}, key)
		foreign = foreign || slices.Contains([]string{"mode", "config", "spawn", "lighting", "fog"}, key)
	}
	if foreign && (!versioned || !world) || hasGames && !versioned && !world {
		return Run
	}
	return Native
}

// Named puts a file's name before an error of this package, as NAME:LINE where it has a line.
func Named(name string, err error) error {
	if fault, ok := errors.AsType[*maps.Error](err); ok && fault.Line > 0 {
		return fmt.Errorf("%s:%d: %w", name, fault.Line, &maps.Error{Path: fault.Path, Problem: fault.Problem})
	}
	return fmt.Errorf("%s: %w", name, err)
}
