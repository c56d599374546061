package link_test

import (
	"crypto/ed25519"
	"slices"
	"strings"
	"testing"

	"dlmp/authsite/link"
)

func TestAnOriginIsWrittenAsBrowsersWriteIt(t *testing.T) {
	for raw, want := range map[string]string{
		"https://localhost:8443":    "https://localhost:8443",
		"HTTPS://Play.Example:443/": "https://play.example",
		"http://127.0.0.1:80":       "http://127.0.0.1",
		"https://[::1]:8443":        "https://[::1]:8443",
		"https://bücher.example":    "https://xn--bcher-kva.example",
		"":                          "",
		"null":                      "",
		"*":                         "",
		"https://*.example":         "",
		"https://a.example;sandbox": "",
		"https://a.example b":       "",
		"https://a.example/play":    "",
		"https://me@a.example":      "",
		"ws://a.example":            "",
	} {
		if got, err := link.Origin(raw); got != want || (err == nil) != (want != "") {
			t.Errorf("Origin(%q) = %q, %v; want %q", raw, got, err, want)
		}
	}
}

func TestABadHelloIsRefusedWithItsReason(t *testing.T) {
	_, key, _ := ed25519.GenerateKey(nil)
	challenge := link.Challenge{Version: link.Version, Nonce: "fresh"}
	good, err := link.NewHello(key, challenge, "Town", []string{"https://Play.example/"})
	if err != nil || good.Check(challenge) != nil {
		t.Fatal(err, good.Check(challenge))
	}
	old, _ := link.NewHello(key, link.Challenge{Nonce: "old"}, "", nil)
	for name, c := range map[string]struct {
		change func(*link.Hello)
		code   string
	}{
		"another version":  {func(h *link.Hello) { h.Version++ }, link.RefusedVersion},
		"an old proof":     {func(h *link.Hello) { h.Proof = old.Proof }, link.RefusedProof},
		"a short key":      {func(h *link.Hello) { h.Server = "AAAA" }, link.RefusedProof},
		"a respelled key":  {func(h *link.Hello) { h.Server += "\n" }, link.RefusedProof},
		"a long name":      {func(h *link.Hello) { h.Name = strings.Repeat("x", link.MaxNameLength+1) }, link.RefusedInvalid},
		"a wildcard":       {func(h *link.Hello) { h.Origins = []string{"*"} }, link.RefusedInvalid},
		"too many origins": {func(h *link.Hello) { h.Origins = slices.Repeat(h.Origins, link.MaxOrigins+1) }, link.RefusedInvalid},
	} {
		hello := good
		c.change(&hello)
		if refusal := hello.Check(challenge); refusal == nil || refusal.Code != c.code {
			t.Errorf("%s: got %+v, want %s", name, refusal, c.code)
		}
	}
}
