package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/spelling"
)

func eventsModule() module {
	on := function{
		Name: "on", Doc: "Adds a handler for one of the core's events, or for a custom event: `resource:name`, from this resource or one that it depends on.",
		Params: fields{nameParam, {Name: "handler", Type: binding.Callback("function")}},
		Run: func(r *instance, a args) (any, error) {
			if err := r.mayHear(text(a, 0)); err != nil {
				return nil, err
			}
			return nil, r.listen(topic{name: text(a, 0)}, callback(a, 1))
		},
	}
	for _, e := range coreEvents {
		signature := binding.Signature(e.params)
		if e.refusable {
			signature += ": boolean?"
		}
		var uses []binding.Type
		for _, param := range e.params {
			uses = append(uses, param.Type)
		}
		handler := binding.Callback(signature, uses...)
		on.Overloads = append(on.Overloads, fields{{Name: "name", Type: binding.OneOf(e.name)}, {Name: "handler", Type: handler}})
	}
	return module{Name: "events", Doc: "Events come in the order in which they happened. What a handler causes is queued behind it, never nested.", Functions: []function{on, {
		Name: "emit", Doc: "Queues a custom event, which listeners know as `resource:name`. Each gets its own copy of the values. " +
			"Nobody hears one that is emitted while the scripts start.", Cost: 200,
		Params: fields{nameParam, {Name: "...", Type: binding.Copied}},
		Run: func(r *instance, a args) (any, error) {
			name := strings.TrimPrefix(text(a, 0), r.name+":")
			if name == "" || strings.Contains(name, ":") {
				return nil, errors.New("a resource emits only its own events, by a name with no colon")
			}
			r.host.later(func() { r.host.emit(r.name+":"+name, a[1:]...) })
			return nil, nil
		},
	}}}
}

func (r *instance) mayHear(name string) error {
	if source, _, custom := strings.Cut(name, ":"); custom {
		if source == r.name {
			return nil
		}
		return r.mayReach(source)
	}
	i := slices.IndexFunc(coreEvents, func(e coreEvent) bool { return e.name == name })
	if i < 0 {
		var names []string
		for _, e := range coreEvents {
			names = append(names, e.name)
		}
		return fmt.Errorf("unknown event %q%s; a custom one is named resource:name", name, spelling.Suggest(name, names))
	}
	if coreEvents[i].authOnly {
		return r.mustBeAuth()
	}
	return nil
}
