package certs

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"os"
	"strings"

	"dlmp/gameserver/textfile"
)

// FromFiles loads an operator's certificate chain and its key, both in PEM. They
// may be one file.
func FromFiles(certFile, keyFile string) (tls.Certificate, error) {
	certPEM, err := readPEM(certFile, "CERTIFICATE")
	if err != nil {
		return tls.Certificate{}, err
	}
	keyPEM, err := readPEM(keyFile, "PRIVATE KEY")
	if err != nil {
		return tls.Certificate{}, err
	}
	if bytes.Contains(keyPEM, []byte("ENCRYPTED PRIVATE KEY")) || bytes.Contains(keyPEM, []byte("4,ENCRYPTED")) {
		return tls.Certificate{}, fmt.Errorf(`%s needs a passphrase; make a copy without one with "openssl pkey"`, keyFile)
	}
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("cannot use %s with the key %s: %w; the server's own certificate must come first, and belong to that key",
			certFile, keyFile, err)
	}
	return pair, nil
}

// readPEM returns the text of a file that has a block whose label ends in kind.
func readPEM(path, kind string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the %s: %w", strings.ToLower(kind), err)
	}
	text, err := textfile.Decode(path, data)
	if err != nil || !bytes.Contains(text, []byte(kind+"-----")) {
		return nil, fmt.Errorf("%s holds no %s in PEM form; expected a line like -----BEGIN %s-----", path, strings.ToLower(kind), kind)
	}
	return text, nil
}
