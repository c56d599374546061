package preview

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"dlmp/gameserver/script/resource"
)

// library keeps the last version of each resource that loaded, beside the fault of any newer one.
type library struct {
	catalog *resource.Catalog

	mu      sync.Mutex
	entries map[string]entry
	changed chan struct{} // closed and replaced at each change
}

type entry struct {
	Name  string   `json:"name"`
	Views []string `json:"views,omitempty"`
	Error string   `json:"error,omitempty"`

	views map[string]*resource.View
}

func newLibrary(catalog *resource.Catalog) *library {
	l := &library{catalog: catalog, entries: map[string]entry{}, changed: make(chan struct{})}
	for _, name := range catalog.Names() {
		l.load(name)
	}
	return l
}

func (l *library) load(name string) {
	r, err := l.catalog.Load(name)
	l.mu.Lock()
	defer l.mu.Unlock()
	switch last := l.entries[name]; {
	case errors.Is(err, resource.ErrUnknown):
		delete(l.entries, name)
	case err != nil:
		last.Name, last.Error = name, err.Error()
		l.entries[name] = last
	default:
		all := maps.Clone(r.Views)
		maps.Copy(all, r.Pages)
		l.entries[name] = entry{Name: name, Views: slices.Sorted(maps.Keys(all)), views: all}
	}
	close(l.changed)
	l.changed = make(chan struct{})
}

// list returns the resources that have a view or a fault, and a channel that closes once that is out of date.
func (l *library) list() ([]entry, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	entries := []entry{}
	for _, name := range slices.Sorted(maps.Keys(l.entries)) {
		if e := l.entries[name]; len(e.Views) > 0 || e.Error != "" {
			entries = append(entries, e)
		}
	}
	return entries, l.changed
}

// view returns nil for one that is not there.
func (l *library) view(resourceName, name string) *resource.View {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.entries[resourceName].views[name]
}
