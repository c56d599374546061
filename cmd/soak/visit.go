//go:build linux

package main

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"dlmp/gameserver/client"
	"dlmp/gameserver/client/bots"
)

const (
	// A visitor stays for up to longestStay, and runs an errand within each longestPause.
	longestStay, longestPause = 2 * time.Minute, 20 * time.Second
	// patience bounds a join, and the wait for a kick.
	patience = time.Minute
)

// visit is one session, with HTTP connections of its own.
type visit struct {
	crowd  *crowd
	web    *http.Client
	client *client.Client
	voice  *client.Voice // nil for one who does not talk

	// These belong to the goroutine that steps it.
	mind  *bots.Bot
	racer *racer // nil in another role
}

// join logs the place's account in by its remembered device, or registers a new one with a password.
func (c *crowd) join(ctx context.Context, p *place) (_ *visit, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	account := p.account
	if account == 0 {
		account = c.accounts.Add(1)
	}
	name := fmt.Sprint("player", account)
	v := &visit{crowd: c, mind: c.mind(p.role), web: &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: c.server.trust}}}}
	if p.role == bots.Race {
		v.racer = &racer{tally: c.tally}
	}
	defer v.web.CloseIdleConnections()
	v.client, err = client.Dial(ctx, c.server.origin, client.Options{
		HTTPClient: v.web, Transport: p.carrier,
		DeviceKey: func(ed25519.PublicKey) (ed25519.PrivateKey, error) {
			seed := sha256.Sum256([]byte(name))
			return ed25519.NewKeyFromSeed(seed[:]), nil
		},
	})
	if err != nil {
		return nil, err
	}
	// The account is not tagged as a bot's, since resources store nothing for those.
	if err = bots.LogIn(ctx, v.client, client.Credentials{Name: name, Password: "the soak test's password", Remember: true}, nil); err == nil { //nolint:gosec // a throwaway server's accounts
		err = v.client.Spawn(ctx)
	}
	if err == nil && p.talks {
		v.voice, err = v.client.OpenVoice(ctx)
	}
	if err != nil {
		v.client.Close()
		return nil, err
	}
	if c.tally.add(joins, 1); p.account != account {
		p.account = account
		c.tally.add(newAccounts, 1)
	}
	return v, nil
}

func (v *visit) step(g *client.Game) {
	if v.mind.Step(g); v.racer != nil {
		v.racer.step(g)
	}
}

// stay runs errands until it is time to go, or the session has ended.
func (v *visit) stay(ctx context.Context, resident bool) {
	var over <-chan time.Time
	if !resident {
		over = time.After(rand.N(longestStay))
	}
	for {
		select {
		case <-time.After(rand.N(longestPause)):
			v.runErrand(ctx)
		case <-over:
			return
		case <-v.client.Done():
			return
		case <-ctx.Done():
			return
		}
	}
}

// leave quits, is kicked or vanishes. Whether the server has lost one who vanished or replaced it depends on who takes the place.
func (v *visit) leave(ctx context.Context) {
	defer v.web.CloseIdleConnections()
	defer v.client.Close()
	s, t := v.client.State(), v.crowd.tally
	t.add(kills, s.Tally.Kills)
	t.add(metresDriven, int(s.Tally.MetresDriven))
	switch way := rand.N(4); {
	case v.client.Err() != nil:
		t.fault("playing", v.client.Err())
	case ctx.Err() != nil:
	case way == 0:
		v.client.Abandon()
	case way == 1:
		if err := v.beKicked(context.WithoutCancel(ctx), s.Player); err != nil {
			t.fault("being kicked", err)
		}
	}
}

func (v *visit) beKicked(ctx context.Context, player uint32) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, _, err := v.crowd.server.console.Run(ctx, "kick", fmt.Sprint(player)); err != nil {
		return err
	}
	err := v.client.Wait(ctx, func(*client.State) bool { return false })
	if ended, _ := errors.AsType[*client.DisconnectError](err); ended != nil && ended.Cause == "kicked" {
		return nil
	}
	return err
}
