package admission_test

import (
	"crypto/ed25519"
	"errors"
	"reflect"
	"slices"
	"testing"
	"time"

	"dlmp/authsite/token"
	"dlmp/gameserver/admission"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// matchSite is a site whose clock stands years from this machine's.
type matchSite struct{ *token.Verifier }

var matchTime = time.Date(2001, time.March, 1, 0, 0, 0, 0, time.UTC)

func (matchSite) LoginURL() (string, bool) { return "https://site.invalid/ranked", true }

func (s matchSite) VerifyJoin(raw string) (token.Join, error) {
	return s.Verifier.VerifyJoin(raw, matchTime)
}

func TestAJoinAuthorisationIsBoundToMatchSlotAccountServerRevisionAndGeneration(t *testing.T) {
	device, key, _ := ed25519.GenerateKey(nil)
	_, otherKey, _ := ed25519.GenerateKey(nil)
	signer, site := token.NewSigner("site", key), matchSite{token.NewVerifier("here")}
	site.SetKeys("site", signer.Keys())
	manifest := token.Manifest{Match: "m1", Roster: []token.Slot{{Slot: 1, Team: 1, Account: "a", Name: "Ada"}, {Slot: 2, Team: 2, Account: "b", Name: "Bo"}}}
	gate, id := admission.NewRosterGate(site, manifest, 1, time.Minute), world.PlayerID(0)
	submit := func(raw string, signing error) (token.Login, error) {
		id++
		defer gate.Leave(id)
		entering := gate.Enter(id, device, 0)
		request, asking := gate.Ask(id)
		if err := errors.Join(signing, entering, asking); err != nil || *request != (protocol.LoginRequest{URL: "https://site.invalid/ranked"}) {
			t.Fatalf("the request is %+v: %v", request, err)
		}
		return gate.Verify(id, raw)
	}
	join := func(change func(*token.Join)) (string, error) {
		j := token.Join{Account: "a", Match: "m1", Slot: 1, Revision: protocol.Revision, Generation: 9}
		change(&j)
		return signer.SignJoin(j, "here", matchTime)
	}
	refused := func(name string, want error) func(string, error) {
		return func(raw string, signing error) {
			if _, err := submit(raw, signing); !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", name, err, want)
			}
		}
	}

	mute := &token.Mute{Reason: "spam"}
	first, _ := join(func(j *token.Join) { j.Generation, j.Mute = 3, mute })
	if login, err := submit(first, nil); err != nil || !reflect.DeepEqual(login, token.Login{Account: "a", Name: "Ada", Mute: mute}) {
		t.Fatalf("the login is %+v: %v", login, err)
	}
	good := token.Join{Account: "a", Match: "m1", Slot: 1, Revision: protocol.Revision, Generation: 9}
	refused("the same again", admission.ErrStaleJoin)(first, nil)
	refused("another match", admission.ErrWrongMatch)(join(func(j *token.Join) { j.Match = "m2" }))
	refused("another slot", admission.ErrWrongSlot)(join(func(j *token.Join) { j.Slot = 2 }))
	refused("no such slot", admission.ErrWrongSlot)(join(func(j *token.Join) { j.Slot = 3 }))
	refused("another account", admission.ErrWrongSlot)(join(func(j *token.Join) { j.Account = "c" }))
	refused("another revision", admission.ErrWrongRevision)(join(func(j *token.Join) { j.Revision++ }))
	refused("an equal generation", admission.ErrSuperseded)(join(func(j *token.Join) { j.Generation = 3 }))
	refused("an older generation", admission.ErrSuperseded)(join(func(j *token.Join) { j.Generation = 2 }))
	refused("another server", token.ErrWrongServer)(signer.SignJoin(good, "there", matchTime))
	refused("another site", token.ErrSignature)(token.NewSigner("site", otherKey).SignJoin(good, "here", matchTime))
	refused("an expired one", admission.ErrStaleJoin)(signer.SignJoin(good, "here", matchTime.Add(-token.Lifetime)))
	refused("one by this machine's clock", admission.ErrStaleJoin)(signer.SignJoin(good, "here", time.Now()))
	refused("an owner's login", admission.ErrNotAJoin)(signer.SignLogin(token.Login{Account: "a", Name: "Ada", Owner: true, Nonce: "n", Device: device}, "here", matchTime))
	refused("the manifest", admission.ErrNotAJoin)(signer.SignManifest(manifest, "here", matchTime))
	refused("nothing", admission.ErrNotAJoin)("", nil)

	// No refusal has used up a generation, and each slot counts its own.
	refused("a newer generation", nil)(join(func(j *token.Join) { j.Generation = 4 }))
	refused("the other slot's first", nil)(join(func(j *token.Join) { j.Account, j.Slot, j.Generation = "b", 2, 1 }))
}

func TestIdleConnectionsCannotKeepAPlayerFromTheirMatch(t *testing.T) {
	gate := admission.NewRosterGate(matchSite{}, token.Manifest{}, 2, time.Minute)
	for i, want := range [][]world.PlayerID{nil, nil, {1}, {1, 2}} {
		err := gate.Enter(world.PlayerID(i+1), nil, time.Second)
		if late := gate.Expired(time.Second); err != nil || !slices.Equal(late, want) {
			t.Fatalf("after arrival %d, %v must go, want %v: %v", i+1, late, want, err)
		}
	}
	if gate.Enter(5, nil, time.Second) == nil {
		t.Error("the gate holds more than twice its limit")
	}
}
