package certs

import (
	"cmp"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/crypto/acme"
	"golang.org/x/crypto/acme/autocert"

	"dlmp/cmd/app/datadir"
)

// retryAfter spaces the attempts at a first certificate, since authorities limit failed validations. The last one repeats.
var retryAfter = []time.Duration{2 * time.Minute, 30 * time.Minute, time.Hour}

// ACME names an authority, whose terms the operator has accepted.
type ACME struct {
	Directory, Email string
	// Roots are trusted for the directory's own HTTPS. Nil means the system's.
	Roots *x509.CertPool
}

// issuer gets certificates from an authority. The manager renews them by itself.
type issuer struct {
	manager *autocert.Manager
	watcher *watcher
	standIn *tls.Certificate // shown for a name that has none yet, so that the panel can say why
}

// KeepACME shows a certificate from the authority for each of hosts, once [Keeper.Run] has fetched it.
func KeepACME(dir *datadir.Dir, hosts []string, o ACME, now time.Time) (*Keeper, error) {
	standIn, err := Generated(dir, hosts, now)
	if err != nil {
		return nil, err
	}
	// A folder for each authority, so that a staging one's certificates do not outlive the switch to the real one.
	authority := sha256.Sum256([]byte(o.Directory))
	i := &issuer{standIn: &standIn, watcher: newWatcher(o.Roots)}
	i.manager = &autocert.Manager{
		Prompt: autocert.AcceptTOS, Email: o.Email, HostPolicy: autocert.HostWhitelist(hosts...),
		Cache: autocert.DirCache(filepath.Join(dir.Path("acme"), fmt.Sprintf("%x", authority[:6]))),
		Client: &acme.Client{
			DirectoryURL: o.Directory, UserAgent: "dlmp", RetryBackoff: briefly,
			HTTPClient: &http.Client{Transport: i.watcher, Timeout: 30 * time.Second},
		},
	}
	k := &Keeper{acme: i}
	for _, host := range hosts {
		if !slices.ContainsFunc(k.sources, func(s *source) bool { return s.host == host }) {
			k.sources = append(k.sources, i.source(host))
		}
	}
	return k, nil
}

// briefly retries a stale nonce or a hiccup. By default the client would go on for minutes, and say nothing.
func briefly(attempt int, _ *http.Request, response *http.Response) time.Duration {
	if attempt > 4 || response.StatusCode == http.StatusTooManyRequests {
		return 0
	}
	return time.Duration(attempt) * 250 * time.Millisecond
}

func (i *issuer) source(host string) *source {
	// The manager chooses the kind of key by a client's hello. Every client that can play takes ECDSA.
	hello := &tls.ClientHelloInfo{ServerName: host, CipherSuites: []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256}}
	var (
		failures int
		failure  error
		due      time.Time
	)
	return &source{
		name: "The certificate for " + host, advice: "It should have been renewed by now; the server keeps trying.", host: host,
		fetch: func(held *tls.Certificate, now time.Time) (*tls.Certificate, error) {
			if now.Before(due) {
				return nil, failure
			}
			if held == nil {
				i.watcher.forget()
			}
			next, err := i.manager.GetCertificate(hello)
			switch {
			case err != nil:
				due = now.Add(retryAfter[min(failures, len(retryAfter)-1)])
				failures++
				failure = fmt.Errorf("could not be obtained: %s. The authority must reach this server under that name, on port 443 or, with tls.http_listen, on port 80. "+
					"Meanwhile a generated certificate is shown, and the next attempt is at %s", cmp.Or(i.watcher.reason(), err.Error()), due.UTC().Format("15:04 UTC"))
				return nil, failure
			case held == nil || !held.Leaf.Equal(next.Leaf):
				i.watcher.forget() // one kind of challenge may have failed before another worked
			case i.watcher.reason() != "" && isDue(held.Leaf, now):
				return nil, fmt.Errorf("could not be renewed: %s. The server keeps trying", i.watcher.reason())
			}
			return next, nil
		},
	}
}

// isDue reports whether the manager has begun to renew a certificate.
func isDue(leaf *x509.Certificate, now time.Time) bool {
	return leaf.NotAfter.Sub(now) < min(renewWithin, leaf.NotAfter.Sub(leaf.NotBefore)/3)
}

// challengeConfig takes over the handshakes of an authority's TLS-ALPN-01 validation.
func (i *issuer) challengeConfig(hello *tls.ClientHelloInfo) (*tls.Config, error) {
	if !slices.Equal(hello.SupportedProtos, []string{acme.ALPNProto}) {
		return nil, nil
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, NextProtos: []string{acme.ALPNProto}, GetCertificate: i.manager.GetCertificate}, nil
}
