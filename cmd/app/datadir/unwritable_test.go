//go:build unix

package datadir_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"dlmp/cmd/app/datadir"
)

func TestAnUnwritableFolderIsNamed(t *testing.T) {
	if os.Geteuid() == 0 { // root may write anywhere
		const nobody = 65534
		t.Setenv("TMPDIR", "/tmp")
		must(t, syscall.Seteuid(nobody))
		t.Cleanup(func() { must(t, syscall.Seteuid(0)) })
	}
	for _, name := range []string{"server", "server/data"} {
		base := t.TempDir()
		folder := filepath.Join(base, name)
		must(t, os.MkdirAll(folder, 0o700))
		must(t, os.Chmod(folder, 0o500))
		_, err := datadir.Open(filepath.Join(base, "server"))
		wantError(t, err, "cannot write to "+folder+": permission denied; make it writable")
	}
}
