package api

import (
	"errors"

	"github.com/jackc/pgx/v5"

	"dlmp/authsite/link"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/moderation"
)

// serverCall answers the server that a match is bound to. The store checks that again, under the match's lock.
type serverCall func(*call, *matchmaking.Match) (any, error)

// asServer is the only way to a handler that acts for a match server.
func (a *API) asServer(answer serverCall) func(*call) (any, error) {
	return func(c *call) (any, error) {
		key := c.r.Header.Get(link.ServerHeader)
		if !link.VerifyMatchCall(key, c.r.Header.Get(link.SignatureHeader), c.r.URL.Path, c.body) {
			return nil, errBadSignature
		}
		m, err := a.o.Store.Match(c.ctx, c.id("match"))
		if err == nil {
			err = m.CheckServer(key)
		}
		if err == nil { // Anybody can make a key, so only a bound one has an allowance of its own.
			err = a.identified(c, key)
		}
		if err != nil {
			return nil, err
		}
		return answer(c, m)
	}
}

func (a *API) manifest(c *call, m *matchmaking.Match) (any, error) {
	if err := decode(c.body, &struct{}{}); err != nil {
		return nil, err
	}
	pulse, err := a.pulse(c, m)
	if err != nil {
		return nil, err
	}
	signed, err := a.ring.Load().Signer(c.now).SignManifest(m.Manifest(), m.ServerKey, c.now)
	return link.Briefing{Pulse: pulse, Manifest: signed}, err
}

func (a *API) register(c *call, m *matchmaking.Match) (any, error) {
	var route link.Route
	if err := decode(c.body, &route); err != nil {
		return nil, err
	}
	if err := a.o.Store.Register(c.ctx, m.ID, m.ServerKey, route, c.now); err != nil {
		return nil, err
	}
	return a.pulse(c, m)
}

func (a *API) heartbeat(c *call, m *matchmaking.Match) (any, error) {
	if err := decode(c.body, &struct{}{}); err != nil {
		return nil, err
	}
	if err := a.o.Store.Heartbeat(c.ctx, m.ID, m.ServerKey, c.now); err != nil {
		return nil, err
	}
	return a.pulse(c, m)
}

func (a *API) report(c *call, m *matchmaking.Match) (any, error) {
	var result link.MatchResult
	if err := decode(c.body, &result, "winner"); err != nil {
		return nil, err
	}
	return struct{}{}, a.o.Store.Report(c.ctx, m.ID, m.ServerKey, result, c.now)
}

func (a *API) pulse(c *call, m *matchmaking.Match) (link.Pulse, error) {
	ring, err := a.keys(c.ctx)
	if err != nil {
		return link.Pulse{}, err
	}
	ejections, err := a.ejections(c, m)
	return link.Pulse{Issuer: a.o.Issuer, Keys: ring.Published(), Time: c.now.UTC(), Ejections: ejections}, err
}

func (a *API) ejections(c *call, m *matchmaking.Match) (ejections []link.Ejection, err error) {
	rows, _ := a.o.Store.Pool.Query(c.ctx, `
		SELECT slot, a.id IS NULL FROM participants p LEFT JOIN dlmp_site.accounts a ON a.id = p.account_id
		WHERE match_id = $2 AND (a.id IS NULL OR EXISTS (SELECT FROM dlmp_site.bans WHERE account_id = a.id AND `+banInForce+`)) ORDER BY slot`,
		c.now.UnixMilli(), m.ID)
	unwelcome, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct {
		Slot    int
		Deleted bool
	}])
	for _, u := range unwelcome {
		if u.Deleted {
			ejections = append(ejections, link.Ejection{Slot: u.Slot, Reason: "The account was deleted."})
			continue
		}
		err := moderation.CheckAccount(c.ctx, a.o.Site, m.Participants[u.Slot-1].Account, c.now)
		if ban, banned := errors.AsType[*moderation.RefusedError](err); banned {
			ejections = append(ejections, link.Ejection{Slot: u.Slot, Reason: ban.Message})
		} else if err != nil {
			return nil, err
		}
	}
	return ejections, err
}
