package api

import (
	"context"
	"errors"
	"net/netip"
	"time"

	"github.com/jackc/pgx/v5"

	"dlmp/authsite/matchmaking"
	"dlmp/authsite/moderation"
)

// Requests for tickets are the many, so they go through PostgreSQL in groups: once for their sessions, and once for their tickets.
// A group's work goes on when the client of its first member hangs up.

// regrouping is how long those whose sessions were read together may take to come back with their applications.
const regrouping = 2 * time.Millisecond

// credential is what [API.findPlayer] goes by.
type credential struct {
	session []byte
	address netip.Addr
	now     time.Time
}

// findInGroup is [API.findPlayer] after a wait for others.
func (a *API) findInGroup(ctx context.Context, session []byte, address netip.Addr, now time.Time) (player, error) {
	if session == nil {
		return player{}, errNoSession
	}
	p, err := a.arrivals.share(credential{session, address, now}, 0, a.pace.breath, func(all []credential) ([]player, error) {
		ctx, cancel := a.bounded(context.WithoutCancel(ctx))
		defer cancel()
		var b pgx.Batch
		players := make([]player, len(all))
		for i, c := range all {
			b.Queue(selectPlayer, c.now.UnixMilli(), moderation.AddressKey(c.address), c.session).QueryRow(func(row pgx.Row) (err error) {
				if players[i], err = scanPlayer(row); errors.Is(err, errNoSession) {
					return nil
				}
				return err
			})
		}
		if err := a.o.Store.Pool.SendBatch(ctx, &b).Close(); err != nil {
			return nil, a.explain(ctx, err) // here, since only this context knows why it ended
		}
		return players, nil
	})
	if err == nil && p.account == "" {
		return p, errNoSession
	}
	return p, err
}

func (a *API) queue(c *call, p player) (any, error) {
	var ticket TicketRequest
	r, err := c.command(p, &ticket, "playlist", "latencies", "routes")
	if err != nil {
		return nil, err
	}
	if playlist, _ := a.o.Store.Rules.Playlist(ticket.Playlist); playlist.RequireSteam && !p.steam {
		return nil, errNeedsSteam
	}
	application := matchmaking.Application{Request: r, Playlist: ticket.Playlist, Latencies: ticket.Latencies, Routes: ticket.Routes}
	state, err := a.applications.share(application, regrouping, 0, func(all []matchmaking.Application) ([]matchmaking.State, error) {
		return a.enqueue(context.WithoutCancel(c.ctx), all)
	})
	if errors.Is(err, matchmaking.ErrApart) {
		return a.stateAfter(c, p, a.o.Store.Enqueue(c.ctx, application))
	} else if err != nil {
		return nil, err
	}
	return show(state, c.now), nil
}

// enqueue returns the players' states with their tickets.
func (a *API) enqueue(ctx context.Context, applications []matchmaking.Application) (states []matchmaking.State, err error) {
	ctx, cancel := a.bounded(ctx)
	defer cancel()
	if err = a.o.Store.Enqueue(ctx, applications...); err == nil {
		accounts := make([]string, len(applications))
		for i, application := range applications {
			accounts[i] = application.Account
		}
		states, err = a.o.Store.States(ctx, a.o.Now(), accounts...)
	}
	if err != nil && !errors.Is(err, matchmaking.ErrApart) {
		err = a.explain(ctx, err)
	}
	return states, err
}
