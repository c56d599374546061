// Package pgtest gives tests a real PostgreSQL, started from the installed binaries.
//
// A test binary gets one throwaway server, on first use. It listens only on a private socket, asks
// for passwords, and is stopped and deleted when the binary ends, however it ends. No TestMain is needed.
//
// Of ours it imports pgprograms and testtool, and only tests import it.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"dlmp/gameserver/testtool"
)

const superuser = "postgres"

// server is a running PostgreSQL.
type server struct {
	socketDir string
	password  string // the superuser's
	// lifeline is the write end of a pipe. When the system closes it, the server stops.
	lifeline *os.File
	// control runs pg_ctl, and waits for the effect.
	control func(args ...string) error
}

var errNotInstalled = errors.New("this test needs the PostgreSQL server programs, 15 or later, on Linux or macOS: " +
	"apt-get install postgresql, or put initdb and pg_ctl on PATH")

var shared = sync.OnceValues(start)

// URL returns a fresh database. Its owner is no superuser, but may create roles. When the test ends, the database,
// its owner and the roles that the owner joined are dropped.
//
// All databases of a server share their roles, so tests that run at the same time need different names for theirs.
//
// Without PostgreSQL the test is skipped, or fails if CI=true.
func URL(t testing.TB) string {
	t.Helper()
	return running(t, shared).database(t)
}

// Own is [URL] on a server of the test's own, which crash ends at once and restart brings back with its data.
func Own(t testing.TB) (databaseURL string, crash, restart func()) {
	t.Helper()
	s := running(t, start)
	t.Cleanup(func() { _ = s.lifeline.Close() })
	control := func(args ...string) func() {
		return func() {
			if err := s.control(args...); err != nil {
				t.Fatal(err)
			}
		}
	}
	return s.database(t), control("stop", "-m", "immediate"), control("start", "-l", "log")
}

func (s *server) database(t testing.TB) string {
	t.Helper()
	name, password := "test_"+strings.ToLower(rand.Text()), rand.Text()
	err := s.execute(
		fmt.Sprintf("CREATE ROLE %s LOGIN CREATEROLE PASSWORD '%s'", name, cheapVerifier(password)),
		fmt.Sprintf("CREATE DATABASE %[1]s OWNER %[1]s", name))
	if err != nil {
		t.Fatalf("creating a test database: %v", err)
	}
	t.Cleanup(func() {
		err := s.execute(fmt.Sprintf("DROP DATABASE %s WITH (FORCE)", name), fmt.Sprintf(dropRoles, name))
		if err != nil {
			t.Errorf("dropping the test database: %v", err)
		}
	})
	return s.url(name, password, name)
}

// dropRoles leaves a role that another test's database still uses.
const dropRoles = `DO $$ DECLARE joined regrole; BEGIN
	FOR joined IN SELECT DISTINCT roleid FROM pg_auth_members WHERE member = '%[1]s'::regrole LOOP
		BEGIN
			EXECUTE format('DROP ROLE %%s', joined);
		EXCEPTION WHEN dependent_objects_still_exist THEN NULL;
		END;
	END LOOP;
	DROP ROLE %[1]s;
END $$`

// AsSuperuser turns a result of URL into one that logs in to the same database with every right.
func AsSuperuser(t testing.TB, databaseURL string) string {
	t.Helper()
	s := running(t, shared)
	parsed, err := url.Parse(databaseURL)
	if err != nil {
		t.Fatal(err)
	}
	return s.url(superuser, s.password, strings.TrimPrefix(parsed.Path, "/"))
}

func running(t testing.TB, get func() (*server, error)) *server {
	t.Helper()
	s, err := get()
	if errors.Is(err, errNotInstalled) {
		testtool.Missing(t, err.Error())
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// url names the port and sslmode too, so that PGPORT and PGSSLMODE have no say.
func (s *server) url(user, password, database string) string {
	u := url.URL{
		Scheme:   "postgres",
		User:     url.UserPassword(user, password),
		Path:     "/" + database,
		RawQuery: url.Values{"host": {s.socketDir}, "port": {"5432"}, "sslmode": {"disable"}}.Encode(),
	}
	return u.String()
}

func (s *server) execute(statements ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgconn.Connect(ctx, s.url(superuser, s.password, "postgres"))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	for _, sql := range statements {
		if err := conn.Exec(ctx, sql).Close(); err != nil {
			return err
		}
	}
	return nil
}
