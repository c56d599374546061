// Package scaffold writes new resources, and the files that teach an editor the SDK. It imports nothing else of Downlink.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

//go:embed template
var template embed.FS

// stubFolder, inside resources/, starts with a dot so that the server takes no notice of it.
const stubFolder = ".sdk"

// New writes a working resource into folder, which must not exist.
func New(folder string) error {
	files, err := fs.Sub(template, "template")
	if err != nil {
		return err
	}
	return Copy(folder, files)
}

// Copy writes a resource into folder, which must not exist. It appears whole, so that a watching server sees no half of it.
func Copy(folder string, files fs.FS) error {
	if _, err := os.Lstat(folder); err == nil {
		return fmt.Errorf("%s exists already", folder)
	}
	if err := os.MkdirAll(filepath.Dir(folder), 0o755); err != nil { //nolint:gosec // source files, for anyone to read
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(folder), ".new-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	whole := filepath.Join(draft, "resource")
	if err := os.CopyFS(whole, files); err != nil {
		return err
	}
	if err := writeEditorConfig(whole, "../"+stubFolder); err != nil {
		return err
	}
	return os.Rename(whole, folder)
}

// WriteStubs writes the SDK's definitions into a server's directory, and returns their path.
func WriteStubs(dir, stubs string) (string, error) {
	path := filepath.Join(dir, "resources", stubFolder, "dlmp.lua")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil { //nolint:gosec // as above
		return "", err
	}
	if err := os.WriteFile(path, []byte(stubs), 0o644); err != nil { //nolint:gosec // as above
		return "", err
	}
	return path, writeEditorConfig(dir, "resources/"+stubFolder)
}

// writeEditorConfig points the Lua language server at the stubs, unless the folder has a configuration of its own.
func writeEditorConfig(folder, library string) error {
	path := filepath.Join(folder, ".luarc.json")
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text := fmt.Sprintf(`{
  "runtime.version": "Lua 5.1",
  "runtime.builtin": { "io": "disable", "os": "disable", "debug": "disable" },
  "workspace.library": [%q]
}
`, library)
	return os.WriteFile(path, []byte(text), 0o644) //nolint:gosec // as above
}
