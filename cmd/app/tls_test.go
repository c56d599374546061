package app_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"dlmp/cmd/app"
	"dlmp/cmd/app/certs/acmetest"
	"dlmp/cmd/app/lan"
)

// viaLoopback returns a client that trusts roots and finds every host on this machine.
func viaLoopback(t *testing.T, roots *x509.CertPool) *http.Client {
	transport := &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			_, port, _ := net.SplitHostPort(address)
			return new(net.Dialer).DialContext(ctx, network, "127.0.0.1:"+port)
		},
	}
	t.Cleanup(transport.CloseIdleConnections)
	return &http.Client{Transport: transport}
}

func (s *testServer) sendsHSTS() bool {
	response, _ := s.fetch("/healthz")
	return response.Header.Get("Strict-Transport-Security") != ""
}

func (s *testServer) letsBotsPlay() {
	s.t.Helper()
	if got := succeed(s.t, "bots", "--dir", s.Dir, "--count", "1", "--duration", "1ms", "--json"); !strings.Contains(got, `"spawned":1`) {
		s.t.Error(got)
	}
}

func acmeFiles(authority *acmetest.Authority, port, more string) files {
	return files{"ca.pem": authority.DirectoryCA, "server.toml": fmt.Sprintf(`
web.public_url = "https://play.example.test:%[1]s"
game.addresses = ["https://other.example.test:%[1]s"]
[tls]
mode = "acme"
acme_accept_terms = true
acme_email = "ops@example.test"
acme_ca_file = "ca.pem"
acme_directory = %[2]q
%[3]s`, port, authority.Directory, more)}
}

func TestACMECertifiesEveryNameAtTheStartAndOnlyOnce(t *testing.T) {
	port := freePort(t)
	authority := acmetest.Start(t, acmetest.Ports{TLS: port})
	s := startServer(t, acmeFiles(authority, port, ""), "DLMP_WEB_LISTEN=127.0.0.1:"+port)
	if contact, orders := authority.Seen(); orders != 2 || fmt.Sprint(contact) != "[mailto:ops@example.test]" {
		t.Errorf("%d orders for %v", orders, contact)
	}
	s.HTTP = viaLoopback(t, authority.Roots)
	if _, err := s.HTTP.Head("https://other.example.test:" + port + "/healthz"); err != nil || !s.sendsHSTS() {
		t.Errorf("no HSTS, or %v", err)
	}
	if _, err := s.HTTP.Head("https://stranger.example.test:" + port); err == nil {
		t.Error("a name that is not ours has a certificate")
	}
	s.letsBotsPlay()

	s.Stop()
	s = runServer(t, "site", s.Dir, "DLMP_WEB_LISTEN=127.0.0.1:"+port)
	s.HTTP = viaLoopback(t, authority.Roots)
	if _, orders := authority.Seen(); !s.sendsHSTS() || orders != 2 {
		t.Errorf("%d orders after a restart", orders)
	}
}

func TestThePlainListenerAnswersChallengesAndRedirectsTheRest(t *testing.T) {
	port, plain := freePort(t), freePort(t)
	authority := acmetest.Start(t, acmetest.Ports{HTTP: plain})
	s := runServer(t, "site", acmeFiles(authority, port, "http_listen = '127.0.0.1:"+plain+"'").writeTo(t, t.TempDir()), "DLMP_WEB_LISTEN=127.0.0.1:"+port)
	s.HTTP = viaLoopback(t, authority.Roots)
	if response := must(s.HTTP.Head("http://stranger.example.test:" + plain + "/healthz?a=1")); response.Request.URL.String() != s.URL+"/healthz?a=1" {
		t.Errorf("led to %s", response.Request.URL)
	}
	if response := must(s.HTTP.PostForm("http://127.0.0.1:"+plain+"/login", nil)); response.StatusCode != http.StatusBadRequest {
		t.Errorf("a plain POST got %s", response.Status)
	}
	if strings.Contains(s.Log(), "could not be") {
		t.Error("the challenge that failed first left a warning")
	}
}

func TestAFailedACMEOrderIsExplainedAndTheServerStaysReachableWithoutHSTS(t *testing.T) {
	port := freePort(t)
	authority := acmetest.Start(t, acmetest.Ports{})
	s := runServer(t, "site", acmeFiles(authority, port, "").writeTo(t, t.TempDir()), "DLMP_WEB_LISTEN=127.0.0.1:"+port)
	poll(t, "the reason", func() bool {
		return containsAll(s.Log(), "play.example.test could not be obtained", "tls-alpn-01 check failed", "the port is closed")
	})
	_, before := authority.Seen()
	s.HTTP = viaLoopback(t, s.HTTP.Transport.(*http.Transport).TLSClientConfig.RootCAs)
	if s.sendsHSTS() {
		t.Error("the stand-in came with HSTS")
	}
	if _, orders := authority.Seen(); orders != before {
		t.Error("a visitor caused an order")
	}
}

func TestRenewedFilesArePickedUpAndBadOnesAreNot(t *testing.T) {
	authority, port := acmetest.Start(t, acmetest.Ports{}), freePort(t)
	pair := func(from time.Time) files {
		key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
		return files{
			"cert.pem": string(must(authority.Issue("play.example.test", key.Public(), from))),
			"key.pem":  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})),
		}
	}
	dir := pair(time.Now().AddDate(0, 0, -85)).writeTo(t, t.TempDir())
	files{"server.toml": "web.public_url = 'https://play.example.test:" + port + "'\n[tls]\nmode = 'files'\ncert_file = 'cert.pem'\nkey_file = 'key.pem'"}.writeTo(t, dir)
	if got := succeed(t, "check", "--dir", dir); !strings.Contains(got, "Warning: The certificate in tls.cert_file expires on") {
		t.Error(got)
	}
	s := runServer(t, "site", dir, "DLMP_WEB_LISTEN=127.0.0.1:"+port)
	s.HTTP = viaLoopback(t, authority.Roots)
	isOld := func() bool {
		response, _ := s.fetch("/healthz")
		return time.Until(response.TLS.PeerCertificates[0].NotAfter) < 6*24*time.Hour
	}

	renewed := pair(time.Now())
	files{"cert.pem": renewed["cert.pem"]}.writeTo(t, dir)
	poll(t, "a warning", func() bool { return strings.Contains(s.Log(), "the old one stays in use") })
	if !isOld() || !s.sendsHSTS() {
		t.Error("half a pair was taken, or HSTS is missing")
	}
	renewed.writeTo(t, dir)
	poll(t, "the renewed certificate", func() bool { return !isOld() })
}

func TestAFriendOnTheLANTrustsTheOfferedCertificateAndPlays(t *testing.T) {
	on := func(name, address string) lan.Interface {
		return lan.Interface{Name: name, Addresses: []netip.Addr{netip.MustParseAddr(address)}}
	}
	app.FakeLAN(t, on("lo", "127.0.0.1"), on("eth0", "192.0.2.7"))
	if _, stderr, code := dlmp(t, nil, "serve", "--lan", "--dir", t.TempDir()); code != 1 || !strings.Contains(stderr, "no private address") {
		t.Errorf("exit %d: %s", code, stderr)
	}
	app.FakeLAN(t, on("docker0", "172.17.0.1"), on("wlan0", "fd00::7"), on("wlan0", "192.168.1.20"))
	if _, stderr, _ := dlmp(t, []string{"DLMP_TLS_MODE=off"}, "serve", "--lan", "--dir", t.TempDir()); !strings.Contains(stderr, `DLMP_TLS_MODE: --lan needs "generated"`) {
		t.Error(stderr)
	}

	s := startServer(t, nil, "--lan")
	port, found := strings.CutPrefix(s.URL, "https://192.168.1.20:")
	if !found || !strings.HasPrefix(s.OwnerURL, s.URL) {
		t.Fatalf("the links are %s and %s", s.URL, s.OwnerURL)
	}
	download := must(s.HTTP.Get("https://127.0.0.1:" + port + lan.FilePath))
	offered := must(x509.ParseCertificate(must(io.ReadAll(download.Body))))
	roots := x509.NewCertPool()
	roots.AddCert(offered)
	s.HTTP = viaLoopback(t, roots)

	if page := s.get(lan.TrustPath); !containsAll(page, lan.Fingerprint(offered.Raw), "172.17.0.1", "Passkeys are off") || s.sendsHSTS() {
		t.Error(page)
	}
	if response := must(s.HTTP.Head("https://localhost:" + port + "/play")); !strings.HasPrefix(response.Request.URL.String(), s.PlayURL) {
		t.Errorf("the host's own /play led to %s", response.Request.URL)
	}
	if response := must(s.HTTP.Head("https://172.17.0.1:" + port + "/play")); response.Request.URL.Hostname() != "172.17.0.1" {
		t.Errorf("the second address led to %s", response.Request.URL)
	}
	s.Join("Ada")
	s.letsBotsPlay()
}

func TestCheckWarnsOfAProxyRangeThatCoversEveryone(t *testing.T) {
	dir := files{"server.toml": "web.trusted_proxies = ['10.0.0.0/8', '0.0.0.0/0', '::/0']"}.writeTo(t, t.TempDir())
	if got := succeed(t, "check", "--dir", dir); !containsAll(got, "has 0.0.0.0/0, which covers every", "has ::/0") || strings.Count(got, "Warning") != 2 {
		t.Error(got)
	}
}
