package servers

import (
	"context"
	"errors"
	"sync"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
)

// ErrNoAnswer means that a command may or may not have run: the link ended, or the wait did.
var ErrNoAnswer = errors.New("the game server did not answer")

// Link is one connection of one game server. It never outlives that server's process, so a player id
// from its roster means the same player in a command sent through it. It is safe for concurrent use.
type Link struct {
	serverID string
	conn     *link.Conn
	signer   *token.Signer
	ended    chan struct{}

	mu      sync.Mutex
	roster  link.Roster
	lastID  uint64
	waiting map[uint64]chan link.Result
}

func newLink(serverID string, conn *link.Conn, signer *token.Signer) *Link {
	return &Link{serverID: serverID, conn: conn, signer: signer, ended: make(chan struct{}), waiting: map[uint64]chan link.Result{}}
}

// Roster returns the latest roster, which the caller must not change.
func (l *Link) Roster() link.Roster {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.roster
}

// Run signs a command, sends it and waits up to [link.Timeout] for the result.
func (l *Link) Run(ctx context.Context, command token.Command) (link.Result, error) {
	signed, err := l.signer.SignCommand(command, l.serverID, time.Now())
	if err != nil {
		return link.Result{}, err
	}
	answer := make(chan link.Result, 1)
	l.mu.Lock()
	l.lastID++
	id := l.lastID
	l.waiting[id] = answer
	l.mu.Unlock()
	defer l.takeWaiting(id)

	// A write that is cancelled closes the connection, and one caller leaving must not do that.
	if err := l.conn.Send(context.WithoutCancel(ctx), link.Message{Command: &link.Command{ID: id, Token: signed}}); err != nil {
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
			l.mu.Lock()
			l.roster = *m.Roster
			l.mu.Unlock()
			rosterChanged()
		case m.Result != nil:
			if answer := l.takeWaiting(m.Result.ID); answer != nil {
				answer <- *m.Result
			}
		}
	}
}
