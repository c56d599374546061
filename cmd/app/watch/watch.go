// Package watch tells which resources' files have changed on disk. Of Downlink it imports only resource.
package watch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"dlmp/gameserver/script/resource"
)

// An editor saves in several moves, so a change is reported once the files have been quiet for a moment,
// or at the latest after maxDelay.
const (
	quiet    = 60 * time.Millisecond
	maxDelay = 500 * time.Millisecond
)

// Watcher watches a folder of resources.
type Watcher struct {
	dir    string
	log    *slog.Logger
	events *fsnotify.Watcher
}

// New starts to watch dir. The caller must then call [Watcher.Run].
func New(dir string, log *slog.Logger) (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("cannot watch %s: %w", dir, err)
	}
	w := &Watcher{dir: filepath.Clean(dir), log: log, events: events}
	if err := w.add(w.dir); err != nil {
		return nil, errors.Join(err, events.Close())
	}
	return w, nil
}

// add watches a folder and all beneath it. It follows a link only where that stands for a whole resource.
func (w *Watcher) add(dir string) error {
	if err := w.events.Add(dir); err != nil {
		return fmt.Errorf("cannot watch %s: %w", dir, err)
	}
	entries, _ := os.ReadDir(dir) // one that has gone again needs no watching
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); !resource.Ignored(entry.Name()) && w.isFolder(path) {
			if err := w.add(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

func (w *Watcher) isFolder(path string) bool {
	stat := os.Lstat
	if filepath.Dir(path) == w.dir {
		stat = os.Stat
	}
	info, err := stat(path)
	return err == nil && info.IsDir()
}

// Run calls changed with the name of each resource that was changed, added or removed, until ctx ends.
func (w *Watcher) Run(ctx context.Context, changed func(name string)) {
	defer w.events.Close()
	var (
		pending       = map[string]bool{}
		calm, overdue <-chan time.Time
	)
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-w.events.Events:
			if name := w.take(event); name != "" {
				pending[name] = true
				if calm = time.After(quiet); overdue == nil {
					overdue = time.After(maxDelay)
				}
			}
			continue
		case err := <-w.events.Errors:
			w.log.Warn("changes to files may have been missed; save again", "error", err.Error())
			continue
		case <-calm:
		case <-overdue:
		}
		for _, name := range slices.Sorted(maps.Keys(pending)) {
			if w.isResource(name) {
				changed(name)
			}
		}
		clear(pending)
		calm, overdue = nil, nil
	}
}

// take returns the resource that an event concerns, or "".
func (w *Watcher) take(event fsnotify.Event) string {
	relative, err := filepath.Rel(w.dir, event.Name)
	parts := strings.Split(filepath.ToSlash(relative), "/")
	if err != nil || event.Op == fsnotify.Chmod || slices.ContainsFunc(parts, resource.Ignored) {
		return ""
	}
	if event.Has(fsnotify.Create) && w.isFolder(event.Name) {
		if err := w.add(event.Name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			w.log.Warn("a folder is not watched", "error", err.Error())
		}
	}
	return parts[0]
}

// isResource is false for a stray file, and for a folder that has no manifest yet. It is true for one that has gone.
func (w *Watcher) isResource(name string) bool {
	if _, err := os.Stat(filepath.Join(w.dir, name)); errors.Is(err, fs.ErrNotExist) {
		return resource.CheckName(name) == nil
	}
	_, err := os.Stat(filepath.Join(w.dir, name, resource.ManifestName))
	return err == nil
}
