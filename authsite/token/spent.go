package token

import (
	"slices"
	"sort"
	"time"
)

// remembered is how many accepted tokens a verifier keeps.
const remembered = 1 << 14

// spentTokens is the memory behind single use.
// Invariant: every token ever added is in ids, or expires no later than horizon.
type spentTokens struct {
	ids      map[string]struct{}
	byExpiry []spentToken
	horizon  time.Time
}

type spentToken struct {
	id      string
	expires time.Time
}

// add records a token, or refuses it if it may have been added before.
func (s *spentTokens) add(id string, expires time.Time, capacity int) error {
	if _, ok := s.ids[id]; ok {
		return ErrReplayed
	}
	if !expires.After(s.horizon) {
		return ErrExpired
	}
	// Tokens arrive nearly in order of expiry, so this is nearly always an append.
	at := sort.Search(len(s.byExpiry), func(i int) bool { return s.byExpiry[i].expires.After(expires) })
	s.byExpiry = slices.Insert(s.byExpiry, at, spentToken{id, expires})
	s.ids[id] = struct{}{}
	if len(s.byExpiry) > capacity {
		oldest := s.byExpiry[0]
		s.byExpiry, s.horizon = s.byExpiry[1:], oldest.expires
		delete(s.ids, oldest.id)
	}
	return nil
}
