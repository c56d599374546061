package acmetest

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/asn1"
	"errors"
	"io"
	"net/http"
	"time"
)

const (
	http01    = "http-01"
	tlsALPN01 = "tls-alpn-01"
)

// acmeIdentifier is the extension of RFC 8737 that holds the proof.
var acmeIdentifier = asn1.ObjectIdentifier{1, 3, 6, 1, 5, 5, 7, 1, 31}

func validate(kind string, ports Ports, name, token, proof string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	switch {
	case kind == http01 && ports.HTTP != "":
		return validateHTTP(ctx, ports.HTTP, name, token, proof)
	case kind == tlsALPN01 && ports.TLS != "":
		return validateTLS(ctx, ports.TLS, name, proof)
	}
	return errors.New("the port is closed")
}

func validateHTTP(ctx context.Context, port, name, token, proof string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://127.0.0.1:"+port+"/.well-known/acme-challenge/"+token, nil)
	if err != nil {
		return err
	}
	request.Host = name + ":" + port
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); string(body) != proof {
		return errors.New("wrong key authorization")
	}
	return nil
}

func validateTLS(ctx context.Context, port, name, proof string) error {
	var state tls.ConnectionState
	dialer := tls.Dialer{Config: &tls.Config{
		ServerName: name, NextProtos: []string{"acme-tls/1"}, InsecureSkipVerify: true, //nolint:gosec // the proof is self-signed
		VerifyConnection: func(s tls.ConnectionState) error { state = s; return nil },
	}}
	conn, err := dialer.DialContext(ctx, "tcp", "127.0.0.1:"+port)
	if err != nil {
		return err
	}
	defer conn.Close()
	sum := sha256.Sum256([]byte(proof))
	want, _ := asn1.Marshal(sum[:])
	leaf := state.PeerCertificates[0]
	for _, extension := range leaf.Extensions {
		if extension.Id.Equal(acmeIdentifier) && extension.Critical && bytes.Equal(extension.Value, want) && state.NegotiatedProtocol == "acme-tls/1" {
			return leaf.VerifyHostname(name)
		}
	}
	return errors.New("wrong key authorization")
}
