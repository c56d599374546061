// Command dist is behind "make dist". From the repository's root, it builds dlmp for each target and packs it
// with its licences and manual. It needs only Go, and imports nothing of ours.
//
// The same source, version and release of Go give the same bytes on any machine.
package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const sumsFile = "SHA256SUMS"

// documents go into each archive under the same paths. Of a folder, all goes but hidden files.
var documents = []string{"LICENSE", "README.md", "docs"}

// versionForm is what is safe in a file's name and among the linker's flags.
var versionForm = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z.+_-]{0,63}$`)

// release is one run's archives.
type release struct {
	goCommand string
	source    string // the module's root
	version   string
	out       string
}

func main() {
	r := release{source: "."}
	flag.StringVar(&r.goCommand, "go", "go", "the go command")
	flag.StringVar(&r.version, "version", "devel", "what dlmp --version prints, and the archives' names hold")
	flag.StringVar(&r.out, "out", "dist", "the folder to write to")
	noticesOnly := flag.Bool("notices", false, "write only the third-party notices of this machine's binary, for an image")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	if *noticesOnly {
		err = r.writeNotices(ctx)
	} else {
		err = r.write(ctx, flag.Args(), os.Stdout)
	}
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

// write makes the archives of the named targets, or of all, and then their checksums. A run that fails leaves no checksums.
func (r release) write(ctx context.Context, names []string, progress io.Writer) error {
	if !versionForm.MatchString(r.version) {
		return fmt.Errorf("expected a version such as v1.2.0, of up to 64 letters, digits and . + _ -, got %q", r.version)
	}
	chosen, err := chooseTargets(names)
	if err != nil {
		return err
	}
	shared, err := readDocuments(os.DirFS(r.source))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(r.out, 0o755); err != nil { //nolint:gosec // they are to be published
		return err
	}
	if err := os.Remove(filepath.Join(r.out, sumsFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var sums []byte
	for _, t := range chosen {
		name, archive, err := r.archive(ctx, t, shared)
		if err == nil {
			err = r.save(name, archive)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", t, err)
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Fprintf(progress, "%s (%.1f MB)\n", filepath.Join(r.out, name), float64(len(archive))/1e6)
	}
	return r.save(sumsFile, sums)
}

func (r release) save(name string, content []byte) error {
	return os.WriteFile(filepath.Join(r.out, name), content, 0o644) //nolint:gosec // as above
}

// archive returns a target's file, in which all is inside a folder of the file's name.
func (r release) archive(ctx context.Context, t target, shared []entry) (name string, content []byte, err error) {
	program, err := r.compile(ctx, t)
	if err != nil {
		return "", nil, err
	}
	notices, err := r.notices(ctx, t)
	if err != nil {
		return "", nil, err
	}
	folder := strings.Join([]string{"dlmp", r.version, t.os, t.arch}, "-")
	name, binary, pack := folder+".tar.gz", "dlmp", packTar
	if t.os == "windows" {
		name, binary, pack = folder+".zip", "dlmp.exe", packZip
	}
	content, err = pack(folder, slices.Concat([]entry{{binary, 0o755, program}, {noticesFile, 0o644, notices}}, shared))
	return name, content, err
}

func readDocuments(source fs.FS) (entries []entry, err error) {
	for _, root := range documents {
		err := fs.WalkDir(source, root, func(name string, file fs.DirEntry, err error) error {
			if err != nil || file.IsDir() || strings.Contains(name, "/.") {
				return err
			}
			content, err := fs.ReadFile(source, name)
			entries = append(entries, entry{name, 0o644, content})
			return err
		})
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("there is no %s; run make dist in the repository's root", root)
		} else if err != nil {
			return nil, err
		}
	}
	return entries, nil
}
