package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// folder holds the SQLite files of one server.
type folder struct {
	path    string
	timeout time.Duration
}

func openFolder(options Options) (folder, error) {
	if options.Dir == "" {
		return folder{}, errors.New("storage needs a folder or a PostgreSQL URL")
	}
	path, err := filepath.Abs(options.Dir)
	if err != nil {
		return folder{}, fmt.Errorf("storage folder: %w", err)
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return folder{}, fmt.Errorf("storage needs a folder at %s, but that is a file; move it away", path)
	}
	return folder{path, options.Timeout}, nil
}

// file has a prefix, without which a resource named con or nul would be a device on Windows.
func (f folder) file(resource string) string {
	return filepath.Join(f.path, "resource-"+resource+".db")
}

func sqliteAddress(path string, options url.Values) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}).String()
}

// vet refuses a database that the scripts do not fit, where a crash has left its log beside it.
// The connection that migrates would refuse it too, but would merge the log into the file as it closed.
func (f folder) vet(ctx context.Context, resource string, scripts []script) error {
	if log, _ := os.Stat(f.file(resource) + "-wal"); log == nil || log.Size() == 0 {
		return nil
	}
	db, err := sql.Open("sqlite", sqliteAddress(f.file(resource), url.Values{"mode": {"ro"}}))
	if err != nil {
		return err
	}
	s := &sqliteSession{db: db}
	defer s.close()
	var applied [][]any
	if s.conn, err = db.Conn(ctx); err == nil {
		applied, err = s.applied(ctx)
	}
	if err != nil {
		return nil // There may be no ledger yet, and connect reports any other fault.
	}
	_, err = unapplied(applied, scripts)
	return err
}

func (f folder) connect(ctx context.Context, resource string) (session, error) {
	path := f.file(resource)
	if err := createPrivate(path); err != nil {
		return nil, fmt.Errorf("creating the resource's database: %w", err)
	}
	db, err := sql.Open("sqlite", sqliteAddress(path, url.Values{
		"_defensive": {"1"},
		"_dqs":       {"0"}, // "name" is never a string, as in PostgreSQL.
		"_pragma": {
			fmt.Sprintf("busy_timeout(%d)", patience(f.timeout).Milliseconds()),
			"journal_mode(WAL)", "synchronous(FULL)", "fullfsync(1)", "foreign_keys(1)",
		},
	}))
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	s := &sqliteSession{db: db}
	if err := s.start(ctx); err != nil {
		s.close()
		return nil, fmt.Errorf("opening %s: %w", path, sqliteError(err))
	}
	return s, nil
}

// createPrivate sets the mode before SQLite sees the file; SQLite gives its side files the same.
// It leaves an existing file unopened, since closing it would drop this process's locks on it.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}
