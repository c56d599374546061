package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

const noticesFile = "THIRD-PARTY-NOTICES.txt"

const noticesIntro = `Downlink's own licence is in LICENSE. This binary also holds the code below, unchanged, under the terms that follow each name.
"go mod download PATH@VERSION" fetches the source of a module, and https://go.dev/dl/ has that of Go itself.
`

// noticeName matches LICENSE, LICENSE-3RD-PARTY.md, SQLITE-LICENSE, NOTICE.txt and the like.
var noticeName = regexp.MustCompile(`^(?:[A-Z0-9]+-)*(?:(?i:licen[cs]e)|COPYING|COPYRIGHT|NOTICE|PATENTS)(?:[-_][A-Z0-9_-]+)?(?:\.md|\.txt)?$`)

// component is a module, or Go itself, of which a binary holds some packages.
type component struct {
	root    string
	folders map[string]bool // of those packages, and all above them, as paths within root
}

// notices returns the licences of all that a target's binary holds beside Downlink.
func (r release) notices(ctx context.Context, t target) ([]byte, error) {
	components, err := r.components(ctx, t)
	if err != nil {
		return nil, err
	}
	text := []byte(noticesIntro)
	for _, name := range slices.Sorted(maps.Keys(components)) {
		terms, err := components[name].terms()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		text = fmt.Appendf(text, "\n%s\n%s\n%[1]s\n%[3]s", strings.Repeat("=", 80), name, terms)
	}
	return text, nil
}

// writeNotices saves those of this machine's binary in a folder that exists.
func (r release) writeNotices(ctx context.Context) error {
	text, err := r.notices(ctx, target{runtime.GOOS, runtime.GOARCH})
	if err != nil {
		return err
	}
	return r.save(noticesFile, text)
}

// components are by name and version.
func (r release) components(ctx context.Context, t target) (map[string]component, error) {
	said, err := r.runGo(ctx, t, "env", "GOVERSION", "GOROOT")
	if err != nil {
		return nil, err
	}
	goVersion, goRoot, _ := strings.Cut(strings.TrimSpace(string(said)), "\n")
	listed, err := r.runGo(ctx, t, "list", "-deps", "-json=Dir,Module", mainPackage)
	if err != nil {
		return nil, err
	}
	components := map[string]component{}
	for packages := json.NewDecoder(bytes.NewReader(listed)); packages.More(); {
		var p struct {
			Dir    string
			Module *struct {
				Path, Version, Dir string
				Main               bool
			}
		}
		if err := packages.Decode(&p); err != nil {
			return nil, err
		}
		name, root := "Go's runtime and standard library, "+goVersion, goRoot
		if m := p.Module; m != nil && m.Main {
			continue
		} else if m != nil {
			name, root = m.Path+"@"+m.Version, m.Dir
		}
		within, err := filepath.Rel(root, p.Dir)
		if err != nil {
			return nil, err
		}
		if _, known := components[name]; !known {
			components[name] = component{root, map[string]bool{".": true}}
		}
		for folder := filepath.ToSlash(within); folder != "."; folder = path.Dir(folder) {
			components[name].folders[folder] = true
		}
	}
	return components, nil
}

// terms returns each notice that covers one of the packages, and each text only once. Code without any may not be shipped.
func (c component) terms() (text []byte, err error) {
	files, seen := os.DirFS(c.root), map[string]bool{}
	for _, folder := range slices.Sorted(maps.Keys(c.folders)) {
		entries, err := fs.ReadDir(files, folder)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !noticeName.MatchString(entry.Name()) {
				continue
			}
			name := path.Join(folder, entry.Name())
			notice, err := fs.ReadFile(files, name)
			if err != nil {
				return nil, err
			}
			if !seen[string(notice)] {
				seen[string(notice)] = true
				text = fmt.Appendf(text, "\n--- %s\n\n%s\n", name, bytes.TrimRight(notice, "\r\n"))
			}
		}
	}
	if text == nil {
		return nil, fmt.Errorf("found no licence in %s", c.root)
	}
	return text, nil
}
