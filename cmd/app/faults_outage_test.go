package app_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"dlmp/cmd/app"
	"dlmp/gameserver/client"
	"dlmp/gameserver/storage/pgtest"
)

func TestPlayGoesOnWhilePostgreSQLIsDownAndAllWorksOnItsReturn(t *testing.T) {
	t.Parallel()
	address, crash, restart := pgtest.Own(t)
	s, ctx := startServer(t, market, onPostgres(address)...), patience(t)
	b := &books{postgresURL: address, owner: s.visitAsNewOwner()}
	b.trade(s)
	buyer, editor := must(b.register(ctx, s)), s.logIn(ownersPassword)
	defer buyer.Close()
	must(0, b.buy(ctx, buyer))
	healthy := func() bool { response, _ := s.fetch("/healthz"); return response.StatusCode == http.StatusOK }

	crash()
	s.awaitLogged("the site cannot use its database", 1)
	const away = "cannot reach its database"
	_, err := b.register(ctx, s)
	wantError(t, "a registration", err, away)
	wantError(t, "a purchase", b.buy(ctx, buyer), away)
	wantError(t, "a ban", b.ban(ctx, s, buyer), away)
	_ = buyer.Command("balance")
	awaitLine(t, buyer.Client, away)
	refuses(t, "PostgreSQL cannot be reached", "backup", t.TempDir()+"/backup.tar.gz", "--dir", s.Dir)
	if err := b.saveMap(ctx, s, editor); err != nil || healthy() {
		t.Errorf("an edit of the map gave %v; healthy: %t", err, healthy())
	}
	_ = buyer.Chat("play goes on")
	awaitLine(t, editor, "play goes on")
	s.awaitLogged("PostgreSQL cannot be reached", 1)
	var ofBots lockedBuffer
	var running sync.WaitGroup
	defer running.Wait()
	botsCtx, endBots := context.WithCancel(ctx)
	defer endBots()
	running.Go(func() {
		app.Run(botsCtx, app.Options{}, app.Process{Args: []string{"bots", "--dir", s.Dir, "--count", "2"}, Stdout: io.Discard, Stderr: &ofBots})
	})
	poll(t, "the bots' reason", func() bool { return strings.Contains(ofBots.String(), away) })

	restart()
	s.awaitLogged("the site can use its database again", 1)
	if err := b.buy(ctx, buyer); err != nil || !healthy() {
		t.Errorf("a purchase gave %v; healthy: %t", err, healthy())
	}
	b.trade(s)
	must(0, b.ban(ctx, s, buyer))
	wantDisconnect(t, buyer.Wait(ctx, func(*client.State) bool { return false }), "banned", "Testing")
	if s.awaitLogged("name=bot", 2); strings.Count(ofBots.String(), away) != 1 {
		t.Errorf("the bots said %s", &ofBots)
	}
}
