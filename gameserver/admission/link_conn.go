package admission

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/sync/errgroup"

	"dlmp/authsite/link"
)

const (
	// maxWaitingCommands bounds the commands that wait for Execute, and the queries that wait for Answer.
	// One more is answered with an error.
	maxWaitingCommands = 64
	// queryWorkers is how many queries run at once.
	queryWorkers = 32
)

// connect runs one connection to its end, which is always an error.
func (l *Link) connect(ctx context.Context) (wasUp bool, err error) {
	dialCtx, cancel := context.WithTimeout(ctx, link.Timeout)
	defer cancel()
	address := strings.TrimSuffix(l.options.SiteURL, "/") + link.Path
	socket, _, err := websocket.Dial(dialCtx, address, &websocket.DialOptions{HTTPClient: l.options.HTTPClient}) //nolint:bodyclose // Dial owns the body.
	if err != nil {
		return false, err
	}
	conn := link.NewConn(socket)
	defer conn.Close()
	welcome, err := l.handshake(dialCtx, conn)
	if err != nil {
		return false, err
	}
	conn.Trust()
	if previous, _ := l.LoginURL(); previous != "" {
		l.options.Log.Info("the link to the site is back", "site", welcome.Issuer)
	}
	l.welcome(welcome)
	l.rosterChanged()

	// The receiver never writes, so the two ends cannot wait for each other.
	commands, queries := make(chan link.Command, maxWaitingCommands), make(chan link.Command, maxWaitingCommands)
	results := make(chan link.Result, maxWaitingCommands)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer l.setDown()
		return l.receive(ctx, conn, commands, queries, results)
	})
	group.Go(func() error { return l.serve(ctx, commands, l.options.Execute, results) })
	for range queryWorkers {
		group.Go(func() error { return l.serve(ctx, queries, l.options.Answer, results) })
	}
	group.Go(func() error { return l.send(ctx, conn, results) })
	return true, group.Wait()
}

func (l *Link) handshake(ctx context.Context, conn *link.Conn) (*link.Welcome, error) {
	m, err := conn.Receive(ctx)
	if err != nil {
		return nil, err
	}
	if m.Challenge == nil {
		return nil, errors.New("the site did not open with a challenge")
	}
	hello, err := link.NewHello(l.options.Key, *m.Challenge, l.options.Name, l.options.Origins)
	if err != nil {
		return nil, err
	}
	m, err = conn.Exchange(ctx, link.Message{Hello: &hello})
	if err == nil && m.Refusal != nil && m.Refusal.Code == link.RefusedNotEnrolled && l.options.EnrolmentToken != "" {
		m, err = conn.Exchange(ctx, link.Message{Enrol: &link.Enrol{Token: l.options.EnrolmentToken}})
	}
	switch {
	case err != nil:
		return nil, err
	case m.Refusal != nil:
		return nil, fmt.Errorf("the site refused: %w", m.Refusal)
	case m.Welcome == nil:
		return nil, errors.New("the site answered with neither a welcome nor a refusal")
	}
	return m.Welcome, nil
}

func (l *Link) receive(ctx context.Context, conn *link.Conn, commands, queries chan<- link.Command, results chan<- link.Result) error {
	for {
		m, err := conn.Receive(ctx)
		switch {
		case err != nil:
			return err
		case m.Welcome != nil:
			l.welcome(m.Welcome)
		case m.Pong != nil:
			l.clock.Set(m.Pong.Time)
		case m.Command != nil:
			err = enqueue(*m.Command, commands, results)
		case m.Query != nil:
			err = enqueue(*m.Query, queries, results)
		case l.options.Receive != nil:
			l.options.Receive(ctx, m)
		}
		if err != nil {
			return err
		}
	}
}

func enqueue(c link.Command, queue chan<- link.Command, results chan<- link.Result) error {
	select {
	case queue <- c:
		return nil
	default:
	}
	select {
	case results <- link.Result{ID: c.ID, Error: "the game server has too many commands waiting; try again"}:
		return nil
	default:
		return errors.New("the site sends commands faster than it reads their results")
	}
}

func (l *Link) send(ctx context.Context, conn *link.Conn, results <-chan link.Result) error {
	heartbeat := time.NewTicker(link.HeartbeatInterval)
	defer heartbeat.Stop()
	var told *link.Roster
	for {
		var m link.Message
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-heartbeat.C:
			m.Ping = &link.Ping{}
		case <-l.changed:
			roster := l.latestRoster()
			m, told = roster.After(told), roster
		case result := <-results:
			m.Result = &result
		}
		err := conn.Send(ctx, m)
		if errors.Is(err, link.ErrTooLarge) && m.Result != nil {
			err = conn.Send(ctx, link.Message{Result: &link.Result{ID: m.Result.ID, Error: "the command ran, but its output is too large to show"}})
		}
		if err != nil {
			return err
		}
	}
}

// serve runs the requests in a queue, one at a time.
func (l *Link) serve(ctx context.Context, queue <-chan link.Command, handler Handler, results chan<- link.Result) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case command := <-queue:
			select {
			case results <- l.run(ctx, command, handler):
			case <-ctx.Done():
			}
		}
	}
}

func (l *Link) run(ctx context.Context, c link.Command, handler Handler) link.Result {
	now := l.clock.Now()
	command, err := l.verifier.VerifyCommand(c.Token, now)
	if err != nil {
		l.options.Log.Warn("refused a command from the site", "error", err)
		return link.Result{ID: c.ID, Error: "the game server refused the command's token"}
	}
	if handler == nil {
		return link.Result{ID: c.ID, Error: "this game server takes no such request"}
	}
	ctx, cancel := context.WithTimeout(ctx, link.Timeout)
	defer cancel()
	output, data, err := handler(context.WithValue(ctx, attachmentKey{}, c.Attachment), command)
	result := link.Result{ID: c.ID, Output: output}
	if err == nil && data != nil {
		result.Data, err = json.Marshal(data)
	}
	if err != nil {
		result.Error = err.Error()
	}
	return result
}
