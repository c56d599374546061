package datadir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// These tests run on any system. They hold what Windows needs.

func TestARenameWaitsForAReaderButNotForEver(t *testing.T) {
	for _, c := range []struct {
		failure       error
		lasts, waited time.Duration
		want          error
	}{
		{fs.ErrPermission, time.Second, time.Second, nil},
		{fs.ErrPermission, time.Hour, maxBusyWait, fs.ErrPermission},
		{fs.ErrNotExist, time.Hour, 0, fs.ErrNotExist},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			err := whileBusy([]error{fs.ErrPermission}, func() error {
				if time.Since(began) < c.lasts {
					return &os.LinkError{Err: c.failure}
				}
				return nil
			})
			if !errors.Is(err, c.want) || time.Since(began) != c.waited {
				t.Errorf("%+v gave %v after %v", c, err, time.Since(began))
			}
		})
	}
}

func TestTheConsoleOfADeepWorkingDirectoryNeedsNoLink(t *testing.T) {
	deep := filepath.Join(t.TempDir(), strings.Repeat("long", 50))
	if err := os.Mkdir(deep, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Chdir(deep)
	for _, dir := range []string{".", "@s", deep} {
		address, release, err := socketAddress(Path(dir, consoleSocket))
		if err != nil {
			t.Fatal(err)
		}
		if release(); address[0] != '.' || absolute(address) != absolute(Path(dir, consoleSocket)) {
			t.Errorf("in %s the address is %s", dir, address)
		}
	}
}
