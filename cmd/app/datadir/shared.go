package datadir

import (
	"path/filepath"

	"github.com/gofrs/flock"
)

// Share is [Open] for processes that may be many, and may run beside a server. Their files are in a folder of their own in data/.
// It waits until no other has that folder, so close it once the first files are made. It stays fit for use after that.
func Share(dir, folder string) (*Dir, error) {
	d := &Dir{root: dir, within: folder}
	if err := makeFolder(filepath.Join(dir, dataFolder, folder), 0o700); err != nil {
		return nil, err
	}
	d.lock = flock.New(d.Path(lockFile))
	if err := d.lock.Lock(); err != nil {
		return nil, unwritable(d.Path(lockFile), err)
	}
	return d, nil
}
