package agones

import (
	"context"
	"errors"
	"sync"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
)

// host returns when there is nothing more to do for the match that the server was allocated to.
func (l *life) host(ctx context.Context, allocated GameServer) {
	match := allocated.Meta.Labels[link.MatchLabel]
	if match == "" {
		l.Log.Error("the server was allocated to no match", "missing_label", link.MatchLabel)
		return
	}
	l.Log.Info("allocated", "match", match)
	binding, cancel := context.WithTimeout(ctx, l.BindTimeout)
	defer cancel()
	var manifest token.Manifest
	err := l.retry(binding, "manifest", func() (err error) {
		manifest, err = l.Site.manifest(binding, match)
		return err
	})
	if err != nil {
		l.Log.Error("the server got no manifest", "match", match, "error", err.Error())
		l.giveUp(ctx, match, "The server got no manifest.")
		return
	}
	game, route, err := l.Host(ctx, manifest, allocated)
	if err != nil {
		l.Log.Error("the server cannot host its match", "match", match, "error", err.Error())
		l.giveUp(ctx, match, "The server cannot host the match: "+err.Error())
		return
	}

	var helpers sync.WaitGroup
	defer helpers.Wait()
	helpers.Go(func() { game.Run(ctx) })
	select {
	case <-game.Ready():
		err = l.register(binding, match, game, route)
	case <-binding.Done():
		err = errors.New("the game mode did not start in time")
	case result := <-game.MatchResult():
		l.report(ctx, match, result, false)
		return
	}
	if err != nil {
		l.Log.Error("the server did not register", "match", match, "error", err.Error())
		game.VoidMatch("The server could not register.")
	} else {
		beating, stop := context.WithCancel(ctx)
		defer stop()
		helpers.Go(func() { l.keepBeating(beating, match, game) })
	}
	l.report(ctx, match, <-game.MatchResult(), err == nil)
}

// giveUp tells the API once, so that it need not wait for a deadline to find another server.
func (l *life) giveUp(ctx context.Context, match, reason string) {
	_ = l.Site.call(context.WithoutCancel(ctx), match, link.CallResult, link.MatchResult{Unsound: reason}, new(struct{})) // the deadline does the rest
}

func (l *life) register(ctx context.Context, match string, game Game, route link.Route) error {
	err := l.retry(ctx, "registration", func() error { return l.pulse(ctx, match, game, link.CallRegistration, route) })
	if err == nil {
		l.Log.Info("registered", "match", match, "direct", route.Direct != nil, "websocket", route.WebSocket, "relay", route.Relay != "")
		game.OpenMatch()
	}
	return err
}

func (l *life) pulse(ctx context.Context, match string, game Game, call link.MatchCall, content any) error {
	ejections, err := l.Site.pulse(ctx, match, call, content)
	if err == nil {
		for _, ejection := range ejections {
			game.Eject(ejection)
		}
	}
	return err
}

// keepBeating lets the match go on while the API is away, and ends it if the API has disowned it.
func (l *life) keepBeating(ctx context.Context, match string, game Game) {
	for sleep(ctx, l.Pace.Heartbeat) {
		err := l.retry(ctx, "heartbeat", func() error { return l.pulse(ctx, match, game, link.CallHeartbeat, struct{}{}) })
		if why, final := errors.AsType[*refusal](err); final {
			l.Log.Warn("a heartbeat was refused", "match", match, "error", why.Error())
			game.VoidMatch("The site has ended the match.")
			return
		}
	}
}

// report repeats the result until it is acknowledged or refused. It gives up only a drain's time after ctx has ended,
// or after it began if the match never had players.
func (l *life) report(ctx context.Context, match string, result link.MatchResult, registered bool) {
	delivering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var draining sync.WaitGroup
	defer draining.Wait()
	defer cancel()
	draining.Go(func() {
		if registered {
			select {
			case <-ctx.Done():
			case <-delivering.Done():
			}
		}
		sleep(delivering, l.Pace.Drain)
		cancel()
	})
	err := l.retry(delivering, "result", func() error { return l.Site.call(delivering, match, link.CallResult, result, new(struct{})) })
	if err != nil {
		l.Log.Error("the result was not delivered", "match", match, "result", result, "error", err.Error())
		return
	}
	l.Log.Info("the result was delivered", "match", match)
}
