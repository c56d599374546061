package certs

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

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

// KeepFiles shows an operator's certificate, and the next one as soon as the files hold it.
// A new pair that is broken, out of date or for another host is not taken. host may be "" for any.
func KeepFiles(certFile, keyFile, host string) (*Keeper, error) {
	first, err := FromFiles(certFile, keyFile)
	if err != nil {
		return nil, err
	}
	return newKeeper(&source{
		name: "The certificate in tls.cert_file", advice: "Renew it; the new files are picked up with no restart.", host: host, held: &first,
		fetch: func(held *tls.Certificate, now time.Time) (*tls.Certificate, error) {
			next, err := FromFiles(certFile, keyFile)
			if err == nil && !next.Leaf.Equal(held.Leaf) {
				err = checkSuccessor(held.Leaf, next.Leaf, host, now)
			}
			if err != nil {
				return nil, fmt.Errorf("has changed, and the old one stays in use: %w", err)
			}
			return &next, nil
		},
	}), nil
}

func checkSuccessor(old, next *x509.Certificate, host string, now time.Time) error {
	switch {
	case now.After(next.NotAfter):
		return errors.New("the new one has expired")
	case now.Before(next.NotBefore):
		return errors.New("the new one is not valid yet")
	case old.VerifyHostname(host) == nil && next.VerifyHostname(host) != nil:
		return fmt.Errorf("the new one does not name %s", host)
	}
	return nil
}

// Roots reads the certificates in a PEM file, for a client to trust.
func Roots(path string) (*x509.CertPool, error) {
	text, err := readPEM(path, "CERTIFICATE")
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s holds no certificate that can be read", path)
	}
	return roots, nil
}
