// Package savedmaps keeps the maps that edits and uploads have made, in data/maps/. Of ours it imports datadir, maps, mapfile and link.
//
//	OWNER.json                     the map that wins over the resource's own
//	OWNER.base                     the digest that the resource's own had when this one took its place
//	replaced/OWNER-N.json          what an upload or a revert replaced
//	replaced/OWNER-N.damaged.json  the same, if it was no valid map; these are never cleared away
package savedmaps

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"dlmp/cmd/app/datadir"
	"dlmp/gameserver/mapfile"
	"dlmp/gameserver/maps"
)

// Folder is the store's name in data/.
const Folder = "maps"

// Store is a server's saved maps. One goroutine at a time may write, while any read.
type Store struct{ folder string }

// In returns the store of a server's directory.
func In(dir string) Store { return Store{datadir.Path(dir, Folder)} }

// Path returns the file of a resource's saved map.
func (s Store) Path(owner string) string { return filepath.Join(s.folder, owner+".json") }

func (s Store) basePath(owner string) string { return filepath.Join(s.folder, owner+".base") }

// Owners lists the resources that have a saved map.
func (s Store) Owners() (owners []string) {
	entries, _ := os.ReadDir(s.folder) // without the folder there are none
	for _, entry := range entries {
		if owner, ok := strings.CutSuffix(entry.Name(), ".json"); ok && !datadir.IsDraft(entry.Name()) {
			owners = append(owners, owner)
		}
	}
	return owners
}

// Load returns a resource's saved map, or nil. The base is "" if it is not known.
func (s Store) Load(owner string) (doc *maps.Document, base string, err error) {
	data, err := read(s.Path(owner))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "", nil
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	if err == nil {
		data, err = mapfile.Decode(data)
	}
	if err == nil {
		doc, err = maps.Parse(data)
	}
	if err != nil {
		return nil, "", fmt.Errorf("data/%s/%s.json: %w", Folder, owner, err)
	}
	digest, _ := os.ReadFile(s.basePath(owner)) // it serves only a warning
	return doc, string(digest), nil
}

// read returns at most one byte more than a map may have.
func read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maps.MaxBytes+1))
}

// Save replaces a resource's saved map, and returns once it is on disk.
func (s Store) Save(owner string, data []byte, base string) error {
	if err := datadir.MakeFolder(s.folder); err != nil {
		return err
	}
	if err := datadir.WriteFile(s.Path(owner), data, 0o600); err != nil {
		return err
	}
	if was, _ := os.ReadFile(s.basePath(owner)); string(was) != base && datadir.WriteFile(s.basePath(owner), []byte(base), 0o600) != nil {
		_ = os.Remove(s.basePath(owner)) // The map is saved. Better no warning than a false one.
	}
	return nil
}

// Replace is Save, after keeping what was saved before. With nil data it leaves nothing saved, and needs no room on the disk.
func (s Store) Replace(owner string, data []byte, base string) error {
	if _, err := os.Lstat(s.Path(owner)); errors.Is(err, fs.ErrNotExist) {
		if data == nil {
			return nil
		}
		return s.Save(owner, data, base)
	}
	kept, err := s.nextKept(owner)
	if err != nil {
		return err
	}
	if data == nil {
		if err := datadir.Move(s.Path(owner), kept); err != nil {
			return err
		}
		_ = os.Remove(s.basePath(owner)) // without its map it means nothing
	} else {
		if err := copyFile(s.Path(owner), kept); err != nil {
			return err
		}
		if err := s.Save(owner, data, base); err != nil {
			_ = os.Remove(kept) // it is still the saved map
			return err
		}
	}
	s.prune(owner)
	return nil
}

// IsFull reports whether a write failed for lack of room.
func (Store) IsFull(err error) bool { return datadir.IsFull(err) }

func copyFile(from, to string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	return datadir.Replace(to, 0o600, func(draft *os.File) error {
		_, err := io.Copy(draft, file)
		return err
	})
}

// Sweep removes the drafts that a kill during a save has left. Only the process that holds the directory may call it.
func (s Store) Sweep() {
	for _, folder := range []string{s.folder, s.keptFolder()} {
		entries, _ := os.ReadDir(folder) // a draft that stays does no harm
		for _, entry := range entries {
			if datadir.IsDraft(entry.Name()) {
				_ = os.Remove(filepath.Join(folder, entry.Name()))
			}
		}
	}
}
