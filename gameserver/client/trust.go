package client

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"dlmp/authsite/token"
)

// ServerKeyError says that the server at an origin has proved another key than the pinned one.
// It has been shown no device key and no password.
type ServerKeyError struct {
	Origin    string
	Want, Got string // as in /server.json
	File      string // holds Want since the first visit; empty when Want is [Options.ServerKey]
}

func (e *ServerKeyError) Error() string {
	advice := "Check the address, and ask the server's operator for its key"
	if e.File != "" {
		advice = "If the server's operator confirms the new key, pin that or delete " + e.File
	}
	return fmt.Sprintf("the server at %s has the key %s instead of %s: it was set up anew, or another is posing as it. %s", e.Origin, e.Got, e.Want, advice)
}

// ServerKey returns the key that the server has proved, as /server.json and [Options.ServerKey] spell it.
func (c *Client) ServerKey() string { return token.ServerID(c.serverKey) }

// trust decides whether a server is the one that was meant, and which device key it is then shown.
type trust struct {
	origin *url.URL
	pin    string
	dir    string
	keys   func(serverKey ed25519.PublicKey) (ed25519.PrivateKey, error)
}

// deviceKey is called once the server has proved that it holds serverKey.
func (t trust) deviceKey(serverKey ed25519.PublicKey) (ed25519.PrivateKey, error) {
	if err := t.check(token.ServerID(serverKey)); err != nil {
		return nil, err
	}
	switch {
	case t.keys != nil:
		return t.keys(serverKey)
	case t.dir != "":
		return keyIn(t.dir, serverKey)
	}
	_, key, err := ed25519.GenerateKey(nil)
	return key, err
}

func (t trust) check(got string) error {
	origin := t.origin.Scheme + "://" + t.origin.Host
	if t.pin != "" && !isKey(t.pin) {
		return fmt.Errorf("the pinned key %q is not 43 characters of base64url, as \"key\" in %s/server.json is", t.pin, origin)
	}
	if t.pin != "" && t.pin != got {
		return &ServerKeyError{Origin: origin, Want: t.pin, Got: got}
	}
	if t.dir == "" {
		return nil
	}
	path, line := filepath.Join(t.dir, url.QueryEscape(originOf(t.origin))+".server"), []byte(got+"\n")
	kept, err := keepFirst(path, line)
	switch want := strings.TrimSpace(strings.TrimPrefix(string(kept), "\uFEFF")); {
	case err != nil || want == got:
		return err
	case t.pin != "":
		return writePrivate(path, line, os.Rename)
	case !isKey(want):
		return fmt.Errorf("%s should hold the key of %s, but is damaged; delete it to trust the key %s", path, origin, got)
	default:
		return &ServerKeyError{Origin: origin, Want: want, Got: got, File: path}
	}
}

func isKey(text string) bool {
	key, err := base64.RawURLEncoding.DecodeString(text)
	return err == nil && len(key) == ed25519.PublicKeySize && token.ServerID(key) == text
}
