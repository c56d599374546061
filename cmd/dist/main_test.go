package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// smallSource is a module of Downlink's shape that compiles in a moment. It uses one package of a library's two.
var smallSource = map[string]string{
	"go.mod":                     "module dlmp\ngo 1.26\nrequire example.com/lib v1.2.3\nreplace example.com/lib => ./lib",
	"cmd/dlmp/main.go":           "package main\nimport _ \"example.com/lib/used/inner\"\nfunc main() {}",
	"LICENSE":                    "ours",
	"README.md":                  "read me",
	"docs/install.md":            "how",
	"docs/deploy/eu/site.yaml":   "manifest",
	"docs/install/dlmp.service":  "unit",
	"docs/install/.dlmp.swp":     "an editor's",
	"lib/go.mod":                 "module example.com/lib",
	"lib/LICENSE.md":             "terms of the library",
	"lib/used/NOTICE":            "terms of a part",
	"lib/used/inner/license.go":  "package inner",
	"lib/unused/LICENSE":         "terms of what is left out",
	"lib/unused/unused.go":       "package unused",
	"lib/used/inner/LICENSE-MIT": "terms of the library",
}

func smallRelease(t *testing.T, source map[string]string) release {
	files := fstest.MapFS{}
	for name, content := range source {
		files[name] = &fstest.MapFile{Data: []byte(content)}
	}
	r := release{goCommand: "go", source: t.TempDir(), version: "v1.0.0", out: t.TempDir()}
	if err := os.CopyFS(r.source, files); err != nil {
		t.Fatal(err)
	}
	return r
}

var here = target{runtime.GOOS, runtime.GOARCH}

func TestTheSameSourceGivesTheSameArchiveWhereverAndHoweverItIsBuilt(t *testing.T) {
	sums := func(r release) string {
		if err := r.write(t.Context(), []string{here.String()}, io.Discard); err != nil {
			t.Fatal(err)
		}
		return string(must(os.ReadFile(filepath.Join(r.out, sumsFile))))
	}
	first, other := sums(smallRelease(t, smallSource)), smallRelease(t, smallSource)
	t.Setenv("GOFLAGS", "-tags=mine")
	t.Setenv("GOAMD64", "v3")
	if err := os.Chtimes(filepath.Join(other.source, "LICENSE"), time.Time{}, time.Unix(1e9, 0)); err != nil {
		t.Fatal(err)
	}
	if second := sums(other); first != second || !strings.Contains(first, "  dlmp-v1.0.0-"+here.os+"-"+here.arch+".") {
		t.Errorf("the checksums are %q and %q", first, second)
	}
}

func TestTheNoticesAreThoseOfTheCodeThatIsShipped(t *testing.T) {
	r := smallRelease(t, smallSource)
	must(0, r.writeNotices(t.Context()))
	notices := string(must(os.ReadFile(filepath.Join(r.out, noticesFile))))
	for part, want := range map[string]int{
		"example.com/lib@v1.2.3": 1, "terms of the library": 1, "terms of a part": 1, "The Go Authors": 1, "left out": 0, "package inner": 0, "\nours": 0,
	} {
		if got := strings.Count(notices, part); got != want {
			t.Errorf("%q is there %d times, want %d:\n%s", part, got, want, notices)
		}
	}
}

func TestARunThatFailsSaysWhyAndLeavesNoChecksums(t *testing.T) {
	for want, spoil := range map[string]func(source map[string]string){
		"example.com/lib@v1.2.3: found no licence": func(source map[string]string) {
			maps.DeleteFunc(source, func(_, content string) bool { return strings.HasPrefix(content, "terms") })
		},
		"undefined: missing": func(source map[string]string) { source["cmd/dlmp/main.go"] += "\nvar _ = missing" },
	} {
		source := maps.Clone(smallSource)
		spoil(source)
		r := smallRelease(t, source)
		err := errors.Join(r.save(sumsFile, []byte("of an older run")), r.write(t.Context(), []string{here.String()}, io.Discard))
		if left := must(os.ReadDir(r.out)); err == nil || !strings.Contains(err.Error(), want) || len(left) > 0 {
			t.Errorf("got %v and the files %v, want %q", err, left, want)
		}
	}
}

func TestAWrongVersionTargetOrFolderIsNamed(t *testing.T) {
	for want, c := range map[string]struct{ version, target string }{
		"expected a version":  {"../1 -X a=b", "linux/amd64"},
		"linux/amd64 linux/a": {"v1", "macos/arm64"},
		"there is no LICENSE": {"v1", "linux/amd64"},
	} {
		err := release{source: t.TempDir(), version: c.version, out: t.TempDir()}.write(t.Context(), []string{c.target}, io.Discard)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBothKindsOfArchiveHoldTheManualAndKeepTheProgramsMode(t *testing.T) {
	entries := append(must(readDocuments(os.DirFS(smallRelease(t, smallSource).source))), entry{"dlmp", 0o755, []byte("program")})
	want := []entry{
		{"top/LICENSE", 0o644, []byte("ours")}, {"top/README.md", 0o644, []byte("read me")}, {"top/docs/deploy/eu/site.yaml", 0o644, []byte("manifest")},
		{"top/docs/install/dlmp.service", 0o644, []byte("unit")}, {"top/docs/install.md", 0o644, []byte("how")}, {"top/dlmp", 0o755, []byte("program")},
	}
	var fromTar, fromZip []entry
	files := tar.NewReader(must(gzip.NewReader(bytes.NewReader(must(packTar("top", entries))))))
	for header, err := files.Next(); err == nil; header, err = files.Next() {
		fromTar = append(fromTar, entry{header.Name, fs.FileMode(header.Mode), must(io.ReadAll(files))})
	}
	zipped := must(packZip("top", entries))
	for _, file := range must(zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))).File {
		fromZip = append(fromZip, entry{file.Name, file.Mode(), must(io.ReadAll(must(file.Open())))})
	}
	if !reflect.DeepEqual(fromTar, want) || !reflect.DeepEqual(fromZip, want) {
		t.Errorf("the tar has %v\nthe zip has %v", fromTar, fromZip)
	}
}
