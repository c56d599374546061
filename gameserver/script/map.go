package script

import (
	"slices"

	"dlmp/gameserver/facade"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/script/resource"
)

var (
	authorType = binding.Record("dlmp.MapAuthor", "Who proposed an edit: a player or a resource.",
		need("name", binding.String, ""),
		option("player", playerType, "Missing once the player has left."),
		option("account", binding.String, ""),
		option("resource", binding.String, ""))

	mapEditProposedEvent = coreEvent{
		name: "map_edit_proposed", refusable: true, params: fields{need("author", authorType, ""), need("changes", binding.List(binding.Object), "")},
		doc: "Refusable. Asked of the map's owner alone, before a valid edit is saved. An owner with no handler accepts no edits.",
	}
	mapChangedEvent = coreEvent{
		name: "map_changed", params: fields{need("revision", integerType, ""), option("ids", binding.List(binding.String), ""), option("author", authorType, "")},
		doc: "The map has a new revision. An edit gives the ids that it put or deleted; without them the whole map was replaced or is gone.",
	}
)

func (h *Host) mapOwner() *instance {
	if i := slices.IndexFunc(h.instances, func(r *instance) bool { return r.def.Map != nil }); i >= 0 {
		return h.instances[i]
	}
	return nil
}

// loadMap puts a resource's map in use, if it has one, so that its scripts can read it from their first line.
func (h *Host) loadMap(def *resource.Resource, then func()) {
	if def.Map == nil {
		then()
		return
	}
	h.mapWarnings = nil
	for _, note := range def.Map.Notes {
		h.options.Log.Warn("map: "+note, "resource", def.Name)
	}
	h.core.LoadMap(def.Name, def.Map.Edition, then)
}

// syncMap drops a map whose owner has stopped. It is not called in the middle of a restart, so players keep the ground under their feet.
func (h *Host) syncMap() {
	if h.mapOwner() == nil {
		h.core.DropMap()
	}
	if !h.closing {
		h.warnOfMap()
	}
}

// warnOfMap reports what has newly gone wrong with the map.
func (h *Host) warnOfMap() {
	status := h.core.DescribeMap()
	for _, warning := range status.Warnings {
		if !slices.Contains(h.mapWarnings, warning) {
			h.options.Log.Warn("map: "+warning, "resource", status.Owner)
			if h.options.Dev {
				h.core.TellAll(protocol.ToneError, "map: "+warning)
			}
		}
	}
	h.mapWarnings = status.Warnings
}

func (h *Host) allowEdit(e facade.EditProposed) (allowed bool) {
	r := h.running(h.core.MapOwner())
	if r == nil || len(r.handlers[topic{name: mapEditProposedEvent.name}]) == 0 {
		return false
	}
	allowed, _ = r.poll(mapEditProposedEvent.name, h.luaAuthor(e.Author), luaChanges(e.Edit))
	return allowed
}

func (h *Host) mapChanged(e facade.MapChanged) {
	if len(h.jobs) == 0 { // a resource that has yet to start may define what is missing
		h.warnOfMap()
	}
	if e.Edit == nil {
		h.emit(mapChangedEvent.name, e.Revision)
		return
	}
	ids := make([]string, len(e.Edit))
	for i, change := range e.Edit {
		ids[i] = change.ID
	}
	h.emit(mapChangedEvent.name, e.Revision, ids, h.luaAuthor(e.Author))
}

func (h *Host) luaAuthor(a facade.Author) map[string]any {
	if a.Resource != "" {
		return map[string]any{"name": a.Name, "resource": a.Resource}
	}
	table := map[string]any{"name": a.Name, "account": a.Account}
	if h.core.IsOnline(a.Player) {
		table["player"] = a.Player
	}
	return table
}
