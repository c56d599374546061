package token

import (
	"errors"
	"fmt"
	"time"
)

// Matchmaking is the audience of a login that opens a matchmaking session. No game server has this id.
const Matchmaking = "matchmaking"

// The typ headers of a ranked match's tokens.
const (
	manifestType = "dlmp-manifest+jwt"
	joinType     = "dlmp-join+jwt"
)

// Manifest tells one match server which match it hosts, and who plays in it.
type Manifest struct {
	Match    string `json:"match"`
	Playlist string `json:"playlist"`
	Region   string `json:"region"`
	// Mode is the resource that runs the match.
	Mode string `json:"mode"`
	// JoinSeconds is how long players have to arrive once the server has registered. The match lasts at most MaxSeconds from then.
	JoinSeconds int    `json:"join_seconds"`
	MaxSeconds  int    `json:"max_seconds"`
	Roster      []Slot `json:"roster"`
}

// Slot is one player's place in a match. Slots count from 1, and teams are 1 and 2.
type Slot struct {
	Slot    int    `json:"slot"`
	Team    int    `json:"team"`
	Account string `json:"account"`
	Name    string `json:"name"`
}

// Join authorises an account to take its slot. On a match server it stands in for a [Login].
type Join struct {
	Account string `json:"-"`
	// Mute is nil unless the account is muted.
	Mute  *Mute  `json:"-"`
	Match string `json:"match"`
	Slot  int    `json:"slot"`
	// Revision is the wire protocol's revision that the client will speak.
	Revision int `json:"revision"`
	// Generation grows with each authorisation for the slot. A newer one ends the older.
	Generation int `json:"generation"`
}

// SignManifest returns a token for the match server whose [ServerID] is audience.
func (s *Signer) SignManifest(m Manifest, audience string, now time.Time) (string, error) {
	return s.sign(manifestType, m.Match, audience, now, claims{Manifest: &m})
}

// SignJoin returns a token for the match server whose [ServerID] is audience.
func (s *Signer) SignJoin(j Join, audience string, now time.Time) (string, error) {
	if j.Match == "" || j.Slot < 1 || j.Generation < 1 {
		return "", errors.New("token: a join needs a match, a slot and a generation")
	}
	return s.sign(joinType, j.Account, audience, now, claims{Join: &j, Mute: j.Mute})
}

// VerifyManifest accepts raw if it is a manifest for this server.
func (v *Verifier) VerifyManifest(raw string, now time.Time) (Manifest, error) {
	c, err := v.parse(raw, manifestType, now)
	if err != nil {
		return Manifest{}, err
	}
	if c.Manifest == nil {
		return Manifest{}, ErrMalformed
	}
	return *c.Manifest, nil
}

// VerifyJoin accepts raw if it is an unused join authorisation for this server. Whether its match, slot,
// revision and generation are the right ones is for the caller to decide.
func (v *Verifier) VerifyJoin(raw string, now time.Time) (Join, error) {
	c, err := v.parse(raw, joinType, now)
	if err != nil {
		return Join{}, err
	}
	if c.Join == nil {
		return Join{}, ErrMalformed
	}
	if err := v.spend(c); err != nil {
		return Join{}, err
	}
	c.Join.Account, c.Join.Mute = c.Subject, c.Mute
	return *c.Join, nil
}

// Check says why no match could be played by the manifest.
func (m Manifest) Check() error {
	if m.Match == "" || m.Mode == "" || m.JoinSeconds < 1 || m.MaxSeconds < 1 {
		return errors.New("a manifest needs a match, a mode and both time limits")
	}
	accounts, teams := map[string]bool{}, map[int]bool{}
	for i, slot := range m.Roster {
		if slot.Slot != i+1 || slot.Team < 1 || slot.Team > 2 || slot.Account == "" || accounts[slot.Account] {
			return fmt.Errorf("place %d of the roster needs that number, team 1 or 2, and an account of its own", i+1)
		}
		accounts[slot.Account], teams[slot.Team] = true, true
	}
	if len(teams) < 2 {
		return errors.New("a roster needs two teams")
	}
	return nil
}
