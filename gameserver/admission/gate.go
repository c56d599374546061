// Package admission decides who gets from PreAuth into the game. [Gate] holds the waiting sessions and checks
// their tokens, and [RosterGate] does so for a match. [Link] is the game server's end of the link to its site. Of the site it imports only token and link.
package admission

import (
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"dlmp/authsite/token"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// Site is what the gate needs of the site. Neither method may wait.
type Site interface {
	LoginURL() (url string, up bool)
	VerifyLogin(raw, nonce string, device ed25519.PublicKey) (token.Login, error)
}

var errNotAsked = errors.New("the server did not ask for a login")

// A stage is how far a waiting session has come. It only moves on, by one at a time.
type stage uint8

const (
	arrived stage = iota
	asked
	verified
)

type waiter struct {
	stage    stage
	device   ed25519.PublicKey
	nonce    string
	deadline time.Duration
}

func (w *waiter) advance(to stage) bool {
	if w == nil || w.stage != to-1 {
		return false
	}
	w.stage = to
	return true
}

// Gate holds the sessions in PreAuth. It belongs to the step's goroutine, and its errors are fit for players.
type Gate struct {
	site     Site // nil in a [RosterGate]
	loginURL func() (url string, up bool)
	limit    int
	timeout  time.Duration
	waiting  map[world.PlayerID]*waiter
}

// NewGate returns a gate at which limit sessions may wait, each for at most timeout.
func NewGate(site Site, limit int, timeout time.Duration) *Gate {
	g := newGate(site.LoginURL, limit, timeout)
	g.site = site
	return g
}

func newGate(loginURL func() (string, bool), limit int, timeout time.Duration) *Gate {
	return &Gate{loginURL: loginURL, limit: limit, timeout: timeout, waiting: map[world.PlayerID]*waiter{}}
}

// Enter starts a session's wait.
func (g *Gate) Enter(id world.PlayerID, device ed25519.PublicKey, now time.Duration) error {
	if _, up := g.loginURL(); !up {
		return ErrLinkDown
	}
	if len(g.waiting) >= g.limit {
		return &protocol.Disconnect{Cause: protocol.CauseFull, Reason: "Too many players are logging in at once. Try again in 10 seconds."}
	}
	g.waiting[id] = &waiter{device: device, deadline: now + g.timeout}
	return nil
}

// Ask returns the request that sends the session to the site's form.
func (g *Gate) Ask(id world.PlayerID) (*protocol.LoginRequest, error) {
	w := g.waiting[id]
	if !w.advance(asked) {
		return nil, errors.New("a login was already asked for")
	}
	w.nonce = rand.Text()
	url, _ := g.loginURL() // if the link has just gone down, Verify says so
	return &protocol.LoginRequest{URL: url, Nonce: w.nonce}, nil
}

// Verify checks the session's one token. After an error the session must be removed.
func (g *Gate) Verify(id world.PlayerID, raw string) (token.Login, error) {
	w := g.waiting[id]
	if !w.advance(verified) {
		return token.Login{}, errNotAsked
	}
	return g.site.VerifyLogin(raw, w.nonce, w.device)
}

// Leave ends a session's wait, however that came about.
func (g *Gate) Leave(id world.PlayerID) { delete(g.waiting, id) }

// Expired returns the sessions that have waited too long, in order.
func (g *Gate) Expired(now time.Duration) []world.PlayerID {
	var late []world.PlayerID
	for id, w := range g.waiting {
		if now >= w.deadline {
			late = append(late, id)
		}
	}
	slices.Sort(late)
	return late
}
