package script

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/bridge"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/world"
)

var replyType = binding.Record("dlmp.Reply", "What a view's action handler may return.",
	binding.Field{Name: "state", Type: binding.Object, Optional: true, Doc: "Changes to the view's state, as for `update`."},
	binding.Field{Name: "errors", Type: binding.Object, Optional: true, Doc: "Messages by field name, shown beside the fields. `false` is no message."},
	binding.Field{Name: "error", Type: binding.String, Optional: true, Doc: "A message about the action as a whole."},
	binding.Field{Name: "close", Type: binding.Boolean, Optional: true, Doc: "Closes the view. An admin page then opens afresh."})

func viewsModule() module {
	state := func(a args) map[string]any { return binding.Get[map[string]any](a, 2) }
	// opened describes a function of a view that may or may not be open, and returns whether it was.
	opened := func(f function, do func(*bridge.Open, args) error) function {
		f.Params, f.Results = append(fields{playerParam, viewParam}, f.Params...), returns("open", binding.Boolean)
		f.Run = func(r *instance, a args) (any, error) {
			_, viewer, err := r.viewer(a)
			if err != nil {
				return nil, err
			}
			open := viewer.Find(r.name, text(a, 1))
			if open != nil {
				err = do(open, a)
			}
			return open != nil, err
		}
		return f
	}
	return module{Name: "views", Doc: "The views that the manifest declares. State is copied, and may hold tables, strings, numbers and booleans.", Functions: []function{{
		Name: "open", Doc: "Shows a view to a player. If it is open already, this replaces its state.", Cost: sendCost,
		Params: fields{playerParam, viewParam, {Name: "state", Type: binding.Object, Optional: true}},
		Run: func(r *instance, a args) (any, error) {
			view, viewer, err := r.viewer(a)
			if err == nil {
				err = viewer.Open(view.View, state(a))
			}
			if err == nil && view.CloseAfter > 0 {
				r.closeLater(player(a), viewer.Find(r.name, view.Name), view)
			}
			return nil, err
		},
	},
		opened(function{
			Name: "update", Doc: "Sets the given top-level keys of an open view's state and keeps the rest; `dlmp.null` removes one. A closed view stays closed.",
			Params: fields{{Name: "changes", Type: binding.Object}}, Cost: 100,
		}, func(open *bridge.Open, a args) error { return open.Update(state(a)) }),
		opened(function{Name: "close", Doc: "Closes a view, and says whether it was open.", Cost: 100}, func(open *bridge.Open, _ args) error {
			open.Close()
			return nil
		}),
		opened(function{Name: "is_open", Doc: "Says whether a view is open."}, func(*bridge.Open, args) error { return nil }),
		{
			Name: "viewers", Doc: "Returns the players who have a view open.", Params: fields{viewParam}, Results: returns("players", binding.List(playerType)), Cost: 2000,
			Run: func(r *instance, a args) (any, error) {
				_, err := r.view(text(a, 0))
				return r.host.core.Viewers(r.name, text(a, 0)), err
			},
		}, {
			Name: "on", Doc: "Sets the handler of a view's action. It is called only for a view that is open for that player, with a form that has passed " +
				"the manifest's schema. `action_id` is the same when a client sends the same submission again, so store it to make a retry harmless.",
			Params: fields{viewParam, {Name: "action", Type: binding.String}, {Name: "handler", Type: binding.Callback(
				"fun(player: dlmp.Player, form: table<string, any>, action_id: string): dlmp.Reply?", replyType)}},
			Run: func(r *instance, a args) (any, error) {
				view, err := r.view(text(a, 0))
				if err != nil {
					return nil, err
				}
				return nil, r.handleAction(view, text(a, 1), callback(a, 2))
			},
		}}}
}

func (r *instance) handleAction(view *resource.View, action string, fn *lua.LFunction) error {
	if err := declared("action in "+view.Name+" named", action, sortedKeys(view.Actions)); err != nil {
		return err
	}
	return r.listenAlone(topic{kind: viewTopic, name: action, under: view.Name}, fn)
}

func (r *instance) listenAlone(t topic, fn *lua.LFunction) error {
	if len(r.handlers[t]) > 0 {
		return fmt.Errorf("%s of %s has a handler already", t.name, t.under)
	}
	return r.listen(t, fn)
}

func (r *instance) view(name string) (*resource.View, error) {
	if view := r.def.Views[name]; view != nil {
		return view, nil
	}
	if r.def.Pages[name] != nil {
		return nil, fmt.Errorf("%s is an admin page, which no player can have open; use dlmp.pages", name)
	}
	return nil, declared("view", name, sortedKeys(r.def.Views))
}

// viewer resolves the arguments (player, view).
func (r *instance) viewer(a args) (*resource.View, *bridge.Viewer, error) {
	view, err := r.view(text(a, 1))
	if err != nil {
		return nil, nil, err
	}
	viewer, err := r.host.core.Viewer(player(a), r.isAuth())
	return view, viewer, err
}

// closeLater starts, or starts again, the time after which a view closes by itself.
func (r *instance) closeLater(id world.PlayerID, open *bridge.Open, view *resource.View) {
	key := closerKey{id, view.Name}
	r.host.timers.cancel(r.closers[key])
	r.closers[key] = r.host.timers.add(&timer{
		owner: r, player: id, due: r.host.core.Now() + view.CloseAfter, run: open.Close, release: func() { delete(r.closers, key) },
	})
}

type closerKey struct {
	player world.PlayerID
	view   string
}

func (h *Host) runViewAction(s *bridge.Submission) {
	r := h.running(s.View.Resource)
	if r == nil {
		s.Answer(bridge.Refusal("This is restarting. Try again in a moment."))
		return
	}
	r.runAction(s, "views", s.Player, func() { h.refuse(s.Player) })
}

// runAction has the handler that was set through a module answer a submission. That takes the viewer as its first argument.
func (r *instance) runAction(s *bridge.Submission, module string, viewer any, onFailure func()) {
	failed := func(err error) {
		s.Answer(bridge.Refusal(excuse(err, "Something went wrong on the server.")))
		onFailure()
	}
	fns := r.handlers[topic{kind: viewTopic, name: s.Action, under: s.View.Name}]
	if len(fns) == 0 {
		err := fmt.Errorf("view %s: nothing handles %s; call dlmp.%s.on(%q, %q, handler)", s.View.Frame.Name, s.Action, module, s.View.Name, s.Action)
		r.report(err)
		failed(err)
		return
	}
	r.run(fns[0], func(results []lua.LValue, err error) {
		if err == nil {
			if err = r.reply(s, results); err != nil {
				r.report(fmt.Errorf("%v: the handler's reply: %w", entry{fns[0]}, err))
			}
		}
		if err != nil {
			failed(err)
		}
	}, viewer, s.Form, s.ID)
}

func (r *instance) reply(s *bridge.Submission, results []lua.LValue) error {
	if len(results) == 0 || results[0] == lua.LNil {
		s.Answer(nil)
		return nil
	}
	value, err := replyType.Read(r.vm, results[0])
	if err != nil {
		return err
	}
	reply, _ := value.(args)
	if changes := binding.Get[map[string]any](reply, 0); changes != nil {
		if err := s.Open().Update(changes); err != nil {
			return err
		}
	}
	s.Answer(problemsOf(text(reply, 2), binding.Get[map[string]any](reply, 1)))
	if binding.Get[bool](reply, 3) {
		s.Open().Close()
	}
	return nil
}

func problemsOf(overall string, byField map[string]any) (problems []protocol.FieldError) {
	if overall != "" {
		problems = bridge.Refusal(overall)
	}
	if len(byField) == 0 {
		return problems
	}
	for _, field := range sortedKeys(byField) {
		if message := byField[field]; message != nil && message != false && len(problems) < protocol.MaxFieldErrors {
			problems = append(problems, protocol.FieldError{
				Field: protocol.Line(field, protocol.MaxName), Message: protocol.Line(fmt.Sprint(message), protocol.MaxText),
			})
		}
	}
	return problems
}
