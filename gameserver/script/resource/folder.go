package resource

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"path"
	"strings"
	"unicode/utf8"

	"dlmp/gameserver/script/sandbox"
	"dlmp/gameserver/spelling"
	"dlmp/gameserver/textfile"
)

// What a resource may hold, since all of it is kept in memory.
const (
	maxFileBytes   = 16 << 20
	maxFolderBytes = 128 << 20
	maxFiles       = 10_000
)

// folder reads a resource's files, within the limits. The file system keeps it from following a link outside.
type folder struct {
	name  string
	files fs.FS
	bytes int64
	sum   hash.Hash // of all that has been read
}

func newFolder(name string, files fs.FS) *folder {
	return &folder{name: name, files: composedFS{files}, sum: sha256.New()}
}

// label is how messages name a file.
func (f *folder) label(name string) string { return path.Join(f.name, name) }

func (f *folder) digest() string { return hex.EncodeToString(f.sum.Sum(nil)) }

// clean turns a path as a manifest has it into one that the file system takes.
func clean(written string) (string, error) {
	name := path.Clean(strings.ReplaceAll(compose(written), `\`, "/"))
	if !fs.ValidPath(name) || name == "." || strings.Contains(name, ":") {
		return "", fmt.Errorf("%q is not a path inside the resource's folder", written)
	}
	return name, nil
}

// resolve cleans a path and checks that it exists.
func (f *folder) resolve(written string) (string, error) {
	name, err := clean(written)
	if err != nil {
		return "", err
	}
	_, err = fs.Stat(f.files, name)
	if errors.Is(err, fs.ErrNotExist) {
		names, _ := f.list(".")
		return "", fmt.Errorf("there is no file %s%s", name, spelling.Suggest(name, names))
	}
	return name, f.explain(name, err)
}

func (f *folder) explain(name string, err error) error {
	if err == nil {
		return nil
	}
	if !utf8.ValidString(name) {
		return fmt.Errorf("%q: the name is not UTF-8, as happens when a ZIP file from Windows is unpacked; rename it", f.label(name))
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if strings.Contains(err.Error(), "escapes") { // os.Root does not export this error
		err = errors.New("a link must not lead outside the resource's folder")
	}
	return fmt.Errorf("%s: %w", f.label(name), err)
}

func (f *folder) read(name string) ([]byte, error) {
	info, err := fs.Stat(f.files, name)
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("is not a file")
	case info.Size() > maxFileBytes:
		err = fmt.Errorf("is over the limit of %d MiB for a file", maxFileBytes>>20)
	case f.bytes+info.Size() > maxFolderBytes:
		err = fmt.Errorf("takes the resource over its limit of %d MiB", maxFolderBytes>>20)
	}
	if err != nil {
		return nil, f.explain(name, err)
	}
	data, err := fs.ReadFile(f.files, name)
	f.bytes += int64(len(data))
	fmt.Fprintf(f.sum, "%q %d %s", name, len(data), data)
	return data, f.explain(name, err)
}

// readText reads a file that people edit, whatever its byte order mark and line ends.
func (f *folder) readText(name string) ([]byte, error) {
	data, err := f.read(name)
	if err != nil {
		return nil, err
	}
	return textfile.Decode(f.label(name), data)
}

func (f *folder) compile(name string) (*sandbox.Chunk, error) {
	source, err := f.readText(name)
	if err != nil {
		return nil, err
	}
	return sandbox.Compile(f.label(name), source)
}

// Ignored reports whether a file or folder of this name is no part of a resource.
func Ignored(name string) bool { return strings.HasPrefix(name, ".") || name == "node_modules" }

// list returns the files under dir, in order.
func (f *folder) list(dir string) ([]string, error) {
	var names []string
	err := fs.WalkDir(f.files, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return f.explain(name, err)
		case name != dir && Ignored(entry.Name()):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case len(names) >= maxFiles:
			return fmt.Errorf("%s: has more than %d files", f.name, maxFiles)
		case !entry.IsDir():
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// glob returns the files that a pattern names. One that names a folder stands for all that is under it.
func (f *folder) glob(written string) ([]string, error) {
	pattern, err := clean(written)
	if err != nil {
		return nil, err
	}
	matches, err := fs.Glob(f.files, pattern)
	if err != nil || len(matches) == 0 {
		return nil, fmt.Errorf("no file matches %s", written)
	}
	var names []string
	for _, match := range matches {
		if Ignored(path.Base(match)) {
			continue
		}
		under, err := f.list(match)
		if err != nil {
			return nil, err
		}
		names = append(names, under...)
	}
	return names, nil
}
