package datadir_test

import (
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"dlmp/cmd/app/datadir"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, root string) *datadir.Dir {
	t.Helper()
	dir, err := datadir.Open(root)
	must(t, err)
	t.Cleanup(func() { must(t, dir.Close()) })
	return dir
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func wantMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	if got := info.Mode().Perm(); got != want && runtime.GOOS != "windows" {
		t.Errorf("%s has mode %o, want %o", path, got, want)
	}
}

func TestOneServerAtATimeHasADirectory(t *testing.T) {
	root := filepath.Join(t.TempDir(), "new", "server")
	first := open(t, root)
	wantMode(t, filepath.Join(root, "data"), 0o700)
	_, err := os.ReadDir(filepath.Join(root, "resources"))
	must(t, err)

	_, err = datadir.Open(root)
	wantError(t, err, "another server is running in "+root)

	must(t, first.Close())
	must(t, os.Chmod(filepath.Join(root, "data"), 0o755))
	open(t, root)
	wantMode(t, filepath.Join(root, "data"), 0o700)
}

func TestAFileInTheWayIsNamed(t *testing.T) {
	for _, name := range []string{"a", "a/server", "a/server/data", "a/server/resources"} {
		base := t.TempDir()
		file := filepath.Join(base, name)
		must(t, os.MkdirAll(filepath.Dir(file), 0o700))
		must(t, os.WriteFile(file, nil, 0o600))
		_, err := datadir.Open(filepath.Join(base, "a", "server"))
		wantError(t, err, file+" is in the way")
	}
}

func TestAKeyIsMadeOnceAndKeptPrivate(t *testing.T) {
	dir := open(t, t.TempDir())
	first, err := dir.Key("a.key")
	must(t, err)
	again, err := dir.Key("a.key")
	must(t, err)
	other, err := dir.Key("b.key")
	must(t, err)
	if !first.Equal(again) || first.Equal(other) {
		t.Error("want one key for each name")
	}
	wantMode(t, dir.Path("a.key"), 0o600)
}

func TestADamagedKeyIsRefusedAndLeftAsItIs(t *testing.T) {
	dir := open(t, t.TempDir())
	for _, damaged := range []string{"", "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n"} {
		must(t, os.WriteFile(dir.Path("a.key"), []byte(damaged), 0o600))
		_, err := dir.Key("a.key")
		wantError(t, err, "a.key is damaged")
		if got, _ := os.ReadFile(dir.Path("a.key")); string(got) != damaged {
			t.Errorf("the key was replaced by %q", got)
		}
	}
}

func TestWriteFileReplacesAFileAndLeavesNoDraft(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "file")
	must(t, datadir.WriteFile(path, []byte("the old text"), 0o600))
	must(t, datadir.WriteFile(path, []byte("new"), 0o644))
	if got, _ := os.ReadFile(path); string(got) != "new" {
		t.Errorf("the file holds %q", got)
	}
	wantMode(t, path, 0o644)

	taken := filepath.Join(folder, "taken")
	must(t, os.Mkdir(taken, 0o700))
	wantError(t, datadir.WriteFile(taken, nil, 0o600), "cannot write "+taken)
	if entries, _ := os.ReadDir(folder); len(entries) != 2 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestTheConsoleIsReachedAtAnyLengthOfPath(t *testing.T) {
	for _, name := range []string{"@s", strings.Repeat("long", 50)} {
		t.Chdir(t.TempDir())
		dir := open(t, name)
		listener, err := dir.ListenConsole()
		must(t, err)
		wantMode(t, dir.Path("console.sock"), 0o600)

		client, err := datadir.DialConsole(t.Context(), name)
		must(t, err)
		_, err = io.WriteString(client, "players")
		must(t, errors.Join(err, client.Close()))
		server, err := listener.Accept()
		must(t, err)
		if got, _ := io.ReadAll(server); string(got) != "players" {
			t.Errorf("the server read %q", got)
		}

		must(t, errors.Join(server.Close(), listener.Close()))
		if _, err := os.Lstat(dir.Path("console.sock")); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the socket outlived its listener: %v", err)
		}
		_, err = datadir.DialConsole(t.Context(), name)
		wantError(t, err, "no server is running in ")
	}
}

func TestADeadServersSocketIsNoServerAndIsReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	dir := open(t, ".")
	dead, err := net.ListenUnix("unix", &net.UnixAddr{Name: dir.Path("console.sock")})
	must(t, err)
	dead.SetUnlinkOnClose(false)
	must(t, dead.Close())
	if _, err := datadir.DialConsole(t.Context(), "."); !errors.Is(err, datadir.ErrNoServer) {
		t.Errorf("got %v, want ErrNoServer", err)
	}

	listener, err := dir.ListenConsole()
	must(t, err)
	client, err := datadir.DialConsole(t.Context(), ".")
	must(t, err)
	must(t, errors.Join(client.Close(), listener.Close()))
}
