package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"dlmp/cmd/app/config"
	"dlmp/cmd/app/datadir"
	"dlmp/cmd/app/savedmaps"
)

// copier stages everything but the databases. Those it must never open: closing one would drop SQLite's locks on it.
type copier struct {
	ctx        context.Context
	dir, stage string
	manifest   *Manifest
}

func copyFiles(ctx context.Context, s Server, stage string, m *Manifest) error {
	c := copier{ctx, s.Dir, stage, m}
	names := []string{config.FileName}
	for _, folder := range []string{"resources", "data"} {
		entries, err := os.ReadDir(in(s.Dir, folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, entry := range entries {
			if !isForeign(folder, entry.Name()) {
				names = append(names, folder+"/"+entry.Name())
			}
		}
	}
	for _, name := range append(names, c.namedFiles(s.Config)...) {
		if err := c.copyEntry(name); err != nil {
			return fmt.Errorf("cannot copy %s: %w", name, err)
		}
	}
	return nil
}

// isForeign reports whether an entry of resources/ or data/ belongs to the place, and not to the server that is backed up or restored.
func isForeign(folder, name string) bool {
	return name == "lost+found" || (folder == "data" && datadir.IsTransient(name))
}

// namedFiles returns the certificates and keys that the configuration names beside itself.
func (c copier) namedFiles(cfg config.Config) (names []string) {
	root, _ := filepath.Abs(c.dir) // A failure leaves them out, and says so.
	for _, file := range []string{cfg.TLS.CertFile, cfg.TLS.KeyFile, cfg.TLS.ACMECAFile, cfg.Site.CAFile} {
		if file == "" {
			continue
		}
		full, _ := filepath.Abs(file)
		name, _ := filepath.Rel(root, full)
		if name = filepath.ToSlash(name); isAllowed(name) {
			names = append(names, name)
		} else {
			c.leaveOut(cfg.AsWritten(file))
		}
	}
	return names
}

// copyEntry copies a file or a folder, which may itself be a link. Links inside a folder are followed only to files within it.
func (c copier) copyEntry(name string) error {
	full := in(c.dir, name)
	info, err := os.Stat(full)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Lstat(full); err == nil {
			c.leaveOut(name) // a link to nothing
		}
		return nil
	}
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return c.copyFile(os.DirFS(filepath.Dir(full)), path.Base(name), name)
	}
	root, err := os.OpenRoot(full)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(inner string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.IsDir() && !fs.ValidPath(inner):
			c.leaveOut(name + "/" + inner)
			return fs.SkipDir
		case entry.IsDir(), name == "data/"+savedmaps.Folder && datadir.IsDraft(entry.Name()):
			return nil
		}
		return c.copyFile(root.FS(), inner, name+"/"+inner)
	})
}

func (c copier) copyFile(from fs.FS, inner, name string) error {
	if _, staged := os.Lstat(in(c.stage, name)); staged == nil || isDatabase(name) || isSideFile(name) {
		return nil
	}
	if info, err := fs.Stat(from, inner); err != nil || !info.Mode().IsRegular() || !isAllowed(name) {
		c.leaveOut(name)
		return nil
	}
	file, err := from.Open(inner)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	return create(c.stage, name, interruptible{c.ctx, file})
}

func (c copier) leaveOut(name string) {
	if len(c.manifest.LeftOut) < maxFiles {
		c.manifest.LeftOut = append(c.manifest.LeftOut, strings.ToValidUTF8(name, "?"))
	}
}
