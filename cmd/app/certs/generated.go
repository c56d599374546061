// Package certs provides the web listener's TLS certificate, generated, from files or by ACME, and keeps it current.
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

// GeneratedFile is the file in data/ that holds the generated certificate and its issuer, with no key, for clients to trust.
const GeneratedFile = "tls.crt"

// GeneratedKeyFile holds its private key.
const GeneratedKeyFile = "tls.key"

const (
	generatedName = "Downlink server"

	day         = 24 * time.Hour
	lifetime    = 365 * day
	renewWithin = 30 * day
)

// Generated returns a certificate for localhost, the loopback addresses and hosts (ASCII names or IP addresses, without ports).
// It is kept in data/, so that an exception made in a browser lasts, and is replaced only when it nears its end,
// lacks a host or cannot be read.
//
// Its chain ends in an issuer of its own, since phones install only authorities. Trusting that lends no power over
// other sites: its name constraints allow only these hosts, and its key is dropped after the one signature.
func Generated(dir *datadir.Dir, hosts []string, now time.Time) (tls.Certificate, error) {
	hosts = slices.Concat([]string{"localhost", "127.0.0.1", "::1"}, hosts)
	hosts = slices.DeleteFunc(hosts, func(host string) bool { return host == "" })
	certPath, keyPath := dir.Path(GeneratedFile), dir.Path(GeneratedKeyFile)
	if kept, err := tls.LoadX509KeyPair(certPath, keyPath); err == nil && len(kept.Certificate) == 2 && serves(kept.Leaf, hosts, now) {
		return kept, nil
	}

	certPEM, keyPEM, err := generate(hosts, now)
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

// KeepGenerated shows the generated certificate. Everyone must trust a new one anew, so it is replaced only on its last day.
func KeepGenerated(dir *datadir.Dir, hosts []string, now time.Time) (*Keeper, error) {
	first, err := Generated(dir, hosts, now)
	if err != nil {
		return nil, err
	}
	source := &source{name: "The generated certificate", generated: true, held: &first}
	source.advice = "A new one is made at the next start, or on its last day. Browsers will then warn once more, and game servers need the new copy as site.ca_file."
	source.fetch = func(held *tls.Certificate, now time.Time) (*tls.Certificate, error) {
		if now.Add(day).Before(held.Leaf.NotAfter) {
			return held, nil
		}
		next, err := Generated(dir, hosts, now)
		return &next, err
	}
	return newKeeper(source), nil
}

func serves(leaf *x509.Certificate, hosts []string, now time.Time) bool {
	if now.Before(leaf.NotBefore) || now.Add(renewWithin).After(leaf.NotAfter) {
		return false
	}
	return !slices.ContainsFunc(hosts, func(host string) bool { return leaf.VerifyHostname(host) != nil })
}

func generate(hosts []string, now time.Time) (certPEM, keyPEM []byte, err error) {
	leaf, issuer := templates(hosts, now)
	issuerKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	issuerDER, err := x509.CreateCertificate(rand.Reader, issuer, issuer, issuerKey.Public(), issuerKey)
	if err != nil {
		return nil, nil, err
	}
	if issuer, err = x509.ParseCertificate(issuerDER); err != nil { // for its key id, by which the leaf names it
		return nil, nil, err
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	leafDER, err := x509.CreateCertificate(rand.Reader, leaf, issuer, key.Public(), issuerKey)
	if err != nil {
		return nil, nil, err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, nil, err
	}
	encode := func(kind string, der []byte) []byte { return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}) }
	return append(encode("CERTIFICATE", leafDER), encode("CERTIFICATE", issuerDER)...), encode("PRIVATE KEY", keyDER), nil
}

func templates(hosts []string, now time.Time) (leaf, issuer *x509.Certificate) {
	common := func(name string, usage x509.KeyUsage) *x509.Certificate {
		return &x509.Certificate{
			Subject:   pkix.Name{CommonName: name},
			NotBefore: now.Add(-day), // for clients whose clocks are behind
			NotAfter:  now.Add(lifetime),
			KeyUsage:  usage, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}, BasicConstraintsValid: true,
		}
	}
	leaf = common(generatedName, x509.KeyUsageDigitalSignature)
	// A device may hold the issuers of several servers, and tells them apart by name.
	issuer = common("Downlink "+rand.Text()[:8], x509.KeyUsageCertSign)
	issuer.IsCA, issuer.MaxPathLenZero, issuer.PermittedDNSDomainsCritical = true, true, true
	for _, host := range slices.Compact(slices.Sorted(slices.Values(hosts))) {
		ip := net.ParseIP(host)
		if ip == nil {
			leaf.DNSNames = append(leaf.DNSNames, host)
			continue
		}
		if short := ip.To4(); short != nil {
			ip = short
		}
		leaf.IPAddresses = append(leaf.IPAddresses, ip)
		issuer.PermittedIPRanges = append(issuer.PermittedIPRanges, &net.IPNet{IP: ip, Mask: net.CIDRMask(8*len(ip), 8*len(ip))})
	}
	issuer.PermittedDNSDomains = leaf.DNSNames
	return leaf, issuer
}
