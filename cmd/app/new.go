package app

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"dlmp/cmd/app/config"
	"dlmp/cmd/app/scaffold"
	"dlmp/gameserver/script/resource"
	"dlmp/resources"
)

type newCommand struct {
	Name string `arg:"" help:"The resource's name: lower-case letters, digits, _ and -."`
	From string `placeholder:"BUNDLED" help:"Copy a bundled resource. Under the same name, the copy takes its place."`
}

func (c newCommand) Run(ctx context.Context, in *invocation) error {
	if err := resource.CheckName(c.Name); err != nil {
		return err
	}
	cfg, err := config.Load(in.dir, in.Environ)
	if err != nil {
		return err
	}
	bundled := &resource.Catalog{Bundled: resources.Files()}
	hides := c.From != c.Name && slices.Contains(bundled.Names(), c.Name)
	if hides && c.From == "" && slices.Contains(cfg.Game.Resources, c.Name) {
		return fmt.Errorf("this server runs the bundled %s, and a new one would take its place; choose another name, or start from a copy with --from %s", c.Name, c.Name)
	}
	folder := filepath.Join(in.dir, "resources", c.Name)
	if c.From == "" {
		err = scaffold.New(folder)
	} else {
		err = bundled.With(c.From, func(files fs.FS) error { return scaffold.Copy(folder, files) })
	}
	if err == nil {
		_, err = scaffold.WriteStubs(in.dir, stubs())
	}
	if err != nil {
		return err
	}
	flag := ""
	if in.dir != "." {
		flag = fmt.Sprintf(" --dir %q", in.dir)
	}
	text := fmt.Sprintf("Wrote %s.\n\n  dlmp test %s%s\n  dlmp serve --dev%s\n", folder, c.Name, flag, flag)
	if c.From == "" {
		text += "\nIn the game, press K or type /" + c.Name + ".\n"
	} else if c.From != c.Name {
		text += fmt.Sprintf("\nFirst finish the renaming: the copy's scripts and tests still call it %q, and it claims the same commands, keys and map. "+
			"Change those, or take %[1]q out of game.resources. A copy named %[1]s would simply take its place.\n", c.From)
	}
	if hides {
		text += fmt.Sprintf("\nIt takes the place of the bundled %s, and gets any data that the bundled one has stored here. To keep both, choose another name.\n", c.Name)
	}
	if !slices.Contains(cfg.Game.Resources, resource.Own) && !slices.Contains(cfg.Game.Resources, c.Name) {
		text += fmt.Sprintf("\nTo have it start, add %q to game.resources in %s.\n", c.Name, config.FileName)
	}
	clashes := append([]string{}, c.clashes(ctx, in, cfg)...)
	if len(clashes) > 0 {
		text += "\nWarning: " + strings.Join(clashes, "\nWarning: ") + "\n"
	}
	in.print(strings.TrimSpace(text), map[string]any{"name": c.Name, "path": folder, "warnings": clashes})
	return nil
}

// clashes says what the new resource claims that the server's others have, as a trial with and without it shows.
func (c newCommand) clashes(ctx context.Context, in *invocation, cfg config.Config) []string {
	catalog := in.catalog(cfg)
	try := func(names ...string) []string {
		cfg.Game.Resources = names
		found, faults := checkByTrial(ctx, in.dir, cfg, catalog)
		for _, fault := range faults {
			found = append(found, fault.Error())
		}
		return found
	}
	all := catalog.Expand(slices.Concat(cfg.Game.Resources, []string{c.Name}))
	found := try(all...)
	if len(found) == 0 {
		return nil
	}
	before := try(slices.DeleteFunc(all, func(name string) bool { return name == c.Name })...)
	return slices.DeleteFunc(found, func(finding string) bool { return slices.Contains(before, finding) })
}
