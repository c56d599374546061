//go:build unix

package app_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func TestASecondProcessOnADirectoryIsRefusedAndChangesNothing(t *testing.T) {
	t.Parallel()
	both, site, backup := startServer(t, market), startSite(t), filepath.Join(t.TempDir(), "backup.tar.gz")
	game := site.startGame("North")
	b := &books{owner: both.visitAsNewOwner()}
	succeed(t, "backup", backup, "--dir", both.Dir)
	intrude := func(dir string) {
		t.Helper()
		for _, line := range [][]string{{"serve"}, {"game"}, {"site"}, {"restore", backup}, {"restore", backup, "--replace"}} {
			// It is a process of its own, with other ports, so that only the lock can stop it.
			_, err := launch(t, append([]string{must(os.Executable())}, line...), dir, anyPort)
			wantError(t, line[0], err, "dlmp: another server is running in "+dir+", or a backup or restore is")
		}
	}

	for _, s := range []*testServer{both, site, game} {
		before := must(os.ReadDir(filepath.Join(s.Dir, "data")))
		intrude(s.Dir)
		if after := must(os.ReadDir(filepath.Join(s.Dir, "data"))); len(after) != len(before) {
			t.Errorf("data/ held %v, and now %v", before, after)
		}
	}
	b.trade(both)
	game.Join("Ada")
	if players := game.Console("players"); !strings.Contains(players, "Ada") {
		t.Errorf("the console says %s", players)
	}

	// A restore reads its archive twice, the second time with the lock. A pipe holds it there.
	both.Stop()
	pipe, content, before := filepath.Join(t.TempDir(), "pipe"), must(os.ReadFile(backup)), digests(both.Dir)
	must(0, syscall.Mkfifo(pipe, 0o600))
	var restoring sync.WaitGroup
	restoring.Go(func() {
		if _, stderr, code := dlmp(t, nil, "restore", pipe, "--replace", "--dir", both.Dir); code != 0 {
			t.Error(stderr)
		}
	})
	must(0, os.WriteFile(pipe, content, 0o600))
	poll(t, "the restore to begin", func() bool { _, err := os.Stat(filepath.Join(both.Dir, "data", ".restore")); return err == nil })
	intrude(both.Dir)
	refuses(t, "another backup or restore is under way", "backup", backup, "--dir", both.Dir)
	if !maps.Equal(before, digests(both.Dir)) {
		t.Error("a refused command changed a file")
	}
	must(0, os.WriteFile(pipe, content, 0o600))
	restoring.Wait()
	succeed(t, "admin", "owners", "--dir", both.Dir)
}
