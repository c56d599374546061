package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func smallManifest() (text []byte, m Manifest) {
	m = Manifest{Format: Format, Site: "sqlite"}
	for _, name := range []string{siteFile, "resources/shop/server.lua"} {
		m.Files = append(m.Files, File{name, int64(len(name)), fmt.Sprintf("%x", sha256.Sum256([]byte(name)))})
	}
	text, _ = json.Marshal(m)
	return text, m
}

func FuzzAManifestNamesOnlyPlacesInsideTheDirectory(f *testing.F) {
	text, _ := smallManifest()
	f.Add(text)
	f.Add(bytes.Replace(text, []byte("shop"), []byte("../.."), 1))
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := readManifest(bytes.NewReader(text))
		if err != nil {
			return
		}
		for _, file := range m.Files {
			if !filepath.IsLocal(file.Path) || filepath.ToSlash(filepath.Clean(file.Path)) != file.Path || file.Size < 0 || file.Size > maxTotalSize {
				t.Fatalf("%+v passes", file)
			}
		}
	})
}

// FuzzAnArchiveGivesExactlyWhatItsManifestLists changes the tar and then compresses it, since gzip's sum would stop nearly every change.
func FuzzAnArchiveGivesExactlyWhatItsManifestLists(f *testing.F) {
	var seed bytes.Buffer
	entries := tar.NewWriter(&seed)
	add := func(name string, content []byte) {
		_ = entries.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))})
		_, _ = entries.Write(content)
	}
	text, m := smallManifest()
	add(manifestPath, text)
	for _, file := range m.Files {
		add(file.Path, []byte(file.Path))
	}
	_ = entries.Close()
	f.Add(seed.Bytes())
	f.Add(seed.Bytes()[:1600])
	f.Fuzz(func(t *testing.T, plain []byte) {
		var packed bytes.Buffer
		zipped, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression)
		_, _ = zipped.Write(plain)
		_ = zipped.Close()
		dir := t.TempDir()
		path, stage := filepath.Join(dir, "backup"), filepath.Join(dir, "stage")
		if err := os.WriteFile(path, packed.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
		m, err := unpack(t.Context(), path, stage)
		if err != nil {
			if bytes.Equal(plain, seed.Bytes()) {
				t.Fatal(err)
			}
			return
		}
		written := 0
		_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, _ error) error {
			if !entry.IsDir() {
				written++
			}
			return nil
		})
		for _, file := range m.Files {
			if content, _ := os.ReadFile(in(stage, file.Path)); fmt.Sprintf("%x", sha256.Sum256(content)) != file.SHA256 || written != len(m.Files)+1 {
				t.Fatalf("%s holds %q, among %d files", file.Path, content, written-1)
			}
		}
	})
}
