package script

import (
	"slices"
	"sync"

	"dlmp/gameserver/maps"
	"dlmp/web"
)

// A client may still be about to fetch what has just been replaced, so the latest files stay, within both of these.
const maxShelvedFiles, maxShelvedBytes = 128, 4 * maps.MaxBytes

// mapShelf holds the files of the map in use, and of those just before it.
type mapShelf struct {
	mu    sync.Mutex
	files []shelved // the oldest first
}

type shelved struct {
	hash string
	size int
	file func() *web.File // made by the first request, since that reads it all
}

func (s *mapShelf) offer(edition *maps.Edition) {
	if edition == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, download := range []maps.Download{edition.World, edition.Games} {
		entry := shelved{download.Hash, len(download.Content), sync.OnceValue(func() *web.File { return web.NewFile("map.json", download.Content) })}
		if at := s.index(download.Hash); at >= 0 {
			entry = s.files[at]
			s.files = slices.Delete(s.files, at, at+1)
		}
		if entry.hash != "" {
			s.files = append(s.files, entry)
		}
	}
	size := 0
	for i, entry := range slices.Backward(s.files) {
		const inUse = 2
		if size += entry.size; len(s.files)-i > inUse && (size > maxShelvedBytes || len(s.files)-i > maxShelvedFiles) {
			s.files = slices.Delete(s.files, 0, i+1)
			break
		}
	}
}

func (s *mapShelf) index(hash string) int {
	return slices.IndexFunc(s.files, func(entry shelved) bool { return entry.hash == hash })
}

func (s *mapShelf) find(hash string) *web.File {
	file := func() *web.File { return nil }
	s.mu.Lock()
	if at := s.index(hash); at >= 0 {
		file = s.files[at].file
	}
	s.mu.Unlock()
	return file()
}
