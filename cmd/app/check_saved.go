package app

import (
	"fmt"

	"dlmp/cmd/app/savedmaps"
	"dlmp/gameserver/facade"
	"dlmp/gameserver/games/builtin"
	"dlmp/gameserver/script/resource"
)

// checkSavedMaps checks the maps that edits and uploads have left in a directory.
func checkSavedMaps(dir string, catalog *resource.Catalog) (warnings []string, faults []error) {
	store := savedmaps.In(dir)
	for _, owner := range store.Owners() {
		file := fmt.Sprintf("data/%s/%s.json", savedmaps.Folder, owner)
		doc, base, err := store.Load(owner)
		if doc != nil {
			if _, err = doc.CheckGames(builtin.Forms()); err != nil {
				err = fmt.Errorf("%s: %w", file, err)
			}
		}
		switch def, _ := catalog.Load(owner); { // a resource's own faults are reported apart
		case err != nil:
			faults = append(faults, err)
		case def == nil || def.Map == nil:
			warnings = append(warnings, fmt.Sprintf("%s is not used, since no resource %s with a map could be read", file, owner))
		case base != "" && base != def.Map.Digest():
			warnings = append(warnings, facade.OwnMapChanged(owner))
		}
	}
	return warnings, faults
}
