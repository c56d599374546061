package app_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dlmp/gameserver/storage/pgtest"
)

// refusesToServe wants a start to name the mark that stops it, and to change nothing.
func refusesToServe(t *testing.T, dir, mark string, environ ...string) {
	t.Helper()
	before := digests(dir)
	if _, stderr, code := dlmp(t, append(environ, anyPort), "serve", "--dir", dir); code != 1 || !strings.Contains(stderr, "or delete data/"+mark) {
		t.Errorf("serve exited with %d: %s", code, stderr)
	}
	if !maps.Equal(before, digests(dir)) {
		t.Error("the refused start changed a file")
	}
}

func TestAStartThatHasLostItsDatabaseVariablesMakesNoEmptyServer(t *testing.T) {
	t.Parallel()
	variables := onPostgres(pgtest.URL(t))
	s := startServer(t, nil, variables...)
	s.Stop()
	refusesToServe(t, s.Dir, "site-on-postgres")
	refusesToServe(t, s.Dir, "storage-on-postgres", variables[0])
	for _, mark := range []string{"site-on-postgres", "storage-on-postgres"} {
		must(0, os.Remove(filepath.Join(s.Dir, "data", mark)))
	}
	serveDir(t, s.Dir).Join("Ada")
}

func TestALostSiteDatabaseIsNeitherMadeAnewNorBackedUp(t *testing.T) {
	t.Parallel()
	s := startServer(t, nil)
	s.Stop()
	file := filepath.Join(s.Dir, "data", "site.db")
	must(0, os.Truncate(file, 0))
	refusesToServe(t, s.Dir, "site-on-sqlite")
	refuses(t, "is missing or empty", "backup", filepath.Join(t.TempDir(), "backup.tar.gz"), "--dir", s.Dir)
	must(0, os.Remove(file))
	refusesToServe(t, s.Dir, "site-on-sqlite")
}
