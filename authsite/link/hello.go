package link

import (
	"cmp"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"dlmp/authsite/token"
)

// Limits on what a game server registers.
const (
	MaxNameLength = 128 // characters
	MaxOrigins    = 32
)

// Hello answers a [Challenge]: the game server proves its key and registers its name and origins.
type Hello struct {
	Version int `json:"version"`
	// Server is the [token.ServerID], which spells the public key.
	Server string `json:"server"`
	// Proof is the key's signature over "dlmp link v1\n" and the challenge's nonce, in base64url.
	Proof string `json:"proof"`
	Name  string `json:"name"`
	// Origins are the pages that may frame the login form, each as [Origin] writes it.
	Origins []string `json:"origins"`
}

// NewHello answers a challenge in the name of key.
func NewHello(key ed25519.PrivateKey, c Challenge, name string, origins []string) (Hello, error) {
	public, _ := key.Public().(ed25519.PublicKey)
	h := Hello{
		Version: Version,
		Server:  token.ServerID(public),
		Proof:   base64.RawURLEncoding.EncodeToString(ed25519.Sign(key, c.statement())),
		Name:    name,
	}
	for _, raw := range origins {
		origin, err := Origin(raw)
		if err != nil {
			return Hello{}, err
		}
		h.Origins = append(h.Origins, origin)
	}
	return h, nil
}

func (c Challenge) statement() []byte {
	return []byte("dlmp link v1\n" + c.Nonce)
}

// Check returns nil if h is well formed and proves its key over c.
func (h Hello) Check(c Challenge) *Refusal {
	if h.Version != Version {
		return &Refusal{RefusedVersion, fmt.Sprintf(
			"the game server speaks link version %d and the site version %d; upgrade the older one", h.Version, Version)}
	}
	key, _ := base64.RawURLEncoding.DecodeString(h.Server)
	proof, _ := base64.RawURLEncoding.DecodeString(h.Proof)
	if len(key) != ed25519.PublicKeySize || token.ServerID(key) != h.Server || !ed25519.Verify(key, c.statement(), proof) {
		return &Refusal{RefusedProof, "the game server did not prove that it holds its key"}
	}
	if utf8.RuneCountInString(h.Name) > MaxNameLength || strings.ContainsRune(h.Name, 0) {
		return &Refusal{RefusedInvalid, fmt.Sprintf("the server's name must be text of at most %d characters", MaxNameLength)}
	}
	if len(h.Origins) > MaxOrigins {
		return &Refusal{RefusedInvalid, fmt.Sprintf("a game server may register at most %d origins", MaxOrigins)}
	}
	for _, origin := range h.Origins {
		if canonical, err := Origin(origin); err != nil || canonical != origin {
			return &Refusal{RefusedInvalid, notAnOrigin(origin).Error()}
		}
	}
	return nil
}

// hostPattern admits nothing that has a meaning in a Content-Security-Policy, such as * or ;.
var hostPattern = regexp.MustCompile(`^([a-z0-9_.-]{1,253}|\[[0-9a-f:.]{2,45}\])$`)

// Origin returns an http or https origin as browsers write it: in lower case, with an ASCII host,
// and with no default port or trailing slash.
func Origin(raw string) (string, error) {
	u, err := url.Parse(raw)
	if err != nil || u.User != nil || (u.Path != "" && u.Path != "/") || u.RawQuery != "" || u.Fragment != "" {
		return "", notAnOrigin(raw)
	}
	defaultPort := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	host := strings.ToLower(u.Hostname())
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	} else if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	if defaultPort == "" || !hostPattern.MatchString(host) {
		return "", notAnOrigin(raw)
	}
	number, err := strconv.ParseUint(cmp.Or(u.Port(), defaultPort), 10, 16)
	if err != nil {
		return "", notAnOrigin(raw)
	}
	if port := strconv.FormatUint(number, 10); port != defaultPort {
		host += ":" + port
	}
	return u.Scheme + "://" + host, nil
}

func notAnOrigin(raw string) error {
	return fmt.Errorf("%q is not an origin; write it like https://play.example.com:8443", raw)
}
