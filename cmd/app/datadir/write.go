package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// WriteFile replaces the file at path, and returns once it is on disk. A reader,
// or the next start after a power cut, finds all of the old data or all of the new.
func WriteFile(path string, data []byte, perm fs.FileMode) error {
	return Replace(path, perm, func(draft *os.File) error {
		_, err := draft.Write(data)
		return err
	})
}

// Replace is [WriteFile] for what fill writes. If that fails, the file stays as it was.
func Replace(path string, perm fs.FileMode, fill func(draft *os.File) error) error {
	if err := replace(path, perm, fill); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, cause(err))
	}
	return nil
}

func replace(path string, perm fs.FileMode, fill func(*os.File) error) error {
	folder := filepath.Dir(path)
	draft, err := os.CreateTemp(folder, "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())

	if err := errors.Join(fill(draft), draft.Chmod(perm), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := rename(draft.Name(), path); err != nil {
		return err
	}
	return syncFolder(folder)
}

// syncFolder makes a rename in folder durable. Windows cannot sync a folder.
func syncFolder(folder string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	handle, err := os.Open(folder)
	if err != nil {
		return err
	}
	return errors.Join(handle.Sync(), handle.Close())
}

// IsDraft reports whether a file's name is one that [Replace] writes to first.
func IsDraft(name string) bool { return draftName.MatchString(name) }

// MakeFolder makes a private folder, unless it is there, and returns once it is on disk.
func MakeFolder(path string) error { return makeFolders(path, 0o700) }

// makeFolders is [os.MkdirAll] with a sync of each folder that gains an entry.
func makeFolders(path string, perm fs.FileMode) error {
	var parents []string
	for below := filepath.Clean(path); below != filepath.Dir(below); below = filepath.Dir(below) {
		if _, err := os.Lstat(below); err == nil {
			break
		}
		parents = append(parents, filepath.Dir(below))
	}
	if err := os.MkdirAll(path, perm); err != nil {
		return err
	}
	for _, parent := range parents {
		// A user may be allowed to add to a folder and not to open it.
		if err := syncFolder(parent); err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return nil
}

// SyncTree returns once a folder and all in it are on disk. No database in it may be open.
func SyncTree(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return syncFolder(path)
		case !entry.Type().IsRegular():
			return nil
		}
		file, err := os.OpenFile(path, os.O_WRONLY, 0) //nolint:gosec // The tree is this process's own. Windows syncs only what is open for writing.
		if err != nil {
			return err
		}
		return errors.Join(file.Sync(), file.Close())
	})
}

// IsFull reports whether a write failed for lack of space, for a quota or for a limit on a file's size.
func IsFull(err error) bool { return isAny(err, fullErrors) }
