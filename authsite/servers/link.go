package servers

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"dlmp/authsite/link"
)

// The ways in which a request to a game server fails, beside its own error in the result.
var (
	// ErrLinkDown means that the request was not sent.
	ErrLinkDown = errors.New("the link to the game server is down")
	// ErrNoAnswer means that it may or may not have run: the link ended, or the wait did.
	ErrNoAnswer = errors.New("the game server did not answer")
)

// Link is one connection of one game server to this process. It never outlives that server's process, so a player id
// from its roster means the same player in a command sent through it. It is safe for concurrent use.
type Link struct {
	id       string
	serverID string
	conn     *link.Conn
	ended    chan struct{}

	mu      sync.Mutex
	roster  link.Roster
	changed chan struct{}
	lastID  uint64
	waiting map[uint64]chan link.Result
}

func newLink(serverID string, conn *link.Conn) *Link {
	return &Link{
		id: rand.Text(), serverID: serverID, conn: conn,
		ended: make(chan struct{}), changed: make(chan struct{}), waiting: map[uint64]chan link.Result{},
	}
}

// ServerID says whose link it is.
func (l *Link) ServerID() string { return l.serverID }

// Roster returns the latest roster, which the caller must not change, and a channel that is closed at the next.
func (l *Link) Roster() (link.Roster, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.roster, l.changed
}

func (l *Link) setRoster(roster link.Roster) {
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.changed)
	l.roster, l.changed = roster, make(chan struct{})
}

// Send writes one message.
func (l *Link) Send(ctx context.Context, m link.Message) error {
	// A write that is cancelled closes the connection, and one caller leaving must not do that.
	return l.conn.Send(context.WithoutCancel(ctx), m)
}

// run sends a signed request and waits up to [link.Timeout] for the result.
func (l *Link) run(ctx context.Context, r request) (link.Result, error) {
	answer := make(chan link.Result, 1)
	l.mu.Lock()
	l.lastID++
	command := &link.Command{ID: l.lastID, Token: r.Token, Attachment: r.Attachment}
	l.waiting[command.ID] = answer
	l.mu.Unlock()
	defer l.takeWaiting(command.ID)

	m := link.Message{Command: command}
	if r.Query {
		m = link.Message{Query: command}
	}
	if err := l.Send(ctx, m); err != nil {
		return link.Result{}, ErrNoAnswer
	}
	ctx, cancel := context.WithTimeout(ctx, link.Timeout)
	defer cancel()
	select {
	case result := <-answer:
		return result, nil
	case <-l.ended:
	case <-ctx.Done():
	}
	if len(answer) > 0 {
		return <-answer, nil
	}
	return link.Result{}, ErrNoAnswer
}

func (l *Link) takeWaiting(id uint64) chan<- link.Result {
	l.mu.Lock()
	defer l.mu.Unlock()
	answer := l.waiting[id]
	delete(l.waiting, id)
	return answer
}

func (l *Link) receive(ctx context.Context, rosterChanged func()) error {
	defer close(l.ended)
	for {
		m, err := l.conn.Receive(ctx)
		switch {
		case err != nil:
			return err
		case m.Ping != nil:
			if err := l.conn.Send(ctx, link.Message{Pong: &link.Pong{Time: time.Now()}}); err != nil {
				return err
			}
		case m.Roster != nil:
			l.setRoster(*m.Roster)
			rosterChanged()
		case m.RosterChanges != nil:
			roster, _ := l.Roster()
			if roster, err = roster.With(*m.RosterChanges); err != nil {
				return err
			}
			l.setRoster(roster)
			rosterChanged()
		case m.Result != nil:
			if answer := l.takeWaiting(m.Result.ID); answer != nil {
				answer <- *m.Result
			}
		}
	}
}
