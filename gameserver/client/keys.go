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
)

// KeysIn returns an [Options.DeviceKey] that keeps one key for each server, in private files in dir.
func KeysIn(dir string) func(serverKey ed25519.PublicKey) (ed25519.PrivateKey, error) {
	return func(serverKey ed25519.PublicKey) (ed25519.PrivateKey, error) {
		path := filepath.Join(dir, hex.EncodeToString(serverKey)+".key")
		seed, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			if err = createSeed(path); err == nil {
				seed, err = os.ReadFile(path)
			}
		}
		if err != nil {
			return nil, err
		}
		if len(seed) != ed25519.SeedSize {
			return nil, fmt.Errorf("the device key %s is damaged; delete it to get a new one", path)
		}
		return ed25519.NewKeyFromSeed(seed), nil
	}
}

// createSeed links a whole file into place, so that of two clients at once both get the first one's key.
func createSeed(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	seed := make([]byte, ed25519.SeedSize)
	_, _ = rand.Read(seed)
	_, err = draft.Write(seed)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
