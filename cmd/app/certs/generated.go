// Package certs provides the web listener's TLS certificate.
// Of Downlink it imports only datadir and textfile.
package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"slices"
	"time"

	"dlmp/cmd/app/datadir"
)

// GeneratedFile is the file in data/ that holds the generated certificate
// without its key, for clients to trust.
const GeneratedFile = "tls.crt"

const (
	generatedKeyFile = "tls.key"

	day         = 24 * time.Hour
	lifetime    = 365 * day
	renewWithin = 30 * day
)

// Generated returns a self-signed certificate for localhost, the loopback
// addresses and hosts (ASCII names or IP addresses, without ports).
//
// It is kept in data/, so that an exception made in a browser lasts, and is
// replaced only when it nears its end, lacks a host or cannot be read. It is no
// authority: trusting it lends its key no power over other names.
func Generated(dir *datadir.Dir, hosts []string, now time.Time) (tls.Certificate, error) {
	hosts = slices.Concat([]string{"localhost", "127.0.0.1", "::1"}, hosts)
	hosts = slices.DeleteFunc(hosts, func(host string) bool { return host == "" })
	certPath, keyPath := dir.Path(GeneratedFile), dir.Path(generatedKeyFile)
	if kept, err := tls.LoadX509KeyPair(certPath, keyPath); err == nil && serves(kept.Leaf, hosts, now) {
		return kept, nil
	}

	certPEM, keyPEM, err := selfSign(hosts, now)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("cannot make a certificate for %q: %w", hosts, err)
	}
	if err := datadir.WriteFile(keyPath, keyPEM, 0o600); err != nil {
		return tls.Certificate{}, err
	}
	if err := datadir.WriteFile(certPath, certPEM, 0o644); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(certPEM, keyPEM)
}

func serves(leaf *x509.Certificate, hosts []string, now time.Time) bool {
	if now.Before(leaf.NotBefore) || now.Add(renewWithin).After(leaf.NotAfter) {
		return false
	}
	return !slices.ContainsFunc(hosts, func(host string) bool { return leaf.VerifyHostname(host) != nil })
}

func selfSign(hosts []string, now time.Time) (certPEM, keyPEM []byte, err error) {
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "Downlink self-signed certificate"},
		NotBefore:             now.Add(-day), // for clients whose clocks are behind
		NotAfter:              now.Add(lifetime),
		KeyUsage:              x509.KeyUsageDigitalSignature,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		BasicConstraintsValid: true,
	}
	for _, host := range slices.Compact(slices.Sorted(slices.Values(hosts))) {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, nil, err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, nil, err
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), nil
}
