package certs_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"dlmp/cmd/app/certs"
	"dlmp/cmd/app/certs/acmetest"
)

var quiet = slog.New(slog.DiscardHandler)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTheGeneratedIssuerCanVouchForNoOtherSite(t *testing.T) {
	dir := open(t)
	pair := must(certs.Generated(dir, []string{"192.168.1.20"}, start))
	issuer := must(x509.ParseCertificate(pair.Certificate[1]))
	if key := pair.PrivateKey.(*ecdsa.PrivateKey); key.PublicKey.Equal(issuer.PublicKey) || strings.Count(read(t, dir.Path("tls.key")), "BEGIN") != 1 {
		t.Error("the issuer's key was kept")
	}

	// Its constraints hold even against someone who has its key.
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	issuer.PublicKey = key.Public()
	issuer = must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, issuer, issuer, key.Public(), key))))
	roots := x509.NewCertPool()
	roots.AddCert(issuer)
	for host, want := range map[string]bool{"192.168.1.20": true, "192.168.1.1": false, "2001:db8::1": false, "example.com": false} {
		template := &x509.Certificate{NotAfter: start.AddDate(0, 1, 0), DNSNames: []string{host}}
		if ip := net.ParseIP(host); ip != nil {
			template.DNSNames, template.IPAddresses = nil, []net.IP{ip}
		}
		leaf := must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, template, issuer, pair.Leaf.PublicKey, key))))
		if _, err := leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: host, CurrentTime: start}); (err == nil) != want {
			t.Errorf("%s: %v", host, err)
		}
	}
}

func TestARunningServerWarnsOfItsGeneratedCertificateAndThenReplacesIt(t *testing.T) {
	keeper := must(certs.KeepGenerated(open(t), nil, start))
	first := keeper.Certificate("")
	for _, c := range []struct {
		days         int
		warned, kept bool
	}{{340, false, true}, {355, true, true}, {364, false, false}} {
		now := start.AddDate(0, 0, c.days)
		keeper.Refresh(t.Context(), quiet, now)
		if warnings := keeper.Warnings(now); (warnings != nil) != c.warned || (keeper.Certificate("") == first) != c.kept {
			t.Errorf("day %d: %q", c.days, warnings)
		}
	}
}

func TestAWorseCertificateInTheFilesDoesNotReplaceTheOldOne(t *testing.T) {
	authority, path, now := acmetest.Start(t, acmetest.Ports{}), filepath.Join(t.TempDir(), "both.pem"), time.Now()
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	both := func(name string, days int) string {
		return string(must(authority.Issue(name, key.Public(), now.AddDate(0, 0, days)))) +
			string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}))
	}
	write(t, path, both("a.example", 0))
	keeper := must(certs.KeepFiles(path, path, "a.example"))
	first := keeper.Certificate("")
	for want, text := range map[string]string{
		"has expired": both("a.example", -100), "not valid yet": both("a.example", 2), "does not name a.example": both("b.example", 0), "holds no certificate": "",
	} {
		write(t, path, text)
		keeper.Refresh(t.Context(), quiet, now)
		if got := fmt.Sprint(keeper.Warnings(now)); !strings.Contains(got, want) || keeper.Certificate("") != first {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestACMERenewsByItselfOrSaysWhyNot(t *testing.T) {
	for name, renews := range map[string]bool{"renewed": true, "refused": false} {
		t.Run(name, func(t *testing.T) {
			dir, port := open(t), httptest.NewUnstartedServer(http.NotFoundHandler())
			ports := acmetest.Ports{TLS: fmt.Sprint(port.Listener.Addr().(*net.TCPAddr).Port)}
			authority := acmetest.Start(t, ports)
			roots := x509.NewCertPool()
			roots.AppendCertsFromPEM([]byte(authority.DirectoryCA))
			keeper := must(certs.KeepACME(dir, []string{"a.example"}, certs.ACME{Directory: authority.Directory, Roots: roots}, time.Now()))
			port.Listener = tls.NewListener(port.Listener, keeper.TLSConfig())
			port.Start()
			defer port.Close()

			// The first certificate is 80 days old, so its renewal begins at once.
			authority.AgeNext(80 * 24 * time.Hour)
			if !renews {
				authority.CloseAfterNext()
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			for again := time.Tick(10 * time.Millisecond); ; <-again {
				keeper.Refresh(ctx, quiet, time.Now())
				warnings := fmt.Sprint(keeper.Warnings(time.Now()))
				if _, orders := authority.Seen(); renews && orders == 2 && warnings == "[]" {
					return
				}
				if !renews && strings.Contains(warnings, "could not be renewed") && strings.Contains(warnings, "the port is closed") && strings.Contains(warnings, "expires on") {
					return
				}
				if ctx.Err() != nil {
					t.Fatal(warnings)
				}
			}
		})
	}
}
