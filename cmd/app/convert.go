package app

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"dlmp/cmd/app/datadir"
	"dlmp/gameserver/games/race"
	"dlmp/gameserver/games/runfile"
	"dlmp/gameserver/mapfile"
	"dlmp/gameserver/maps"
)

type importCommand struct {
	File   string `arg:"" help:"An MTA race map (its .map, folder or meta.xml), or a run.json."`
	Output string `short:"o" required:"" placeholder:"MAP.json" help:"The map to write. One that exists is replaced."`
	Road   bool   `help:"Lay a road along the course, so that it can be driven in the browser."`
}

func (c importCommand) Run(in *invocation) error {
	loaded, err := mapfile.Open(c.File, mapfile.Options{Road: c.Road})
	if err != nil {
		return err
	}
	doc := loaded.Document
	if err := writeConverted(c.File, c.Output, doc.Encode()); err != nil {
		return err
	}
	checkpoints := 0
	for _, game := range doc.Games {
		if list, _ := game.Payload[race.Checkpoints].([]any); game.Type == race.Form().Type {
			checkpoints += len(list) + 1
		}
	}
	text := fmt.Sprintf("Wrote %s: %s", c.Output, cmp.Or(doc.Name, "a map with no name"))
	if doc.Author != "" {
		text += ", by " + doc.Author
	}
	text += fmt.Sprintf("\nGames: %d. Checkpoints, with finishes: %d. Spawn points: %d. Pickups: %d. Vehicles: %d. Objects: %d.",
		len(doc.Games), checkpoints, len(doc.SpawnPoints), len(doc.Pickups), len(doc.Vehicles), len(doc.Objects))
	in.printWarned(text, loaded.Warnings, map[string]any{
		"output": c.Output, "format": loaded.Format, "name": doc.Name, "author": doc.Author, "games": len(doc.Games), "checkpoints": checkpoints,
		"spawn_points": len(doc.SpawnPoints), "pickups": len(doc.Pickups), "vehicles": len(doc.Vehicles), "objects": len(doc.Objects),
	})
	return nil
}

type exportCommand struct {
	File   string `arg:"" help:"A map, in any format that import reads."`
	Output string `short:"o" required:"" placeholder:"run.json" help:"The file to write. One that exists keeps every key but games."`
}

func (c exportCommand) Run(in *invocation) error {
	loaded, err := mapfile.Open(c.File, mapfile.Options{})
	if err != nil {
		return err
	}
	doc, warnings := loaded.Document, loaded.Warnings
	existing, err := mapfile.ReadFile(c.Output)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	data, err := exportOver(doc, existing)
	if err != nil {
		return fmt.Errorf("%w; the file is unchanged", mapfile.Named(c.Output, err))
	}
	if err := writeConverted(c.File, c.Output, data); err != nil {
		return err
	}
	if len(doc.Objects)+len(doc.SpawnPoints)+len(doc.Pickups)+len(doc.Vehicles) > 0 {
		warnings = append(warnings, fmt.Sprintf("run.json holds only games, so it leaves out objects (%d), spawn points (%d), pickups (%d) and vehicles (%d)",
			len(doc.Objects), len(doc.SpawnPoints), len(doc.Pickups), len(doc.Vehicles)))
	}
	in.printWarned(fmt.Sprintf("Wrote %s. Games: %d.", c.Output, len(doc.Games)), warnings, map[string]any{"output": c.Output, "games": len(doc.Games)})
	return nil
}

func exportOver(doc *maps.Document, existing []byte) ([]byte, error) {
	text, err := mapfile.Decode(existing)
	if err != nil {
		return nil, err
	}
	if other, err := maps.Parse(text); err == nil && len(other.Objects)+len(other.SpawnPoints) > 0 {
		return nil, errors.New("this is a map, not a run.json")
	}
	return runfile.Export(doc, text)
}

// writeConverted replaces output all at once, through a link and with the permissions that it had.
func writeConverted(input, output string, data []byte) error {
	perm := fs.FileMode(0o644)
	if old, err := os.Stat(output); err == nil {
		if source, err := os.Stat(input); err == nil && os.SameFile(source, old) {
			return fmt.Errorf("%s is the file to convert; give -o another name", output)
		}
		if !old.Mode().IsRegular() {
			return fmt.Errorf("%s is not a plain file; give -o a file's name", output)
		}
		if target, err := filepath.EvalSymlinks(output); err == nil {
			output = target
		}
		perm = old.Mode().Perm()
	}
	return datadir.WriteFile(output, data, perm)
}
