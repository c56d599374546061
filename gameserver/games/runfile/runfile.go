// Package runfile reads and writes run.json: another game's file, of which only the games section is ours.
// It does no I/O, and of ours imports only maps, games and race.
package runfile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"dlmp/gameserver/maps"
)

// Read converts a run.json, given as UTF-8. A legacy time trial becomes one race. Players spawn at the file's
// spawn, or else at the first game's marker. Its error is a [*maps.Error].
func Read(text []byte) (doc *maps.Document, warnings []string, err error) {
	file, err := parse(text)
	if err != nil {
		return nil, nil, err
	}
	doc = &maps.Document{}
	used := []string{"games"}
	if raw := file.value("games"); raw != nil {
		if doc.Games, err = maps.ParseGamesIn(text); err != nil {
			return nil, nil, err
		}
	}
	if mode := file.mode(); len(doc.Games) == 0 && (mode == "time_trial" || mode == "race") {
		if doc.Games, warnings, err = file.timeTrial(); err != nil {
			return nil, nil, err
		}
		used = append(used, "mode", "config")
	}
	if len(doc.Games) == 0 {
		warnings = append(warnings, "the file has no game: neither games.definitions, nor a mode of time_trial or race")
	}
	spawn, found := file.spawn()
	if found {
		used = append(used, "spawn")
	} else if len(doc.Games) > 0 {
		// A map with no objects has its ground at 0.
		marker := doc.Games[0].Marker
		spawn.Position, found = marker.Center, true
		spawn.Position[2] = min(marker.Center[2], max(0, marker.Center[2]-marker.HalfZ))
	}
	if found {
		spawn.ID = "spawn"
		for i := 2; slices.ContainsFunc(doc.Games, hasID(spawn.ID)); i++ {
			spawn.ID = fmt.Sprint("spawn", i)
		}
		doc.SpawnPoints = []maps.SpawnPoint{spawn}
	}
	if others := file.keysBut(used...); others != "" {
		warnings = append(warnings, "not imported, as they belong to the game that wrote the file: "+others)
	}
	return doc, warnings, nil
}

// Export returns a run.json with the document's games. Every other top-level key of existing, which may be empty,
// keeps its place and its text.
func Export(doc *maps.Document, existing []byte) ([]byte, error) {
	var file object
	if len(bytes.TrimSpace(existing)) > 0 {
		var err error
		if file, err = parse(existing); err != nil {
			return nil, err
		}
	}
	section := jsontext.Value(maps.EncodeGames(doc.Games))
	if err := section.Indent(jsontext.WithIndentPrefix("  "), jsontext.WithIndent("  ")); err != nil {
		return nil, err
	}
	if i := file.index("games"); i >= 0 {
		file[i].value = section
	} else {
		file = append(file, member{key: "games", value: section})
	}
	lines := make([]string, len(file))
	for i, m := range file {
		key, _ := jsontext.AppendQuote(nil, m.key) // parse has refused invalid UTF-8
		lines[i] = fmt.Sprintf("  %s: %s", key, m.value)
	}
	text := []byte("{\n" + strings.Join(lines, ",\n") + "\n}\n")
	if len(text) > maps.MaxBytes {
		return nil, &maps.Error{Problem: fmt.Sprintf("the file would be larger than %d MiB", maps.MaxBytes>>20)}
	}
	return text, nil
}
