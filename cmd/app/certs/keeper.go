package certs

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// lookEvery is how soon a renewed certificate is shown.
	lookEvery = time.Second
	// warnWithin is how near its end a certificate raises a warning. A short-lived one does in the last sixth of its life.
	warnWithin = 14 * day
)

// source is where one certificate comes from.
type source struct {
	name, advice string // begin and end the warning of its expiry
	host         string // what the certificate must name, or ""
	generated    bool
	// fetch returns the certificate to show from now on. With an error, held stays.
	fetch func(held *tls.Certificate, now time.Time) (*tls.Certificate, error)

	// These two are under the keeper's lock.
	held    *tls.Certificate // nil until ACME has issued one
	problem error
}

// Keeper holds the certificates that the port shows. A handshake never waits for a disk or an authority.
// Any goroutine may call it, but only one [Keeper.Refresh] or [Keeper.Run] at a time.
type Keeper struct {
	sources []*source
	acme    *issuer // nil in the other modes

	mu     sync.RWMutex
	logged []string // the warnings at the last refresh
}

func newKeeper(sources ...*source) *Keeper { return &Keeper{sources: sources} }

// TLSConfig returns the listener's configuration.
func (k *Keeper) TLSConfig() *tls.Config {
	config := &tls.Config{MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"}}
	config.GetCertificate = func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		return k.Certificate(hello.ServerName), nil
	}
	if k.acme != nil {
		config.GetConfigForClient = k.acme.challengeConfig
	}
	return config
}

// Certificate returns what a client that asks for a name is shown. One that names no host of ours gets the public URL's.
func (k *Keeper) Certificate(name string) *tls.Certificate {
	certificate, _ := k.choose(name)
	return certificate
}

func (k *Keeper) choose(name string) (certificate *tls.Certificate, generated bool) {
	chosen := k.sources[0]
	for _, s := range k.sources {
		if strings.EqualFold(s.host, name) {
			chosen = s
		}
	}
	k.mu.RLock()
	defer k.mu.RUnlock()
	if chosen.held == nil {
		return k.acme.standIn, true
	}
	return chosen.held, chosen.generated
}

// Insist adds HSTS to the answers of next, where a certificate from an authority is shown.
// With any other, HSTS would take away the browser's offer to go on. On localhost it would bind every other local service.
func (k *Keeper) Insist(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.TLS != nil && k.insists(strings.ToLower(r.TLS.ServerName)) {
			w.Header().Set("Strict-Transport-Security", "max-age=31536000")
		}
		next.ServeHTTP(w, r)
	})
}

func (k *Keeper) insists(name string) bool {
	certificate, generated := k.choose(name)
	leaf := certificate.Leaf
	homeMade := generated || leaf.Subject.CommonName == generatedName || bytes.Equal(leaf.RawIssuer, leaf.RawSubject)
	return !homeMade && !strings.HasSuffix("."+name, ".localhost") && leaf.VerifyHostname(name) == nil
}

// Challenges answers an ACME authority's HTTP-01 requests, and passes the rest to next. Call it before the first refresh.
func (k *Keeper) Challenges(next http.Handler) http.Handler {
	if k.acme == nil {
		return next
	}
	handler := k.acme.manager.HTTPHandler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if host, _, err := net.SplitHostPort(r.Host); err == nil { // the manager would take the port for a part of the name
			r = r.WithContext(r.Context())
			r.Host = host
		}
		handler.ServeHTTP(w, r)
	})
}

// Run refreshes until ctx ends, and closes first after the first time.
func (k *Keeper) Run(ctx context.Context, log *slog.Logger, first chan<- struct{}) {
	if k.acme != nil {
		defer k.acme.watcher.close()
		defer context.AfterFunc(ctx, k.acme.watcher.close)()
	}
	k.Refresh(ctx, log, time.Now())
	close(first)
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			k.Refresh(ctx, log, time.Now())
		}
	}
}

// Refresh takes in renewed certificates, and logs each of them and each new warning.
func (k *Keeper) Refresh(ctx context.Context, log *slog.Logger, now time.Time) {
	for _, s := range k.sources {
		before := s.held
		next, err := s.fetch(before, now)
		if ctx.Err() != nil {
			return
		}
		k.mu.Lock()
		if s.problem = err; err == nil {
			s.held = next
		}
		k.mu.Unlock()
		if err == nil && (before == nil || !before.Leaf.Equal(next.Leaf)) {
			log.Info("a new certificate is in use", "names", next.Leaf.DNSNames, "expires", next.Leaf.NotAfter)
		}
	}
	warnings := k.Warnings(now)
	for _, warning := range warnings {
		if !slices.Contains(k.logged, warning) {
			log.Warn(warning)
		}
	}
	k.logged = warnings
}

// Warnings says what is wrong with the certificates, or soon will be.
func (k *Keeper) Warnings(now time.Time) (warnings []string) {
	k.mu.RLock()
	defer k.mu.RUnlock()
	for _, s := range k.sources {
		if s.problem != nil {
			warnings = append(warnings, s.name+" "+s.problem.Error()+".")
		}
		if s.held == nil {
			continue
		}
		leaf := s.held.Leaf
		end := leaf.NotAfter.UTC().Format("2 Jan 2006 at 15:04 UTC")
		switch left := leaf.NotAfter.Sub(now); {
		case left < 0:
			warnings = append(warnings, fmt.Sprintf("%s expired on %s. %s", s.name, end, s.advice))
		case left < min(warnWithin, leaf.NotAfter.Sub(leaf.NotBefore)/6):
			warnings = append(warnings, fmt.Sprintf("%s expires on %s. %s", s.name, end, s.advice))
		}
		if s.host != "" && leaf.VerifyHostname(s.host) != nil {
			warnings = append(warnings, fmt.Sprintf("%s does not name %s, the host of web.public_url, so browsers refuse it.", s.name, s.host))
		}
	}
	return warnings
}
