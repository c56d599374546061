package api

import (
	"context"
	"crypto/rand"

	"dlmp/authsite/database"
	"dlmp/authsite/matchmaking"
)

// keepService beats until ctx ends. A player is penalised for not answering only if the beats show that they could have.
func (a *API) keepService(ctx context.Context) {
	process := rand.Text()
	beat := func(ctx context.Context, last bool) {
		now := a.o.Now() // first, so that the beat owns up to all that went wrong before its time
		b := matchmaking.Beat{Process: process, Faltered: a.faltered.Swap(false), Last: last}
		if !a.attempt(ctx, func(ctx context.Context) error { return a.o.Store.NoteService(ctx, b, now) }) && (b.Faltered || ctx.Err() == nil) {
			a.faltered.Store(true)
		}
	}
	for ; ctx.Err() == nil; database.Await(ctx, nil, a.pace.service) {
		beat(ctx, false)
	}
	parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), matchmaking.ServiceBeat)
	defer cancel()
	beat(parting, true)
}

// watched notes an acceptance that is lost to an outage between two beats. A client that hangs up causes none.
func (a *API) watched(answer func(*call) (any, error)) func(*call) (any, error) {
	return func(c *call) (any, error) {
		reply, err := answer(c)
		if err != nil && c.r.Context().Err() == nil && (c.ctx.Err() != nil || isOutage(err)) {
			a.faltered.Store(true)
		}
		return reply, err
	}
}
