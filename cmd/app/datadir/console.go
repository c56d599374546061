package datadir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"
)

const (
	consoleSocket = "console.sock"

	// maxSocketPath is the longest socket address that every system takes.
	maxSocketPath = 103
)

// ErrNoServer is wrapped by the error of [DialConsole] when nothing listens.
var ErrNoServer = errors.New("no server is running")

// ListenConsole listens on data/console.sock, which only this user can open.
// Closing the listener removes the socket; close it before the directory.
func (d *Dir) ListenConsole() (net.Listener, error) {
	path := d.Path(consoleSocket)
	listener, err := listen(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the console socket %s: %w", path, cause(err))
	}
	return listener, nil
}

func listen(path string) (net.Listener, error) {
	// This process holds the lock, so a socket that is there is a dead server's.
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	address, release, err := socketAddress(path)
	if err != nil {
		return nil, err
	}
	defer release()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: address})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false) // it would unlink address, which may be gone
	console := &consoleListener{Listener: listener, remove: sync.OnceValue(func() error { return os.Remove(path) })}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, console.Close())
	}
	return console, nil
}

type consoleListener struct {
	net.Listener

	remove func() error // once only: the path may be the next server's by the second call
}

func (l *consoleListener) Close() error { return errors.Join(l.Listener.Close(), l.remove()) }

// DialConsole connects to the console of the server that runs in dir.
func DialConsole(ctx context.Context, dir string) (net.Conn, error) {
	path := Path(dir, consoleSocket)
	conn, err := dial(ctx, path)
	switch {
	case err == nil:
		return conn, nil
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, errRefused):
		return nil, fmt.Errorf("%w in %s", ErrNoServer, absolute(dir))
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("cannot open %s: %w; run this as the user who runs the server", path, fs.ErrPermission)
	default:
		return nil, fmt.Errorf("cannot open %s: %w", path, cause(err))
	}
}

func dial(ctx context.Context, path string) (net.Conn, error) {
	if _, err := os.Lstat(path); err != nil {
		return nil, err
	}
	address, release, err := socketAddress(path)
	if err != nil {
		return nil, err
	}
	defer release()
	return new(net.Dialer).DialContext(ctx, "unix", address)
}

// socketAddress returns a name for path that fits a socket address and lasts
// until release. A long path is reached from the working directory or, failing that,
// through a temporary link to its folder, which few users of Windows may make.
func socketAddress(path string) (address string, release func(), err error) {
	path = absolute(path) // a name that starts with @ would not be a file
	if len(path) <= maxSocketPath {
		return path, func() {}, nil
	}
	if below, err := filepath.Rel(absolute("."), path); err == nil && filepath.IsLocal(below) {
		if address = "." + string(filepath.Separator) + below; len(address) <= maxSocketPath {
			return address, func() {}, nil
		}
	}
	for _, temp := range []string{os.TempDir(), "/tmp"} {
		private, err := os.MkdirTemp(temp, "dlmp")
		if err != nil {
			continue
		}
		release = func() { _ = os.RemoveAll(private) }
		link := filepath.Join(private, "d")
		address = filepath.Join(link, filepath.Base(path))
		if len(address) <= maxSocketPath && os.Symlink(filepath.Dir(path), link) == nil {
			return address, release, nil
		}
		release()
	}
	return "", nil, errors.New("the path is too long for a socket and no link to it could be made; use a shorter --dir, or run dlmp from inside it")
}
