package api

import (
	"context"
	"time"

	"dlmp/authsite/database"
)

// Presence is told which players are still there. A *cache.Cache is one.
type Presence interface {
	Present(ctx context.Context, accounts ...string) error
}

const (
	// A request waits for Redis for presencePatience at most. After a failure, none waits for presenceRest.
	presencePatience, presenceRest = 500 * time.Millisecond, time.Second
)

// present notes a player who has just been heard from. It cannot fail: while Redis is away, nobody counts as absent.
func (a *API) present(ctx context.Context, account string) {
	if time.Now().UnixNano() >= a.redisRestsUntil.Load() {
		a.tellPresence(ctx, presencePatience, account)
	}
}

// keepPresence notes all who have a socket, in one call.
func (a *API) keepPresence(ctx context.Context) {
	for ; ctx.Err() == nil; database.Await(ctx, nil, a.pace.presence) {
		if accounts := a.hub.accounts(); len(accounts) > 0 {
			a.tellPresence(ctx, workTimeout, accounts...)
		}
	}
}

func (a *API) tellPresence(ctx context.Context, patience time.Duration, accounts ...string) {
	bounded, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := a.o.Presence.Present(bounded, accounts...); err == nil {
		a.redis.Over()
	} else if ctx.Err() == nil {
		a.redis.Began(err)
		a.redisRestsUntil.Store(time.Now().Add(presenceRest).UnixNano())
	}
}
