package lan

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"dlmp/views"
)

// The page on trusting the certificate, and the file that it offers.
const (
	TrustPath = "/trust"
	FilePath  = "/trust/downlink.crt"
)

// Fingerprint spells a certificate's SHA-256 as browsers and phones show it.
func Fingerprint(der []byte) string {
	return strings.ReplaceAll(fmt.Sprintf("% X", sha256.Sum256(der)), " ", ":")
}

// offer is what the page says of a generated certificate.
type offer struct {
	issuer, until          string
	hosts                  []string
	leafPrint, issuerPrint string
}

// Mount adds the page and the file. current returns the generated certificate, with its issuer second.
func Mount(mux *http.ServeMux, serverName string, current func() *tls.Certificate) {
	mux.HandleFunc("GET "+TrustPath, func(w http.ResponseWriter, r *http.Request) {
		certificate := current()
		leaf := certificate.Leaf
		setHeaders(w, "text/html; charset=utf-8")
		_ = trustPage(views.SitePage{Site: serverName, Title: "Trust this server", Styles: []string{"trust"}}, offer{
			issuer: leaf.Issuer.CommonName, until: leaf.NotAfter.Format("2 January 2006"), hosts: hostsOf(leaf),
			leafPrint: Fingerprint(leaf.Raw), issuerPrint: Fingerprint(certificate.Certificate[1]),
		}).Render(r.Context(), w)
	})
	mux.HandleFunc("GET "+FilePath, func(w http.ResponseWriter, _ *http.Request) {
		// Not as an attachment, so that Safari and Firefox offer to install it.
		setHeaders(w, "application/x-x509-ca-cert")
		_, _ = w.Write(current().Certificate[1])
	})
}

func setHeaders(w http.ResponseWriter, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; img-src 'self'; font-src 'self'; base-uri 'none'; frame-ancestors 'none'")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
}

func hostsOf(leaf *x509.Certificate) []string {
	hosts := slices.Clone(leaf.DNSNames)
	for _, ip := range leaf.IPAddresses {
		hosts = append(hosts, ip.String())
	}
	return hosts
}
