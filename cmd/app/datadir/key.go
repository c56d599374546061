package datadir

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Key returns the key in the file data/name (PKCS #8 in PEM), and makes one if
// there is no such file. A key is an identity, so a damaged one is never replaced.
func (d *Dir) Key(name string) (ed25519.PrivateKey, error) {
	d.keys.Lock()
	defer d.keys.Unlock()

	path := d.Path(name)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return createKey(path)
	}
	return ReadKey(path)
}

// ReadKey reads a file that [Dir.Key] has made.
func ReadKey(path string) (ed25519.PrivateKey, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the key %s: %w", path, cause(err))
	}
	if block, _ := pem.Decode(bytes.TrimPrefix(text, []byte("\ufeff"))); block != nil {
		parsed, err := x509.ParsePKCS8PrivateKey(block.Bytes)
		if key, ok := parsed.(ed25519.PrivateKey); err == nil && ok {
			return key, nil
		}
	}
	return nil, fmt.Errorf("%s is damaged or is not an Ed25519 key; restore it from a backup, or delete it to get a new identity", path)
}

func createKey(path string) (ed25519.PrivateKey, error) {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	if err := WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), 0o600); err != nil {
		return nil, err
	}
	return key, nil
}
