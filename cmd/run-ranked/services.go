//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"

	"dlmp/gameserver/storage/pgprograms"
)

// findServices returns PostgreSQL's folder of programs and Redis's program, or says what to install.
func findServices() (postgres, redis string, err error) {
	var names, debian, homebrew []string
	postgres, found := pgprograms.Find()
	if !found {
		names, debian, homebrew = append(names, "PostgreSQL 15 or later (initdb)"), append(debian, "postgresql"), append(homebrew, "postgresql")
	}
	if redis, err = exec.LookPath("redis-server"); err != nil {
		names, debian, homebrew = append(names, "Redis 7 or later (redis-server)"), append(debian, "redis-server"), append(homebrew, "redis")
	}
	if len(names) > 0 {
		return "", "", errors.New("ranked play needs " + strings.Join(names, " and ") + " on PATH; no service need run.\n" +
			"  Debian, Ubuntu   sudo apt-get install " + strings.Join(debian, " ") + "\n  macOS            brew install " + strings.Join(homebrew, " ") +
			"\nmake run needs neither.")
	}
	return postgres, redis, nil
}

// private makes a folder that only its owner can enter. That is all that guards the sockets in it.
func (s *stack) private(name string) (string, error) {
	folder := filepath.Join(s.folder, name)
	return folder, os.Mkdir(folder, 0o700)
}

func (s *stack) startPostgres(ctx context.Context, programs string) (address string, err error) {
	folder, err := s.private("postgres")
	if err != nil {
		return "", err
	}
	credential, err := pgprograms.Unprivileged(folder)
	if err == nil && credential != nil {
		err = os.Chmod(s.folder, 0o711) //nolint:gosec // Its user must pass through to its own folder.
	}
	if err != nil {
		return "", fmt.Errorf("PostgreSQL does not run as root, and cannot be given to the user nobody: %w", err)
	}
	program := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(programs, name), args...) //nolint:gosec,noctx // It is the user's PATH, and a kill would leave initdb's children.
		cmd.Dir, cmd.Env, cmd.SysProcAttr = folder, []string{"PATH=/usr/bin:/bin", "LC_ALL=C"}, &syscall.SysProcAttr{Credential: credential}
		return cmd
	}
	if said, err := program("initdb", "-D", "data", "-U", "dlmp", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync").CombinedOutput(); err != nil {
		return "", fmt.Errorf("initdb failed (%w)\n%s", err, said)
	}
	server := program("postgres", "-D", "data", "-k", folder, "-p", "5432", "-c", "listen_addresses=", "-c", "fsync=off", "-c", "dynamic_shared_memory_type=mmap")
	if err := s.launch("PostgreSQL", syscall.SIGQUIT, server); err != nil {
		return "", err
	}
	address = "postgres://dlmp@/postgres?" + url.Values{"host": {folder}, "port": {"5432"}, "sslmode": {"disable"}}.Encode()
	return address, await(ctx, "PostgreSQL", func() error {
		conn, err := pgconn.Connect(ctx, address)
		if err != nil {
			return err
		}
		return conn.Close(ctx)
	})
}

func (s *stack) startRedis(ctx context.Context, program string) (address string, err error) {
	folder, err := s.private("redis")
	if err != nil {
		return "", err
	}
	socket := filepath.Join(folder, "socket")
	server := exec.Command(program, "--port", "0", "--unixsocket", socket, "--save", "", "--dir", folder) //nolint:gosec,noctx // It is the user's PATH, and the stack stops it.
	if err := s.launch("Redis", syscall.SIGTERM, server); err != nil {
		return "", err
	}
	return "unix://" + socket, await(ctx, "Redis", func() error {
		conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}
