//go:build !windows

package datadir

import "syscall"

var (
	errRefused   error = syscall.ECONNREFUSED
	errOtherDisk error = syscall.EXDEV

	fullErrors         = []error{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}
	busyErrors []error // an open file can be moved and replaced
)
