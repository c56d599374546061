package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"dlmp/gameserver/storage"
)

// forgery is an archive taken apart.
type forgery struct {
	Manifest
	content map[string]string
	header  func(*tar.Header)
	extra   string // an entry after the last
}

// put sets a file, and lists it with the right size and checksum.
func (f *forgery) put(name, text string) {
	f.drop(name)
	f.content[name] = text
	f.Files = append(f.Files, File{name, int64(len(text)), fmt.Sprintf("%x", sha256.Sum256([]byte(text)))})
}

func (f *forgery) drop(name string) {
	f.Files = slices.DeleteFunc(f.Files, func(file File) bool { return file.Path == name })
}

func (f *forgery) bytes() []byte {
	var out bytes.Buffer
	zipped := must(gzip.NewWriterLevel(&out, gzip.BestSpeed))
	entries := tar.NewWriter(zipped)
	add := func(name, text string) {
		header := &tar.Header{Name: name, Size: int64(len(text))}
		if f.header != nil && name == "server.toml" {
			f.header(header)
		}
		must(0, entries.WriteHeader(header))
		must(entries.Write([]byte(text[:header.Size])))
	}
	add(manifestPath, string(must(json.Marshal(f.Manifest))))
	for _, file := range f.Files {
		add(file.Path, f.content[file.Path])
	}
	if f.extra != "" {
		add(f.extra, "")
	}
	must(0, entries.Close())
	must(0, zipped.Close())
	return out.Bytes()
}

func TestADamagedBackupIsRefusedBeforeAnythingChanges(t *testing.T) {
	p := newPlace(t, storage.SQLite)
	p.write("server.toml", "server.name = 'Sound'")
	live := p.start()
	must(live.resource("shop")("INSERT INTO numbers VALUES (1)"))
	path, stage := live.backUp(), t.TempDir()
	live.stop()
	manifest := must(unpack(t.Context(), path, stage))
	sound, whole, before := contents(stage), must(os.ReadFile(path)), contents(p.dir)
	newer := must(sql.Open("sqlite", in(stage, siteFile)))
	must(newer.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`))
	must(0, newer.Close())

	forge := func(change func(*forgery)) []byte {
		f := &forgery{Manifest: manifest, content: maps.Clone(sound)}
		f.Files = slices.Clone(f.Files)
		change(f)
		return f.bytes()
	}
	adding := func(name string) []byte { return forge(func(f *forgery) { f.put(name, "x") }) }
	flipped := func(at int) []byte {
		changed := slices.Clone(whole)
		changed[at] ^= 1
		return changed
	}
	const shop = "data/storage/resource-shop.db"
	try := func(archive []byte) error {
		file := filepath.Join(t.TempDir(), "damaged")
		must(0, os.WriteFile(file, archive, 0o600))
		_, err := p.restore(file, true)
		return err
	}
	for _, c := range []struct {
		archive []byte
		want    string
	}{
		{nil, "not a backup"},
		{[]byte("PK\x03\x04"), "not a backup"},
		{whole[:len(whole)/2], "cut short"},
		{whole[:len(whole)-1], "cut short"},
		{flipped(len(whole) / 2), "damaged"},
		{flipped(len(whole) - 6), "damaged"},
		{append(slices.Clone(whole), "and then some more"...), "damaged"},
		{forge(func(f *forgery) { f.content["server.toml"] = "server.name = 'Other'" }), "server.toml does not match its checksum"},
		{forge(func(f *forgery) { f.content["server.toml"] += "#" }), "wrong size"},
		{forge(func(f *forgery) { f.Files[0].Size = 1 << 62 }), "claims to hold more"},
		{forge(func(f *forgery) { f.Files = append(f.Files, f.Files[0]) }), "manifest is wrong"},
		{forge(func(f *forgery) { f.extra = "data/more" }), "does not list"},
		{forge(func(f *forgery) { f.drop(siteFile) }), "lacks data/site.db"},
		{forge(func(f *forgery) {
			f.header = func(h *tar.Header) { h.Typeflag, h.Linkname, h.Size = tar.TypeSymlink, "elsewhere", 0 }
		}), "is a link"},
		{forge(func(f *forgery) { f.header = func(h *tar.Header) { h.Name = "../server.toml" } }), "where its manifest lists"},
		{adding("../escape.pem"), "no place"},
		{adding("resources/../../escape"), "no place"},
		{adding(filepath.Join(stage, "escape.pem")), "no place"},
		{adding(`resources/..\..\escape`), "no place"},
		{adding(".profile"), "no place"},
		{adding("data/server.lock"), "no place"},
		{adding("data/site.db-wal"), "no place"},
		{forge(func(f *forgery) { f.Format++ }), "newer version of Downlink (format 2"},
		{forge(func(f *forgery) { f.put("data/format", "9999") }), "newer version of Downlink (format 9999"},
		{forge(func(f *forgery) { f.SiteSchema = 9999 }), "newer version of Downlink (schema 9999"},
		{forge(func(f *forgery) { f.MatchSchema = 9999 }), "newer version of Downlink (matchmaking's schema 9999"},
		{forge(func(f *forgery) { f.put(siteFile, contents(stage)[siteFile]) }), "newer version of Downlink (schema 9999"},
		{forge(func(f *forgery) { f.put(shop, sound[shop][:len(sound[shop])-4096]+strings.Repeat("\xff", 4096)) }), "integrity check"},
	} {
		says(t, try(c.archive), c.want)
		if !maps.Equal(before, contents(p.dir)) {
			t.Fatalf("the directory changed for %q", c.want)
		}
	}
	if err := try(forge(func(*forgery) {})); err != nil {
		t.Errorf("put together unchanged: %v", err)
	}
}
