package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// What backups and restores keep in data/.
const (
	BackupFolder  = ".backup"
	RestoreFolder = ".restore"
	// ReplacedPrefix begins the name of a folder with what a restore has replaced.
	ReplacedPrefix = "replaced-"
	// UnfinishedFile exists while a restore changes things.
	UnfinishedFile = ".restore-unfinished"
)

// draftName matches what [Replace] and the probe of [Open] leave behind in a crash.
var draftName = regexp.MustCompile(`^\..+-\d+$`)

// IsTransient reports whether an entry of data/ is no part of a server's state.
func IsTransient(name string) bool {
	return slices.Contains([]string{lockFile, consoleSocket, BackupFolder, RestoreFolder, UnfinishedFile}, name) ||
		strings.HasPrefix(name, ReplacedPrefix) || draftName.MatchString(name)
}

// CheckUsable fails if a restore was cut off, and so may have left half a server, or if [CheckFormat] does.
func CheckUsable(dir string) error {
	if _, err := os.Lstat(Path(dir, UnfinishedFile)); err == nil {
		return fmt.Errorf("a restore in %s did not finish; run dlmp restore --replace again", absolute(dir))
	}
	return CheckFormat(dir)
}

// Mark makes an empty file in data/, or removes it, and returns once that is on disk.
func (d *Dir) Mark(name string, present bool) error {
	if present {
		return WriteFile(d.Path(name), nil, 0o600)
	}
	err := os.Remove(d.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return syncFolder(d.Path(""))
}

// Move moves a file, link or folder to a path that is free, also on another disk.
func Move(from, to string) error {
	if _, err := os.Lstat(to); err == nil {
		return fmt.Errorf("%s is in the way", to)
	}
	if err := makeFolders(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	err := rename(from, to)
	if errors.Is(err, errOtherDisk) {
		if err = duplicate(from, to); err != nil {
			return errors.Join(err, os.RemoveAll(to))
		}
		err = os.RemoveAll(from)
	}
	if err != nil {
		return err
	}
	_, _ = syncFolder(filepath.Dir(to)), syncFolder(filepath.Dir(from)) // It has moved, whatever these say.
	return nil
}

func duplicate(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	switch {
	case info.IsDir():
		if err := os.CopyFS(to, os.DirFS(from)); err != nil {
			return err
		}
		return errors.Join(SyncTree(to), syncFolder(filepath.Dir(to)))
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return WriteFile(to, data, info.Mode().Perm())
}
