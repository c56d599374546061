//go:build !windows

package datadir

import "golang.org/x/sys/unix"

func freeBytes(folder string) (uint64, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(folder, &stat)
	return stat.Bavail * uint64(stat.Bsize), err
}
