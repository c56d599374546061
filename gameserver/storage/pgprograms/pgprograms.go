//go:build unix

// Package pgprograms is what it takes to start a throwaway PostgreSQL from the installed programs. It imports nothing of ours.
package pgprograms

import (
	"errors"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
)

// Unprivileged hands the folder to nobody if this process runs as root, as PostgreSQL will not. Otherwise it returns nil.
func Unprivileged(folder string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return nil, err
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, os.Chown(folder, uid, gid)
}

// Find returns the folder of initdb and the rest. It looks on PATH, and then for the newest version where Debian keeps them.
func Find() (folder string, ok bool) {
	if initdb, err := exec.LookPath("initdb"); err == nil {
		initdb, err = filepath.EvalSymlinks(initdb)
		return filepath.Dir(initdb), err == nil
	}
	found, _ := filepath.Glob("/usr/lib/postgresql/[1-9][0-9]/bin/initdb") // The pattern is well formed.
	if len(found) == 0 {
		return "", false
	}
	return filepath.Dir(slices.Max(found)), true
}
