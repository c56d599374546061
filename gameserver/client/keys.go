package client

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// maxKeptFile is far more than any file in the folder of keys holds.
const maxKeptFile = 1024

// keyIn returns this device's key for a server, from a private file in dir that it makes the first time.
// It refuses a key that other users can read, and a folder in which anyone can write.
func keyIn(dir string, serverKey ed25519.PublicKey) (ed25519.PrivateKey, error) {
	path := filepath.Join(dir, hex.EncodeToString(serverKey)+".key")
	fresh := make([]byte, ed25519.SeedSize)
	_, _ = rand.Read(fresh)
	seed, err := keepFirst(path, fresh)
	if err != nil {
		return nil, err
	}
	if len(seed) != ed25519.SeedSize {
		return nil, fmt.Errorf("the device key %s is damaged; delete it to get a new one", path)
	}
	return ed25519.NewKeyFromSeed(seed), nil
}

// keepFirst returns what a private file holds, which is fresh if there was none.
// It links a whole file into place, so that of two clients at once both get the first one's.
func keepFirst(path string, fresh []byte) ([]byte, error) {
	kept, err := readPrivate(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return kept, err
	}
	if err := writePrivate(path, fresh, os.Link); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return readPrivate(path)
}

// readPrivate refuses rather than mends: only the player can judge whether a key that lay open has been copied.
func readPrivate(path string) ([]byte, error) {
	if err := checkFolder(filepath.Dir(path)); err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > maxKeptFile:
		return nil, fmt.Errorf("%s is not a key; move it away", path)
	case grants(info, 0o077):
		return nil, fmt.Errorf("other users have access to %s (mode %04o); run chmod 600 on it, or delete it if they may have used that", path, info.Mode().Perm())
	}
	return os.ReadFile(path)
}

func checkFolder(dir string) error {
	info, err := os.Stat(dir)
	if err == nil && grants(info, 0o002) {
		return fmt.Errorf("any user can put keys into %s (mode %04o); run chmod 700 on it, or choose another folder", dir, info.Mode().Perm())
	}
	return err
}

// grants reports whether a file has any of these permissions. Windows has access lists instead, which a file inherits from its folder.
func grants(info fs.FileInfo, permissions fs.FileMode) bool {
	return runtime.GOOS != "windows" && info.Mode().Perm()&permissions != 0
}

// writePrivate writes a draft that only this user can read, and has place give it its name.
func writePrivate(path string, content []byte, place func(draft, path string) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := checkFolder(dir); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, ".new-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return place(draft.Name(), path)
}
