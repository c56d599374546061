package agones

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
)

const maxReply = 1 << 20

// Site is the control plane as one match server knows it: the matchmaking API, and the keys and time that its replies carry.
// Any goroutine may use it.
type Site struct {
	issuer, api string
	http        *http.Client
	key         ed25519.PrivateKey
	id          string
	verifier    *token.Verifier
	clock       link.SiteClock
}

// NewSite takes the site's public origin, the API's, and the server's fresh key.
func NewSite(issuer, api string, client *http.Client, key ed25519.PrivateKey) *Site {
	id := token.ServerID(ed25519.PublicKey(key[ed25519.SeedSize:]))
	return &Site{issuer: issuer, api: api, http: client, key: key, id: id, verifier: token.NewVerifier(id)}
}

// LoginURL is the page at which players join their match. A match goes on while the site is away, so it is always up.
func (s *Site) LoginURL() (url string, up bool) { return s.issuer + "/ranked", true }

// SiteTime returns the site's time as last measured, which runs on while the API is away.
func (s *Site) SiteTime() time.Time { return s.clock.Now() }

// VerifyJoin accepts an authorisation for this server once, judging expiry by the site's time.
func (s *Site) VerifyJoin(raw string) (token.Join, error) {
	return s.verifier.VerifyJoin(raw, s.SiteTime())
}

func (s *Site) adopt(p link.Pulse) error {
	switch {
	case len(p.Keys) == 0 || p.Time.IsZero():
		return fmt.Errorf("%s answered without the site's keys and time", s.api)
	case p.Issuer != s.issuer:
		return &refusal{Code: "wrong_site", Message: fmt.Sprintf("The API belongs to the site %s, and site.url is %s.", p.Issuer, s.issuer)}
	}
	s.verifier.SetKeys(s.issuer, p.Keys)
	s.clock.Set(p.Time)
	return nil
}

// refusal is an answer that no repeat would change.
type refusal struct {
	Code, Message string
}

func (r *refusal) Error() string { return r.Code + ": " + r.Message }

func (s *Site) call(ctx context.Context, match string, call link.MatchCall, content, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	body, err := json.Marshal(content)
	if err != nil {
		return err
	}
	path := call.Path(match)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.api+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(link.ServerHeader, s.id)
	request.Header.Set(link.SignatureHeader, link.SignMatchCall(s.key, path, body))
	response, err := s.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	decoder, status := json.NewDecoder(io.LimitReader(response.Body, maxReply)), response.StatusCode
	if status == http.StatusOK {
		return decoder.Decode(reply)
	}
	// Without a code it is the word of some proxy, such as one that is being deployed.
	why := &refusal{}
	if decoder.Decode(why) != nil || why.Code == "" || why.Code == "not_bound" ||
		status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout {
		return fmt.Errorf("%s: %s %s", request.URL, response.Status, why.Code)
	}
	return why
}

func (s *Site) manifest(ctx context.Context, match string) (token.Manifest, error) {
	var briefing link.Briefing
	err := s.call(ctx, match, link.CallManifest, struct{}{}, &briefing)
	if err == nil {
		err = s.adopt(briefing.Pulse)
	}
	if err != nil {
		return token.Manifest{}, err
	}
	manifest, err := s.verifier.VerifyManifest(briefing.Manifest, s.SiteTime())
	if err == nil && manifest.Match != match {
		err = fmt.Errorf("it is for the match %q", manifest.Match)
	}
	if err == nil {
		err = manifest.Check()
	}
	if err != nil {
		return token.Manifest{}, &refusal{Code: "bad_manifest", Message: err.Error()}
	}
	return manifest, nil
}

// pulse makes a call that is answered with one, and returns its ejections.
func (s *Site) pulse(ctx context.Context, match string, call link.MatchCall, content any) ([]link.Ejection, error) {
	var pulse link.Pulse
	if err := s.call(ctx, match, call, content, &pulse); err != nil {
		return nil, err
	}
	return pulse.Ejections, s.adopt(pulse)
}
