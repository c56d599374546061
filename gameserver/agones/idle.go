package agones

import (
	"context"
	"errors"
	"fmt"
	"time"

	"dlmp/authsite/link"
)

// keepHealthy pings from the start of the process to its end. It also polls, since a change can fall into a gap of the watch.
func (l *life) keepHealthy(ctx context.Context) {
	for ping := true; ping; ping = sleep(ctx, l.Pace.Health) {
		_ = l.retry(ctx, "health", func() error { return l.Sidecar.post(ctx, "/health") }) // it fails only when ctx ends
		if g, err := l.Sidecar.get(ctx); err == nil {
			l.see(g)
		}
	}
}

func (l *life) keepWatching(ctx context.Context) {
	for pause := l.Pace.FirstRetry; ; pause = min(2*pause, l.Pace.LastRetry) {
		_ = l.Sidecar.watch(ctx, l.see) // the pings report an outage
		if !sleep(ctx, pause) {
			return
		}
	}
}

// see takes news of the GameServer. A poll and the watch may overtake each other, so an allocation is never unlearnt.
func (l *life) see(g GameServer) {
	if g.doomed() {
		l.stop(errTakenAway)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.heard = time.Now(); g.allocated() || !l.latest.allocated() {
		l.latest = g
	}
	close(l.changed)
	l.changed = make(chan struct{})
}

// await returns the GameServer once it is as wanted.
func (l *life) await(ctx context.Context, wanted func(GameServer) bool) (GameServer, error) {
	for {
		l.mu.Lock()
		g, changed, patience := l.latest, l.changed, l.Pace.Sidecar-time.Since(l.heard)
		l.mu.Unlock()
		switch {
		case ctx.Err() != nil:
			return g, ctx.Err()
		case wanted(g):
			return g, nil
		case patience <= 0:
			return g, fmt.Errorf("no Agones sidecar has answered at %s for %v; --agones is for a GameServer's Pod, where %s names the port",
				l.Sidecar.origin, l.Pace.Sidecar, PortVariable)
		}
		select {
		case <-changed:
		case <-ctx.Done():
		case <-time.After(patience):
		}
	}
}

func (l *life) awaitAllocation(ctx context.Context) (GameServer, error) {
	if g, err := l.await(ctx, func(g GameServer) bool { return g.Status.State != "" }); err != nil {
		return g, err
	}
	if err := l.publishKey(ctx); err != nil {
		return GameServer{}, err
	}
	if err := l.becomeReady(ctx); err != nil {
		return GameServer{}, err
	}
	l.Log.Info("ready for a match", "key", l.Site.id)
	return l.await(ctx, GameServer.allocated)
}

// publishKey returns once the key is on the GameServer, so that no allocation can come without it.
func (l *life) publishKey(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, l.Pace.Sidecar)
	defer cancel()
	err := l.retry(ctx, "annotation", func() error { return l.Sidecar.annotate(ctx, link.KeyAnnotation, l.Site.id) })
	if err == nil {
		_, err = l.await(ctx, func(g GameServer) bool { return g.Meta.Annotations[link.PublishedKeyAnnotation] == l.Site.id })
	}
	if err != nil {
		return fmt.Errorf("the sidecar did not publish the server's key: %w", err)
	}
	return nil
}

// becomeReady asks once. A second request would take the server out of an allocation that came between the two,
// so after a lost reply the server waits to see whether the first arrived, and gives up if it did not.
func (l *life) becomeReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, l.Pace.Sidecar)
	defer cancel()
	var lost error
	err := l.retry(ctx, "ready", func() error {
		g, err := l.Sidecar.get(ctx)
		if err == nil && !g.pastReady() { // it is past that if this container has been restarted
			lost = l.Sidecar.post(ctx, "/ready")
		}
		return err
	})
	if err == nil {
		_, err = l.await(ctx, GameServer.pastReady)
	}
	if err != nil {
		return fmt.Errorf("the sidecar did not make the server ready: %w", errors.Join(lost, err))
	}
	return nil
}
