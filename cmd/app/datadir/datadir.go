// Package datadir owns a server's directory: its folders, its lock, its keys and
// its console socket. It imports nothing else of Downlink.
package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
)

const (
	dataFolder      = "data"
	resourcesFolder = "resources"
	lockFile        = "server.lock"
)

// ErrInUse is wrapped by the error of [Open] when another server has the directory.
var ErrInUse = errors.New("another server is running")

// Dir is a server's directory, which this process has to itself until [Dir.Close].
// Any goroutine may use it.
type Dir struct {
	root   string
	within string // the folder in data/, for [Share]
	lock   *flock.Flock
	keys   sync.Mutex // held while a key is loaded or made
}

// Open creates what is missing of dir, resources/ and the private data/, and
// takes the directory's lock. The system frees the lock when the process ends.
func Open(dir string) (*Dir, error) {
	d := &Dir{root: dir}
	data := filepath.Join(dir, dataFolder)
	if err := makeFolder(filepath.Join(dir, resourcesFolder), 0o755); err != nil {
		return nil, err
	}
	if err := makeFolder(data, 0o700); err != nil {
		return nil, err
	}
	if err := probe(data); err != nil {
		return nil, unwritable(data, err)
	}
	// A folder that was unpacked or mounted is often open to all. Only its owner
	// can change that, and a volume with another owner is still fit to use.
	_ = os.Chmod(data, 0o700) //nolint:gosec // a folder needs its search bit

	d.lock = flock.New(d.Path(lockFile))
	locked, err := d.lock.TryLock()
	if err != nil {
		return nil, unwritable(d.Path(lockFile), err)
	}
	if !locked {
		return nil, fmt.Errorf("%w in %s, or a backup or restore is; end that, or choose another --dir", ErrInUse, absolute(dir))
	}
	return d, nil
}

// Close lets another server use the directory.
func (d *Dir) Close() error { return d.lock.Close() }

// Root returns the directory as it was given to [Open].
func (d *Dir) Root() string { return d.root }

// Path returns the path of the file called name in data/.
func (d *Dir) Path(name string) string { return Path(d.root, filepath.Join(d.within, name)) }

// FreeBytes returns how much this user may still write to the disk of data/.
func (d *Dir) FreeBytes() (uint64, error) { return freeBytes(d.Path("")) }

// Path is [Dir.Path] for a process that only reads beside the running server.
func Path(dir, name string) string { return filepath.Join(dir, dataFolder, name) }

func makeFolder(path string, perm fs.FileMode) error {
	err := makeFolders(path, perm)
	if err == nil {
		return nil
	}
	// The nearest thing that exists on the path is what stopped it.
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, missing := os.Lstat(path); missing == nil {
			break
		}
	}
	if info, broken := os.Stat(path); broken != nil || !info.IsDir() {
		return fmt.Errorf("%s is in the way: the server needs a folder there; move it, or choose another --dir", absolute(path))
	}
	return unwritable(path, err)
}

// probe finds out now, and not at the first save, whether folder takes files.
func probe(folder string) error {
	file, err := os.CreateTemp(folder, ".probe-*")
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

func unwritable(path string, err error) error {
	if IsFull(err) {
		return fmt.Errorf("cannot write to %s: %w", absolute(path), cause(err))
	}
	return fmt.Errorf("cannot write to %s: %w; make it writable for this user, or choose another --dir", absolute(path), cause(err))
}

// cause strips the system call and the path, which messages here give in words.
func cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}

// absolute spells out a path such as "." for a message.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}
