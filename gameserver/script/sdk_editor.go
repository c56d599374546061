package script

import (
	"errors"

	"dlmp/gameserver/games"
	"dlmp/gameserver/games/editor"
	"dlmp/gameserver/maps"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/binding"
)

var editorChangedEvent = coreEvent{
	name: "editor_changed", params: fields{playerParam},
	doc: "A player's editor opened or closed, or its `dlmp.editor.state` or the map may have changed. It comes at most once a step for each player.",
}

func editorModule() module {
	// act describes a function that does nothing for a player whose editor is closed.
	act := func(name, doc string, params fields, do func(*editor.Author, editor.Aim, args) any, results ...binding.Field) function {
		return function{
			Name: name, Doc: doc, Params: append(fields{playerParam}, params...), Results: results, Cost: 2 * sendCost,
			Run: func(r *instance, a args) (any, error) {
				author, aim, err := r.host.core.Author(player(a))
				if author == nil {
					return nil, err
				}
				return do(author, aim, a), nil
			},
		}
	}
	plain := func(name, doc string, param binding.Field, do func(*editor.Author, editor.Aim, args)) function {
		return act(name, doc, fields{param}, func(author *editor.Author, aim editor.Aim, a args) any {
			do(author, aim, a)
			return nil
		})
	}
	return module{
		Name: "editor",
		Doc: "[The map editor](editor.md). The core keeps each author's draft, selection and history, checks the permission at every act, " +
			"and tells the player why one is refused. An act of a player whose editor is closed does nothing.",
		Functions: []function{{
			Name: "open", Doc: "Puts the owner, or a holder of `maps.edit`, in the editor and in free flight. Anyone else is told why not.",
			Params: fields{playerParam}, Results: returns("open", binding.Boolean), Cost: sendCost,
			Run: func(r *instance, a args) (any, error) { return r.host.core.OpenEditor(player(a), r.name) },
		}, {
			Name: "close", Doc: "Lands the player, and publishes a complete draft. When this resource stops, its authors land and nothing is published.",
			Params: fields{playerParam}, Cost: sendCost,
			Run: func(r *instance, a args) (any, error) { return nil, r.host.core.CloseEditor(player(a)) },
		},
			act("state", "Returns what there is to show, or nil while the editor is closed.", nil,
				func(author *editor.Author, _ editor.Aim, _ args) any { return luaEditorState(author.State()) }, option("state", editorStateType, "")),
			{
				Name: "catalog", Doc: "Returns what an author can choose from.", Results: returns("catalog", editorCatalogType), Cost: 2000,
				Run: func(r *instance, _ args) (any, error) {
					definitions, _, _ := r.host.core.Games()
					return luaEditorCatalog(definitions), nil
				},
			},
			plain("act", "Does what one of [the editor's keys](editor.md#keys) does, where the player aims.", need("act", binding.OneOf(editor.Acts()...), ""),
				func(author *editor.Author, aim editor.Aim, a args) { author.Do(text(a, 1), aim) }),
			plain("begin", "Starts a draft, with its mission ring below the player.", need("type", binding.String, ""),
				func(author *editor.Author, aim editor.Aim, a args) { author.Begin(text(a, 1), aim) }),
			plain("mark", "Places one of the draft's slots below the player.", need("slot", binding.Whole[int64](1, 1000), "Counted from 1."),
				func(author *editor.Author, aim editor.Aim, a args) { author.Mark(count(a, 1)-1, aim) }),
			act("configure", "Names the draft and sets its options. When a value does not fit, nothing changes, and it returns the problem under `name` or the option's key.",
				fields{nameParam, option("options", binding.Object, "")}, configureDraft, option("errors", binding.Object, "")),
			plain("reopen", "Makes a draft of a published game.", gameParam,
				func(author *editor.Author, _ editor.Aim, a args) { author.Reopen(text(a, 1)) }),
			plain("delete_game", "Takes a game out of the map.", gameParam,
				func(author *editor.Author, _ editor.Aim, a args) { author.DeleteCourse(text(a, 1)) }),
			act("hold", "Puts something new in the player's hand, to be placed with the act `use`.",
				fields{need("kind", binding.OneOf(editor.KindNames()[editor.Object:editor.Ring]...), ""), option("properties", thingChangesType, "")}, holdThing),
			plain("change", "Changes what is held, or else what is selected.", need("properties", thingChangesType, ""),
				func(author *editor.Author, _ editor.Aim, a args) {
					author.Change(recordOf(thingChangesType, a[1]).alter)
				}),
		},
	}
}

func configureDraft(author *editor.Author, _ editor.Aim, a args) any {
	options := binding.Get[map[string]any](a, 2)
	for key, value := range options {
		if whole, ok := value.(int64); ok { // a payload's numbers are all float64
			options[key] = float64(whole)
		}
	}
	if fault, ok := errors.AsType[*games.Fault](author.Configure(text(a, 1), options)); ok {
		return map[string]any{fault.Path: fault.Problem}
	}
	return nil
}

func holdThing(author *editor.Author, aim editor.Aim, a args) any {
	given := recordOf(thingChangesType, a[2])
	for kind, look := range map[editor.Kind]string{editor.Object: "box", editor.SpawnPoint: "", editor.Pickup: "health", editor.Vehicle: "car"} {
		if kind.String() == text(a, 1) {
			t := editor.NewThing(kind, or(given, "look", look))
			given.alter(&t)
			author.Hold(t, aim)
		}
	}
	return nil
}

// alter applies a dlmp.ThingChanges.
func (r record) alter(t *editor.Thing) {
	for name, into := range map[string]*editor.Vec{"position": &t.Position, "size": &t.Size, "rotation": &t.Rotation} {
		if values, given := r[name].(args); given {
			*into = editor.Vec{binding.Get[float64](values, 0), binding.Get[float64](values, 1), binding.Get[float64](values, 2)}
		}
	}
	t.Look, t.Material = or(r, "look", t.Look), maps.Material(or(r, "material", string(t.Material)))
	t.Solid, t.Respawn = or(r, "solid", t.Solid), or(r, "respawn", t.Respawn)
	if c, given := r["color"].(protocol.Color); given {
		t.Color = &maps.Color{uint8(c >> 16), uint8(c >> 8), uint8(c)}
	}
}
