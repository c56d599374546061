package certs_test

import (
	"crypto/x509"
	"os"
	"strings"
	"testing"
	"time"

	"dlmp/cmd/app/certs"
	"dlmp/cmd/app/datadir"
)

var start = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

func open(t *testing.T) *datadir.Dir {
	t.Helper()
	dir, err := datadir.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { dir.Close() })
	return dir
}

func generate(t *testing.T, dir *datadir.Dir, now time.Time, hosts ...string) *x509.Certificate {
	t.Helper()
	pair, err := certs.Generated(dir, hosts, now)
	if err != nil {
		t.Fatal(err)
	}
	return pair.Leaf
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestAClientThatTrustsTheFileAcceptsOnlyItsHosts(t *testing.T) {
	dir := open(t)
	leaf := generate(t, dir, start, "play.example.com", "192.0.2.1")
	if leaf.IsCA || leaf.PublicKeyAlgorithm != x509.ECDSA {
		t.Errorf("IsCA is %v and the key is %v", leaf.IsCA, leaf.PublicKeyAlgorithm)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(read(t, dir.Path(certs.GeneratedFile))))
	for host, want := range map[string]bool{
		"localhost": true, "127.0.0.1": true, "::1": true, "play.example.com": true, "192.0.2.1": true, "example.com": false,
	} {
		if _, err := leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: host, CurrentTime: start}); (err == nil) != want {
			t.Errorf("%s: got %v, want accepted = %v", host, err, want)
		}
	}
}

func TestTheCertificateIsKeptForAsLongAsItServes(t *testing.T) {
	for name, c := range map[string]struct {
		days   int
		hosts  []string
		damage bool
		kept   bool
	}{
		"months later":   {days: 300, hosts: []string{"a.example"}, kept: true},
		"one host fewer": {kept: true},
		"near its end":   {days: 340},
		"clock set back": {days: -2},
		"one host more":  {hosts: []string{"b.example"}},
		"damaged key":    {damage: true},
	} {
		dir := open(t)
		first := generate(t, dir, start, "a.example")
		if c.damage {
			write(t, dir.Path("tls.key"), "")
		}
		if kept := generate(t, dir, start.AddDate(0, 0, c.days), c.hosts...).Equal(first); kept != c.kept {
			t.Errorf("%s: kept = %v", name, kept)
		}
	}
}

func TestAnOperatorsFilesAreLoadedOrTheFaultIsNamed(t *testing.T) {
	mine, other := open(t), open(t)
	leaf := generate(t, mine, start)
	generate(t, other, start)
	cert, key := read(t, mine.Path("tls.crt")), read(t, mine.Path("tls.key"))
	t.Chdir(t.TempDir())
	write(t, "cert", cert)
	write(t, "key", key)
	write(t, "both", "\ufeff"+strings.ReplaceAll(cert+key, "\n", "\r\n"))
	write(t, "der", string(leaf.Raw))
	write(t, "locked", strings.ReplaceAll(key, "PRIVATE", "ENCRYPTED PRIVATE"))
	write(t, "other", read(t, other.Path("tls.key")))

	for _, files := range [][2]string{{"cert", "key"}, {"both", "both"}} {
		if pair, err := certs.FromFiles(files[0], files[1]); err != nil || !pair.Leaf.Equal(leaf) {
			t.Errorf("%s: %v", files, err)
		}
	}
	for files, want := range map[[2]string]string{
		{"absent", "key"}:  "cannot read the certificate: open absent",
		{"key", "cert"}:    "key holds no certificate in PEM form",
		{"der", "key"}:     "der holds no certificate in PEM form",
		{"cert", "cert"}:   "cert holds no private key in PEM form",
		{"cert", "locked"}: "locked needs a passphrase",
		{"cert", "other"}:  "cannot use cert with the key other",
	} {
		if _, err := certs.FromFiles(files[0], files[1]); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", files, err, want)
		}
	}
}
