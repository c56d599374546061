package script

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"dlmp/gameserver/games"
	"dlmp/gameserver/maps"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/world"
)

const (
	// maxMapPage is how many entries one call lists.
	maxMapPage = 1000
	// entryCost is the cost in instructions of converting one entry.
	entryCost = 100
)

var (
	mapKindType = binding.OneOf(maps.Kinds()...)
	mapInfoType = binding.Record("dlmp.MapInfo", "The map in use.",
		need("name", binding.String, ""), need("author", binding.String, ""),
		need("owner", binding.String, "The resource whose manifest names it."),
		need("revision", integerType, "It counts up for as long as the server runs."),
		need("saved", binding.Boolean, "Edits or an upload win over the owner's own file."),
		need("counts", binding.Type{Name: "table<string, integer>"}, "How many entries it has of each kind."))
	entryResults = fields{option("entry", binding.Object, ""), option("kind", mapKindType, "")}
)

func mapsModule() module {
	return module{Name: "maps", Doc: "The map in use. An entry is a table as it stands in [a map's file](maps.md). See [the map in use](live-maps.md).", Functions: []function{{
		Name: "info", Doc: "Describes the map, or returns nil when there is none.", Results: maybe("map", mapInfoType), Cost: 100,
		Run: func(r *instance, _ args) (any, error) {
			core := r.host.core
			doc, revision := core.Map()
			if doc == nil {
				return nil, nil
			}
			counts := map[string]any{}
			for _, kind := range maps.Kinds() {
				counts[kind] = doc.Count(kind)
			}
			return map[string]any{"name": doc.Name, "author": doc.Author, "owner": core.MapOwner(), "revision": revision, "saved": core.MapIsSaved(), "counts": counts}, nil
		},
	}, {
		Name: "get", Doc: "Returns a copy of the entry with an id, and its kind, or nil.", Params: fields{need("id", binding.String, "")}, Results: entryResults, Cost: entryCost,
		Run: func(r *instance, a args) (any, error) {
			return luaEntry(r.host.core.MapEdition().Find(text(a, 0))), nil
		},
	}, {
		Name: "list", Doc: fmt.Sprintf("Returns copies of at most %d entries of a kind, in the map's order.", maxMapPage),
		Params:  fields{need("kind", mapKindType, ""), option("first", binding.Whole[int64](1, math.MaxInt32), "The place of the first. 1 by default.")},
		Results: returns("entries", binding.List(binding.Object)),
		Run: func(r *instance, a args) (any, error) {
			entries := []any{}
			doc, _ := r.host.core.Map()
			for i := max(int(binding.Get[int64](a, 1))-1, 0); doc != nil && i < doc.Count(text(a, 0)) && len(entries) < maxMapPage; i++ {
				_, value := maps.EntryValue(doc.At(text(a, 0), i))
				entries = append(entries, value)
			}
			r.vm.Charge(nil, int64(len(entries))*entryCost, 0)
			return entries, nil
		},
	}, {
		Name: "entry_of", Doc: "Returns the entry from which a vehicle or pickup in the world was made, or nil if it is not the map's.",
		Params: fields{need("entity", binding.Whole[world.EntityID](1, math.MaxUint32), "A vehicle's or a pickup's id.")}, Results: entryResults, Cost: entryCost,
		Run: func(r *instance, a args) (any, error) { return luaEntry(r.host.core.MapEntry(entity(a, 0))), nil },
	}, {
		Name: "propose", Doc: "Proposes an edit. Returns the new revision and the changes that undo it, once it is saved, or nil and why it was refused.",
		Params: fields{
			need("revision", binding.Whole[uint32](0, math.MaxUint32), "The one that the edit was made against."),
			need("changes", binding.List(binding.Object), "Each is `{ delete = id }`, or an entry under its kind, such as `{ object = entry }`."),
			option("player", playerType, "Whose edit it is, who then needs `maps.edit`. Without it, it is this resource's own."),
		},
		Results: fields{option("revision", integerType, ""), need("undo_or_problem", binding.Type{Name: "table[]|string"}, "")}, Waits: true, Cost: 2000,
		Run: (*instance).proposeEdit,
	}}}
}

func luaEntry(entry any) any {
	if entry == nil {
		return nil
	}
	kind, value := maps.EntryValue(entry)
	return binding.Values{value, kind}
}

func luaChanges(edit maps.Edit) []any {
	changes := make([]any, len(edit))
	for i, change := range edit {
		changes[i] = change.Value()
	}
	return changes
}

func (r *instance) proposeEdit(a args) (any, error) {
	given, by := binding.Get[[]any](a, 1), binding.Get[world.PlayerID](a, 2)
	if len(given) > maps.MaxChanges {
		return binding.Values{nil, fmt.Sprintf("an edit must have from 1 to %d changes", maps.MaxChanges)}, nil
	}
	edit := make(maps.Edit, len(given))
	for i, value := range given {
		table, _ := value.(map[string]any)
		var err error
		if edit[i], err = r.readChange(table); err != nil {
			return binding.Values{nil, fmt.Sprintf("changes[%d]: %v", i+1, err)}, nil
		}
	}
	return binding.Wait(func(resume func(any, error)) {
		done := func(revision uint32, undo maps.Edit, err error) {
			switch {
			case r.phase == stopped:
			case err != nil:
				resume(binding.Values{nil, err.Error()}, nil)
			default:
				resume(binding.Values{revision, luaChanges(undo)}, nil)
			}
		}
		if revision := binding.Get[uint32](a, 0); by != 0 {
			r.host.core.ProposeEdit(by, revision, edit, done)
		} else {
			r.host.core.ProposeResourceEdit(r.name, revision, edit, done)
		}
	}), nil
}

func (r *instance) readChange(table map[string]any) (maps.Change, error) {
	keys := sortedKeys(table)
	if id, deletes := table["delete"].(string); deletes && len(keys) == 1 {
		return maps.Delete(id), nil
	}
	if len(keys) != 1 || !slices.Contains(maps.Kinds(), keys[0]) {
		return maps.Change{}, errors.New("must have one key: delete with an id, or one of " + strings.Join(maps.Kinds(), ", ") + " with an entry")
	}
	entry, err := json.Marshal(table[keys[0]])
	if err != nil || !allUTF8(table[keys[0]]) {
		return maps.Change{}, errors.New(keys[0] + ": holds NaN, an infinite number or text that is not UTF-8")
	}
	r.vm.Charge(nil, entryCost+int64(len(entry)), 0)
	change, err := maps.ParseEntry(keys[0], entry)
	if game, ok := change.Entry.(games.Definition); ok {
		markEmptyLists(game, r.host.core.GameForms())
	}
	return change, err
}

// markEmptyLists makes a list of each empty table that stands where the game's type wants one, since Lua cannot tell the two apart.
func markEmptyLists(game games.Definition, forms []games.Form) {
	for _, form := range forms {
		for _, slot := range form.Slots {
			if table, ok := game.Payload[slot.Key].(map[string]any); ok && len(table) == 0 && slot.Many && form.Type == game.Type {
				game.Payload[slot.Key] = []any{}
			}
		}
	}
}
