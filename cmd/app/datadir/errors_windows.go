package datadir

import "golang.org/x/sys/windows"

// Package syscall has the Unix names on Windows too, but no call there returns them.
var (
	errRefused   error = windows.WSAECONNREFUSED
	errOtherDisk error = windows.ERROR_NOT_SAME_DEVICE

	fullErrors = []error{windows.ERROR_DISK_FULL, windows.ERROR_HANDLE_DISK_FULL, windows.ERROR_DISK_QUOTA_EXCEEDED}
	// Windows moves or replaces no file that anything has open, such as a download, a backup or a virus scanner.
	busyErrors = []error{windows.ERROR_ACCESS_DENIED, windows.ERROR_SHARING_VIOLATION}
)
