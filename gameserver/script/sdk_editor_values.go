package script

import (
	"fmt"

	"dlmp/gameserver/games"
	"dlmp/gameserver/games/editor"
	"dlmp/gameserver/maps"
	"dlmp/gameserver/script/binding"
)

var (
	tripleType = binding.Record("dlmp.Triple", "A number for each axis.",
		need("x", binding.Number, ""), need("y", binding.Number, ""), need("z", binding.Number, ""))

	thingProperties = fields{
		option("look", binding.String, "An object's shape, a pickup's kind or a vehicle's model."),
		option("position", tripleType, ""), option("size", tripleType, "Of an object or a ring."),
		option("rotation", tripleType, "Degrees. A spawn point and a vehicle use only `z`."),
		option("material", binding.OneOf(asStrings(maps.Materials())...), ""), option("color", colorType, ""),
		option("solid", binding.Boolean, ""), option("respawn", binding.Number, "Of a pickup, in seconds."),
	}
	thingChangesType = binding.Record("dlmp.ThingChanges", "What is left out stays as it is. The map's rules judge the result when it is placed.", thingProperties...)
	thingType        = binding.Record("dlmp.Thing", "What an author holds or has selected. A `ring` is a place of the draft, and its look is its label.",
		append(fields{need("kind", binding.OneOf(editor.KindNames()[editor.Object:]...), ""), option("id", binding.String, "Nil for what is not in the map.")},
			thingProperties...)...)

	draftType = binding.Record("dlmp.Draft", "A game that is being made or changed.",
		option("id", binding.String, "Of the published game that it would replace."),
		need("type", binding.String, ""), need("label", binding.String, "The type's."), need("name", binding.String, ""),
		need("slots", binding.List(binding.Object), "Each has `key`, `label`, `many` and the `count` of its places."),
		need("options", binding.List(binding.Object), "Each has `key`, `label` and `value`, and a number has `min` and `max`."),
		need("missing", binding.List(binding.String), "The labels of the slots that keep it from being published."))

	editorStateType = binding.Record("dlmp.EditorState", "An open editor.",
		need("grid", binding.Number, "Metres to snap to, or 0."), need("axis", binding.OneOf("all", "x", "y", "z"), "What turning and resizing work on."),
		option("held", thingType, ""), option("selected", thingType, ""), option("draft", draftType, ""),
		need("can_undo", binding.Boolean, ""), need("can_redo", binding.Boolean, ""), need("saving", binding.Boolean, "An edit awaits its answer."))

	editorCatalogType = binding.Record("dlmp.EditorCatalog", "What an author can choose from, beside `dlmp.games.types`.",
		need("shapes", binding.List(binding.String), ""), need("materials", binding.List(binding.String), ""),
		need("games", binding.List(binding.Object), "All of the map's, also those that are not on offer. Each has `id`, `type` and `name`."))
)

func asStrings[T ~string](values []T) (names []string) {
	for _, v := range values {
		names = append(names, string(v))
	}
	return names
}

func luaTriple(v editor.Vec) map[string]any { return map[string]any{"x": v[0], "y": v[1], "z": v[2]} }

func luaEditorState(s editor.State) map[string]any {
	return map[string]any{
		"grid": s.Grid, "axis": s.Axis.String(), "held": luaThing(s.Held), "selected": luaThing(s.Selected), "draft": luaDraft(s.Draft),
		"can_undo": s.CanUndo, "can_redo": s.CanRedo, "saving": s.Saving,
	}
}

func luaThing(t *editor.Thing) any {
	if t == nil {
		return nil
	}
	object := t.Kind == editor.Object
	table := map[string]any{
		"kind": t.Kind.String(), "id": orNil(t.ID, t.ID != "" && t.Kind != editor.Ring), "look": unlessZero(t.Look), "position": luaTriple(t.Position),
		"size":     orNil(luaTriple(t.Size), object || t.Kind == editor.Ring),
		"rotation": orNil(luaTriple(t.Rotation), t.Kind != editor.Pickup && t.Kind != editor.Ring),
		"material": orNil(string(t.Material), object), "solid": orNil(t.Solid, object), "respawn": orNil(t.Respawn, t.Kind == editor.Pickup),
	}
	if t.Color != nil {
		table["color"] = fmt.Sprintf("#%x", t.Color[:])
	}
	return table
}

func luaDraft(d *editor.Draft) any {
	if d == nil {
		return nil
	}
	var slots, options []any
	for _, slot := range d.Form.Slots {
		slots = append(slots, map[string]any{"key": slot.Key, "label": slot.Label, "many": slot.Many, "count": len(d.Layout.Places[slot.Key])})
	}
	for _, o := range d.Form.Options {
		_, number := o.Default.(float64)
		options = append(options, map[string]any{
			"key": o.Key, "label": o.Label, "value": d.Layout.Options[o.Key], "min": orNil(o.Min, number), "max": orNil(o.Max, number),
		})
	}
	return map[string]any{
		"id": unlessZero(d.ID()), "type": d.Form.Type, "label": d.Form.Label, "name": d.Name, "slots": slots, "options": options, "missing": d.Missing(),
	}
}

func luaEditorCatalog(definitions []games.Definition) map[string]any {
	return map[string]any{
		"shapes": asStrings(maps.Shapes()), "materials": asStrings(maps.Materials()),
		"games": luaList(definitions, func(d games.Definition) map[string]any {
			return map[string]any{"id": d.ID, "type": d.Type, "name": d.Name}
		}),
	}
}
