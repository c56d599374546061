package savedmaps

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"dlmp/authsite/link"
	"dlmp/cmd/app/datadir"
)

// MaxKept is how many sound maps are kept of each resource. Past it the oldest goes.
const MaxKept = 20

const damagedMark = ".damaged"

func (s Store) keptFolder() string { return filepath.Join(s.folder, "replaced") }

func (s Store) keptPath(owner string, k link.KeptMap) string {
	name := fmt.Sprintf("%s-%d", owner, k.Number)
	if k.Damaged {
		name += damagedMark
	}
	return filepath.Join(s.keptFolder(), name+".json")
}

// Kept lists the maps of a resource that have been replaced, the latest first.
func (s Store) Kept(owner string) (kept []link.KeptMap) {
	entries, _ := os.ReadDir(s.keptFolder()) // without the folder there are none
	for _, entry := range entries {
		digits, damaged := strings.CutSuffix(strings.TrimSuffix(strings.TrimPrefix(entry.Name(), owner+"-"), ".json"), damagedMark)
		number, _ := strconv.Atoi(digits) // a name that is not one of ours fails the comparison below
		k := link.KeptMap{Number: number, Damaged: damaged}
		if info, err := entry.Info(); err == nil && entry.Name() == filepath.Base(s.keptPath(owner, k)) {
			k.Size, k.At = info.Size(), info.ModTime()
			kept = append(kept, k)
		}
	}
	slices.SortFunc(kept, func(a, b link.KeptMap) int { return cmp.Compare(b.Number, a.Number) })
	return kept
}

// ReadKept returns the file of one of [Store.Kept].
func (s Store) ReadKept(owner string, number int) ([]byte, error) {
	for _, k := range s.Kept(owner) {
		if k.Number == number {
			return read(s.keptPath(owner, k))
		}
	}
	return nil, errors.New("no such map is kept")
}

// nextKept returns a free path for the map that is saved now.
func (s Store) nextKept(owner string) (string, error) {
	_, _, damage := s.Load(owner)
	next := link.KeptMap{Number: 1, Damaged: damage != nil}
	if kept := s.Kept(owner); len(kept) > 0 {
		next.Number += kept[0].Number
	}
	return s.keptPath(owner, next), datadir.MakeFolder(s.keptFolder())
}

func (s Store) prune(owner string) {
	sound := slices.DeleteFunc(s.Kept(owner), func(k link.KeptMap) bool { return k.Damaged })
	for _, k := range sound[min(len(sound), MaxKept):] {
		_ = os.Remove(s.keptPath(owner, k)) // the next replacement tries again
	}
}
