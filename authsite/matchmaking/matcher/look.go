package matcher

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/cache"
	"dlmp/authsite/matchmaking/matcher/lineup"
)

const (
	// maxTries is how many searches one look makes while it keeps finding stale entries. Then the ticket is due again at once.
	maxTries = 4
	// recheck is how soon a ticket is looked at again when no window tells: it waits for a player whose presence has lapsed,
	// or its search was cut short.
	recheck = 2 * time.Second
)

// spell names a [cache.Entry].
type spell struct{ ticket, spell string }

// round is a matcher at work on one batch.
type round struct {
	*Matcher
	// over has the spells that PostgreSQL has said are over.
	over map[spell]bool
}

// look proposes a match for a ticket if there is one, and else returns when the ticket should be looked at next.
func (r round) look(ctx context.Context, own cache.Entry) (time.Time, error) {
	r.meters.looks.Inc()
	now := r.now()
	playlist, known := r.store.Rules.Playlist(own.Playlist)
	queue := lineup.Queue{Playlist: playlist, Regions: r.store.Rules.Regions}
	regions := queue.Playable(own.Ticket, now)
	if !known || len(regions) == 0 {
		// While the configuration changes, another matcher may know what to do with it. That gets less likely with its age.
		return nextLook(own.ID, now, max(tick, now.Sub(own.QueuedAt)/2)), nil
	}
	for range maxTries {
		near, err := r.cache.Meet(ctx, own, regions, queue.Reach())
		if err != nil {
			return now, fmt.Errorf("searching Redis: %w", err)
		}
		all := append(slices.Clip(near.Entries), own)
		// An account has one live ticket, so one that is there twice shows a stale entry.
		if accounts := accountsOf(all); len(accounts) == len(all) {
			plan := r.plan(ctx, queue, own, near, accounts, now)
			if plan.Region == "" {
				return nextLook(own.ID, now, plan.Wait), nil
			}
			err := r.propose(ctx, own.Playlist, plan, all)
			if _, stale := errors.AsType[*matchmaking.StaleError](err); !stale {
				return now, err
			}
			r.meters.conflicts.Inc()
		}
		if err := r.sweep(ctx, all); err != nil || r.over[spell{own.ID, own.Spell}] {
			return now, err
		}
	}
	return now, nil
}

// plan asks who is present only when there is a match to make.
func (r round) plan(ctx context.Context, queue lineup.Queue, own cache.Entry, near cache.Neighbourhood, accounts []string, now time.Time) lineup.Plan {
	others := make([]matchmaking.Ticket, len(near.Entries))
	for i, e := range near.Entries {
		others[i] = e.Ticket
	}
	plan := queue.Plan(own.Ticket, others, nil, now)
	if plan.Region != "" {
		// Presence is only advice, so the match stands if there is none to be had.
		if lapsed, _ := r.cache.Absent(ctx, accounts); len(lapsed) > 0 {
			plan = queue.Plan(own.Ticket, others, lapsed, now)
			plan.Wait = min(plan.Wait, recheck)
		}
	}
	plan.Wait = min(plan.Wait, max(recheck, queue.Until(own.Ticket, near.Horizon, now)))
	return plan
}

func (r round) propose(ctx context.Context, playlist string, plan lineup.Plan, all []cache.Entry) error {
	now := r.now()
	if _, err := r.store.Propose(ctx, playlist, plan.Region, plan.Teams, now); err != nil {
		return fmt.Errorf("proposing a match: %w", err)
	}
	r.meters.proposals.WithLabelValues(playlist, plan.Region).Inc()
	players := slices.Concat(plan.Teams[0], plan.Teams[1])
	for _, t := range players {
		r.meters.waits.WithLabelValues(playlist).Observe(max(0, now.Sub(t.QueuedAt).Seconds()))
	}
	return r.drop(ctx, all, func(e cache.Entry) bool {
		return slices.ContainsFunc(players, func(t matchmaking.Ticket) bool { return t.ID == e.ID })
	})
}

// sweep checks a whole neighbourhood against PostgreSQL, so that a crowd of stale entries costs one failed proposal.
func (r round) sweep(ctx context.Context, all []cache.Entry) error {
	tickets := make([]string, len(all))
	for i, e := range all {
		tickets[i] = e.ID
	}
	spells, err := r.store.Spells(ctx, tickets)
	if err != nil {
		return fmt.Errorf("checking tickets: %w", err)
	}
	return r.drop(ctx, all, func(e cache.Entry) bool {
		current, waiting := spells[e.ID]
		return !waiting || current != e.Spell
	})
}

func (r round) drop(ctx context.Context, all []cache.Entry, over func(cache.Entry) bool) error {
	var entries []cache.Entry
	for _, e := range all {
		if over(e) {
			entries, r.over[spell{e.ID, e.Spell}] = append(entries, e), true
		}
	}
	if err := r.cache.Drop(ctx, entries...); err != nil {
		return fmt.Errorf("updating Redis: %w", err)
	}
	return nil
}

// accountsOf lists each once.
func accountsOf(entries []cache.Entry) []string {
	accounts := make([]string, len(entries))
	for i, e := range entries {
		accounts[i] = e.Account
	}
	slices.Sort(accounts)
	return slices.Compact(accounts)
}

// nextLook is after a wait, or at the ticket's backstop if that is sooner. Each ticket has its own second in every [Backstop],
// so that a crowd that came at once is spread out, and yet is claimed in batches.
func nextLook(ticket string, now time.Time, wait time.Duration) time.Time {
	second := time.Duration(crc32.ChecksumIEEE([]byte(ticket))%uint32(Backstop/time.Second)) * time.Second
	backstop := now.Add(-second).Truncate(Backstop).Add(Backstop + second)
	return now.Add(min(wait, backstop.Sub(now)))
}
