package datadir

import (
	"errors"
	"os"
	"slices"
	"time"
)

// maxBusyWait is how long a rename waits for a reader of the file, on a system where it must.
const maxBusyWait = 2 * time.Second

func rename(from, to string) error {
	return whileBusy(busyErrors, func() error { return os.Rename(from, to) })
}

// whileBusy tries again for as long as the error is one of busy, up to [maxBusyWait].
func whileBusy(busy []error, try func() error) error {
	const pause = 20 * time.Millisecond
	for giveUp := time.Now().Add(maxBusyWait); ; time.Sleep(pause) {
		if err := try(); !isAny(err, busy) || !time.Now().Before(giveUp) {
			return err
		}
	}
}

func isAny(err error, kinds []error) bool {
	return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
}
