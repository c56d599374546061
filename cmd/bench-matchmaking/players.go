//go:build linux

package main

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/keyring"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/api/apiclient"
	"dlmp/authsite/token"
	"dlmp/cmd/bench/rig"
)

const (
	playlist = "duel"
	// These are how many players connect at once, and how many queue at once when there is no pace to keep.
	connecting, queueing = 32, 8
)

var latencies = map[string]int{"eu": 20, "na": 90}

// player has a session and an open socket.
type player struct {
	account string
	rating  float64
	client  apiclient.Client
	socket  *apiclient.Socket

	// These are set by a proposal.
	match string
	wait  time.Duration
}

// enrol writes an account, a device and a rating for each player, as registering and playing would have, and signs
// login tokens with the site's key. From there on the players use only the API. Their sockets close when ctx ends.
func (s *stack) enrol(ctx context.Context, ratings []float64) ([]*player, error) {
	site, err := database.Open(ctx, database.Source{PostgresURL: s.postgresURL})
	if err != nil {
		return nil, err
	}
	defer site.Close()
	keys, err := keyring.Open(ctx, site, issuer, time.Now())
	if err != nil {
		return nil, err
	}
	players, accounts, devices := make([]*player, len(ratings)), make([]string, len(ratings)), make([]string, len(ratings))
	for i, rating := range ratings {
		players[i] = &player{account: rand.Text(), rating: rating}
		accounts[i], devices[i] = players[i].account, base64.RawURLEncoding.EncodeToString(players[i].device())
	}
	_, err = site.ExecContext(ctx, `
		WITH players AS (SELECT * FROM unnest($1::text[], $2::text[], $3::float8[]) p (id, device, rating)),
		a AS (INSERT INTO accounts (id, name, name_key, owner, bot, created_at) SELECT id, id, id, FALSE, FALSE, 0 FROM players),
		d AS (
			INSERT INTO devices (account_id, server_id, device_key, grant_id, remembered, label, last_address, created_at, last_seen_at)
			SELECT id, $4, device, id, FALSE, '', '', 0, 0 FROM players)
		INSERT INTO `+matchmaking.Schema+`.ratings SELECT id, $5, rating, 100, 0.06, 1, 1, 0, now() FROM players`,
		accounts, devices, ratings, token.Matchmaking, playlist)
	if err != nil {
		return nil, err
	}
	// No connection is kept, so each ticket pays for one of its own.
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	shared := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connecting}}
	defer shared.CloseIdleConnections()
	return players, rig.Each(players, connecting, func(p *player) error {
		now := time.Now()
		login, err := keys.Signer(now).SignLogin(token.Login{Account: p.account, Name: p.account, Grant: p.account, Nonce: rand.Text(), Device: p.device()}, token.Matchmaking, now)
		if p.client = (apiclient.Client{Origin: s.api, HTTP: shared}); err == nil {
			err = p.client.Open(ctx, login)
		}
		if err == nil {
			p.socket, err = p.client.Watch(ctx)
		}
		if err != nil {
			return fmt.Errorf("connecting a player (%d need as many open files; see ulimit -Hn): %w", len(players), err)
		}
		context.AfterFunc(ctx, p.socket.Close)
		p.client.HTTP = client
		return nil
	})
}

// device is a key that signs nothing.
func (p *player) device() ed25519.PublicKey {
	return fmt.Appendf(nil, "%*s", ed25519.PublicKeySize, p.account)
}

func (p *player) queue(ctx context.Context) error {
	_, err := p.client.Queue(ctx, playlist, latencies)
	return err
}
