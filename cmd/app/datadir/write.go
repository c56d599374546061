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
	if err := os.Rename(draft.Name(), path); err != nil {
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

// MakeFolder makes a private folder in one that exists, unless it is there, and returns once it is on disk.
func MakeFolder(path string) error {
	err := os.Mkdir(path, 0o700)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}
