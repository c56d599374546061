package script

import (
	"fmt"
	"slices"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/spelling"
)

func actionsModule() module {
	on := func(name, doc string, pressed bool) function {
		return function{
			Name: name, Doc: doc,
			Params: fields{{Name: "action", Type: binding.String}, {Name: "handler", Type: binding.Callback(binding.Signature(fields{playerParam}))}},
			Run: func(r *instance, a args) (any, error) {
				var names []string
				for _, action := range r.def.Actions {
					names = append(names, action.Name)
				}
				if err := declared("action", text(a, 0), names); err != nil {
					return nil, err
				}
				return nil, r.listen(topic{kind: actionTopic, name: text(a, 0), under: edge(pressed)}, callback(a, 1))
			},
		}
	}
	params := fields{playerParam, {Name: "context", Type: binding.String, Doc: "The context of one of this resource's actions."}}
	return module{Name: "actions", Doc: "The manifest declares actions; each player chooses the keys.", Functions: []function{
		on("on", "Adds a handler for an action's key going down.", true),
		on("on_release", "Adds a handler for an action's key coming up.", false),
		{
			Name: "push_context", Doc: "Puts a context on top for a player. Its actions then work, and take their keys from the contexts below.",
			Params: params, Cost: sendCost,
			Run: func(r *instance, a args) (any, error) {
				if err := r.checkContext(text(a, 1)); err != nil {
					return nil, err
				}
				return nil, r.host.core.PushContext(player(a), r.name, text(a, 1))
			},
		}, {
			Name: "pop_context", Doc: "Takes a context away from a player.", Params: params, Cost: sendCost,
			Run: func(r *instance, a args) (any, error) {
				if err := r.checkContext(text(a, 1)); err != nil {
					return nil, err
				}
				return nil, r.host.core.PopContext(player(a), r.name, text(a, 1))
			},
		},
	}}
}

func (r *instance) checkContext(name string) error {
	var names []string
	for _, action := range r.def.Actions {
		if action.Info.Context != protocol.PlayContext {
			names = append(names, action.Info.Context)
		}
	}
	return declared("action with the context", name, names)
}

// declared says when the manifest lacks a name.
func declared(kind, name string, names []string) error {
	if !slices.Contains(names, name) {
		return fmt.Errorf("%s declares no %s %q%s", resource.ManifestName, kind, name, spelling.Suggest(name, names))
	}
	return nil
}
