package script

import "time"

// Times yields each resource that has a Lua state, with the time that it has spent in Lua since it started. It allocates nothing.
func (h *Host) Times(yield func(resource string, total time.Duration) bool) {
	for _, r := range h.instances {
		if !yield(r.name, r.profile.time) {
			return
		}
	}
}
