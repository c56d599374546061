// Package agonestest stands in for the matchmaking API as one match's server sees it, and fails on request. Only tests import it.
package agonestest

import (
	"crypto/ed25519"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"sync"
	"testing"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver/protocol"
)

const (
	// Issuer is the site's origin, at which nothing listens.
	Issuer = "https://site.invalid"
	// Match is the id of the one match.
	Match = "m1"
	// skew is how far the site's clock is ahead of this machine's.
	skew = 3 * time.Hour
)

// State is what the API has heard, and how it answers.
type State struct {
	Manifest  token.Manifest
	Issuer    string
	Ejections []link.Ejection
	// Faults replace the answers to calls. The call is counted, and has no other effect.
	Faults map[link.MatchCall]Fault

	Calls  map[link.MatchCall]int
	Server string // the last to call
	Route  *link.Route
	Result *link.MatchResult
}

// Fault is an HTTP status, with the API's code or without one.
type Fault struct {
	Status int
	Code   string
}

// API stops with its test.
type API struct {
	URL    string
	Signer *token.Signer

	t       testing.TB
	mu      sync.Mutex
	state   State
	changed chan struct{}
}

// Start serves a match of Ada against Bo, whose accounts are their names.
func Start(t testing.TB, mode string) *API {
	a := &API{Signer: token.NewSigner(Issuer, ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))), t: t, changed: make(chan struct{})}
	a.state = State{Issuer: Issuer, Faults: map[link.MatchCall]Fault{}, Calls: map[link.MatchCall]int{}, Manifest: token.Manifest{
		Match: Match, Playlist: "duel", Region: "eu", Mode: mode, JoinSeconds: 600, MaxSeconds: 900,
		Roster: []token.Slot{{Slot: 1, Team: 1, Account: "Ada", Name: "Ada"}, {Slot: 2, Team: 2, Account: "Bo", Name: "Bo"}},
	}}
	server := httptest.NewServer(http.HandlerFunc(a.serve))
	t.Cleanup(server.Close)
	a.URL = server.URL
	return a
}

// Now is the site's time.
func Now() time.Time { return time.Now().Add(skew) }

// Change reads or changes the state.
func (a *API) Change(change func(*State)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change(&a.state)
	close(a.changed)
	a.changed = make(chan struct{})
}

// Until returns the state once it is as wanted. Its maps are not to be read.
func (a *API) Until(what string, wanted func(State) bool) State {
	a.t.Helper()
	for late := time.After(time.Minute); ; {
		a.mu.Lock()
		state, holds, changed := a.state, wanted(a.state), a.changed
		a.mu.Unlock()
		if holds {
			return state
		}
		select {
		case <-changed:
		case <-late:
			a.t.Fatalf("the API never had %s", what)
		}
	}
}

// Result waits for the result.
func (a *API) Result() link.MatchResult {
	a.t.Helper()
	return *a.Until("a result", func(s State) bool { return s.Result != nil }).Result
}

// Authorise returns a join authorisation for a slot of the server that last called.
func (a *API) Authorise(slot, generation int) (raw string) {
	a.Change(func(s *State) {
		join := token.Join{Account: s.Manifest.Roster[slot-1].Account, Match: Match, Slot: slot, Revision: protocol.Revision, Generation: generation}
		raw, _ = a.Signer.SignJoin(join, s.Server, Now()) // an empty one is refused
	})
	return raw
}

func (a *API) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	call, server := link.MatchCall(path.Base(r.URL.Path)), r.Header.Get(link.ServerHeader)
	if r.URL.Path != call.Path(Match) || !link.VerifyMatchCall(server, r.Header.Get(link.SignatureHeader), r.URL.Path, body) {
		a.t.Errorf("%s was not signed by %q, or is no call of the match", r.URL.Path, server)
	}
	a.Change(func(s *State) {
		s.Calls[call]++
		if fault, set := s.Faults[call]; set {
			w.WriteHeader(fault.Status)
			_ = json.NewEncoder(w).Encode(map[string]string{"code": fault.Code})
			return
		}
		reply := link.Briefing{Pulse: link.Pulse{Issuer: s.Issuer, Keys: a.Signer.Keys(), Time: Now(), Ejections: s.Ejections}}
		switch s.Server = server; call {
		case link.CallManifest:
			reply.Manifest, err = a.Signer.SignManifest(s.Manifest, server, Now())
		case link.CallRegistration:
			err = json.Unmarshal(body, &s.Route)
		case link.CallResult:
			s.Result = new(link.MatchResult)
			err = json.Unmarshal(body, s.Result)
		case link.CallHeartbeat:
		}
		if err != nil {
			a.t.Error(err)
		}
		_ = json.NewEncoder(w).Encode(reply)
	})
}
