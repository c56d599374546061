package admission

import (
	"crypto/ed25519"
	"errors"
	"time"

	"dlmp/authsite/token"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// A session can speak only one revision today. With a second, [RosterGate.Verify] must be told the session's.
const _ = uint(protocol.OldestRevision - protocol.Revision)

// Why a join authorisation is refused, beside the errors of package token. Each can be shown to a player.
var (
	ErrNotAJoin      = errors.New("this server hosts a ranked match, and admits only its players")
	ErrStaleJoin     = errors.New("the invitation has expired or was already used; join the match again")
	ErrWrongMatch    = errors.New("the invitation is for another match")
	ErrWrongSlot     = errors.New("the invitation is not for your place in this match")
	ErrWrongRevision = errors.New("the invitation is for another revision of the protocol")
	ErrSuperseded    = errors.New("a newer invitation has replaced this one; join the match again")
)

// MatchSite is what a [RosterGate] needs of the site. Neither method may wait.
type MatchSite interface {
	// LoginURL is the page at which players are given their join authorisations.
	LoginURL() (url string, up bool)
	VerifyJoin(raw string) (token.Join, error)
}

// RosterGate is a match server's [Gate]. It lets in the accounts of one manifest, each by an authorisation newer than its last.
type RosterGate struct {
	*Gate
	joins       MatchSite
	manifest    token.Manifest
	generations map[int]int // the last accepted, by slot
	places      int
}

// NewRosterGate is [NewGate] for a match. As many again may have lost their places, and not yet been removed.
func NewRosterGate(site MatchSite, manifest token.Manifest, limit int, timeout time.Duration) *RosterGate {
	return &RosterGate{Gate: newGate(site.LoginURL, 2*limit, timeout), joins: site, manifest: manifest, generations: map[int]int{}, places: limit}
}

// Enter gives a newcomer at a full gate the place of whoever has waited longest, who is then [Gate.Expired].
// A player answers at once, and an opponent's idle connections could otherwise make them abandon the match.
func (g *RosterGate) Enter(id world.PlayerID, device ed25519.PublicKey, now time.Duration) error {
	if err := g.Gate.Enter(id, device, now); err != nil {
		return err
	}
	taken, oldest := 0, id
	for other, w := range g.waiting {
		if w.deadline > now {
			taken, oldest = taken+1, min(oldest, other)
		}
	}
	if taken > g.places {
		g.waiting[oldest].deadline = now
	}
	return nil
}

// Ask returns the request for a join authorisation, which has no nonce.
func (g *RosterGate) Ask(id world.PlayerID) (*protocol.LoginRequest, error) {
	request, err := g.Gate.Ask(id)
	if err == nil {
		request.Nonce = ""
	}
	return request, err
}

// Verify checks the session's one authorisation. The login that it gives has the roster's name, and no permission.
func (g *RosterGate) Verify(id world.PlayerID, raw string) (token.Login, error) {
	if !g.waiting[id].advance(verified) {
		return token.Login{}, errNotAsked
	}
	join, err := g.joins.VerifyJoin(raw)
	roster := g.manifest.Roster
	switch {
	case errors.Is(err, token.ErrWrongKind), errors.Is(err, token.ErrMalformed):
		err = ErrNotAJoin
	case errors.Is(err, token.ErrExpired), errors.Is(err, token.ErrNotYetValid), errors.Is(err, token.ErrReplayed):
		err = ErrStaleJoin
	case err != nil:
	case join.Match != g.manifest.Match:
		err = ErrWrongMatch
	case join.Slot < 1 || join.Slot > len(roster) || roster[join.Slot-1].Account != join.Account:
		err = ErrWrongSlot
	case join.Revision != protocol.Revision:
		err = ErrWrongRevision
	case join.Generation <= g.generations[join.Slot]:
		err = ErrSuperseded
	default:
		g.generations[join.Slot] = join.Generation
		return token.Login{Account: join.Account, Name: roster[join.Slot-1].Name, Mute: join.Mute}, nil
	}
	return token.Login{}, err
}
