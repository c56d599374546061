package gameserver

import (
	"context"
	"strings"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver/console"
)

const (
	// rosterInterval is how often the site gets the roster when the number of players has not changed.
	rosterInterval = time.Second
	// rosterPause, for each player, is how long a change of that number waits after the last roster. Both ends go through every line.
	rosterPause = 500 * time.Microsecond
)

// await runs do on the step's goroutine, and waits until it has called reply.
func await[T any](ctx context.Context, s *Server, do func(reply func(T, error))) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	var none T
	done := make(chan outcome, 1)
	if err := s.inbox.request(func() { do(func(value T, err error) { done <- outcome{value, err} }) }); err != nil {
		return none, err
	}
	select {
	case o := <-done:
		return o.value, o.err
	case <-s.stopped:
		return none, errStopped
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// Console runs a console command. With no words, command is a whole line as a person typed it.
func (s *Server) Console(ctx context.Context, caller console.Caller, command string, words ...string) (console.Result, error) {
	return await(ctx, s, func(reply func(console.Result, error)) {
		if len(words) == 0 {
			s.sim.Console.RunLine(caller, command, reply)
		} else {
			s.sim.Console.Run(caller, command, words, reply)
		}
	})
}

// Complete returns the console lines that a half-typed one may become.
func (s *Server) Complete(ctx context.Context, caller console.Caller, line string) ([]string, error) {
	return await(ctx, s, func(reply func([]string, error)) { reply(s.sim.Console.Complete(caller, line), nil) })
}

// Reload takes in a resource's changed files; see [script.Host.Reload].
func (s *Server) Reload(ctx context.Context, name string, startIfNew bool) error {
	_, err := await(ctx, s, func(reply func(struct{}, error)) {
		s.sim.Host.Reload(name, startIfNew, func(err error) { reply(struct{}{}, err) })
	})
	return err
}

// execute runs an admin's command from the link.
func (s *Server) execute(ctx context.Context, c token.Command) (string, any, error) {
	line := strings.TrimSpace(c.Command + " " + strings.Join(c.Args, " "))
	s.options.Log.Info("admin command", "admin", c.Name, "account", c.Account, "line", line)
	result, err := s.Console(ctx, callerOf(c), c.Command, c.Args...)
	return result.Text, result.Data, err
}

// receive takes in what the site says unasked.
func (s *Server) receive(_ context.Context, m link.Message) {
	if len(m.Rulings) == 0 {
		return
	}
	// If the inbox is full, the next roster still disagrees with the site, which then says it again.
	_ = s.inbox.request(func() {
		for _, ruling := range m.Rulings {
			s.sim.Core.Obey(ruling)
		}
	})
}

func callerOf(c token.Command) console.Caller {
	return console.Caller{Name: c.Name, Account: c.Account, Owner: c.Owner, Permissions: c.Permissions}
}

// publish tells the site and /server.json who is online, and keeps the core's idea of the site's clock fresh.
func (s *Server) publish(now time.Duration) {
	core := s.sim.Core
	core.SetSiteEpoch(s.link.SiteTime().Add(-time.Since(s.epoch)))
	count, pause := core.Server().Players, rosterInterval
	s.online.Store(int64(count))
	if count != len(s.roster.Players) {
		pause = min(pause, time.Duration(count)*rosterPause)
	}
	if s.publishedAt > 0 && now-s.publishedAt < pause {
		return
	}
	s.publishedAt, s.roster = now, core.Roster()
	s.link.Publish(s.roster)
}
