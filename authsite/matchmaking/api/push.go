package api

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"dlmp/authsite/database"
	"dlmp/authsite/moderation"
)

// work empties a backlog in batches until ctx ends. A batch that fails goes back, so an outage loses nothing.
func (a *API) work(ctx context.Context, b backlog, do func(ctx context.Context, accounts []string) error) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-b.wake:
		}
		if accounts := a.hub.take(b); len(accounts) > 0 && !a.attempt(ctx, func(ctx context.Context) error { return do(ctx, accounts) }) {
			a.hub.mark(b, accounts...)
			database.Await(ctx, nil, retryPause)
		}
		database.Await(ctx, nil, a.pace.breath)
	}
}

// pushStates is the only reader of states for sockets, so each socket is offered them in order.
func (a *API) pushStates(ctx context.Context) {
	a.work(ctx, a.hub.stale, func(ctx context.Context, accounts []string) error {
		// A socket that says hello during the read waits for the next. An older answer would tell its client that the record has gone back.
		now, sockets := a.o.Now(), make([][]*socket, len(accounts))
		for i, account := range accounts {
			sockets[i] = a.hub.sockets(account)
		}
		states, err := a.o.Store.States(ctx, now, accounts...)
		for i, state := range states {
			shown := show(state, now)
			for _, s := range sockets[i] {
				s.offer(shown)
			}
		}
		return err
	})
}

// reviewSessions ends the sockets whose sessions would be refused now. It looks at all of them when the site signals
// a ban or a revocation, and at intervals for what comes with no signal, such as expiry.
func (a *API) reviewSessions(ctx context.Context) {
	var reviewing sync.WaitGroup
	defer reviewing.Wait()
	reviewing.Go(func() { a.work(ctx, a.hub.suspect, a.review) })
	for ctx.Err() == nil {
		changed := a.o.Site.Watch(database.Standings)
		const restPerAccount = 200 * time.Microsecond // so that a run of signals cannot keep PostgreSQL busy
		database.Await(ctx, nil, time.Duration(a.hub.doubtAll())*restPerAccount)
		database.Await(ctx, changed, a.pace.review)
	}
}

// review clears most sockets in one query, and checks the rest as it would a request.
func (a *API) review(ctx context.Context, accounts []string) error {
	now, sockets := a.o.Now(), a.hub.sockets(accounts...)
	var sessions, addresses [][]byte
	for _, s := range sockets {
		sessions, addresses = append(sessions, s.session), append(addresses, moderation.AddressKey(s.address))
	}
	rows, _ := a.o.Store.Pool.Query(ctx, `
		SELECT generate_series(1, cardinality($2::bytea[])) EXCEPT
		SELECT place FROM (
			SELECT * FROM unnest($2::bytea[], $3::bytea[]) WITH ORDINALITY wanted (token_hash, address, place) JOIN sessions USING (token_hash) WHERE `+isLive+`
		) s`+grantedAccount+` WHERE NOT `+isDoubtful, now.UnixMilli(), sessions, addresses)
	uncleared, err := pgx.CollectRows(rows, pgx.RowTo[int])
	for _, place := range uncleared {
		s := sockets[place-1]
		_, err := a.authenticate(ctx, a.findPlayer, s.session, s.address, now)
		if _, refused := errors.AsType[*moderation.RefusedError](err); refused || errors.Is(err, errNoSession) {
			s.end(a.explain(ctx, err))
		} else if err != nil {
			return err
		}
	}
	return err
}
