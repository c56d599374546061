package script

import (
	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/world"
)

// askAuth hands an event about a session in PreAuth to the auth resource. If that cannot take it, the session is refused.
// ended is called when every handler has.
func (h *Host) askAuth(event coreEvent, id world.PlayerID, ended func(), more ...any) {
	r := h.running(h.options.AuthResource)
	if r == nil || len(r.handlers[topic{name: event.name}]) == 0 {
		h.options.Log.Error("nobody can get in: the auth resource is not running, or does not handle the event",
			"resource", h.options.AuthResource, "event", event.name)
		h.refuse(id)
		return
	}
	handlers := r.handlers[topic{name: event.name}]
	left := len(handlers)
	for _, fn := range handlers {
		r.run(fn, func(_ []lua.LValue, err error) {
			if err != nil {
				h.refuse(id)
			}
			if left--; left == 0 {
				ended()
			}
		}, append([]any{id}, more...)...)
	}
}

// refuse turns a session away for a fault of the auth resource, if it is still waiting.
func (h *Host) refuse(id world.PlayerID) {
	if h.core.IsWaiting(id) {
		_ = h.core.Refuse(id, "This server's login is not working. Try again later, or tell its operator.")
	}
}

// verdict is whether a handler has admitted a session while others may still fail or refuse.
type verdict struct{ admit bool }

// holdAdmission keeps a session out until the function that it returns is called.
func (h *Host) holdAdmission(id world.PlayerID) (release func()) {
	held := &verdict{}
	h.verdicts[id] = held
	return func() {
		if delete(h.verdicts, id); held.admit {
			h.core.Admit(id)
		}
	}
}

func (h *Host) admit(id world.PlayerID) {
	if held := h.verdicts[id]; held != nil {
		held.admit = true
	} else {
		h.core.Admit(id)
	}
}

// conclude carries out the admissions of a task that has ended, or refuses those sessions if it failed.
func (r *instance) conclude(t *task, err error) {
	if t.tx != nil {
		return // the task that began the transaction takes them over if it commits
	}
	for _, id := range t.admits {
		if err != nil {
			r.host.refuse(id)
		} else {
			r.host.admit(id)
		}
	}
}
