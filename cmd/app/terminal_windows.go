package app

import (
	"os"

	"golang.org/x/sys/windows"
)

// canPrompt asks the console to obey escape sequences, which it otherwise prints.
func canPrompt(_, screen *os.File) bool {
	var mode uint32
	handle := windows.Handle(screen.Fd())
	return windows.GetConsoleMode(handle, &mode) == nil && windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
