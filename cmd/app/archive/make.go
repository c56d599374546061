package archive

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"dlmp/authsite/database"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/datadir"
)

// Server is what a backup is made of. The caller has the directory's lock, and makes one backup at a time.
type Server struct {
	Dir     string
	Config  config.Config
	Version string
	// Hold calls its argument while no resource commits. It is nil when no game is running.
	Hold func(func() error) error
}

// Archive is a finished backup in a temporary file, to be read once.
type Archive struct {
	io.Reader
	Size     int64
	Manifest Manifest

	file *os.File
}

// Close deletes the temporary file.
func (a *Archive) Close() error {
	return errors.Join(a.file.Close(), os.RemoveAll(filepath.Dir(a.file.Name())))
}

// Make backs a server up. Its databases are copied as they were at one instant.
func Make(ctx context.Context, s Server) (*Archive, error) {
	a, err := build(ctx, s)
	if datadir.IsFull(err) || database.IsFull(err) {
		return nil, errors.New("the disk is full: a backup needs free space in data/ of up to twice the data's size")
	}
	return a, err
}

func build(ctx context.Context, s Server) (_ *Archive, err error) {
	work, err := freshFolder(s.Dir, datadir.BackupFolder)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = os.RemoveAll(work)
		}
	}()
	stage := filepath.Join(work, "files")
	m := Manifest{Format: Format, Version: s.Version, Name: s.Config.Server.Name, Resources: []string{}, LeftOut: []string{}}
	if err := copyDatabases(ctx, s, stage, &m); err != nil {
		return nil, err
	}
	// After the databases, so that the copy has every migration that they have applied.
	if err := copyFiles(ctx, s, stage, &m); err != nil {
		return nil, err
	}
	if m.Files, err = list(ctx, stage); err != nil {
		return nil, err
	}
	if len(m.Files) > maxFiles {
		return nil, fmt.Errorf("the directory has %d files, and a backup holds at most %d", len(m.Files), maxFiles)
	}

	file, err := os.CreateTemp(work, "archive")
	if err != nil {
		return nil, err
	}
	a := &Archive{Reader: file, Manifest: m, file: file}
	if err = pack(ctx, file, stage, m); err == nil {
		a.Size, err = file.Seek(0, io.SeekCurrent)
	}
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return a, nil
}

// freshFolder returns an empty folder in data/, which is private and on the databases' disk. A crash may have left one.
func freshFolder(dir, name string) (string, error) {
	folder := datadir.Path(dir, name)
	if err := os.RemoveAll(folder); err != nil {
		return "", err
	}
	return folder, os.Mkdir(folder, 0o700)
}

func list(ctx context.Context, stage string) (files []File, err error) {
	staged := os.DirFS(stage)
	err = fs.WalkDir(staged, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := staged.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		sum := sha256.New()
		size, err := io.Copy(sum, interruptible{ctx, file})
		files = append(files, File{name, size, hex.EncodeToString(sum.Sum(nil))})
		return err
	})
	return files, err
}

// Save writes a backup to path, for this user alone. The file appears, or replaces an older backup, only when it has been read back whole.
func Save(ctx context.Context, path string, backup io.Reader) (m Manifest, err error) {
	err = datadir.Replace(path, 0o600, func(draft *os.File) error {
		if _, err := io.Copy(draft, interruptible{ctx, backup}); err != nil {
			return err
		}
		m, err = Inspect(ctx, draft.Name())
		return err
	})
	return m, err
}
