package script

import (
	"sync"

	"dlmp/gameserver/script/resource"
	"dlmp/web"
)

// Shelf holds the resources that have started, for the HTTP side. Any goroutine may read it.
type Shelf struct {
	resources sync.Map // name → *resource.Resource
}

// View returns a view of a started resource, or nil.
func (s *Shelf) View(resourceName, view string) *resource.View {
	value, _ := s.resources.Load(resourceName)
	if r, ok := value.(*resource.Resource); ok {
		return r.Views[view]
	}
	return nil
}

// Map returns the map with that hash, or nil.
func (s *Shelf) Map(hash string) *web.File {
	for _, value := range s.resources.Range {
		if r, ok := value.(*resource.Resource); ok && r.Map != nil && r.Map.Hash == hash {
			return r.Map.File
		}
	}
	return nil
}
