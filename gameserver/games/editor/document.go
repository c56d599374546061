package editor

import (
	"fmt"
	"strconv"
	"strings"

	"dlmp/gameserver/games"
	"dlmp/gameserver/maps"
)

// Revision numbers the states of the map in use.
type Revision = uint32

// search returns the first of a map's values whose id matches, or nil.
func search(doc *maps.Document, match func(id string) bool) any {
	if doc == nil {
		return nil
	}
	for _, found := range []any{
		first(doc.Objects, func(v *maps.Object) bool { return match(v.ID) }),
		first(doc.SpawnPoints, func(v *maps.SpawnPoint) bool { return match(v.ID) }),
		first(doc.Pickups, func(v *maps.Pickup) bool { return match(v.ID) }),
		first(doc.Vehicles, func(v *maps.Vehicle) bool { return match(v.ID) }),
		first(doc.Games, func(v *games.Definition) bool { return match(v.ID) }),
	} {
		if found != nil {
			return found
		}
	}
	return nil
}

func first[T any](list []T, match func(*T) bool) any {
	for i := range list {
		if match(&list[i]) {
			return list[i]
		}
	}
	return nil
}

func find(doc *maps.Document, id string) any {
	if id == "" {
		return nil
	}
	return search(doc, func(other string) bool { return other == id })
}

// IDs names new things. It gives no id twice, so two authors who add something at the same moment do not conflict.
type IDs struct{ last map[string]int }

func (ids *IDs) next(doc *maps.Document, prefix string) string {
	if ids.last == nil {
		ids.last = map[string]int{}
	}
	prefix += "_"
	last := ids.last[prefix]
	search(doc, func(id string) bool {
		if digits, alike := strings.CutPrefix(id, prefix); alike && len(digits) < 10 {
			n, _ := strconv.Atoi(digits)
			last = max(last, n)
		}
		return false
	})
	ids.last[prefix] = last + 1
	return fmt.Sprintf("%s%03d", prefix, last+1)
}
