package voice

import (
	"crypto/rand"
	"sync"
	"time"

	"dlmp/gameserver/protocol"
)

// TicketLife is how long a ticket may wait to be spent.
const TicketLife = 10 * time.Second

// tickets holds at most one for each line. Its lock is the only one that the step shares with sockets,
// and a socket takes it once in its life.
type tickets struct {
	mu      sync.Mutex
	byToken map[protocol.Token]ticket
	byLine  map[*Line]protocol.Token
}

type ticket struct {
	line    *Line
	expires time.Time
}

func (t *tickets) issue(line *Line) (token protocol.Token) {
	_, _ = rand.Read(token[:])
	t.void(line)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.byToken[token], t.byLine[line] = ticket{line, time.Now().Add(TicketLife)}, token
	return token
}

func (t *tickets) void(line *Line) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if token, held := t.byLine[line]; held {
		delete(t.byToken, token)
		delete(t.byLine, line)
	}
}

// spend returns nil for a ticket that is unknown, spent or expired.
func (t *tickets) spend(token protocol.Token) *Line {
	t.mu.Lock()
	defer t.mu.Unlock()
	found := t.byToken[token]
	delete(t.byToken, token)
	delete(t.byLine, found.line)
	if !time.Now().Before(found.expires) {
		return nil
	}
	return found.line
}
