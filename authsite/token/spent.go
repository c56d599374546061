package token

import (
	"crypto/sha256"
	"slices"
	"sort"
	"time"
)

// remembered is how many accepted tokens a verifier keeps. Looking through them all costs less than checking one signature.
const remembered = 1 << 14

// spentTokens is the memory behind single use. Its zero value is empty.
// Invariant: every token ever added is in byExpiry, or expires no later than horizon.
//
// Nothing is forgotten for having expired: a site whose clock was a day ahead would leave a horizon that refuses everyone for a day.
type spentTokens struct {
	byExpiry []spentToken
	horizon  time.Time
}

type spentToken struct {
	id      [16]byte // of its digest
	expires int64    // Unix microseconds, rounded up
}

// add records a token, or refuses it if it may have been added before.
func (s *spentTokens) add(id string, expires time.Time, capacity int) error {
	digest := sha256.Sum256([]byte(id))
	token := spentToken{[16]byte(digest[:]), expires.Add(time.Microsecond - 1).UnixMicro()}
	for i := range s.byExpiry {
		if s.byExpiry[i].id == token.id {
			return ErrReplayed
		}
	}
	if !expires.After(s.horizon) {
		return ErrExpired
	}
	// Tokens arrive nearly in order of expiry, so this is nearly always an append.
	at := sort.Search(len(s.byExpiry), func(i int) bool { return s.byExpiry[i].expires > token.expires })
	s.byExpiry = slices.Insert(s.byExpiry, at, token)
	if len(s.byExpiry) > capacity {
		s.byExpiry, s.horizon = s.byExpiry[1:], time.UnixMicro(s.byExpiry[0].expires)
	}
	return nil
}
