package datadir

import "golang.org/x/sys/windows"

func freeBytes(folder string) (free uint64, err error) {
	name, err := windows.UTF16PtrFromString(folder + `\`) // A network share is found only with the backslash.
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	}
	return free, err
}
