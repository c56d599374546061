//go:build linux

package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/cmd/bench/rig"
	"dlmp/gameserver/client"
	"dlmp/gameserver/client/bots"
)

const (
	password = "the benchmark's password"
	// loginTimeout is how long a player keeps trying.
	loginTimeout = 2 * time.Minute
)

// rush is players who log in at the same moment.
type rush struct {
	party party
	mu    sync.Mutex
	waits []float64 // seconds, of those who got in
	busy  int       // times that the site said to come back later
	cause error     // of one failure
}

// logIn connects a member and logs it in, and waits whenever the site asks it to.
func (r *rush) logIn(ctx context.Context, w *wire, server target, i int, register bool) (err error) {
	name := member(i)
	if r.party[i], err = w.dial(ctx, server, name, client.Options{}); err != nil {
		return err
	}
	for {
		err := r.party[i].Login(ctx, client.Credentials{Name: name, Password: password, Register: register})
		refusal, _ := errors.AsType[*client.SiteError](err)
		if refusal == nil || refusal.Code != "busy" {
			return err
		}
		r.mu.Lock()
		r.busy++
		r.mu.Unlock()
		if err := rig.Sleep(ctx, max(refusal.RetryAfter, time.Second)); err != nil {
			return err
		}
	}
}

// run returns when each has got in or given up. Those who got in stay.
func (r *rush) run(ctx context.Context, server target, register bool) {
	w, began := newWire(), time.Now()
	defer w.CloseIdleConnections()
	_ = rig.Each(numbers(len(r.party)), len(r.party), func(i int) error {
		ctx, cancel := context.WithTimeout(ctx, loginTimeout)
		defer cancel()
		err := r.logIn(ctx, w, server, i, register)
		r.mu.Lock()
		defer r.mu.Unlock()
		if err != nil {
			r.cause = err
		} else {
			r.waits = append(r.waits, time.Since(began).Seconds())
		}
		return nil
	})
}

// register has one member register, and writes the others' accounts with its hash. Each login is still hashed in full.
func (t *trial) register(ctx context.Context) error {
	if t.registered {
		return nil
	}
	t.registered = true
	err := t.withServer(ctx, func(server target) error {
		r := &rush{party: make(party, 1)}
		defer r.party.leave()
		r.run(ctx, server, true)
		return r.cause
	})
	if err != nil {
		return err
	}
	return t.editSite(ctx, func(site *database.DB) (err error) {
		for i := 1; i < t.players && err == nil; i++ {
			_, err = site.ExecContext(ctx, `
				INSERT INTO accounts (id, name, name_key, password_hash, owner, bot, created_at)
				SELECT $1, $2, $3, password_hash, owner, bot, created_at FROM accounts WHERE name = $4`,
				strings.ToLower(rand.Text()), member(i), accounts.NameKey(member(i)), member(0))
		}
		return err
	})
}

func member(i int) string { return fmt.Sprint("member", i) }

func (t *trial) logins(ctx context.Context) error {
	if err := t.register(ctx); err != nil {
		return fmt.Errorf("registering: %w", err)
	}
	return t.withWalkers(ctx, max(t.players*2/5, 2), bots.Crowd, client.WebSocket, func(server target, ws *walkers) error {
		r := &rush{party: make(party, t.players)}
		defer r.party.leave()
		profiled := t.saveProfiles(ctx, server, "", max(t.span, 10*time.Second))
		p, err := ws.observe(ctx, server, func() error {
			r.run(ctx, server, false)
			return ctx.Err()
		})
		if err := errors.Join(err, profiled()); err != nil {
			return err
		}
		if len(r.waits) == 0 {
			return fmt.Errorf("nobody got in: %w", r.cause)
		}
		t.add("steps_on_time_percent", p.server.percentOnTime())
		t.add("admitted", float64(len(r.waits)))
		t.add("all_in_seconds", slices.Max(r.waits))
		t.add("median_wait_seconds", median(r.waits))
		t.add("busy_answers", float64(r.busy))
		t.add("cpu_percent", p.percent(p.cpu))
		t.add("poses_delivered_percent", p.percentOfRate(p.received, float64(p.players-1)))
		t.judgeBots(p)
		t.require(r.cause == nil, "%d did not get in: %v", t.players-len(r.waits), r.cause)
		return nil
	})
}
