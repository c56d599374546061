//go:build unix

package app

import (
	"os"

	"golang.org/x/sys/unix"
)

// canPrompt is false for `dlmp serve &`, which the system would stop if it touched the keyboard.
func canPrompt(keyboard, _ *os.File) bool {
	owner, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPGRP)
	ours, _ := unix.Getpgid(0)
	return err == nil && owner == ours
}
