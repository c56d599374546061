//go:build unix

package pgtest

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"dlmp/gameserver/storage/pgprograms"
)

// keeper runs in the server's folder. It starts the server, says so and closes its output,
// then waits for its input to end, which happens when the test binary does.
const keeper = `
trap '' PIPE
trap '"$BIN/pg_ctl" stop -D data -m immediate >/dev/null 2>&1; cd / && rm -rf "$FOLDER"' EXIT
trap exit HUP INT TERM
echo "$PASSWORD" >password
"$BIN/initdb" -D data -U "$SUPERUSER" --pwfile=password --auth=scram-sha-256 --encoding=UTF8 --locale=C --no-sync >log 2>&1 || { cat log; exit; }
cat >>data/postgresql.conf <<END
listen_addresses = ''
port = 5432
unix_socket_directories = '$FOLDER'
fsync = off
shared_buffers = 16MB
dynamic_shared_memory_type = mmap
END
"$BIN/pg_ctl" start -D data -l log -w >/dev/null 2>&1 || { cat log; exit; }
echo ready
exec >/dev/null 2>&1
read -r _
`

func start() (*server, error) {
	bin, found := pgprograms.Find()
	if !found {
		return nil, errNotInstalled
	}
	// Not TMPDIR, which may be too long for a socket's path, or closed to the server's user.
	folder, err := os.MkdirTemp(cmp.Or(os.Getenv("PGTEST_DIR"), "/tmp"), "dlmp-pgtest-")
	if err != nil {
		return nil, err
	}
	s := &server{socketDir: folder, password: rand.Text()}
	if err := s.launch(bin); err != nil {
		return nil, errors.Join(fmt.Errorf("starting PostgreSQL from %s: %w", bin, err), os.RemoveAll(folder))
	}
	return s, nil
}

func (s *server) launch(bin string) error {
	credential, err := pgprograms.Unprivileged(s.socketDir)
	if err != nil {
		return err
	}
	input, lifeline, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = input.Close() }()
	s.lifeline = lifeline

	cmd := exec.Command("/bin/sh", "-c", keeper) //nolint:noctx // It must outlive every test.
	cmd.Dir = s.socketDir
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "BIN=" + bin, "FOLDER=" + s.socketDir, "SUPERUSER=" + superuser, "PASSWORD=" + cheapVerifier(s.password)}
	cmd.Stdin = input
	// In a group of its own, it survives a signal to the tests' group, and can clean up.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: credential}
	s.control = func(args ...string) error {
		ctl := exec.Command(bin+"/pg_ctl", append(args, "-D", "data", "-w")...) //nolint:noctx,gosec // It is the installed program, and has its own time limit.
		ctl.Dir, ctl.Env, ctl.SysProcAttr = cmd.Dir, cmd.Env, cmd.SysProcAttr
		if said, err := ctl.CombinedOutput(); err != nil {
			return fmt.Errorf("pg_ctl %s: %w: %s", args[0], err, said)
		}
		return nil
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		return err
	}
	said, _ := io.ReadAll(output) // Whatever went wrong, it did not say ready.
	if strings.TrimSpace(string(said)) != "ready" {
		_ = lifeline.Close()
		return errors.Join(errors.New(string(said)), cmd.Wait())
	}
	return output.Close()
}
