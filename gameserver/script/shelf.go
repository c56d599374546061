package script

import (
	"slices"
	"strings"
	"sync"

	"dlmp/authsite/link"
	"dlmp/gameserver/script/resource"
	"dlmp/web"
)

// Shelf holds the resources that have started, for the HTTP side. Any goroutine may read it.
type Shelf struct {
	resources sync.Map // name → *resource.Resource
	maps      mapShelf
}

// View returns a player's view of a started resource, or nil.
func (s *Shelf) View(resourceName, view string) *resource.View {
	value, _ := s.resources.Load(resourceName)
	if r, ok := value.(*resource.Resource); ok {
		return r.Views[view]
	}
	return nil
}

// Page returns the admin page named "resource.view" of a started resource, or nil.
func (s *Shelf) Page(name string) *resource.View {
	resourceName, view, _ := strings.Cut(name, ".")
	value, _ := s.resources.Load(resourceName)
	if r, ok := value.(*resource.Resource); ok {
		return r.Pages[view]
	}
	return nil
}

// Pages describes the admin pages of the started resources, in the order of their names.
func (s *Shelf) Pages() []link.Page {
	pages := []link.Page{}
	for _, value := range s.resources.Range {
		r, _ := value.(*resource.Resource)
		for _, view := range r.Pages {
			pages = append(pages, link.Page{Name: view.Frame.Name, Permission: view.Permission, Label: view.Frame.Title, Description: r.Description})
		}
	}
	slices.SortFunc(pages, func(a, b link.Page) int { return strings.Compare(a.Name, b.Name) })
	return pages
}

// Map returns the map or the definitions with that hash, or nil.
func (s *Shelf) Map(hash string) *web.File { return s.maps.find(hash) }
