package admission

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/sync/errgroup"

	"dlmp/authsite/link"
)

// maxWaitingCommands bounds the commands that wait for Execute. One more is answered with an error.
const maxWaitingCommands = 64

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
	commands := make(chan link.Command, maxWaitingCommands)
	results := make(chan link.Result, maxWaitingCommands)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer l.setDown()
		return l.receive(ctx, conn, commands, results)
	})
	group.Go(func() error { return l.execute(ctx, commands, results) })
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

func (l *Link) receive(ctx context.Context, conn *link.Conn, commands chan<- link.Command, results chan<- link.Result) error {
	for {
		m, err := conn.Receive(ctx)
		switch {
		case err != nil:
			return err
		case m.Welcome != nil:
			l.welcome(m.Welcome)
		case m.Pong != nil:
			l.setSiteTime(m.Pong.Time)
		case m.Command != nil:
			select {
			case commands <- *m.Command:
				continue
			default:
			}
			select {
			case results <- link.Result{ID: m.Command.ID, Error: "the game server has too many commands waiting; try again"}:
			default:
				return errors.New("the site sends commands faster than it reads their results")
			}
		}
	}
}

func (l *Link) send(ctx context.Context, conn *link.Conn, results <-chan link.Result) error {
	heartbeat := time.NewTicker(link.HeartbeatInterval)
	defer heartbeat.Stop()
	for {
		var m link.Message
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-heartbeat.C:
			m.Ping = &link.Ping{}
		case <-l.changed:
			m.Roster = l.latestRoster()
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

func (l *Link) execute(ctx context.Context, commands <-chan link.Command, results chan<- link.Result) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case command := <-commands:
			select {
			case results <- l.runCommand(ctx, command):
			case <-ctx.Done():
			}
		}
	}
}

func (l *Link) runCommand(ctx context.Context, c link.Command) link.Result {
	now, _ := l.siteNow()
	command, err := l.verifier.VerifyCommand(c.Token, now)
	if err != nil {
		l.options.Log.Warn("refused a command from the site", "error", err)
		return link.Result{ID: c.ID, Error: "the game server refused the command's token"}
	}
	if l.options.Execute == nil {
		return link.Result{ID: c.ID, Error: "this game server takes no commands"}
	}
	ctx, cancel := context.WithTimeout(ctx, link.Timeout)
	defer cancel()
	output, err := l.options.Execute(ctx, command)
	if err != nil {
		return link.Result{ID: c.ID, Output: output, Error: err.Error()}
	}
	return link.Result{ID: c.ID, Output: output}
}
