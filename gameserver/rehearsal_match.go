package gameserver

import (
	"time"

	"dlmp/authsite/token"
	"dlmp/gameserver/protocol"
)

func (s surroundings) VerifyJoin(raw string) (token.Join, error) {
	return s.verifier.VerifyJoin(raw, s.SiteTime())
}

func (s surroundings) SiteTime() time.Time { return s.epoch.Add(s.now) }

// StartMatch starts resources as a match server would, and then the match's clock.
func (r *Rehearsal) StartMatch(names ...string) error {
	err := r.Start(names...)
	r.Queue(func() {
		if r.checkMode() {
			r.Core.OpenMatch()
		}
	})
	r.Settle()
	return err
}

// authorise returns the next join authorisation for an account. For one that is not on the roster it is empty.
func (r *Rehearsal) authorise(m token.Manifest, login token.Login) (raw string) {
	for _, slot := range m.Roster {
		if slot.Account == login.Account {
			r.generation++
			join := token.Join{Account: slot.Account, Mute: login.Mute, Match: m.Match, Slot: slot.Slot, Revision: protocol.Revision, Generation: r.generation}
			raw, _ = r.signer.SignJoin(join, rehearsalAudience, r.epoch.Add(r.now)) // the server refuses an empty token
		}
	}
	return raw
}
