package app

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"dlmp/cmd/app/config"
	"dlmp/gameserver/script/resource"
)

// misnamedFiles warns of a configuration or a manifest that is not read, as when an editor has added ".txt" to its name
// or an archive was unpacked one folder too deep.
func misnamedFiles(dir string) (warnings []string) {
	files := os.DirFS(dir)
	for _, found := range lookalikes(files, ".", config.FileName) {
		warnings = append(warnings, fmt.Sprintf("%s is not read; the configuration must be named %s", found, config.FileName))
	}
	folders, _ := fs.ReadDir(files, "resources") // a missing folder holds none
	for _, entry := range folders {
		folder := "resources/" + entry.Name()
		if _, err := fs.Stat(files, folder+"/"+resource.ManifestName); err == nil || resource.Ignored(entry.Name()) {
			continue
		}
		found := lookalikes(files, folder, resource.ManifestName)
		inner, _ := fs.ReadDir(files, folder)
		for _, below := range inner {
			deep := path.Join(folder, below.Name(), resource.ManifestName)
			if _, err := fs.Stat(files, deep); err == nil {
				found = append(found, deep)
			}
		}
		for _, name := range found {
			warnings = append(warnings, fmt.Sprintf("%s is not read; a manifest must be resources/NAME/%s", name, resource.ManifestName))
		}
	}
	return warnings
}

// lookalikes returns the files in a folder that were meant to have a name, and that the system does not find by it.
func lookalikes(files fs.FS, folder, name string) (found []string) {
	entries, _ := fs.ReadDir(files, folder) // a missing folder holds none
	meant, _ := fs.Stat(files, path.Join(folder, name))
	for _, entry := range entries {
		spelt := strings.ToLower(entry.Name())
		if spelt != name && spelt != name+".txt" && spelt != name+".toml" {
			continue
		}
		file := path.Join(folder, entry.Name())
		if info, err := fs.Stat(files, file); err == nil && !os.SameFile(info, meant) {
			found = append(found, file)
		}
	}
	return found
}
