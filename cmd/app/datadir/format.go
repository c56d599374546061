package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
)

// Format is the version of all in data/ that has none of its own: the layout, keys, marks, restarts.json and history.json.
// A release that changes any of those raises it, and writes the new number before anything else.
const Format = 1

// FormatFile holds the number. A directory without it has format 1.
const FormatFile = "format"

// CheckFormat fails if a newer version has written dir. It changes nothing.
func CheckFormat(dir string) error {
	path := Path(dir, FormatFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", path, cause(err))
	}
	switch found, err := strconv.Atoi(strings.TrimSpace(string(text))); {
	case err != nil || found < 1:
		return fmt.Errorf("data/%s is damaged: it should hold a number, which for this version of Downlink is %d", FormatFile, Format)
	case found > Format:
		return fmt.Errorf("data/ was written by a newer version of Downlink (format %d; this one knows %d): upgrade, or restore an older backup", found, Format)
	}
	return nil
}

// StampFormat gives a directory that has passed [CheckFormat] its [FormatFile].
func (d *Dir) StampFormat() error {
	if has(d.root, FormatFile) {
		return nil
	}
	return WriteFile(d.Path(FormatFile), fmt.Appendln(nil, Format), 0o600)
}
