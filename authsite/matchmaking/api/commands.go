package api

import (
	"math"
	"regexp"
	"time"

	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/ladder"
	"dlmp/authsite/token"
)

var (
	keyPattern = regexp.MustCompile(`^[!-~]{1,128}$`)
	idPattern  = regexp.MustCompile(`^[a-z0-9]{1,64}$`)
)

// id returns the id in the path, or for one that the store cannot have made, one that names nothing.
func (c *call) id(name string) string {
	if id := c.r.PathValue(name); idPattern.MatchString(id) {
		return id
	}
	return "-"
}

// command reads a player's body and idempotency key.
func (c *call) command(p player, body any, required ...string) (matchmaking.Request, error) {
	r := matchmaking.Request{Account: p.account, Now: c.now}
	if keys := c.r.Header.Values("Idempotency-Key"); len(keys) > 0 {
		if r.Key = keys[0]; len(keys) > 1 || !keyPattern.MatchString(r.Key) {
			return r, errBadKey
		}
	}
	return r, decode(c.body, body, required...)
}

var phases = map[matchmaking.MatchState]Phase{
	matchmaking.Proposed: Proposed, matchmaking.Allocating: Allocating, matchmaking.Starting: Allocating,
	matchmaking.Running: Assigned, matchmaking.Reported: Settling,
}

// show makes a state fit for its player.
func show(s matchmaking.State, now time.Time) *State {
	shown := &State{Revision: s.Revision, Phase: Idle, Time: now.UTC().Truncate(time.Millisecond)}
	if s.Penalty != nil {
		shown.Penalty = &Penalty{Offence: s.Penalty.Offence, EndsAt: s.Penalty.EndsAt.UTC()}
	}
	if s.Ticket == nil {
		return shown
	}
	shown.Ticket = &Ticket{ID: s.Ticket.ID, Playlist: s.Ticket.Playlist, QueuedAt: s.Ticket.QueuedAt.UTC(), Ended: s.Ticket.Reason, Excused: s.Ticket.Excused}
	for _, region := range s.Ticket.Avoided(now) {
		setback := s.Ticket.Setbacks[region]
		shown.Ticket.Avoids = append(shown.Ticket.Avoids, Avoidance{region, setback.Fault, setback.Until.UTC()})
	}
	if s.Match != nil {
		shown.Match = ladder.View(s.Match, s.Account)
	}
	if s.Ticket.State == matchmaking.Waiting {
		shown.Phase = Queued
	} else if s.Ticket.State == matchmaking.Matched && s.Match != nil {
		shown.Phase = phases[s.Match.State]
	}
	return shown
}

func (a *API) state(c *call, p player) (any, error) {
	states, err := a.o.Store.States(c.ctx, c.now, p.account)
	if err != nil {
		return nil, err
	}
	return show(states[0], c.now), nil
}

// stateAfter answers a command that had this outcome.
func (a *API) stateAfter(c *call, p player, outcome error) (any, error) {
	if outcome != nil {
		return nil, outcome
	}
	return a.state(c, p)
}

func (a *API) cancel(c *call, p player) (any, error) {
	r, err := c.command(p, &struct{}{})
	if err != nil {
		return nil, err
	}
	return a.stateAfter(c, p, a.o.Store.Cancel(c.ctx, r, c.id("ticket")))
}

func (a *API) answer(answer matchmaking.Answer) playerCall {
	return func(c *call, p player) (any, error) {
		r, err := c.command(p, &struct{}{})
		if err != nil {
			return nil, err
		}
		return a.stateAfter(c, p, a.o.Store.Answer(c.ctx, r, c.id("match"), answer))
	}
}

// join does all that can fail before it raises the generation.
func (a *API) join(c *call, p player) (any, error) {
	var request JoinRequest
	r, err := c.command(p, &request, "protocol_revision")
	if err != nil {
		return nil, err
	}
	if request.ProtocolRevision < 1 || request.ProtocolRevision > math.MaxUint16 {
		return nil, errBadRevision
	}
	mute, err := a.passGate(c.ctx, p, c.address, c.now)
	if err != nil {
		return nil, err
	}
	ring, err := a.keys(c.ctx)
	if err != nil {
		return nil, err
	}
	m, generation, err := a.o.Store.Join(c.ctx, r, c.id("match"))
	if err != nil {
		return nil, err
	}
	join := token.Join{Account: p.account, Mute: mute, Match: m.ID, Slot: m.Participant(p.account).Slot, Revision: request.ProtocolRevision, Generation: generation}
	signed, err := ring.Signer(c.now).SignJoin(join, m.ServerKey, c.now)
	return Assignment{
		Match: m.ID, Slot: join.Slot, Generation: generation, ServerKey: m.ServerKey, Route: *m.Route,
		Token: signed, ExpiresAt: c.now.Add(token.Lifetime).UTC().Truncate(time.Second),
	}, err
}
