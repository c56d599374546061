// Package acmetest is a certificate authority on loopback that speaks enough of RFC 8555 for one client.
// It validates challenges for real, and checks neither signatures nor nonces. Only tests import it.
package acmetest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"time"
)

// Ports are where the authority finds any name, in place of DNS and ports 443 and 80. An empty one is closed.
type Ports struct{ TLS, HTTP string }

// Authority is a running authority.
type Authority struct {
	Directory string
	// DirectoryCA is what to trust for Directory, in PEM, and Roots for the certificates that are issued.
	DirectoryCA string
	Roots       *x509.CertPool

	url  string
	root *x509.Certificate
	key  *ecdsa.PrivateKey

	mu         sync.Mutex
	ports      Ports
	age        time.Duration
	closing    bool
	thumbprint string
	contact    []string
	orders     []*order
}

type order struct {
	name, token, status string
	failures            map[string]any // by kind of challenge
	chain               []byte
}

type object = map[string]any

// request holds the members of every JWS header and payload that the authority reads.
type request struct {
	JWK                  struct{ Crv, Kty, X, Y string }
	TermsOfServiceAgreed bool
	Contact              []string
	Identifiers          []struct{ Value string }
	CSR                  string
}

// Start runs an authority until the test ends.
func Start(t testing.TB, ports Ports) *Authority {
	a := &Authority{ports: ports, Roots: x509.NewCertPool()}
	a.key, _ = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Test authority"}, NotAfter: time.Now().AddDate(1, 0, 0),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, a.key.Public(), a.key)
	if err == nil {
		a.root, err = x509.ParseCertificate(der)
	}
	if err != nil {
		t.Fatal(err)
	}
	a.Roots.AddCert(a.root)

	mux := http.NewServeMux()
	mux.HandleFunc("/{step}/{order}", a.serve)
	server := httptest.NewTLSServer(mux)
	t.Cleanup(server.Close)
	a.url, a.Directory, a.DirectoryCA = server.URL, server.URL+"/directory/0", string(encode(server.Certificate().Raw))
	return a
}

// AgeNext has the next certificate be that old when it is issued. Each lasts 90 days.
func (a *Authority) AgeNext(age time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.age = age
}

// CloseAfterNext has every validation fail once the next certificate is issued.
func (a *Authority) CloseAfterNext() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closing = true
}

// Seen returns the account's contacts, and the number of orders.
func (a *Authority) Seen() (contact []string, orders int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.contact, len(a.orders)
}

// Issue signs a public key for a name, in PEM.
func (a *Authority) Issue(name string, key any, from time.Time) ([]byte, error) {
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		DNSNames: []string{name}, NotBefore: from.Add(-time.Minute), NotAfter: from.AddDate(0, 0, 90),
	}, a.root, key, a.key)
	return encode(der), err
}

func encode(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

func (a *Authority) serve(w http.ResponseWriter, r *http.Request) {
	var (
		jws   struct{ Protected, Payload string }
		asked request
	)
	_ = json.NewDecoder(r.Body).Decode(&jws)
	for _, part := range []string{jws.Protected, jws.Payload} {
		text, _ := base64.RawURLEncoding.DecodeString(part)
		_ = json.Unmarshal(text, &asked)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	w.Header().Set("Replay-Nonce", rand.Text())
	id, _ := strconv.Atoi(r.PathValue("order"))
	switch step := r.PathValue("step"); step {
	case "nonce":
	case "directory":
		answer(w, http.StatusOK, object{
			"newNonce": a.at("nonce", 0), "newAccount": a.at("account", 0), "newOrder": a.at("new", 0), "meta": object{"termsOfService": a.at("terms", 0)},
		})
	case "account":
		if !asked.TermsOfServiceAgreed {
			answer(w, http.StatusForbidden, problem("userActionRequired", "accept the terms"))
			return
		}
		k := asked.JWK
		sum := sha256.Sum256(fmt.Appendf(nil, `{"crv":%q,"kty":%q,"x":%q,"y":%q}`, k.Crv, k.Kty, k.X, k.Y))
		a.thumbprint, a.contact = base64.RawURLEncoding.EncodeToString(sum[:]), asked.Contact
		w.Header().Set("Location", a.at("account", 0))
		answer(w, http.StatusCreated, object{"status": "valid"})
	case "new":
		a.orders = append(a.orders, &order{name: asked.Identifiers[0].Value, token: rand.Text(), status: "pending", failures: object{}})
		a.answerOrder(w, http.StatusCreated, len(a.orders)-1)
	default:
		a.advance(w, step, id, asked)
	}
}

func (a *Authority) advance(w http.ResponseWriter, step string, id int, asked request) {
	o := a.orders[id]
	switch step {
	case "order":
		a.answerOrder(w, http.StatusOK, id)
	case "authorization":
		status := o.status
		if status == "ready" {
			status = "valid"
		}
		answer(w, http.StatusOK, object{
			"status": status, "identifier": object{"type": "dns", "value": o.name}, "challenges": []object{a.challenge(id, http01), a.challenge(id, tlsALPN01)},
		})
	case http01, tlsALPN01:
		o.status = "ready"
		if err := validate(step, a.ports, o.name, o.token, o.token+"."+a.thumbprint); err != nil {
			o.status, o.failures[step] = "invalid", problem("unauthorized", err.Error())
		}
		answer(w, http.StatusOK, a.challenge(id, step))
	case "finalize":
		der, _ := base64.RawURLEncoding.DecodeString(asked.CSR)
		csr, err := x509.ParseCertificateRequest(der)
		if err == nil && o.status == "ready" {
			o.chain, err = a.Issue(o.name, csr.PublicKey, time.Now().Add(-a.age))
		}
		if err != nil || o.chain == nil {
			answer(w, http.StatusForbidden, problem("orderNotReady", fmt.Sprint("no certificate: ", err)))
			return
		}
		if o.status, a.age = "valid", 0; a.closing {
			a.ports = Ports{}
		}
		a.answerOrder(w, http.StatusOK, id)
	case "certificate":
		_, _ = w.Write(o.chain)
	}
}

func (a *Authority) at(step string, id int) string { return fmt.Sprintf("%s/%s/%d", a.url, step, id) }

func (a *Authority) challenge(id int, kind string) object {
	return object{"type": kind, "url": a.at(kind, id), "token": a.orders[id].token, "error": a.orders[id].failures[kind]}
}

func (a *Authority) answerOrder(w http.ResponseWriter, status, id int) {
	w.Header().Set("Location", a.at("order", id))
	answer(w, status, object{
		"status": a.orders[id].status, "authorizations": []string{a.at("authorization", id)}, "finalize": a.at("finalize", id), "certificate": a.at("certificate", id),
	})
}

func problem(kind, detail string) object {
	return object{"type": "urn:ietf:params:acme:error:" + kind, "detail": detail}
}

func answer(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
