//go:build unix

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
)

const banner = `
Ranked play is running. Ctrl-C stops it, and deletes its accounts and ratings.

  Ranked  %s/ranked
  Play    %s
  API     %s/api/v1/
  Owner   %s
          This link works once. Open it to create the owner's account.

To play a duel, open Ranked in two windows side by side. Make one of them private, so that each has its own login.
Register in both, press "Find match" in both, and accept.

`

// links are what dlmp prints with --json.
type links struct {
	URL   string `json:"url"`
	Play  string `json:"play_url"`
	Owner string `json:"owner_url"`
	Error string `json:"error"`
}

// start runs everything on loopback in plain HTTP, so that no browser warns of a certificate, not even for each match's server.
func (s *stack) start(ctx context.Context) error {
	postgresPrograms, redisProgram, err := findServices()
	if err != nil {
		return err
	}
	postgres, err := s.startPostgres(ctx, postgresPrograms)
	if err != nil {
		return err
	}
	redis, err := s.startRedis(ctx, redisProgram)
	if err != nil {
		return err
	}
	// The site must know the API's port, so it is held until the API is about to take it.
	held, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer held.Close()
	_, port, _ := net.SplitHostPort(held.Addr().String())
	shared := []string{"DLMP_TLS_MODE=off", "DLMP_SITE_POSTGRES_URL=" + postgres, "DLMP_MATCHMAKING_API_URL=http://localhost:" + port}

	site, err := s.startDlmp(ctx, append(shared, "DLMP_WEB_LISTEN="+cmp.Or(os.Getenv("DLMP_WEB_LISTEN"), "127.0.0.1:0")), "serve")
	if err != nil {
		return err
	}
	_ = held.Close()
	roles := []string{"DLMP_WEB_LISTEN=127.0.0.1:" + port, "DLMP_METRICS_LISTEN=", "DLMP_SITE_URL=" + site.URL, "DLMP_MATCHMAKING_REDIS_URL=" + redis}
	api, err := s.startDlmp(ctx, append(roles, shared...), "match", "all", "--local")
	if err != nil {
		return err
	}
	fmt.Printf(banner, site.URL, site.Play, api.URL, site.Owner)
	return nil
}

// startDlmp runs a command in a directory of its own, and waits for its links. The user's other variables reach it.
func (s *stack) startDlmp(ctx context.Context, variables []string, args ...string) (printed links, err error) {
	dir, err := s.private(args[0])
	if err != nil {
		return printed, err
	}
	program, err := filepath.Abs(s.dlmp)
	if err != nil {
		return printed, err
	}
	out, in, err := os.Pipe()
	if err != nil {
		return printed, err
	}
	defer out.Close()
	defer context.AfterFunc(ctx, func() { _ = out.Close() })()
	cmd := exec.Command(program, append(args, "--json", "--dir", dir)...) //nolint:gosec,noctx // The user names it, and the stack stops it.
	cmd.Env = slices.Concat([]string{"DLMP_LOG_LEVEL=warn", "DLMP_LIMITS_EXEMPT=127.0.0.0/8,::1"}, os.Environ(), variables, []string{"TMPDIR=" + dir})
	cmd.Stdout, cmd.Stderr = in, os.Stderr
	if err := errors.Join(s.launch("dlmp "+args[0], syscall.SIGTERM, cmd), in.Close()); err != nil {
		return printed, err
	}
	if err := json.NewDecoder(out).Decode(&printed); err != nil || printed.Error != "" {
		return printed, fmt.Errorf("dlmp %s did not start", args[0]) // It has said why.
	}
	return printed, nil
}
