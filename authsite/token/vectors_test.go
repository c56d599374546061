package token_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"testing"
	"time"

	"dlmp/authsite/token"
)

// A game server verifies the tokens of a site that is older or newer than itself. The key in the file is for tests only.
func TestTokensOfTheFirstReleaseAreStillUnderstood(t *testing.T) {
	var recorded struct {
		Issuer, Audience               string
		Time                           time.Time
		Keys                           token.KeySet
		Login, Command, Manifest, Join string
	}
	data, err := os.ReadFile("testdata/tokens1.json")
	if err = errors.Join(err, json.Unmarshal(data, &recorded)); err != nil {
		t.Fatal(err)
	}
	v, device := token.NewVerifier(recorded.Audience), ed25519.PublicKey(bytes.Repeat([]byte{1}, ed25519.PublicKeySize))
	v.SetKeys(recorded.Issuer, recorded.Keys)
	login, loginErr := v.VerifyLogin(recorded.Login, "nonce", device, recorded.Time)
	command, commandErr := v.VerifyCommand(recorded.Command, recorded.Time)
	manifest, manifestErr := v.VerifyManifest(recorded.Manifest, recorded.Time)
	join, joinErr := v.VerifyJoin(recorded.Join, recorded.Time)
	if err := errors.Join(loginErr, commandErr, manifestErr, joinErr); err != nil {
		t.Fatal(err)
	}

	mute, kick := &token.Mute{Reason: "Spam", Until: recorded.Time.Add(time.Hour)}, []string{"players.kick"}
	got, want := []any{login, command, manifest, join}, []any{
		token.Login{
			Account: "A", Name: "Zoë", Owner: true, Bot: true, Guest: true, Permissions: kick, Withheld: &token.Rank{Owner: true, Permissions: kick},
			Mute: mute, Grant: "grant", Nonce: "nonce", Device: device,
		},
		token.Command{Account: "A", Name: "Zoë", Owner: true, Permissions: kick, Command: "kick", Args: []string{"7", "Be kind."}},
		token.Manifest{Match: "M", Playlist: "duel", Region: "eu", Mode: "duel", JoinSeconds: 60, MaxSeconds: 600, Roster: []token.Slot{
			{Slot: 1, Team: 1, Account: "A", Name: "Zoë"}, {Slot: 2, Team: 2, Account: "B", Name: "Bo"},
		}},
		token.Join{Account: "A", Mute: mute, Match: "M", Slot: 1, Revision: 1, Generation: 2},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
