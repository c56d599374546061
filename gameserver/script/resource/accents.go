package resource

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// compose spells a name as keyboards type it, with a letter and its accent as one character.
func compose(name string) string { return norm.NFC.String(name) }

// composedFS gives every name composed. macOS stores a letter and its accent apart, and a copy to another system keeps that,
// so a manifest would name a file that looks the same and is not there.
type composedFS struct{ stored fs.FS }

func (c composedFS) storedName(name string) string {
	if norm.NFD.IsNormalString(name) || !fs.ValidPath(name) {
		return name
	}
	found := "."
	for part := range strings.SplitSeq(name, "/") {
		if _, err := fs.Stat(c.stored, path.Join(found, part)); errors.Is(err, fs.ErrNotExist) {
			part = norm.NFD.String(part)
		}
		found = path.Join(found, part)
	}
	return found
}

func (c composedFS) Open(name string) (fs.File, error) { return c.stored.Open(c.storedName(name)) }

func (c composedFS) Stat(name string) (fs.FileInfo, error) {
	return fs.Stat(c.stored, c.storedName(name))
}

func (c composedFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(c.stored, c.storedName(name))
	for i, entry := range entries {
		entries[i] = composedEntry{entry}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

type composedEntry struct{ fs.DirEntry }

func (e composedEntry) Name() string { return compose(e.DirEntry.Name()) }
